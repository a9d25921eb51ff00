// Package redisenv connects to the Redis that a user brings, and judges its settings by what they could lose.
package redisenv

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Level is how much a finding matters.
type Level int

// The levels, in rising order.
const (
	Fine    Level = iota
	Note          // a trade-off that the operator should know of
	Warning       // a likely fault loses acknowledged writes
	Unsafe        // the guarantees do not hold even with no fault
)

// Finding is one judgement on one primary.
type Finding struct {
	Level       Level
	Node, Topic string
	Fact, Fix   string
}

func (f Finding) String() string {
	return strings.TrimSpace(fmt.Sprintf("Redis at %s: %s %s", f.Node, f.Fact, f.Fix))
}

// node is what a primary says of itself. INFO comes first because managed
// services block CONFIG.
type node struct {
	info, config map[string]string
	acks         int
}

// Survey judges every primary, for a store that waits for acks replicas.
func Survey(ctx context.Context, client redis.UniversalClient, acks int) []Finding {
	var (
		mu       sync.Mutex
		findings []Finding
	)
	err := EachPrimary(ctx, client, func(ctx context.Context, primary *redis.Client) error {
		n := describe(ctx, primary)
		n.acks = acks
		mu.Lock()
		defer mu.Unlock()
		for _, finding := range []Finding{n.version(), n.eviction(), n.persistence(), n.replication()} {
			finding.Node = Address(primary)
			findings = append(findings, finding)
		}
		return nil
	})
	if err != nil {
		return []Finding{{Level: Warning, Node: "the cluster", Topic: "topology", Fact: "its primaries cannot be listed: " + err.Error() + "."}}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Node, b.Node) })
	return findings
}

// EachPrimary calls visit, perhaps concurrently, for every primary.
func EachPrimary(ctx context.Context, client redis.UniversalClient, visit func(context.Context, *redis.Client) error) error {
	if cluster, ok := client.(*redis.ClusterClient); ok {
		return cluster.ForEachMaster(ctx, visit)
	}
	return visit(ctx, client.(*redis.Client))
}

// Address names a primary for people.
func Address(primary *redis.Client) string {
	if address := primary.Options().Addr; address != "FailoverClient" {
		return address
	}
	return "the Sentinels' primary"
}

func describe(ctx context.Context, primary *redis.Client) node {
	n := node{info: map[string]string{}, config: primary.ConfigGet(ctx, "*").Val()}
	for line := range strings.Lines(primary.Info(ctx).Val()) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			n.info[name] = value
		}
	}
	return n
}

func (n node) version() Finding {
	f := Finding{Topic: "version"}
	version := n.info["redis_version"]
	first, _, _ := strings.Cut(version, ".")
	switch major, err := strconv.Atoi(first); {
	case n.info["valkey_version"] != "":
		f.Fact = "Valkey " + n.info["valkey_version"] + " is supported."
	case err != nil:
		f.Level, f.Fact, f.Fix = Note, "its version is hidden.", "Make sure that it is Redis 7.0 or Valkey 8, or later."
	case major < 7:
		f.Level, f.Fact, f.Fix = Unsafe, "version "+version+" is too old.", "Upgrade to Redis 7.0 or Valkey 8, or later."
	default:
		f.Fact = "Redis " + version + " is supported."
	}
	return f
}

func (n node) eviction() Finding {
	f := Finding{Topic: "eviction", Fix: "Set maxmemory-policy to noeviction."}
	switch policy := cmp.Or(n.info["maxmemory_policy"], n.config["maxmemory-policy"]); policy {
	case "noeviction":
		f.Fact, f.Fix = "it never evicts keys.", ""
	case "":
		f.Level, f.Fact = Warning, "its eviction policy is hidden, and eviction can delete locks and receipts."
	default:
		f.Level, f.Fact = Unsafe, "its maxmemory-policy is "+policy+", which can delete locks and receipts."
	}
	return f
}

