package primary

import (
	"context"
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

// mayBeDeposed reports whether one of the replicas that have been missing since fellAt was promoted.
//
// For some seconds only the Sentinel that leads a failover knows of it, and the others vouch for the old primary.
// The leader may not answer, or no Sentinel may let this process ask. But the new primary knows from the start.
func (w *Watcher) mayBeDeposed(ctx context.Context, node *redis.Client, o observation, fellAt time.Time) bool {
	// A Cluster's majority is always asked, and taking a replica out of one looks like a promotion.
	_, isCluster := w.all.config.Client.(*redis.ClusterClient)
	if isCluster || time.Since(fellAt) > successorPatience {
		return false
	}
	// A successor is not asked again, as one late reply would have it taken for a replica that has stalled.
	if w.deposedAt.Equal(fellAt) {
		return true
	}
	if !hasSuccessor(ctx, node, o) {
		return false
	}
	w.deposedAt = fellAt
	w.all.config.Log.Warn("a replica has been promoted, so writes wait for the failover to end",
		"redis", redisenv.Name(w.address), "at_most", successorPatience)
	return true
}

func hasSuccessor(ctx context.Context, node *redis.Client, o observation) bool {
	var found atomic.Bool
	var asking sync.WaitGroup
	for _, id := range o.record.counted() {
		if o.keepsUp(id) {
			continue
		}
		asking.Go(func() {
			if isSuccessor(ctx, redisenv.OptionsFor(addressOf(id), node), o.epoch) {
				found.Store(true)
			}
		})
	}
	asking.Wait()
	return found.Load()
}

// isSuccessor reports whether a node is a primary that went on from an epoch. One that is silent is not.
func isSuccessor(ctx context.Context, options *redis.Options, epoch string) bool {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	node := redis.NewClient(options)
	defer func() { _ = node.Close() }()
	info := redisenv.ParseInfo(node.Info(ctx, "replication").Val())
	return epoch != "" && info["role"] == "master" && strings.HasPrefix(info["master_replid2"], epoch)
}
