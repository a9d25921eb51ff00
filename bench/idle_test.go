package bench

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

const (
	// idleSpan takes in two TTLs, and the first steps that the earliest callers take for themselves.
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

// BenchmarkIdle shows what it costs Redis to keep callers that are only waiting, or only holding.
func BenchmarkIdle(b *testing.B) {
	server := redistest.Start(b)
	url := urlAt(b, server, idleDistance)
	for _, kind := range lineKinds {
		server.Do("flushall")
		st := openAt(b, url)
		l := kind.make(b, st)
		l.block()
		c := startCrowd(background, kind.pass(st), longLine)
		awaitLength(b, l, longLine)
		fmt.Printf("\n%s: %d waiters, with Redis %v away\n", kind.name, longLine, idleDistance)
		atMost("percent of Redis's core", 100*shareOfCore(b, server), 10)
		atMost("waiters lost", float64(longLine-l.length()+c.failed.Load()), 0)
		c.disperse()
		require.NoError(b, st.Close())
	}
	server.Do("flushall")
	holdMany(b, server, url)
}

func holdMany(b *testing.B, server *redistest.Server, url string) {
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
	atMost("percent of Redis's core", 100*shareOfCore(b, server), 10)
	var lost atomic.Int64
	repeat(b, 1024, heldLocks, func(_ int, n int64) error {
		if leases[n-1].Release(background) != nil {
			lost.Add(1)
		}
		return nil
	})
	atMost("leases lost", float64(lost.Load()), 0)
}
