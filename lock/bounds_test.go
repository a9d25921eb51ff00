package lock_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// between returns the time from one grant to another by Redis's clock, which tokens follow.
func between(earlier, later int64) time.Duration {
	return time.Duration(later-earlier) * time.Microsecond
}

func TestMaxHoldEndsALeaseThatKeepsRenewing(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	for _, ttl := range []time.Duration{time.Second, time.Hour} {
		hung := p.get(ctx, lock.Request{Keys: writer.Keys, TTL: ttl, MaxHold: 1500 * time.Millisecond})
		next := p.take("k")
		assert.Greater(t, between(hung.Token("k"), next.Token("k")), min(ttl, 1500*time.Millisecond)-time.Millisecond)
		require.ErrorIs(t, context.Cause(hung.Context()), lock.ErrLost, "the holder hears first")
		p.release(next)
		require.ErrorIs(t, hung.Release(ctx), lock.ErrLost)
	}
	hold, err := p.Lock(ctx, lock.HoldRequest{Shared: reader.Shared, TTL: time.Hour, MaxHold: 300 * time.Millisecond})
	require.NoError(t, err)
	assert.Equal(t, 300*time.Millisecond, hold.TTL)
	redistest.Eventually(t, "its end", func() bool {
		_, err := p.Renew(ctx, hold.ID)
		return err != nil
	})
	p.clean()
}

func TestABoundsTimeStartsAtTheGrantAndNotInTheQueue(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	first := p.get(ctx, lock.Request{Keys: writer.Keys, MinHold: time.Second})
	waiting := p.await(ctx, lock.Request{Keys: writer.Keys, MinHold: 500 * time.Millisecond,
		MaxHold: 900 * time.Millisecond})
	p.release(first)
	second := p.granted(waiting)
	_ = second.Release(ctx) // it may have been lost by now, on a slow machine
	third := p.take("k")
	assert.Greater(t, between(first.Token("k"), second.Token("k")), 999*time.Millisecond)
	assert.Greater(t, between(second.Token("k"), third.Token("k")), 499*time.Millisecond)
	p.release(third)
	p.clean()
}

func TestMinHoldKeepsTheKeysAndNothingElse(t *testing.T) {
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	cron := lock.HoldRequest{Keys: writer.Keys, MinHold: time.Hour}
	hold, err := p.Lock(ctx, cron)
	require.NoError(t, err)
	assert.Equal(t, 10*time.Second, hold.TTL)
	for range 2 {
		require.NoError(t, p.Release(ctx, hold.ID))
		_, err = p.Lock(ctx, cron)
		require.ErrorIs(t, err, lock.ErrBusy)
	}
	_, err = p.Renew(ctx, hold.ID)
	require.ErrorIs(t, err, lock.ErrLost)
	assert.True(t, p.status("k").Holders[0].Released)

	outer := p.take("a")
	p.release(p.get(outer.Context(), lock.Request{Keys: []string{"c"}, MinHold: time.Hour}))
	p.release(take(outer.Context(), t, p.Locker, "b"), outer)
	for _, key := range []string{"c", "k"} {
		_, err = p.Break(ctx, lock.BreakRequest{Key: key, Token: p.status(key).Token, Force: true})
		require.NoError(t, err)
	}
	p.clean()
}

func TestWhatIsNestedInAReleasedLeaseOutlivesItsMinHold(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	outer := p.get(ctx, lock.Request{Keys: writer.Keys, MinHold: 200 * time.Millisecond})
	inner := take(outer.Context(), t, p.Locker, "z")
	p.release(outer)
	p.release(p.take("k"), inner)
	p.clean()
}

func TestABrokenHolderHearsBeforeTheKeyPassesOn(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{TTL: 2 * time.Second}), t.Context()
	for _, req := range []lock.Request{writer, reader} {
		hung := p.get(ctx, req)
		inner := p.get(hung.Context(), req)
		waiting := p.await(ctx, writer)
		breaking := lock.BreakRequest{Key: "k", Token: hung.Token("k") + 1}
		_, err := p.Break(ctx, breaking)
		require.ErrorIs(t, err, store.ErrNotFound)
		breaking.Token--
		result, err := p.Break(ctx, breaking)
		require.NoError(t, err)
		assert.Positive(t, result.Within)
		next := p.granted(waiting)
		require.ErrorIs(t, context.Cause(hung.Context()), lock.ErrLost)
		require.ErrorIs(t, context.Cause(inner.Context()), lock.ErrLost)
		_, err = p.Break(ctx, breaking)
		require.ErrorIs(t, err, store.ErrNotFound, "a repeat does not hit the next holder")
		p.release(next)
	}
	p.clean()
}

