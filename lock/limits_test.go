package lock_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

func TestAPermitFitsWithinItsOwnLimitAndEveryHolders(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	middle, high := p.get(ctx, permits(1, 4)), p.get(ctx, permits(1, 9))
	require.ErrorIs(t, p.try(ctx, permits(1, 2)), lock.ErrBusy, "its own limit")
	low := p.get(ctx, permits(1, 3))
	require.ErrorIs(t, p.try(ctx, permits(1, 9)), lock.ErrBusy, "a holder's limit")
	assert.EqualValues(t, 3, p.status("k").Limit)

	waiting := p.await(ctx, permits(8, 9))
	p.release(low)
	assert.EqualValues(t, 4, p.status("k").Limit)
	p.release(middle)
	last := p.granted(waiting)
	status := p.status("k")
	assert.Equal(t, []int64{9, 9}, []int64{status.Used, status.Limit})
	p.release(high, last)
	p.clean()
}

func TestAWaitersLimitDoesNotCount(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	gate := p.take("k")
	require.ErrorIs(t, p.try(ctx, permits(1, 3)), lock.ErrBusy)
	wide := []<-chan outcome{p.await(ctx, permits(1, 3)), p.await(ctx, permits(2, 3))}
	require.ErrorIs(t, p.try(ctx, permits(1, 1)), lock.ErrBusy)
	narrow := p.await(ctx, permits(1, 1))
	p.release(gate)
	held := []*lock.Lease{p.granted(wide[0]), p.granted(wide[1])}
	assert.EqualValues(t, 3, p.status("k").Limit)
	p.release(held...)
	p.release(p.granted(narrow))
	p.clean()
}

func TestReentryKeepsItsParentsLimit(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	for _, limit := range []int{1, 9} {
		outer := p.get(ctx, permits(1, 2))
		inner := p.get(outer.Context(), permits(1, limit))
		p.release(outer)
		other := p.get(ctx, permits(1, 9))
		require.ErrorIs(t, p.try(ctx, permits(1, 9)), lock.ErrBusy)
		p.release(inner)
		p.release(p.get(ctx, permits(8, 9)), other)
	}
	p.clean()
}

func TestAKeyHasABoundedNumberOfLimitsAtOnce(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{TTL: time.Hour}), t.Context()
	first := p.get(ctx, permits(1, 1000))
	for n := 1; n < 256; n++ {
		p.get(ctx, permits(1, 1000+n))
	}
	p.get(ctx, permits(1, 1001))
	waiting := p.await(ctx, permits(1, 2000))
	p.release(first)
	p.granted(waiting)
	require.NoError(t, p.ReleaseAll(ctx))
	p.clean()
}

func TestInspectionCountsNoShareThatHasLapsed(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	lapsing := lock.HoldRequest{Permits: permits(2, 3).Permits, TTL: time.Second}
	p.hold(lapsing)
	redistest.Eventually(t, "the lapse", func() bool { return !p.status("k").Held })
	assert.Equal(t, lock.Status{Key: "k"}, p.status("k"))

	p.hold(lock.HoldRequest{Permits: permits(1, 9).Permits})
	p.hold(lapsing)
	redistest.Eventually(t, "the lapse", func() bool { return len(p.status("k").Holders) == 1 })
	page, err := p.Held(t.Context(), lock.HeldQuery{})
	require.NoError(t, err)
	for _, status := range []lock.Status{p.status("k"), page.Items[0]} {
		assert.Equal(t, []int64{1, 9}, []int64{status.Used, status.Limit})
	}
}

func TestAListCountsNoLapsedShareAmongMoreThanItShows(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	lasting := lock.HoldRequest{Shared: []string{"first"}}
	for range 6 {
		p.hold(lasting)
	}
	for range 6 {
		p.hold(lock.HoldRequest{Shared: []string{"first", "k", "last"}, TTL: 2 * time.Second})
	}
	p.hold(lock.HoldRequest{Shared: []string{"last"}})
	redistest.Eventually(t, "the lapses", func() bool { return !p.status("k").Held })

	page, err := p.Held(t.Context(), lock.HeldQuery{})
	require.NoError(t, err)
	used := map[string]int64{}
	for _, status := range page.Items {
		used[status.Key] = status.Used
	}
	assert.Equal(t, map[string]int64{"first": 6, "last": 1}, used)
}
