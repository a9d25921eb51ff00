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

// NoReplicas is the [Config.MaxReplicas] that means none. A failover can then lose acknowledged writes.
const NoReplicas = -1

// Config configures a [Store]. The zero value works.
type Config struct {
	// Prefix starts every key and channel. The default is "firstcome".
	Prefix string
	// Replicas is the least number of replicas that must have a write before its outcome is reported.
	// Without it, a write waits for every replica that its primary has.
	Replicas int
	// MaxReplicas, unless it is 0, is the most that a write waits for. It is for a primary
	// whose other replicas are distant, and can never be promoted. See [NoReplicas].
	MaxReplicas int
	// AllowDataLoss lets coupons and tickets use a Redis that does not sync every write. See [ErrNotDurable].
	AllowDataLoss bool
	// Logger is told of Redis's settings, restarts and replicas, of lost writes, and of each migration. Without one,
	// lost writes and a warning that the guarantees may not hold at all go to [slog.Default], and no more.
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
// Cluster on a node client, and for a Redis that has replicas and no WAIT. If Redis has only just started or failed
// over, New waits for up to 2.5 s, so that the processes which saw its earlier writes reach it first.
func New(ctx context.Context, client redis.UniversalClient, config Config) (*Store, error) {
	if isNil(client) {
		return nil, fault.Field("client", "must not be nil")
	}
	if config.files() != (redisenv.Files{}) {
		return nil, fault.Field("config", "names files that only Open reads; set the credentials on the client")
	}
	return start(ctx, client, config, engine.Options{})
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
	options := engine.Options{OwnsClient: true, Sentinels: redisenv.SentinelsOf(url, config.files())}
	st, err := start(ctx, client, config, options)
	if err != nil {
		_ = client.Close() // the store may have closed it already
		return nil, err
	}
	return st, nil
}

func (c Config) needs() (redisenv.Needs, error) {
	needs := redisenv.Needs{MinAcks: c.Replicas, MaxAcks: c.MaxReplicas, AllowDataLoss: c.AllowDataLoss}
	needs.Prefix = cmp.Or(c.Prefix, check.DefaultPrefix)
	if c.MaxReplicas != 0 && max(c.MaxReplicas, 0) < c.Replicas {
		return needs, fault.Field("max_replicas", "must not be less than replicas")
	}
	return needs, cmp.Or(
		check.Prefix(needs.Prefix),
		check.Range("replicas", c.Replicas, 0, maxReplicas),
		check.Range("max_replicas", c.MaxReplicas, NoReplicas, maxReplicas),
	)
}

func start(ctx context.Context, client redis.UniversalClient, config Config, options engine.Options) (*Store, error) {
	var err error
	if options.Needs, err = config.needs(); err != nil {
		return nil, err
	}
	options.Log = config.Logger
	options.OnStopped = func(kind, name string) {
		cmp.Or(config.Logger, slog.Default()).Error(fault.Rewound.Message, "kind", kind, "name", name)
	}
	var st *Store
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
	if err := st.survey(ctx, config.Logger); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	// A command that leaves the stored data alone may have no need to write at all.
	if !config.ManualMigration {
		e.AwaitGrace(ctx)
	}
	return st, nil
}

func (s *Store) survey(ctx context.Context, log *slog.Logger) error {
	e := s.engine()
	needs := e.Options().Needs
	for _, finding := range redisenv.Survey(ctx, e.Client(), needs) {
		if refusal := needs.RefuseStorage(finding); refusal != nil {
			e.NoteNotDurable(refusal)
		}
		switch {
		case finding.Level == redisenv.Unsafe:
			return finding.Unsupported()
		case finding.Level == redisenv.Warning && log != nil:
			log.Warn(finding.String())
		case finding.Level == redisenv.Warning && finding.MaybeUnsafe:
			slog.Warn(finding.String())
		}
	}
	return nil
}

// engine is the Store itself. The project's other packages make the same conversion, which no user can write.
func (s *Store) engine() *engine.Engine { return (*engine.Engine)(s) }

// Ping reports whether Redis answers.
func (s *Store) Ping(ctx context.Context) error { return s.engine().Ping(ctx) }

// Ready reports whether every primary takes a write now, and enough of its replicas acknowledge it.
// The write leaves nothing behind. A full Redis is ready, as leases can still be renewed and released.
func (s *Store) Ready(ctx context.Context) error {
	e := s.engine()
	if e.Closing().Err() != nil {
		return engine.ErrClosed
	}
	return redisenv.Ready(ctx, e.Client(), e.Options().Needs)
}

// ForgetReplicas has writes wait only for the replicas that acknowledge now, and returns how many it dropped.
// It is for replicas that are gone for good. One that is promoted later will lack what was written without it.
func (s *Store) ForgetReplicas(ctx context.Context) (int, error) {
	forgotten, err := s.engine().ForgetReplicas(ctx)
	if err != nil {
		return forgotten, fault.Wrap(fault.New(fault.Unavailable, "cannot reach every primary; try again"), err)
	}
	return forgotten, nil
}

// Close ends the waits and leases that use the Store and stops its goroutines.
// Waiters leave their lines. Locks that are still held expire by their TTL.
func (s *Store) Close() error { return s.engine().Close() }