func (n node) persistence() Finding {
	f := Finding{Topic: "persistence", Level: Warning, Fix: "Set appendonly yes and appendfsync always."}
	save, known := n.config["save"]
	switch fsync := n.config["appendfsync"]; {
	case n.info["aof_enabled"] == "":
		f.Fact = "its persistence is hidden, so a restart may lose everything."
	case n.info["aof_enabled"] == "0" && known && save == "":
		f.Fact = "it persists nothing, so a restart loses every campaign, coupon and ticket."
	case n.info["aof_enabled"] == "0":
		f.Fact = "it has no append-only file, so a crash loses every write since the last snapshot."
	case fsync == "always" && n.config["no-appendfsync-on-rewrite"] == "yes":
		f.Level, f.Fact, f.Fix = Note, "it stops syncing during a rewrite, so a power cut then loses recent writes.", "Set no-appendfsync-on-rewrite no."
	case fsync == "always":
		f.Level, f.Fact, f.Fix = Fine, "it syncs every write to disk, so a crash loses nothing that was acknowledged.", ""
	default:
		f.Level, f.Fix = Note, "Set appendfsync always."
		f.Fact = "its appendfsync is " + cmp.Or(fsync, "hidden") + ", so a power cut can lose the last seconds of writes and hand them out again."
	}
	return f
}

func (n node) replication() Finding {
	f := Finding{Topic: "replicas"}
	switch replicas, err := strconv.Atoi(n.info["connected_slaves"]); {
	case n.info["role"] == "slave":
		f.Level, f.Fact, f.Fix = Warning, "it is a replica, so it refuses every write.", "Connect to the primary, or use a redis+sentinel:// URL."
	case err != nil:
		f.Level, f.Fact = Note, "its replicas are hidden."
	case n.acks > replicas:
		f.Level, f.Fix = Warning, "Add replicas or lower --replicas."
		f.Fact = fmt.Sprintf("it has %d replicas and writes wait for %d, so every write ends as outcome_unknown.", replicas, n.acks)
	case n.acks > replicas-n.silentReplicas():
		f.Level, f.Fix = Warning, "Wait for them to finish syncing, or see why they have stalled."
		f.Fact = fmt.Sprintf("%d of its %d replicas are not acknowledging and writes wait for %d, so every write ends as outcome_unknown.", n.silentReplicas(), replicas, n.acks)
	case replicas == 0:
		f.Level, f.Fact, f.Fix = Note, "it has no replica, so losing its disk loses everything.", "Keep backups, or add replicas and set --replicas."
	case n.acks == 0:
		f.Level, f.Fix = Warning, "Set --replicas to 1 or more."
		f.Fact = "writes do not wait for its replicas, so a failover can oversell, repeat a ticket number or give a lock two holders."
	case n.acks < replicas:
		f.Level, f.Fix = Note, fmt.Sprintf("Give the replicas equal priority; set --replicas %d to survive more.", replicas)
		f.Fact = fmt.Sprintf("writes wait for %d of %d replicas, which survives the loss of the primary alone, provided that it does not return in mid-failover.", n.acks, replicas)
	default:
		f.Fact = "writes wait for every replica, so a failover loses nothing that was acknowledged."
	}
	return f
}

// silentLag is how many seconds without an acknowledgement mark a stalled replica. A healthy one sends one each second.
const silentLag = 3

// silentReplicas counts those that are connected but still syncing, or stalled.
func (n node) silentReplicas() (silent int) {
	for i := 0; ; i++ {
		replica, listed := n.info["slave"+strconv.Itoa(i)]
		if !listed {
			return silent
		}
		fields, _ := url.ParseQuery(strings.ReplaceAll(replica, ",", "&"))
		if lag, _ := strconv.Atoi(fields.Get("lag")); lag >= silentLag || fields.Has("state") && fields.Get("state") != "online" {
			silent++
		}
	}
}
