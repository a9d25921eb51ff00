package link

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/singleflight"

	"github.com/firstcome-go/firstcome/internal/engine/primary"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/redisenv"
)

// Options configures a [Link]. The store package validates it.
type Options struct {
	redisenv.Needs
	OwnsClient bool
	// Sentinels is how the client reaches its Sentinels, if that is known.
	Sentinels *redis.FailoverOptions
	// Log, if set, is told what becomes of the primaries.
	Log *slog.Logger
	// OnStopped, if set, is told when the process finds a scope stopped that was not. It must return at once.
	OnStopped func(kind, name string)
	// Migrate converts a scope that its scripts have refused as being in an earlier format. It runs once at a
	// time for a scope, whether or not any call still waits, and ctx ends when the link closes. It cannot use
	// the scope's steps. If it is nil, such a scope is [fault.Unsupported].
	//
	// After [fault.Unavailable], or an error that is no [fault.Error], the calls go on waiting for another try.
	// They get any other error at once.
	Migrate func(ctx context.Context, kind, name string) error
}

// Link is one process's connection to a Redis deployment, and what it has learned of its clock and distance.
type Link struct {
	client  redis.UniversalClient
	options Options
	id      string
	channel string

	redirector       *redirector // nil unless the client is a Cluster client that may have hooks
	connectionChecks singleflight.Group
	migrations       migrations
	primaries        *primary.Primaries
	positions        positions
	changes, flushes signal

	skew      atomic.Int64 // Redis's clock minus ours, in ms
	roundTrip atomic.Int64 // the shortest seen, in ns

	closing    context.Context
	beginClose context.CancelCauseFunc

	mu      sync.Mutex
	closed  bool
	workers sync.WaitGroup
}

// New returns a link on a node, failover or cluster client.
func New(ctx context.Context, client redis.UniversalClient, options Options) (*Link, error) {
	switch client.(type) {
	case *redis.Client, *redis.ClusterClient:
	default:
		return nil, fault.Field("client", "must be a go-redis node, failover or cluster client, not %T", client)
	}
	skew, roundTrip, err := measure(ctx, client)
	if err != nil {
		return nil, fault.Wrap(fault.New(fault.Unavailable, "cannot reach Redis"), err)
	}
	l := &Link{client: client, options: options, id: rand.Text()[:16]}
	l.channel = options.Prefix + ":wake:" + l.id
	l.migrations.byScope = map[scopeName]*migration{}
	l.SetSkew(skew.Milliseconds())
	l.roundTrip.Store(int64(roundTrip))
	l.closing, l.beginClose = context.WithCancelCause(context.Background())
	l.positions.byScope = map[scopeName]*position{}
	l.primaries = primary.New(primary.Config{
		Client:    client,
		Needs:     options.Needs,
		Sentinels: options.Sentinels,
		Log:       cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
		Closing:   l.closing,
		Go:        l.Go,
		OnChange:  l.changes.raise,
		OnFlush:   l.flushes.raise,
		Reconnect: l.Reconnect,
	})
	if cluster, ok := client.(*redis.ClusterClient); ok && !options.OwnsClient {
		l.redirector, _ = redirectors.Attach(cluster, &redirector{})
	}
	return l, nil
}

// measure returns Redis's clock minus ours, and the shortest of a few round trips. The first also has to connect.
func measure(ctx context.Context, client redis.UniversalClient) (skew, roundTrip time.Duration, _ error) {
	roundTrip = AttemptTimeout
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

// Client returns the Redis client.
func (l *Link) Client() redis.UniversalClient { return l.client }

// Options returns what the link was made with.
func (l *Link) Options() Options { return l.options }

// ID is unique to this link. The scripts know the process by it.
func (l *Link) ID() string { return l.id }

// Channel is where the scripts publish to this process.
func (l *Link) Channel() string { return l.channel }

// Skew returns Redis's clock minus ours, in ms.
func (l *Link) Skew() int64 { return l.skew.Load() }

// SetSkew corrects [Link.Skew].
func (l *Link) SetSkew(ms int64) { l.skew.Store(ms) }

// RoundTrip returns the shortest round trip seen, which is the distance to Redis without any queueing.
func (l *Link) RoundTrip() time.Duration { return time.Duration(l.roundTrip.Load()) }

// NoteRoundTrip keeps the shortest. If two race, one may be lost, and a later one makes up for it.
func (l *Link) NoteRoundTrip(took time.Duration) {
	if took < l.RoundTrip() {
		l.roundTrip.Store(int64(took))
	}
}

// Ping reports whether Redis answers within the time of one attempt.
func (l *Link) Ping(ctx context.Context) error {
	if l.IsClosing() {
		return fault.StoreClosed
	}
	ctx, cancel := context.WithTimeout(ctx, AttemptTimeout)
	defer cancel()
	if err := l.client.Ping(ctx).Err(); err != nil {
		return fault.Wrap(fault.Unavailable, err)
	}
	return nil
}

// BeginClose ends [Link.Closing]. Trips still work, so that the layers above can finish what they have.
func (l *Link) BeginClose() { l.beginClose(fault.StoreClosed) }

// Closing ends when the link begins to close.
func (l *Link) Closing() context.Context { return l.closing }

// IsClosing reports whether [Link.Closing] has ended.
func (l *Link) IsClosing() bool { return l.closing.Err() != nil }

// Go runs work on a goroutine that Close waits for. Once Close is waiting
// it runs work in place, so work must return at once if the link is closing.
func (l *Link) Go(work func()) {
	l.mu.Lock()
	closed := l.closed
	if !closed {
		l.workers.Go(work)
	}
	l.mu.Unlock()
	if closed {
		work()
	}
}

// Close waits for the goroutines of [Link.Go], and then closes the client if the link owns it.
func (l *Link) Close() error {
	l.BeginClose()
	l.mu.Lock()
	again := l.closed
	l.closed = true
	l.mu.Unlock()
	l.workers.Wait()
	if again || !l.options.OwnsClient {
		return nil
	}
	if err := l.client.Close(); !errors.Is(err, redis.ErrClosed) {
		return err
	}
	return nil
}
