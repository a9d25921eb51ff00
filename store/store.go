package store

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"reflect"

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
	// Logger receives warnings about Redis's settings, and the outcome of each migration. Without one, a
	// warning that the guarantees may not hold at all goes to [slog.Default], and the rest are discarded.
	Logger *slog.Logger
	// ManualMigration leaves data of an earlier format to `firstcome migrate`: until then, its calls give
	// [ErrUnsupported]. By default, a namespace or sequence is migrated on its first use, which cannot be undone.
	ManualMigration bool

	// The files below are for [Open] alone.

	// PasswordFile holds the password of the URL's user. It is read again for each connection.
	PasswordFile string
	// CAFile holds the PEM authorities to trust, in place of the system's.
	CAFile string
	// CertFile and KeyFile hold a PEM client certificate and its key. They are read again for each connection.
	CertFile, KeyFile string
}

func (c Config) files() redisenv.Files {
	return redisenv.Files{Password: c.PasswordFile, CA: c.CAFile, Cert: c.CertFile, Key: c.KeyFile}
}

// Store is a link to one Redis deployment. It is safe for concurrent use.
type Store engine.Engine

// New returns a Store on a go-redis node, failover or cluster client. The
// caller still owns the client, and closes it after the Store.
//
// New gives [ErrUnsupported] for a Redis that is too old or may evict keys, for one node of a sharded
// Cluster on a node client, and for a Redis without WAIT if [Config.Replicas] is set.
func New(ctx context.Context, client redis.UniversalClient, config Config) (*Store, error) {
	if isNil(client) {
		return nil, fault.Field("client", "must not be nil")
	}
	if config.files() != (redisenv.Files{}) {
		return nil, fault.Field("config", "names files that only Open reads; set the credentials on the client")
	}
	return start(ctx, client, config, false)
}

// isNil also knows a nil pointer inside the interface, such as a *redis.Client that was never set.
func isNil(client redis.UniversalClient) bool {
	value := reflect.ValueOf(client)
	return client == nil || value.Kind() == reflect.Pointer && value.IsNil()
}

// Open returns a Store that owns its client. The URL's scheme is redis, rediss,
// unix, redis+sentinel, rediss+sentinel, redis+cluster or rediss+cluster; the
// rest is as go-redis reads it. valkey and valkeys stand for redis and rediss.
func Open(ctx context.Context, url string, config Config) (*Store, error) {
	client, err := redisenv.Client(url, config.files())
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
	var st *Store
	options := engine.Options{Prefix: prefix, Replicas: config.Replicas, OwnsClient: owned}
	if !config.ManualMigration {
		log := cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
		// Only a call on the store gets here, so st is set by then.
		options.Migrate = func(ctx context.Context, kind, name string) error { return st.migrate(ctx, kind, name, log) }
	}
	e, err := engine.New(ctx, client, options)
	if errors.Is(err, ErrUnavailable) {
		return nil, redisenv.Unreachable(ctx, client, errors.Unwrap(err))
	}
	if err != nil {
		return nil, err
	}
	st = (*Store)(e)
	for _, finding := range redisenv.Survey(ctx, client, st.needs()) {
		switch {
		case finding.Level == redisenv.Unsafe:
			return nil, fault.New(fault.Unsupported, "%s", finding)
		case finding.Level == redisenv.Warning && config.Logger != nil:
			config.Logger.Warn(finding.String())
		case finding.Level == redisenv.Warning && finding.MaybeUnsafe:
			slog.Warn(finding.String())
		}
	}
	return st, nil
}

// engine is the Store itself. The project's other packages make the same conversion, which no user can write.
func (s *Store) engine() *engine.Engine { return (*engine.Engine)(s) }

func (s *Store) needs() redisenv.Needs {
	options := s.engine().Options()
	return redisenv.Needs{Prefix: options.Prefix, Acks: options.Replicas}
}

// Ping reports whether Redis answers.
func (s *Store) Ping(ctx context.Context) error { return s.engine().Ping(ctx) }

// Ready reports whether every primary takes a write now, and enough of its replicas acknowledge it.
// The write leaves nothing behind. A full Redis is ready, as leases can still be renewed and released.
func (s *Store) Ready(ctx context.Context) error {
	e := s.engine()
	if e.Closing().Err() != nil {
		return engine.ErrClosed
	}
	return redisenv.Ready(ctx, e.Client(), s.needs())
}

// Close ends the waits and leases that use the Store and stops its goroutines.
// Waiters leave their lines. Locks that are still held expire by their TTL.
func (s *Store) Close() error { return s.engine().Close() }
