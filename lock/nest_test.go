package lock_test

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// eachKind runs a test on a fair locker and on a quorum.
func eachKind(t *testing.T, test func(t *testing.T, locker *lock.Locker)) {
	t.Run("fair", func(t *testing.T) {
		p := newProcess(t, lock.Config{})
		test(t, p.Locker)
		p.clean()
	})
	t.Run("quorum", func(t *testing.T) { test(t, newPanel(t, 3).locker(0)) })
}

func free(t *testing.T, locker *lock.Locker, key string) bool {
	t.Helper()
	lease, err := locker.TryAcquire(t.Context(), key)
	if err != nil {
		require.ErrorIs(t, err, lock.ErrBusy)
		return false
	}
	require.NoError(t, lease.Release(t.Context()))
	return true
}

func outOfOrder(ctx context.Context, t *testing.T, locker *lock.Locker, keys ...string) {
	t.Helper()
	_, err := locker.Acquire(ctx, keys...)
	require.ErrorIs(t, err, lock.ErrOrder)
}

func TestAKeyIsFreedWhenItsLastLeaseEnds(t *testing.T) {
	eachKind(t, func(t *testing.T, locker *lock.Locker) {
		outer := take(t.Context(), t, locker, "b", "c")
		inner := take(outer.Context(), t, locker, "b", "d")
		assert.Equal(t, outer.Token("b"), inner.Token("b"))
		require.NoError(t, outer.Release(t.Context()))
		require.NoError(t, inner.Context().Err())
		assert.False(t, free(t, locker, "b"))
		assert.True(t, free(t, locker, "c"))
		outOfOrder(inner.Context(), t, locker, "c")
		require.NoError(t, inner.Release(t.Context()))

		anew := take(context.WithoutCancel(inner.Context()), t, locker, "a", "b")
		assert.Greater(t, anew.Token("b"), outer.Token("b"), "only live leases count as held")
		require.NoError(t, anew.Release(t.Context()))
	})
}

func TestLeasesNestAsAStack(t *testing.T) {
	eachKind(t, func(t *testing.T, locker *lock.Locker) {
		outer := take(t.Context(), t, locker, "b", "d")
		outOfOrder(outer.Context(), t, locker, "a")
		outOfOrder(outer.Context(), t, locker, "b", "c")
		adding := take(outer.Context(), t, locker, "e")
		outOfOrder(outer.Context(), t, locker, "f")
		outOfOrder(outer.Context(), t, locker, "e")
		sharing := take(outer.Context(), t, locker, "d")
		deeper := take(adding.Context(), t, locker, "b", "e", "f")
		for _, lease := range []*lock.Lease{deeper, adding} {
			require.NoError(t, lease.Release(t.Context()))
		}
		for _, lease := range []*lock.Lease{take(outer.Context(), t, locker, "e"), sharing, outer} {
			require.NoError(t, lease.Release(t.Context()))
		}
	})
}

func TestOneOrderSpansNamespacesAndStores(t *testing.T) {
	p := newProcess(t, lock.Config{})
	early, late := p.with(lock.Config{Namespace: "a"}), p.with(lock.Config{Namespace: "z"})
	outer := p.take("m")
	outOfOrder(outer.Context(), t, early, "z")
	outOfOrder(outer.Context(), t, p.another(lock.Config{}).Locker, "m")
	inner := take(outer.Context(), t, late, "a")
	outOfOrder(inner.Context(), t, p.Locker, "n")
	back := take(inner.Context(), t, p.with(lock.Config{}), "m")
	assert.Equal(t, outer.Token("m"), back.Token("m"))
	p.release(back, inner, outer)
	p.clean()
}

func TestLosingAnOuterLeaseEndsTheInnerOnes(t *testing.T) {
	p := newProcess(t, lock.Config{TTL: time.Second})
	outer := p.take("a")
	inner := take(outer.Context(), t, p.with(lock.Config{Namespace: "z", TTL: time.Hour}), "b")
	p.redis.Do("del", mainKey)
	lost(t, inner)
	assert.ErrorIs(t, inner.Release(t.Context()), lock.ErrLost)
	assert.ErrorIs(t, outer.Release(t.Context()), lock.ErrLost)
}

