package lock_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

var (
	writer = lock.Request{Keys: []string{"k"}}
	reader = lock.Request{Shared: []string{"k"}}
)

func permits(weight, limit int) lock.Request {
	return lock.Request{Permits: []lock.Permit{{Key: "k", Weight: weight, Limit: limit}}}
}

func (p *process) get(ctx context.Context, req lock.Request) *lock.Lease {
	p.t.Helper()
	lease, err := p.AcquireWith(ctx, req)
	require.NoError(p.t, err)
	return lease
}

func (p *process) try(ctx context.Context, req lock.Request) error {
	req.NoWait = true
	_, err := p.AcquireWith(ctx, req)
	return err
}

// await starts a request, and returns once it is last in the queue of "k".
func (p *process) await(ctx context.Context, req lock.Request) <-chan outcome {
	p.t.Helper()
	before, done := p.status("k").Waiting, make(chan outcome, 1)
	go func() {
		lease, err := p.AcquireWith(ctx, req)
		done <- outcome{lease, err}
	}()
	p.awaitQueue("k", int(before)+1)
	return done
}

func TestReadersShareAKeyAndNonePassesAWriter(t *testing.T) {
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	first, second := p.get(ctx, reader), p.get(ctx, reader)
	assert.Greater(t, second.Token("k"), first.Token("k"))
	writing := p.await(ctx, writer)
	late := []<-chan outcome{p.await(ctx, reader), p.await(ctx, reader)}
	permit := p.await(ctx, permits(1, 5))
	require.ErrorContains(t, p.try(ctx, reader), `busy: "k" is held`)

	again := p.get(first.Context(), reader)
	assert.Equal(t, first.Token("k"), again.Token("k"), "a reader re-enters at once")
	require.ErrorIs(t, p.try(first.Context(), writer), lock.ErrOrder)
	_, err := p.AcquireWith(second.Context(), writer)
	require.ErrorIs(t, err, lock.ErrOrder, "two that upgrade would wait for each other")

	p.release(first, second)
	assert.EqualValues(t, 1, p.status("k").Used, "the inner lease still reads")
	p.release(again)
	wrote := p.granted(writing)
	assert.Greater(t, wrote.Token("k"), second.Token("k"))
	p.release(p.get(wrote.Context(), reader), wrote)
	readers := []*lock.Lease{p.granted(late[0]), p.granted(late[1])}
	assert.EqualValues(t, 1, p.status("k").Waiting, "permits do not mix with readers")
	p.release(readers...)
	p.release(p.granted(permit))
	p.clean()
}

func TestAWeightIsGrantedWholeAndNeverPassed(t *testing.T) {
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	held := p.get(ctx, permits(6, 10))
	impatient, cancel := context.WithCancel(ctx)
	large := p.await(impatient, permits(6, 10))
	small := p.await(ctx, permits(1, 10))
	status := p.status("k")
	assert.Equal(t, []int64{6, 10, 6, 1},
		[]int64{status.Used, status.Limit, status.Queue[0].Weight, status.Queue[1].Weight})

	p.release(p.get(held.Context(), permits(2, 10)))
	require.ErrorIs(t, p.try(held.Context(), permits(7, 10)), lock.ErrOrder)
	require.ErrorIs(t, p.try(held.Context(), reader), lock.ErrOrder)

	cancel()
	require.ErrorContains(t, (<-large).err, `"k" is held`)
	p.release(p.granted(small), held)
	p.release(p.get(ctx, permits(11, 11)))
	p.clean()
}

func TestALeaseThatMeetsAnotherLimitOnItsWayWaitsForTheKeyToEmpty(t *testing.T) {
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	gate := p.take("a")
	wide := permits(1, 5)
	wide.Keys = []string{"a"}
	done := make(chan *lock.Lease)
	go func() { done <- p.get(ctx, wide) }()
	p.awaitQueue("a", 1)
	narrow := p.get(ctx, permits(1, 1))
	p.release(gate)
	assert.EqualValues(t, 1, p.status("k").Waiting)
	p.release(narrow)
	p.release(<-done)
	p.clean()
}

func TestADeadHoldersWeightReturnsOnce(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	lasting := p.get(ctx, permits(1, 3))
	dead, err := p.Lock(ctx, lock.HoldRequest{Permits: permits(2, 3).Permits, TTL: 200 * time.Millisecond})
	require.NoError(t, err)
	heir := p.get(ctx, permits(2, 3))
	for range 2 {
		require.ErrorIs(t, p.Release(ctx, dead.ID), lock.ErrLost)
	}
	assert.EqualValues(t, 3, p.status("k").Used)
	p.release(heir)

	twice, err := p.Lock(ctx, lock.HoldRequest{Permits: permits(2, 3).Permits})
	require.NoError(t, err)
	for range 2 {
		require.NoError(t, p.Release(ctx, twice.ID))
	}
	assert.EqualValues(t, 1, p.status("k").Used)
	p.release(lasting)
	p.clean()
}

