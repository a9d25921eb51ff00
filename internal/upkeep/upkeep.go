// Package upkeep renews a lease or claim, and gives notice before it can have run out.
package upkeep

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/fault"
)

var epoch = time.Now()

// Aligned shortens d by up to a quarter so that it ends on a grid shared by
// the whole process. Timers that fire together are sent in one batch.
func Aligned(d time.Duration) time.Duration {
	grid := 128 * time.Millisecond
	for grid > d/4 {
		grid /= 2
		if grid < time.Millisecond {
			return d
		}
	}
	return d - (time.Since(epoch)+d)%grid
}

// Margin is how long before a lease runs out its holder is told. It covers
// clock drift, a late timer, and the holder's own time to stop.
func Margin(ttl time.Duration) time.Duration { return min(ttl/8, time.Second) }

// Renew extends a lease, and returns a time from which it lasts for at least its TTL. After
// [fault.LeaseLost] or [fault.NotFound] it is not called again; other errors are retried.
type Renew func(context.Context) (from time.Time, err error)

// Timed makes a [Renew] of a function that gives a lease its TTL anew.
func Timed(renew func(context.Context) error) Renew {
	return func(ctx context.Context) (time.Time, error) {
		asked := time.Now()
		return asked, renew(ctx)
	}
}

// Lease is what a [Keeper] keeps.
type Lease struct {
	TTL time.Duration
	// Until is the earliest that it can run out: when the granting request was
	// sent, plus the time that it granted.
	Until time.Time
	// End, if set, is a time past which no renewal takes it.
	End   time.Time
	Renew Renew
	// Lost is called at most once, and not after Stop has returned. It must not call Stop.
	Lost func()
}

// Keeper renews a lease. It has no goroutine between renewals.
type Keeper struct {
	mu     sync.Mutex
	lease  Lease
	timer  *time.Timer // to the next renewal, or during one, to the notice of loss
	cancel context.CancelFunc
	ended  bool
}

// Keep starts renewing. If the grant took so long to arrive that it may have
// run out already, Lost is called before Keep returns.
func Keep(lease Lease) *Keeper {
	k := &Keeper{lease: lease}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.schedule()
	if k.safeFor() <= 0 {
		k.end()
		lease.Lost()
	}
	return k
}

func (k *Keeper) safeFor() time.Duration { return time.Until(k.lease.Until) - Margin(k.lease.TTL) }

func (k *Keeper) schedule() {
	if end := k.lease.End; !end.IsZero() && !k.lease.Until.Before(end) {
		k.lease.Until = end
		k.timer = time.AfterFunc(k.safeFor(), k.Lose)
		return
	}
	k.timer = time.AfterFunc(Aligned(min(k.safeFor(), k.lease.TTL)/3), k.renew)
}

func (k *Keeper) renew() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	k.mu.Lock()
	if k.ended {
		k.mu.Unlock()
		return
	}
	// The notice has its own timer, because a renewal can hang.
	k.cancel = cancel
	k.timer = time.AfterFunc(k.safeFor(), k.Lose)
	k.mu.Unlock()
	for ctx.Err() == nil {
		from, err := k.lease.Renew(ctx)
		switch {
		case err == nil:
			k.renewed(from.Add(k.lease.TTL))
			return
		case ended(err):
			k.Lose()
		}
		backoff.Sleep(ctx, retryPause(k.lease.TTL))
	}
}

func ended(err error) bool { return errors.Is(err, fault.LeaseLost) || errors.Is(err, fault.NotFound) }

func retryPause(ttl time.Duration) time.Duration { return min(ttl/20, 250*time.Millisecond) }

func (k *Keeper) renewed(until time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	// If the notice of loss has already fired, it stands, although this renewal got through.
	if k.ended || !k.timer.Stop() {
		return
	}
	if until.After(k.lease.Until) {
		k.lease.Until = until
	}
	k.schedule()
}

// Lose stops renewing and gives notice, unless the Keeper has ended already.
func (k *Keeper) Lose() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.end() {
		k.lease.Lost()
	}
}

// Stop stops renewing.
func (k *Keeper) Stop() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.end()
}

func (k *Keeper) end() (first bool) {
	first = !k.ended
	k.ended = true
	k.timer.Stop()
	if k.cancel != nil {
		k.cancel()
	}
	return first
}

// keptLease is the [fault.Lease] of the contexts that [Context] returns.
type keptLease struct {
	outer context.Context
	lost  atomic.Bool
}

func (l *keptLease) Lost() bool { return l.lost.Load() || fault.UnderLostLease(l.outer) }

// Context renews a lease until stop is called. The context that it returns also
// ends, with the cause [fault.LeaseLost], before the lease can have run out. The
// first renewal comes at once, as the caller cannot know when the lease began.
// renew returns the time that it gave, which is less than ttl as a lease nears an end that it cannot pass.
func Context(
	ctx context.Context, ttl time.Duration, renew func(context.Context) (given time.Duration, _ error),
) (_ context.Context, stop func()) {
	own := &keptLease{outer: ctx}
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, fault.LeaseKey{}, own))
	lose := func(cause error) {
		own.lost.Store(ctx.Err() == nil) // one that has ended already keeps its cause, which is not this loss
		cancel(cause)
	}
	timed := func(ctx context.Context) (time.Time, error) {
		asked := time.Now()
		given, err := renew(ctx)
		return asked.Add(min(given, ttl) - ttl), err
	}
	var from time.Time
	for giveUp := time.Now().Add(min(ttl, 10*time.Second)); ; {
		var err error
		if from, err = timed(ctx); err == nil {
			break
		}
		if ended(err) || fault.IsStoreUnusable(err) || ctx.Err() != nil || time.Now().After(giveUp) {
			lose(fault.Wrap(fault.LeaseLost, err))
			return ctx, func() {}
		}
		backoff.Sleep(ctx, retryPause(ttl))
	}
	keeper := Keep(Lease{TTL: ttl, Until: from.Add(ttl), Renew: timed, Lost: func() { lose(fault.LeaseLost) }})
	context.AfterFunc(ctx, keeper.Stop)
	return ctx, func() {
		keeper.Stop()
		cancel(nil)
	}
}
