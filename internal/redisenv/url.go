package redisenv

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/firstcome-go/firstcome/internal/fault"
)

const dialTimeout = 2 * time.Second

const encodingHint = "percent-encode special characters in a password: " +
	"/ as %2F, ? as %3F, # as %23, @ as %40 and % as %25"

// Client returns a client that fails fast, as the engine does its own
// retrying. Its errors never quote the URL, which may hold passwords.
func Client(text string, files Files) (redis.UniversalClient, error) {
	parsed, topology, err := parse(text)
	if err != nil {
		return nil, err
	}
	switch topology {
	case "":
		return nodeClient(parsed, files)
	case "sentinel":
		o, err := sentinelOptions(parsed, files)
		if err != nil {
			return nil, err
		}
		return newSentinelClient(o), nil
	case "cluster":
		return clusterClient(parsed, files)
	}
	return nil, fault.Field("redis", "may have a scheme that ends in +sentinel or +cluster only")
}

// SentinelsOf returns how the [Client] of a URL reaches its Sentinels, or nil if it has none.
func SentinelsOf(text string, files Files) *redis.FailoverOptions {
	parsed, topology, err := parse(text)
	if err != nil || topology != "sentinel" {
		return nil
	}
	o, _ := sentinelOptions(parsed, files) // Client reports what is wrong
	return o
}

// parse returns a URL as go-redis reads it, and what followed the + of its scheme.
func parse(text string) (_ *url.URL, topology string, _ error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || !strings.Contains(text, "://") {
		return nil, "", fault.Field("redis", "must be a URL such as redis://127.0.0.1:6379; %s", encodingHint)
	}
	if passwordIsCut(parsed) {
		return nil, "", fault.Field("redis", "has an @ after the end of its address; %s", encodingHint)
	}
	scheme, topology, _ := strings.Cut(parsed.Scheme, "+")
	parsed.Scheme = strings.Replace(scheme, "valkey", "redis", 1)
	return parsed, topology, nil
}

// passwordIsCut reports whether a / ? or # has ended the address in the middle of a password.
// The password's parts would then be taken for a port, a database or an option, and quoted in errors.
func passwordIsCut(u *url.URL) bool {
	if u.Scheme == "unix" && u.Host == "" {
		return false
	}
	if strings.Contains(u.Path+u.Fragment, "@") {
		return true
	}
	for option := range strings.SplitSeq(u.RawQuery, "&") {
		name, value, _ := strings.Cut(option, "=")
		isText := name == "username" || name == "password" || name == "client_name" || name == "master_name"
		if strings.Contains(name, "@") || !isText && strings.Contains(value, "@") {
			return true
		}
	}
	return false
}

func unusable(err error) error {
	return fault.Field("redis", "is not a usable URL: %s", strings.TrimPrefix(err.Error(), "redis: "))
}

func noNotifications() *maintnotifications.Config {
	return &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
}

func nodeClient(u *url.URL, files Files) (redis.UniversalClient, error) {
	o, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, unusable(err)
	}
	o.CredentialsProviderContext, err = files.credentialsFor(o.Username, o.Password)
	if err := cmp.Or(err, files.secure(o.TLSConfig)); err != nil {
		return nil, err
	}
	o.ContextTimeoutEnabled = true
	o.DialerRetries = 1
	o.DialTimeout = cmp.Or(o.DialTimeout, dialTimeout)
	o.MaintNotificationsConfig = noNotifications()
	return redis.NewClient(o), nil
}

func sentinelOptions(u *url.URL, files Files) (*redis.FailoverOptions, error) {
	o, err := redis.ParseFailoverURL(u.String())
	if err != nil {
		return nil, unusable(err)
	}
	if o.MasterName == "" {
		return nil, fault.Field("redis", "is a Sentinel URL, which needs ?master_name=")
	}
	if o.ReplicaOnly {
		return nil, fault.Field("redis", "must not have replica_only, as every call goes to the primary")
	}
	o.CredentialsProviderContext, err = files.credentialsFor(o.Username, o.Password)
	if err := cmp.Or(err, files.secure(o.TLSConfig)); err != nil {
		return nil, err
	}
	// These only choose among replicas for reads, and a replica's answer could be out of date.
	o.RouteByLatency = false
	o.RouteRandomly = false
	o.ContextTimeoutEnabled = true
	o.DialerRetries = 1
	o.DialTimeout = cmp.Or(o.DialTimeout, dialTimeout)
	o.Dialer = dialerOfHosts(o.TLSConfig, o.DialTimeout)
	return o, nil
}

func clusterClient(u *url.URL, files Files) (redis.UniversalClient, error) {
	o, err := redis.ParseClusterURL(u.String())
	if err != nil {
		return nil, unusable(err)
	}
	o.CredentialsProviderContext, err = files.credentialsFor(o.Username, o.Password)
	if err := cmp.Or(err, files.secure(o.TLSConfig)); err != nil {
		return nil, err
	}
	o.ReadOnly = false
	o.RouteByLatency = false
	o.RouteRandomly = false
	o.ContextTimeoutEnabled = true
	o.DialerRetries = 1
	o.DialTimeout = cmp.Or(o.DialTimeout, dialTimeout)
	o.Dialer = dialerOfHosts(o.TLSConfig, o.DialTimeout)
	o.MaintNotificationsConfig = noNotifications()
	cluster := redis.NewClusterClient(o)
	hurryNewNodes(cluster)
	return cluster, nil
}