func TestAShareWhoseRecordIsDamagedStillReturns(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	hold, err := p.Lock(ctx, lock.HoldRequest{Shared: reader.Shared, TTL: 200 * time.Millisecond})
	require.NoError(t, err)
	p.redis.Do("hset", mainKey, "l"+hold.ID[len(hold.ID)-26:], "damaged")
	redistest.Eventually(t, "the key", func() bool { return p.try(ctx, writer) == nil })
	require.NoError(t, p.ReleaseAll(ctx))
	p.clean()
}

func TestACrowdOfReadersIsAdmittedInBoundedScriptsAndKeptAlive(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	const crowd = 1500
	p, ctx := newProcess(t, lock.Config{TTL: 3 * time.Second}), t.Context()
	other := p.another(lock.Config{})
	held := other.take("k")
	leases := make([]*lock.Lease, crowd)
	var readers sync.WaitGroup
	for n := range leases {
		readers.Go(func() { leases[n] = p.get(ctx, reader) })
	}
	p.awaitQueue("k", crowd)
	other.release(held)
	readers.Wait()
	status := p.status("k")
	assert.EqualValues(t, crowd, status.Used)
	assert.Len(t, status.Holders, 1000)

	redistest.Eventually(t, "a bundle", func() bool {
		fields, _ := p.redis.Client.HScan(ctx, mainKey, 0, "B*", 10*crowd).Val()
		return len(fields) > 0
	})
	// All but the first few hundred are renewed together, so some of these are.
	for _, broken := range leases[:20] {
		_, err := p.Break(ctx, lock.BreakRequest{Key: "k", Token: broken.Token("k")})
		require.NoError(t, err)
	}
	for _, broken := range leases[:20] {
		lost(t, broken)
	}
	for _, lease := range leases[20:] {
		require.NoError(t, context.Cause(lease.Context()))
	}
	require.NoError(t, p.ReleaseAll(ctx))
	other.release(other.take("k"))
}

func TestABadRequestHoldsNothing(t *testing.T) {
	p := newProcess(t, lock.Config{})
	for cause, req := range map[string]lock.Request{
		"between 1 and 256":    {},
		"the weight 0":         permits(0, 5),
		"the weight 6":         permits(6, 5),
		"the limit 0":          permits(1, 0),
		"shared names":         {Keys: writer.Keys, Shared: reader.Shared},
		"permits names":        {Permits: append(permits(1, 5).Permits, permits(2, 5).Permits...)},
		"shared must not be":   {Shared: []string{""}},
		"longer than max_hold": {Keys: writer.Keys, MinHold: time.Minute, MaxHold: time.Second},
		"max_hold must be":     {Keys: writer.Keys, MaxHold: time.Millisecond},
		"min_hold must be":     {Keys: writer.Keys, MinHold: -1},
	} {
		err := p.try(t.Context(), req)
		require.ErrorIs(t, err, store.ErrInvalid, cause)
		require.ErrorContains(t, err, cause)
	}
	assert.Empty(t, p.redis.Data())
}

func TestInspectionShowsEveryHolder(t *testing.T) {
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	var leases []*lock.Lease
	for n := range 3 {
		req := permits(n+1, 6)
		req.Owner = fmt.Sprint("worker ", n)
		leases = append(leases, p.get(ctx, req))
	}
	leases = append(leases, p.get(leases[0].Context(), permits(1, 6)))
	waiting := p.await(ctx, writer)
	status := p.status("k")
	require.Len(t, status.Holders, 3)
	for n, h := range status.Holders {
		assert.Equal(t, fmt.Sprint("worker ", n, " permit ", n+1), fmt.Sprint(h.Owner, " ", h.Mode, " ", h.Weight))
		assert.Equal(t, leases[n].Token("k"), h.Token)
		assert.WithinDuration(t, time.Now(), h.Since, time.Minute)
	}
	assert.Equal(t, lock.ModeExclusive, status.Queue[0].Mode)
	p.release(leases...)
	p.release(p.granted(waiting))
}

func TestPermitsFillTheirLimitExactly(t *testing.T) {
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	held := []*lock.Lease{p.get(ctx, permits(2, 3)), p.get(ctx, permits(1, 3))}
	oneMore := permits(1, 3)
	oneMore.NoWait = true
	_, err := p.AcquireWith(ctx, oneMore)
	require.ErrorIs(t, err, lock.ErrBusy)
	p.release(held...)
	p.clean()
}
