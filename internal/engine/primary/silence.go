package primary

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/redisenv"
)

// A host that dies closes no connection, so a look at it takes longer to fail than a grace lasts. Its successor would
// be open to new work before this process had reached it. So the others are asked about a primary that is silent.

const (
	// unansweredFor is how long a primary must have answered no look. No failover is quicker.
	unansweredFor = 2 * lookInterval
	// seekInterval is the time between questions about it, and seekTimeout bounds each.
	seekInterval = 250 * time.Millisecond
	seekTimeout  = 500 * time.Millisecond
	// hurryTime outlasts an election, which may begin only after the watcher has retired.
	hurryTime = time.Minute
	// shunTime outlasts the time between two checks of a Sentinel.
	shunTime = 2 * time.Second
)

// isSilent is false of a node that hides INFO, which is seldom looked at, and has no grace.
func (w *Watcher) isSilent() bool {
	answeredAt := w.answeredAt.Load()
	return answeredAt != nil && time.Since(*answeredAt) > unansweredFor && !w.lastKnown().isHidden
}

func (all *Primaries) startSeeking() {
	switch client := all.config.Client.(type) {
	case *redis.ClusterClient:
		all.config.Go(func() {
			hurry := redisenv.HurryOf(all.config.Closing, client)
			all.whileSilent(func(ctx context.Context, w *Watcher) {
				hurry.For(hurryTime)
				w.seekInCluster(ctx, client)
			})
		})
	case *redis.Client:
		if redisenv.UsesSentinel(client) {
			all.config.Go(func() { all.whileSilent(func(ctx context.Context, w *Watcher) { w.redial(ctx, client) }) })
		}
		if options := all.config.Sentinels; options != nil {
			check := &sentinelCheck{client: client, options: options, addresses: slices.Clone(options.SentinelAddrs)}
			all.config.Go(func() { all.whileSilent(func(ctx context.Context, _ *Watcher) { check.run(ctx) }) })
		}
	}
}

// whileSilent calls seek again and again for each primary that is, until the link closes.
func (all *Primaries) whileSilent(seek func(context.Context, *Watcher)) {
	for backoff.Sleep(all.config.Closing, seekInterval) {
		for _, found := range all.byAddress.Range {
			if w := found.(*Watcher); w.isSilent() {
				ctx, cancel := context.WithTimeout(all.config.Closing, seekTimeout)
				seek(ctx, w)
				cancel()
			}
		}
	}
}

// seekInCluster tells of a change once the node has lost its slots, or counts as down.
// It leaves it to the look that is waiting to retire the watcher, as the node may yet come back.
func (w *Watcher) seekInCluster(ctx context.Context, cluster *redis.ClusterClient) {
	cluster.ReloadState(ctx)
	node, _, err := redisenv.RecordAt(ctx, cluster, w.address, w.all.config.Needs.Prefix)
	if node == nil && err == nil {
		w.answeredAt.Store(nil)
		w.all.config.OnChange()
	}
}

// redial has go-redis ask its Sentinel for the primary. If that is another node, it
// drops its connections to this one, which ends the look that is waiting.
func (w *Watcher) redial(ctx context.Context, client *redis.Client) {
	if conn, err := client.Options().Dialer(ctx, "tcp", ""); err == nil {
		_ = conn.Close() // nothing was sent
		w.lookSoon()
	}
}

// sentinelCheck turns a client away from the Sentinels that are silent, as one often shares the primary's host.
type sentinelCheck struct {
	client  *redis.Client
	options *redis.FailoverOptions
	// addresses are the URL's, and those that Sentinels have named. go-redis uses both.
	addresses []string
}

func (c *sentinelCheck) run(ctx context.Context) {
	replies := make([]*redis.MapStringStringSliceCmd, len(c.addresses))
	var asking sync.WaitGroup
	for i, address := range c.addresses {
		asking.Go(func() {
			sentinel := redis.NewSentinelClient(redisenv.OptionsForSentinel(address, c.options))
			defer func() { _ = sentinel.Close() }()
			replies[i] = sentinel.Sentinels(ctx, c.options.MasterName)
		})
	}
	asking.Wait()
	var silent []string
	for i, reply := range replies {
		if reply.Err() != nil && !redisenv.IsRefusal(reply.Err()) {
			silent = append(silent, c.addresses[i])
		}
		for _, other := range reply.Val() {
			c.learn(instance(other).address())
		}
	}
	if len(silent) == len(replies) {
		return // they may only be distant
	}
	for _, address := range silent {
		redisenv.Shun(c.client, address, shunTime)
	}
}

func (c *sentinelCheck) learn(address string) {
	if len(c.addresses) < maxSentinels && !slices.Contains(c.addresses, address) {
		c.addresses = append(c.addresses, address)
	}
}