func TestHoldsNestAcrossProcesses(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	other := p.another(lock.Config{TTL: time.Minute})
	under := func(locker *lock.Locker, parent lock.Hold, keys ...string) (lock.Hold, error) {
		return locker.Lock(t.Context(), lock.HoldRequest{Keys: keys, Parent: parent.ID})
	}
	outer, err := p.Lock(t.Context(), lock.HoldRequest{Keys: []string{"B", "a"}, TTL: 2 * time.Second})
	require.NoError(t, err)
	_, err = under(other.Locker, outer, "C")
	require.ErrorIs(t, err, lock.ErrOrder, "the order is bytewise")
	inner, err := under(other.Locker, outer, "a", "b")
	require.NoError(t, err)
	assert.Equal(t, outer.Tokens["a"], inner.Tokens["a"])
	_, err = under(p.Locker, outer, "c")
	require.ErrorIs(t, err, lock.ErrOrder)
	_, err = under(p.with(lock.Config{Namespace: "a"}), outer, "z")
	require.ErrorIs(t, err, lock.ErrOrder)
	late := p.with(lock.Config{Namespace: "z"})
	beyond, err := under(late, outer, "a")
	require.NoError(t, err)
	require.NoError(t, late.Release(t.Context(), beyond.ID))

	redistest.Eventually(t, "the outer hold to lapse", func() bool { return !p.status("B").Held })
	_, err = other.Renew(t.Context(), inner.ID)
	require.ErrorIs(t, err, lock.ErrLost)
	assert.True(t, p.status("b").Held, "its holder was promised the time that it had left")
	for _, locker := range []*lock.Locker{p.Locker, late} {
		_, err = under(locker, outer, "z")
		require.ErrorIs(t, err, lock.ErrLost)
	}
	require.ErrorIs(t, other.Release(t.Context(), inner.ID), lock.ErrLost)
	p.clean()
}

func TestLockingHandOverHandHasNoLimit(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	held := p.take("k0000")
	for n := 1; n < 300; n++ {
		next := take(held.Context(), t, p.Locker, fmt.Sprintf("k%04d", n))
		p.release(held)
		held = next
	}
	p.release(held)
	p.clean()
}

func TestANestedReleaseThatWasDroppedDoesNotBreakTheOrder(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	p := newProcess(t, lock.Config{TTL: time.Hour})
	outer := p.take("a")
	inner := take(outer.Context(), t, p.Locker, "c")
	p.proxy.Inject(func([]byte) redistest.Fault { return redistest.DropCall })
	require.Error(t, inner.Release(t.Context()))
	p.proxy.Inject(nil)

	p.release(take(outer.Context(), t, p.Locker, "b"), outer)
	p.clean()
}

func TestANestedAcquireOfUnknownOutcomeDoesNotBreakTheOrder(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	p := newProcess(t, lock.Config{TTL: time.Hour})
	outer := p.take("a")
	// The acquire runs, but every reply to it is lost. Redis refuses once the step that gives its key back.
	p.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "arrive") {
			return redistest.DropReply
		}
		return redistest.Pass
	})
	var abandons atomic.Int64
	p.proxy.Rewrite(func(sent []string) []string {
		if slices.Contains(sent, "abandon") && abandons.Add(1) == 1 {
			return []string{"eval", "return {err = 'refused'}", "0"}
		}
		return sent
	})
	_, err := p.Acquire(outer.Context(), "c")
	require.ErrorIs(t, err, store.ErrOutcomeUnknown)
	redistest.Eventually(t, "the step to be sent again", func() bool { return abandons.Load() > 1 })
	p.proxy.Inject(nil)

	p.release(take(outer.Context(), t, p.Locker, "b"), outer)
	p.clean()
}

func TestAnInnerLeaseOutlivesAnOuterReleaseThatWasHeldUp(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	p := newProcess(t, lock.Config{TTL: time.Hour})
	other := p.another(lock.Config{})
	outer := p.get(t.Context(), lock.Request{Keys: []string{"a", "k"}, TTL: 2 * time.Second})
	inner := p.get(outer.Context(), lock.Request{Keys: []string{"z"}, Shared: reader.Shared})
	p.proxy.Inject(func([]byte) redistest.Fault { return redistest.DropCall })
	require.Error(t, outer.Release(t.Context()))
	other.release(other.take("a")) // so Redis has seen the outer lease lapse
	p.proxy.Inject(nil)

	redistest.Eventually(t, "the downgrade", func() bool { return other.status("k").Used == 1 })
	p.release(take(inner.Context(), t, p.Locker, "z"), inner)
	p.clean()
}

func TestARenewalThatOvertakesAnOuterReleaseLosesNothing(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	p := newProcess(t, lock.Config{TTL: 9 * time.Second})
	other := p.another(lock.Config{})
	outer := p.get(t.Context(), lock.Request{Keys: []string{"a"}, TTL: time.Second})
	inner := take(outer.Context(), t, p.Locker, "z")
	// The release is answered, but does nothing, so only the inner lease's renewal can put things right.
	p.proxy.Rewrite(func(sent []string) []string {
		if at := slices.Index(sent, "release"); at >= 0 {
			sent = slices.Replace(sent, at, at+3, "prune", "nobody", "0")
		}
		return sent
	})
	p.release(outer)
	p.proxy.Rewrite(func(sent []string) []string { return sent })
	other.release(other.take("a"))
	redistest.Eventually(t, "a renewal", func() bool {
		require.NoError(t, context.Cause(inner.Context()))
		return !other.status("z").Holders[0].Broken
	})
	p.release(inner)
}
