package link

import (
	"context"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// pingTimeout is how long an idle connection has to answer, beyond two round trips.
const pingTimeout = 200 * time.Millisecond

// dropDeadConnections closes the silent connections to a key's primary. When a host vanishes and its name
// moves, every pooled connection is dead, and go-redis would find that out for one of them in each attempt.
func (l *Link) dropDeadConnections(key string) {
	timeout := pingTimeout + 2*l.RoundTrip()
	ctx, cancel := context.WithTimeout(l.closing, timeout)
	defer cancel()
	node, err := l.Primary(ctx, key)
	if err != nil {
		return
	}
	_, _, _ = l.connectionChecks.Do(node.Options().Addr, func() (any, error) {
		pingIdle(ctx, node.WithTimeout(timeout))
		return nil, nil
	})
}

// pingIdle sends as many pings at once as there are idle connections. A dead connection keeps its
// ping until the timeout closes it, so the pings cannot share one. Pipelines have a pool of their own.
func pingIdle(ctx context.Context, node *redis.Client) {
	ping := func() redis.Cmder { return singleShot{redis.NewStringCmd(ctx, "ping")} }
	stats := node.PoolStats()
	var pings sync.WaitGroup
	for range stats.IdleConns {
		pings.Go(func() { _ = node.Process(ctx, ping()) })
	}
	if stats.PipelineStats != nil {
		for range stats.PipelineStats.IdleConns {
			pings.Go(func() {
				pipe := node.Pipeline()
				_ = pipe.Process(ctx, ping())
				_, _ = pipe.Exec(ctx)
			})
		}
	}
	pings.Wait()
}
