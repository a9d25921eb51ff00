package store

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/redisenv"
)

const maxReplicas = 16

// Config configures a [Store]. The zero value works.
type Config struct {
	// Prefix starts every key and channel. The default is "firstcome".
	Prefix string
	// Replicas is how many replicas must have a write before its outcome is reported.
	Replicas int
	// Logger receives warnings about Redis's settings. The default discards them.
	Logger *slog.Logger
}

// Store is a link to one Redis deployment. It is safe for concurrent use.
type Store engine.Handle

// New returns a Store on a go-redis node, failover or cluster client. The
// caller still owns the client, and closes it after the Store.
//
// New refuses a Redis that is too old or that may evict keys.
func New(ctx context.Context, client redis.UniversalClient, config Config) (*Store, error) {
	return start(ctx, client, config, false)
}

// Open returns a Store that owns its client. The URL's scheme is redis, rediss,
// unix, redis+sentinel, rediss+sentinel, redis+cluster or rediss+cluster; the
// rest is as go-redis reads it.
func Open(ctx context.Context, url string, config Config) (*Store, error) {
	client, err := redisenv.Client(url)
	if err != nil {
		return nil, err
	}
	st, err := start(ctx, client, config, true)
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return st, nil
}

func start(ctx context.Context, client redis.UniversalClient, config Config, owned bool) (*Store, error) {
	prefix := cmp.Or(config.Prefix, check.DefaultPrefix)
	if err := cmp.Or(check.Prefix(prefix), check.Range("replicas", config.Replicas, 0, maxReplicas)); err != nil {
		return nil, err
	}
	e, err := engine.New(ctx, client, engine.Options{Prefix: prefix, Replicas: config.Replicas, OwnsClient: owned})
	if err != nil {
		return nil, err
	}
	for _, finding := range redisenv.Survey(ctx, client, config.Replicas) {
		switch {
		case finding.Level == redisenv.Unsafe:
			return nil, fault.New(fault.Unavailable, "%s", finding)
		case finding.Level == redisenv.Warning && config.Logger != nil:
			config.Logger.Warn(finding.String())
		}
	}
	return (*Store)(e.Handle()), nil
}

// Ping reports whether Redis answers.
func (s *Store) Ping(ctx context.Context) error { return engine.Of(s).Ping(ctx) }

// Close ends the waits and leases that use the Store and stops its goroutines.
// Waiters leave their lines. Locks that are still held expire by their TTL.
func (s *Store) Close() error { return engine.Of(s).Close() }
