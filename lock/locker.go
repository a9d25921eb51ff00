package lock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/store"
)

const (
	maxKeys     = 256
	maxKeyBytes = 1024
)

// The errors that any call can give are in the store package.
var (
	// ErrBusy means that a key was not free in time. Nothing is held.
	ErrBusy error = fault.Busy
	// ErrOrder means that a nested acquire goes against the lock order.
	ErrOrder error = fault.LockOrder
	// ErrLost means that a lease ended without being released.
	ErrLost error = fault.LeaseLost
	// ErrReleased is the cause of a released lease's context.
	ErrReleased = errors.New("the lease was released")
)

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
	acquire(ctx context.Context, l *Lease, maxWait time.Duration) error
	// asFair returns the backend for the calls that only a fair one has, or an error.
	asFair() (*fair, error)
}

// Locker takes the locks of one namespace. It is cheap to make and safe for concurrent use.
type Locker struct {
	place   lease.Place
	backend backend
}

// New returns a fair Locker.
func New(st *store.Store, config Config) (*Locker, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	e := engine.Of(st)
	return &Locker{
		place:   lease.Place{Kind: lease.Keys, Namespace: config.Namespace, Backend: e.ID()},
		backend: &fair{config: config, scope: e.Scope(program, config.Namespace)},
	}, nil
}

// Acquire waits for all the keys. ctx bounds the wait, not the lease; so do 24
// hours. When the wait ends, the error matches ctx's, and nothing is held.
func (l *Locker) Acquire(ctx context.Context, keys ...string) (*Lease, error) {
	return l.acquire(ctx, keys, check.MaxWait)
}

// TryAcquire takes all the keys if none is held or has a queue, and otherwise gives [ErrBusy].
func (l *Locker) TryAcquire(ctx context.Context, keys ...string) (*Lease, error) {
	return l.acquire(ctx, keys, 0)
}

// Do runs fn under the keys and then releases them, even if fn panics. fn's
// context ends with ctx or with the lease. If the lease was lost, the error
// matches [ErrLost], even if fn gave nil.
func (l *Locker) Do(ctx context.Context, keys []string, fn func(context.Context, *Lease) error) (err error) {
	granted, err := l.Acquire(ctx, keys...)
	if err != nil {
		return err
	}
	work, cancel := granted.node.Bounded(ctx)
	defer func() {
		// Any other failure to release only means that the keys last until their TTL.
		releaseErr := granted.Release(ctx)
		if errors.Is(releaseErr, ErrLost) && !errors.Is(err, ErrLost) {
			err = errors.Join(releaseErr, err)
		}
		cancel()
	}()
	return fn(work, granted)
}

func (l *Locker) acquire(ctx context.Context, keys []string, maxWait time.Duration) (*Lease, error) {
	keys, err := inOrder(keys)
	if err != nil {
		return nil, err
	}
	node, err := lease.Enter(ctx, l.place, keys)
	if err != nil {
		return nil, err
	}
	wanted := &Lease{node: node, keys: keys}
	if err := l.backend.acquire(ctx, wanted, maxWait); err != nil {
		_ = node.End(err)
		return nil, err
	}
	// The grant may have come too late, or an outer lease may have been lost meanwhile.
	if node.Context().Err() != nil {
		return nil, wanted.Release(ctx)
	}
	return wanted, nil
}

func inOrder(keys []string) ([]string, error) {
	keys = slices.Clone(keys)
	slices.Sort(keys)
	keys = slices.Compact(keys)
	if len(keys) == 0 || len(keys) > maxKeys {
		return nil, fault.Field("keys", "must name between 1 and %d keys, not %d", maxKeys, len(keys))
	}
	for _, key := range keys {
		if err := check.Text("keys", key, maxKeyBytes); err != nil {
			return nil, err
		}
	}
	return keys, nil
}
