package bench

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

const (
	// idleSpan takes in two TTLs.
	idleSpan     = 25 * time.Second
	idleDistance = 5 * time.Millisecond
	heldLocks    = 100_000
)

// shareOfCore returns how much of a core Redis uses over idleSpan.
func shareOfCore(b *testing.B, server *redistest.Server) float64 {
	before := readSpent(b, server)
	time.Sleep(idleSpan)
	after := readSpent(b, server)
	return (after.redis - before.redis) / (after.clock - before.clock)
}

// idleCost measures callers that only wait or hold, through a proxy that sees their steps.
type idleCost struct {
	server *redistest.Server
	proxy  *redistest.Proxy
}

// report takes the names of the steps that these callers would send for themselves.
func (c idleCost) report(b *testing.B, ownSteps ...string) {
	var own, shared atomic.Int64
	c.proxy.Watch(func(command []string) {
		for _, word := range command {
			switch {
			case slices.Contains(ownSteps, word):
				own.Add(1)
			case word == "beat", word == "prolong":
				shared.Add(1)
			}
		}
	})
	share := shareOfCore(b, c.server)
	fmt.Printf("  %.1f heartbeats and renewals of bundles per second\n", float64(shared.Load())/idleSpan.Seconds())
	atMost("percent of Redis's core", 100*share, 10)
	atMost("steps of their own", float64(own.Load()), 0)
}

// BenchmarkIdle shows what it costs Redis to keep callers that are only waiting, or only holding.
func BenchmarkIdle(b *testing.B) {
	server := redistest.Start(b)
	cost := idleCost{server, redistest.NewProxy(b, server.Addr())}
	url := redistest.NewRelay(b, cost.proxy.Addr(), idleDistance)
	for _, kind := range lineKinds {
		server.Do("flushall")
		st := openAt(b, url)
		l := kind.make(b, st)
		l.block()
		c := startCrowd(background, kind.pass(st), longLine)
		awaitLength(b, l, longLine)
		fmt.Printf("\n%s: %d waiters, with Redis %v away\n", kind.name, longLine, idleDistance)
		cost.report(b, "acquire", "prepare") // whoever blocks the line goes on renewing
		atMost("waiters lost", float64(longLine-l.length()+c.failed.Load()), 0)
		c.disperse()
		require.NoError(b, st.Close())
	}
	server.Do("flushall")
	holdMany(b, cost, url)
}

func holdMany(b *testing.B, cost idleCost, url string) {
	st := openAt(b, url)
	defer func() { require.NoError(b, st.Close()) }()
	locks, err := lock.New(st, lock.Config{})
	require.NoError(b, err)
	leases := make([]*lock.Lease, heldLocks)
	repeat(b, 1024, heldLocks, func(_ int, n int64) (err error) {
		leases[n-1], err = locks.Acquire(background, numbered("key-", n))
		return err
	})
	time.Sleep(4 * time.Second) // each lease's first renewal is its own
	fmt.Printf("\n%d held locks, with Redis %v away\n", heldLocks, idleDistance)
	cost.report(b, "renew", "join")
	var lost atomic.Int64
	repeat(b, 1024, heldLocks, func(_ int, n int64) error {
		if leases[n-1].Release(background) != nil {
			lost.Add(1)
		}
		return nil
	})
	atMost("leases lost", float64(lost.Load()), 0)
}
