package primary

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/redisenv"
)

// successorPatience is how long the count stays for a replica that has been promoted. Sentinel demotes one of the
// two primaries within about 20 s. If both are still there after this, the replica was only detached.
const successorPatience = 30 * time.Second

// mayBeDeposed reports whether the count must stay because a missing replica has been promoted.
//
// For some seconds only the Sentinel that leads a failover knows of it, and the others vouch for the old primary.
// The leader may not answer, or no Sentinel may let this process ask. But the new primary knows from the start.
func (w *Watcher) mayBeDeposed(ctx context.Context, node *redis.Client, key string, o observation) bool {
	// A Cluster's majority is always asked, and taking a replica out of one looks like a promotion.
	if _, isCluster := w.all.config.Client.(*redis.ClusterClient); isCluster {
		return false
	}
	// Nobody asks again, as one late reply to any process would have it taken for a replica that has stalled.
	if o.record.SuccessorFoundAt != 0 {
		return o.clock.Sub(time.UnixMilli(o.record.SuccessorFoundAt)) < successorPatience
	}
	if !hasSuccessor(ctx, node, o) {
		return false
	}
	r := o.record
	r.SuccessorFoundAt = o.clock.UnixMilli()
	// If this fails, the successor is found again after the next look.
	if _, err := store(ctx, node, key, r); err == nil {
		w.all.config.Log.Warn("a replica has been promoted, so writes wait for the failover to end",
			"redis", redisenv.Name(w.address), "at_most", successorPatience)
	}
	return true
}

// withoutSuccessor is for when no replica is missing, or the node has itself been promoted.
func (r record) withoutSuccessor() record {
	r.SuccessorFoundAt = 0
	r.EpochBeforeRestart = ""
	r.CountedBeforeRestart = ""
	return r
}

func hasSuccessor(ctx context.Context, node *redis.Client, o observation) bool {
	var found atomic.Bool
	var asking sync.WaitGroup
	epochs := []string{o.epoch, o.record.EpochBeforeRestart}
	for _, id := range slices.Concat(o.record.counted(), strings.Fields(o.record.CountedBeforeRestart)) {
		if o.keepsUp(id) {
			continue
		}
		asking.Go(func() {
			from := promotedFrom(ctx, redisenv.OptionsFor(addressOf(id), node))
			if from != "" && slices.Contains(epochs, from) {
				found.Store(true)
			}
		})
	}
	asking.Wait()
	return found.Load()
}

// promotedFrom returns the epoch from which a primary went on, or "" for a replica or a node that does not say.
func promotedFrom(ctx context.Context, options *redis.Options) string {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	node := redis.NewClient(options)
	defer func() { _ = node.Close() }()
	info := redisenv.ParseInfo(node.Info(ctx, "replication").Val())
	if info["role"] != "master" {
		return ""
	}
	return epochOf(info["master_replid2"])
}
