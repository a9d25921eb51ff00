package lock

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/telemetry"
)

// Lease is the right to some keys. It renews itself until it is released or lost,
// and is safe for concurrent use.
type Lease struct {
	locker *Locker
	node   *lease.Node
	keys   []string
	tokens []int64
	free   func(context.Context) error
	hold   *telemetry.Hold

	once   sync.Once
	result error
}

// Context ends with the lease, with the cause [ErrReleased] or [ErrLost]. It has
// the values of the acquiring context. Acquire with it to nest.
func (l *Lease) Context() context.Context { return l.node.Context() }

// Keys returns the keys in lock order.
func (l *Lease) Keys() []string { return slices.Clone(l.keys) }

// Token returns a key's fencing token, which is below 2^53; or 0 if the key is not one of the lease's.
func (l *Lease) Token(key string) int64 {
	if i, found := slices.BinarySearch(l.keys, key); found {
		return l.tokens[i]
	}
	return 0
}

// Release ends the lease, even if ctx is cancelled. A key is freed when the
// last lease that holds it ends. The error is [ErrLost] if the lease had been
// lost. After any other error, renewal has stopped, and the keys are free when Redis
// is back or within the TTL. Later calls give the same result.
func (l *Lease) Release(ctx context.Context) (err error) {
	ctx, span := l.locker.trace(ctx, "lock.Lease.Release")
	defer span.End(&err)
	return l.release(ctx)
}

func (l *Lease) release(ctx context.Context) error {
	l.once.Do(func() {
		cause := l.node.End(ErrReleased)
		l.result = l.free(context.WithoutCancel(ctx))
		l.locker.held.remove(l)
		// A loss may have ended the lease first, and then the holder must hear of that.
		if !errors.Is(cause, ErrReleased) {
			l.result = cause
		}
		l.hold.End(ctx, l.result)
	})
	return l.result
}