func TestABrokenKeyPassesOnAtItsReleaseOrByForce(t *testing.T) {
	p, ctx := newProcess(t, lock.Config{TTL: time.Hour}), t.Context()
	hung := p.take("k")
	waiting := p.await(ctx, writer)
	_, err := p.Break(ctx, lock.BreakRequest{Key: "k", Token: hung.Token("k")})
	require.NoError(t, err)
	assert.True(t, p.status("k").Holders[0].Broken)
	require.ErrorIs(t, hung.Release(ctx), lock.ErrLost)

	hung = p.granted(waiting)
	waiting = p.await(ctx, reader)
	for _, replayed := range []bool{false, true} {
		result, err := p.Break(ctx, lock.BreakRequest{Key: "k", Token: hung.Token("k"), Force: true,
			IdempotencyKey: "i"})
		require.NoError(t, err)
		assert.Contains(t, result.Warning, "the old holder does not know")
		assert.Equal(t, lock.BreakResult{Warning: result.Warning, Replayed: replayed}, result)
	}
	next := p.granted(waiting)
	require.ErrorIs(t, hung.Release(ctx), lock.ErrLost)
	p.release(next)
	p.clean()
}

func TestReleaseAllFreesEverythingAtOnce(t *testing.T) {
	p, ctx := newProcess(t, lock.Config{TTL: time.Hour}), t.Context()
	outer := p.get(ctx, permits(1, 2))
	leases := []*lock.Lease{outer, take(outer.Context(), t, p.Locker, "z"), p.take("a", "b")}
	p.release(p.take("c"))
	require.NoError(t, p.ReleaseAll(ctx))
	for _, lease := range leases {
		require.ErrorIs(t, context.Cause(lease.Context()), lock.ErrReleased)
	}
	p.release(leases...)
	p.clean()
}

func TestAForcedBreakIsHeardAtTheNextRenewalOfABundle(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{TTL: 3 * time.Second}), t.Context()
	for i := range 400 {
		p.take(fmt.Sprint("other", i))
	}
	hung := p.take("k")
	redistest.Eventually(t, "two renewals", func() bool {
		return p.status("k").Holders[0].HeldFor > 2500*time.Millisecond
	})
	_, err := p.Break(ctx, lock.BreakRequest{Key: "k", Token: hung.Token("k"), Force: true})
	require.NoError(t, err)
	p.take("k")
	redistest.Eventually(t, "the loss", func() bool {
		require.Less(t, p.status("k").Holders[0].HeldFor, 9*time.Second, "two holders for three TTLs")
		return hung.Context().Err() != nil
	})
}

func TestAWaiterWhoseFirstKeyIsBrokenByForceKeepsWaiting(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{TTL: time.Hour}), t.Context()
	first := p.take("b")
	waiting := p.another(lock.Config{}).queue(ctx, "b", "a")
	redistest.Eventually(t, "its first looks to be over", func() bool {
		return p.status("b").Holders[0].HeldFor > 1500*time.Millisecond
	})
	_, err := p.Break(ctx, lock.BreakRequest{Key: "a", Token: p.status("a").Token, Force: true})
	require.NoError(t, err)
	redistest.Eventually(t, "its return", func() bool {
		status := p.status("b")
		require.Less(t, status.Holders[0].HeldFor, 9*time.Second, "it was not told")
		return status.Waiting == 1
	})
	p.release(first)
	p.release(p.granted(waiting))
	p.clean()
}

func TestReentryGetsAroundNoBound(t *testing.T) {
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	hold := func(req lock.HoldRequest) lock.Hold {
		held, err := p.Lock(ctx, req)
		require.NoError(t, err)
		return held
	}
	outer := hold(lock.HoldRequest{Keys: []string{"a"}, MaxHold: time.Hour})
	same := hold(lock.HoldRequest{Keys: []string{"a"}, Parent: outer.ID})
	other := hold(lock.HoldRequest{Keys: []string{"b"}, Parent: outer.ID})
	require.NoError(t, p.Release(ctx, outer.ID))
	_, err := p.Renew(ctx, same.ID)
	require.ErrorIs(t, err, lock.ErrLost)
	_, err = p.Renew(ctx, other.ID)
	require.NoError(t, err)

	outer = hold(lock.HoldRequest{Keys: []string{"c"}, MinHold: time.Hour})
	other = hold(lock.HoldRequest{Keys: []string{"d"}, Parent: outer.ID})
	require.NoError(t, p.Release(ctx, outer.ID))
	_, err = p.Lock(ctx, lock.HoldRequest{Keys: []string{"c"}, Parent: other.ID})
	require.ErrorIs(t, err, lock.ErrOrder)
}
