package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/singleflight"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// ErrClosed is the outcome of calls on a closed store.
var ErrClosed = fault.StoreClosed

// Options configures an [Engine]. The store package validates it.
type Options struct {
	Prefix     string
	Replicas   int
	OwnsClient bool
}

// Engine is one process's link to Redis.
type Engine struct {
	client     redis.UniversalClient
	options    Options
	id         string
	subscriber subscriber
	pulses     pulses
	maxWaiters int
	reads      reads
	detour     *detour // nil unless the client is a Cluster client that may have hooks
	sweeps     singleflight.Group

	batches   atomic.Int64 // the last batch number, rising across all batchers
	skew      atomic.Int64 // Redis's clock minus ours, in ms
	roundTrip atomic.Int64 // the shortest seen, in ns
	observer  atomic.Pointer[func(steps int)]

	closing context.Context
	close   context.CancelCauseFunc
	callers sync.WaitGroup // those who may still have to leave a line, and their pulses
	workers sync.WaitGroup

	mu       sync.Mutex
	batchers map[Scope]*batcher
	stopped  bool
	// followers counts the flights that left behind another, and have not landed.
	followers, maxFollowers int
	// unlisted has the scopes that have been used since the agenda was last told. It is nil while nothing tells it.
	unlisted map[Scope]struct{}
}

// New returns an engine on a node, failover or cluster client.
func New(ctx context.Context, client redis.UniversalClient, options Options) (*Engine, error) {
	switch client.(type) {
	case *redis.Client, *redis.ClusterClient:
	default:
		return nil, fault.Field("client", "must be a go-redis node, failover or cluster client, not %T", client)
	}
	skew, roundTrip, err := measure(ctx, client)
	if err != nil {
		return nil, fault.Wrap(fault.New(fault.Unavailable, "cannot reach Redis"), err)
	}
	e := &Engine{client: client, options: options, id: rand.Text()[:16], batchers: map[Scope]*batcher{}}
	e.skew.Store(skew.Milliseconds())
	e.roundTrip.Store(int64(roundTrip))
	e.closing, e.close = context.WithCancelCause(context.Background())
	channel := options.Prefix + ":wake:" + e.id
	e.subscriber = subscriber{engine: e, channel: channel, mailboxes: map[string]*mailbox{}}
	e.pulses.byScope = map[Scope]*pulse{}
	e.maxWaiters = maxWaiters
	if cluster, ok := client.(*redis.ClusterClient); ok && !options.OwnsClient {
		e.detour = detourOf(cluster)
	}
	e.maxFollowers = poolSize(client) / 2
	e.reads.start(poolSize(client), roundTrip)
	return e, nil
}

// measure returns Redis's clock minus ours, and the shortest of a few round trips. The first also has to connect.
func measure(ctx context.Context, client redis.UniversalClient) (skew, roundTrip time.Duration, _ error) {
	roundTrip = attemptTimeout
	for range 3 {
		start := time.Now()
		now, err := client.Time(ctx).Result()
		if err != nil {
			return 0, 0, err
		}
		skew = time.Until(now)
		roundTrip = min(roundTrip, time.Since(start))
	}
	return skew, roundTrip, nil
}

// Check refuses an engine that [New] did not make, which is what a nil or zero store converts to.
func (e *Engine) Check() error {
	if e == nil || e.client == nil {
		return fault.Field("store", "must not be nil, and must come from the store package")
	}
	return nil
}

// Client returns the Redis client.
func (e *Engine) Client() redis.UniversalClient { return e.client }

// ID is unique to this engine.
func (e *Engine) ID() string { return e.id }

// Options returns what the engine was made with.
func (e *Engine) Options() Options { return e.options }

// Closing ends when Close is called.
func (e *Engine) Closing() context.Context { return e.closing }

// Observe has the size of every later batch reported to observer.
func (e *Engine) Observe(observer func(steps int)) { e.observer.Store(&observer) }

// Ping reports whether Redis answers within the time of one attempt.
func (e *Engine) Ping(ctx context.Context) error {
	if e.closing.Err() != nil {
		return ErrClosed
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	if err := e.client.Ping(ctx).Err(); err != nil {
		return fault.Wrap(fault.Unavailable, err)
	}
	return nil
}

// goUnlessStopped runs work on a goroutine that Close waits for. Once Close is
// waiting it runs work in place, so work must then return at once.
func (e *Engine) goUnlessStopped(work func()) {
	e.mu.Lock()
	stopped := e.stopped
	if !stopped {
		e.workers.Go(work)
	}
	e.mu.Unlock()
	if stopped {
		work()
	}
}

// Close sends waiters out of their lines, finishes the queued calls and stops
// every goroutine.
func (e *Engine) Close() error {
	e.subscriber.mu.Lock() // so that no caller is counted once the wait below has begun
	e.close(ErrClosed)
	e.subscriber.mu.Unlock()
	e.callers.Wait()

	e.mu.Lock()
	again := e.stopped
	e.stopped = true
	for _, b := range e.batchers {
		b.nudge()
	}
	e.mu.Unlock()
	e.workers.Wait()
	if again || !e.options.OwnsClient {
		return nil
	}
	if err := e.client.Close(); !errors.Is(err, redis.ErrClosed) {
		return err
	}
	return nil
}
