package admission

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// maxBuckets bounds a table of clients. The one forgotten is the one quiet for longest.
const maxBuckets = 100_000

// Gate bounds the requests in progress, with a bounded FIFO queue in front.
type Gate struct {
	slots           *semaphore.Weighted
	maxQueued       int64
	maxWait         time.Duration
	inside, waiting atomic.Int64
}

// NewGate returns a gate of a size, or an unbounded one if that is not positive.
func NewGate(size, maxQueued int, maxWait time.Duration) *Gate {
	if size <= 0 {
		size = math.MaxInt32
	}
	return &Gate{slots: semaphore.NewWeighted(int64(size)), maxQueued: int64(maxQueued), maxWait: maxWait}
}

// Enter reports whether it got a slot, which must then be given back by Leave.
func (g *Gate) Enter(ctx context.Context) bool {
	if !g.slots.TryAcquire(1) && !g.queue(ctx) {
		return false
	}
	g.inside.Add(1)
	return true
}

func (g *Gate) queue(ctx context.Context) bool {
	defer g.waiting.Add(-1)
	if g.waiting.Add(1) > g.maxQueued {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, g.maxWait)
	defer cancel()
	return g.slots.Acquire(ctx, 1) == nil
}

// Leave gives a slot back.
func (g *Gate) Leave() {
	g.inside.Add(-1)
	g.slots.Release(1)
}

// Load returns how many are inside and how many are queued.
func (g *Gate) Load() (inside, queued int64) { return g.inside.Load(), g.waiting.Load() }

// Buckets is a token bucket for each client, holding two seconds' worth. Nil allows everything.
type Buckets[K comparable] struct {
	perSecond float64
	table     *lru.Cache[K, *rate.Limiter]
}

// NewBuckets returns nil if the rate is not positive.
func NewBuckets[K comparable](perSecond float64) *Buckets[K] {
	if perSecond <= 0 {
		return nil
	}
	table, _ := lru.New[K, *rate.Limiter](maxBuckets) // fails only for a size below one
	return &Buckets[K]{perSecond, table}
}

// Allow takes a token if the client has one.
func (b *Buckets[K]) Allow(client K) bool {
	if b == nil {
		return true
	}
	bucket, known := b.table.Get(client)
	if !known {
		bucket = rate.NewLimiter(rate.Limit(b.perSecond), int(math.Ceil(min(2*b.perSecond, math.MaxInt32))))
		if first, raced, _ := b.table.PeekOrAdd(client, bucket); raced {
			bucket = first
		}
	}
	return bucket.Allow()
}

// Tally bounds what each user has in progress. It holds only users who have something.
type Tally struct {
	// Max is no limit if it is not positive.
	Max    int
	mu     sync.Mutex
	counts map[string]int
}

// Enter reports whether the user got a slot, which must then be given back by Leave.
func (t *Tally) Enter(user string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Max > 0 && t.counts[user] >= t.Max {
		return false
	}
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[user]++
	return true
}

// Leave gives a slot back.
func (t *Tally) Leave(user string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts[user]--; t.counts[user] == 0 {
		delete(t.counts, user)
	}
}

// Users returns how many users have something in progress.
func (t *Tally) Users() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.counts)
}
