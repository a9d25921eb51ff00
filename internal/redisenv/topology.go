package redisenv

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"syscall"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// sentinelAddress is the address that go-redis gives every Sentinel client.
const sentinelAddress = "FailoverClient"

// UsesSentinel reports whether a client asks Sentinels for its primary.
func UsesSentinel(client *redis.Client) bool { return client.Options().Addr == sentinelAddress }

// Address names a primary for people.
func Address(primary *redis.Client) string { return Name(primary.Options().Addr) }

// Name is [Address] for the address in a client's options.
func Name(address string) string {
	if address == sentinelAddress {
		return "the Sentinels' primary"
	}
	return address
}

func firstAddress(client redis.UniversalClient) string {
	cluster, isCluster := client.(*redis.ClusterClient)
	if !isCluster {
		return client.(*redis.Client).Options().Addr
	}
	if addresses := cluster.Options().Addrs; len(addresses) > 0 {
		return addresses[0]
	}
	return ""
}

func usesTLS(client redis.UniversalClient) bool {
	if cluster, isCluster := client.(*redis.ClusterClient); isCluster {
		return cluster.Options().TLSConfig != nil
	}
	return client.(*redis.Client).Options().TLSConfig != nil
}

// urlFor returns the client's URL for another topology, without its credentials.
func urlFor(client redis.UniversalClient, suffix string) string {
	scheme := "redis"
	if usesTLS(client) {
		scheme = "rediss"
	}
	return scheme + suffix + "://" + firstAddress(client)
}

func (n node) topology(ctx context.Context, client redis.UniversalClient) Finding {
	f := Finding{Topic: "topology"}
	single, isSingle := client.(*redis.Client)
	switch {
	case !isSingle:
		f.Fact = "it is a primary of a Cluster."
		return f
	case n.info["cluster_enabled"] != "1":
		f.Fact = "it holds every key."
		return f
	}
	f.Fix = "Use " + urlFor(client, "+cluster") + " with the same credentials, or a cluster client in Go."
	owners := map[string]bool{}
	//nolint:staticcheck // the Cluster client itself uses this command, so every service has it
	for _, slots := range single.ClusterSlots(ctx).Val() {
		if len(slots.Nodes) > 0 {
			owners[slots.Nodes[0].Addr] = true
		}
	}
	f.Level = Warning
	f.Fact = "it is a node of a Cluster, and a plain URL follows neither a failover nor a new shard."
	if len(owners) > 1 {
		f.Level = Unsafe
		f.Fact = "it is one node of a Cluster, and cannot serve the keys of the others."
	}
	return f
}

// IsRefusal reports whether Redis answered, with an error.
func IsRefusal(err error) bool {
	_, answered := errors.AsType[redis.Error](err)
	return answered
}

// Unreachable returns the error for a first command that has failed, with what to change if that is known.
func Unreachable(ctx context.Context, client redis.UniversalClient, cause error) error {
	if fix := advice(ctx, client, cause); fix != "" {
		cause = fmt.Errorf("%w; %s", cause, fix)
	}
	return fault.Wrap(fault.New(fault.Unavailable, "cannot reach Redis"), cause)
}

func advice(ctx context.Context, client redis.UniversalClient, err error) string {
	text := strings.ToLower(err.Error())
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err)
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
	switch {
	case unknownAuthority:
		return "name the authority that signed its certificate with --redis-ca"
	case strings.Contains(text, "certificate required"), hungUp && usesTLS(client):
		return "it may need a client certificate, from --redis-cert and --redis-key"
	case hungUp:
		return "it may need TLS, with a URL that starts with rediss"
	case strings.Contains(text, "wrongpass"), strings.Contains(text, "noauth"):
		return "check the user and the password"
	case strings.Contains(text, "cluster support disabled"):
		return "it is not a Cluster, so use " + urlFor(client, "")
	case strings.Contains(text, "unknown command") && firstAddress(client) == sentinelAddress:
		return "that address is not a Sentinel, so leave +sentinel out of the URL"
	case strings.Contains(text, "unknown command"):
		return sentinelAdvice(ctx, client)
	}
	return ""
}

func sentinelAdvice(ctx context.Context, client redis.UniversalClient) string {
	info, _ := readInfo(ctx, client) // without it there is no advice
	if cmp.Or(info["redis_mode"], info["server_mode"]) != "sentinel" {
		return ""
	}
	name := cmp.Or(fieldsOf(info["master0"]).Get("name"), "NAME")
	return "it is a Sentinel, so use " + urlFor(client, "+sentinel") + "?master_name=" + url.QueryEscape(name)
}

// fieldsOf reads a value of INFO such as "ip=10.0.0.1,state=online".
func fieldsOf(value string) url.Values {
	fields, _ := url.ParseQuery(strings.ReplaceAll(value, ",", "&")) // returns those that are well formed
	return fields
}
