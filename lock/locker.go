package lock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/telemetry"
	"github.com/firstcome-go/firstcome/store"
)

// The errors that any call can give are in the store package.
var (
	// ErrBusy means that a key was not free in time. Its text names the key. Nothing is held.
	ErrBusy error = fault.Busy
	// ErrOrder means that a nested acquire goes against the lock order, would raise
	// a held key's mode or weight, or does not fit beside a sibling that has re-entered the key.
	ErrOrder error = fault.LockOrder
	// ErrLost means that a lease ended without being released.
	ErrLost error = fault.LeaseLost
	// ErrReleased is the cause of a released lease's context.
	ErrReleased = errors.New("the lease was released")
)

var errNilFunction = fault.Field("fn", "must not be nil")

// Config configures a [Locker]. The zero value works.
type Config struct {
	// Namespace names an independent set of locks. The default is "default".
	Namespace string
	// TTL is how long a dead holder keeps its keys: 10 s by default, 100 ms to 24 h.
	TTL time.Duration
	// Owner labels leases for operators. The default is the host name and process id.
	Owner string
}

var defaultOwner = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s:%d", host, os.Getpid())
})

// complete fills in the defaults, and checks the result.
func (c *Config) complete() error {
	c.Namespace = cmp.Or(c.Namespace, check.DefaultNamespace)
	c.TTL = cmp.Or(c.TTL, lease.DefaultTTL)
	c.Owner = cmp.Or(c.Owner, defaultOwner())
	return cmp.Or(check.Name("namespace", c.Namespace), check.TTL(c.TTL), checkOwner(c.Owner))
}

func checkOwner(owner string) error { return check.Optional("owner", owner, check.MaxTextBytes) }

// backend is where a Locker's keys are: one Redis with fair queues, or a quorum of independent ones.
type backend interface {
	// acquire waits for a lease's keys. It then sets the lease's tokens and free, and keeps it renewed.
	acquire(ctx context.Context, l *Lease, asked *terms, maxWait time.Duration) error
	// asFair returns the backend for the calls that only a fair one has, or an error.
	asFair() (*fair, error)
}

// Locker takes the locks of one namespace. It is cheap to make and safe for concurrent use.
type Locker struct {
	config  Config
	place   lease.Place
	backend backend
	held    *leaseSet
}

// New returns a fair Locker.
func New(st *store.Store, config Config) (*Locker, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	if err := (*engine.Engine)(st).Check(); err != nil {
		return nil, err
	}
	e := (*engine.Engine)(st)
	return &Locker{
		held:    &leaseSet{},
		config:  config,
		place:   lease.Place{Kind: lease.Keys, Namespace: config.Namespace, Backend: e.ID()},
		backend: &fair{namespace: config.Namespace, scope: e.Scope(program, config.Namespace), claims: claimsOf(e)},
	}, nil
}

// Acquire waits for all the keys. ctx bounds the wait, not the lease; so do 24
// hours. When the wait ends, the error matches ctx's, and nothing is held.
func (l *Locker) Acquire(ctx context.Context, keys ...string) (*Lease, error) {
	return l.acquireAs(ctx, "lock.Acquire", Request{Keys: keys})
}

// TryAcquire takes all the keys if none is held or has a queue, and otherwise gives [ErrBusy].
func (l *Locker) TryAcquire(ctx context.Context, keys ...string) (*Lease, error) {
	return l.acquireAs(ctx, "lock.TryAcquire", Request{Keys: keys, NoWait: true})
}

// Do runs fn under the keys and then releases them, even if fn panics. fn's
// context ends with ctx or with the lease. If the lease was lost, the error
// matches [ErrLost], even if fn gave nil.
func (l *Locker) Do(ctx context.Context, keys []string, fn func(context.Context, *Lease) error) error {
	return l.doAs(ctx, "lock.Do", Request{Keys: keys}, fn)
}

// DoWith is [Locker.Do] for any [Request].
func (l *Locker) DoWith(ctx context.Context, req Request, fn func(context.Context, *Lease) error) error {
	return l.doAs(ctx, "lock.DoWith", req, fn)
}

// doAs is DoWith in a span of the given name.
func (l *Locker) doAs(
	ctx context.Context, name string, req Request, fn func(context.Context, *Lease) error,
) (err error) {
	ctx, span := telemetry.Enclose(ctx, name, l.subject())
	defer span.End(&err)
	if fn == nil {
		return errNilFunction
	}
	granted, err := l.acquire(ctx, req)
	if err != nil {
		return err
	}
	return span.Run(func() error { return runUnder(ctx, granted, fn) })
}

func runUnder(ctx context.Context, granted *Lease, fn func(context.Context, *Lease) error) (err error) {
	work, cancel := granted.node.Bounded(ctx)
	defer func() {
		// Any other failure to release only means that the keys last until their TTL.
		releaseErr := granted.release(ctx)
		if errors.Is(releaseErr, ErrLost) && !errors.Is(err, ErrLost) {
			err = errors.Join(releaseErr, err)
		}
		cancel()
	}()
	return fn(work, granted)
}

// AcquireWith is [Locker.Acquire] for any [Request]. A key's queue is served from its head for as long as
// requests fit, so nobody passes a writer or a large weight. Under a lease, raising the mode or
// the weight of a key that it holds is [ErrOrder].
func (l *Locker) AcquireWith(ctx context.Context, req Request) (*Lease, error) {
	return l.acquireAs(ctx, "lock.AcquireWith", req)
}

// acquireAs is AcquireWith in a span of the given name.
func (l *Locker) acquireAs(ctx context.Context, name string, req Request) (_ *Lease, err error) {
	// The lease has the values of the caller's context, so the work under it follows this span and is not inside it.
	_, span := l.trace(ctx, name)
	defer span.End(&err)
	return l.acquire(ctx, req)
}

func (l *Locker) acquire(ctx context.Context, req Request) (*Lease, error) {
	asked, err := req.check(&l.config)
	if err != nil {
		return nil, err
	}
	node, err := lease.Enter(ctx, l.place, asked.keys)
	if err != nil {
		return nil, err
	}
	maxWait := check.MaxWait
	if req.NoWait {
		maxWait = 0
	}
	wanted := &Lease{locker: l, node: node, keys: asked.keys}
	wait := telemetry.BeginWait(ctx, l.config.Namespace)
	err = l.backend.acquire(ctx, wanted, &asked, maxWait)
	wait.End(ctx, err)
	if err != nil {
		_ = node.End(err)
		return nil, err
	}
	// The grant may have come too late, or an outer lease may have been lost meanwhile.
	if node.Context().Err() != nil {
		return nil, wanted.release(ctx)
	}
	wanted.hold = telemetry.BeginHold(node.Context(), l.config.Namespace)
	l.held.add(wanted)
	return wanted, nil
}

// Detach returns a context that still ends with ctx and its lease, but under which an acquire is a new holder:
// it re-enters nothing, and keeps no order with the lease's keys. It suits a leader's many goroutines.
// It cannot deadlock as long as nobody waits for the outer lease's keys while holding the new ones.
func Detach(ctx context.Context) context.Context { return lease.Detach(ctx) }
