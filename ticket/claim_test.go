package ticket_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func TestALapsedTicketReturnsToItsOwnPlace(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{MaxAttempts: 3})
	d.next()
	d.next()
	old := d.claim(100 * time.Millisecond)
	redistest.Eventually(t, "the lapse", func() bool { return d.get("T1").State == ticket.Waiting })
	second := d.claim(0)
	assert.Equal(t, "T1", second.Ticket.ID)
	require.ErrorIs(t, errOf(d.Complete(t.Context(), old.Action(nil))), ticket.ErrLost)
	require.ErrorIs(t, errOf(d.Extend(t.Context(), old.Action(nil))), ticket.ErrLost)

	for range 2 {
		assert.Equal(t, 1, ok(t)(d.Release(t.Context(), second.Action(nil))).Attempts)
	}
	require.ErrorIs(t, errOf(d.Complete(t.Context(), second.Action(nil))), ticket.ErrLost)
	assert.Equal(t, ticket.Waiting, ok(t)(d.Fail(t.Context(), d.claim(0).Action(nil))).State)
	failed := ok(t)(d.Fail(t.Context(), d.claim(0).Action([]byte(`"why"`))))
	assert.Equal(t, `T1 failed 3 "why"`,
		fmt.Sprintf("%s %s %d %s", failed.ID, failed.State, failed.Attempts, failed.Result))

	last := d.claim(0)
	assert.Equal(t, ticket.Cancelled, ok(t)(d.Cancel(t.Context(), ticket.Action{Sequence: "s", ID: "T2"})).State)
	require.ErrorIs(t, errOf(d.Complete(t.Context(), last.Action(nil))), ticket.ErrLost)
	require.ErrorIs(t, errOf(d.Cancel(t.Context(), ticket.Action{Sequence: "s", ID: "T1"})), store.ErrConflict)
	assert.Empty(t, d.claim(0).Secret)
	d.audited()
}

func TestManyClaimsLapsingTogetherKeepTheOrder(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	var claims []ticket.Claim
	for range 500 {
		d.next()
		claims = append(claims, d.claim(time.Minute))
	}
	for n := range claims { // the lowest numbers lapse last
		d.redis.Do("zadd", "firstcome:{ticket:s}:deadlines", 1000-n, n+1)
	}
	assert.Equal(t, "T1", d.claim(0).Ticket.ID)
	d.audited()
}

func TestAClaimIsSafeToRetry(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	d.next()
	d.next()
	req := ticket.ClaimRequest{Sequence: "s", IdempotencyKey: "k"}
	first, _, err := d.Claim(t.Context(), req)
	require.NoError(t, err)
	again, _, err := d.Claim(t.Context(), req)
	require.NoError(t, err)
	assert.True(t, again.Replayed)
	assert.Equal(t, first.Secret, again.Secret)

	fail := first.Action(nil)
	fail.IdempotencyKey = "k"
	failed := ok(t)(d.Fail(t.Context(), fail))
	_, _, err = d.Claim(t.Context(), req)
	require.ErrorIs(t, err, ticket.ErrLost)
	done := d.claim(0).Action([]byte("1"))
	assert.Equal(t, failed, ok(t)(d.Fail(t.Context(), fail)), "a replay does not touch the new claim")
	assert.Equal(t, ok(t)(d.Complete(t.Context(), done)), ok(t)(d.Complete(t.Context(), done)))
}

func (d *desk) wait(ctx context.Context, position int) <-chan ticket.Claim {
	done := make(chan ticket.Claim, 1)
	go func() {
		claim, _, _ := d.Claim(ctx, ticket.ClaimRequest{Sequence: "s", Wait: time.Minute})
		done <- claim
	}()
	redistest.Eventually(d.t, "the line", func() bool { return d.sequence().Queues[0].Workers == int64(position) })
	return done
}

func TestWaitingClaimsAreServedInArrivalOrder(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	d.create(ticket.CreateRequest{State: ticket.Done})
	desks, dead := []*desk{d, d.another()}, d.another()
	ctx, cancel := context.WithCancel(t.Context())
	leaving := d.wait(ctx, 1)
	var line []<-chan ticket.Claim
	for n := range 20 {
		line = append(line, desks[n%2].wait(t.Context(), n+2))
	}
	cancel()
	assert.Empty(t, (<-leaving).Secret)
	for range line {
		assert.Equal(t, ticket.Claimed, d.get(d.next()).State, "creating hands the ticket over, with no poll")
	}
	for n, done := range line {
		assert.EqualValues(t, n+2, (<-done).Ticket.Number)
	}

	ctx, cancel = context.WithCancel(t.Context())
	gone := dead.wait(ctx, 1)
	behind := d.wait(t.Context(), 2)
	dead.proxy.Freeze()
	d.next()
	assert.Equal(t, 1, (<-behind).Ticket.Attempts, "a dead waiter spends no attempt")
	cancel()
	dead.proxy.Thaw()
	assert.Empty(t, (<-gone).Secret)
	d.audited()
}

func TestAWaiterWhoseTicketIsCancelledBeforeItCollectsStaysFirst(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	d.create(ticket.CreateRequest{State: ticket.Done})
	slow := d.another()
	first := slow.wait(t.Context(), 1)
	var second <-chan ticket.Claim
	cancelled := make(chan struct{})
	handAndCancel := sync.OnceFunc(func() {
		defer close(cancelled)
		assert.NoError(t, errOf(d.Create(t.Context(), ticket.CreateRequest{Sequence: "s"})))
		second = d.wait(t.Context(), 1) // in a new line, so the place before it is below zero
		assert.NoError(t, errOf(d.Cancel(t.Context(), ticket.Action{Sequence: "s", ID: "T2"})))
	})
	slow.proxy.Inject(func([]byte) redistest.Fault { // holds its next poll back meanwhile
		handAndCancel()
		return redistest.Pass
	})
	<-cancelled
	redistest.Eventually(t, "its return", func() bool { return d.sequence().Queues[0].Workers == 2 })
	d.next()
	d.next()
	assert.Equal(t, "T3 T4", (<-first).Ticket.ID+" "+(<-second).Ticket.ID)
	d.audited()
}

func TestAPoolOfAccountsIsNeverDoublyAssigned(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	for range 5 {
		d.next()
	}
	desks := []*desk{d, d.another(), d.another()}
	var inUse [5]atomic.Bool
	var group sync.WaitGroup
	for job := range 100 {
		group.Go(func() {
			for range 10 {
				req := ticket.ClaimRequest{Sequence: "s", Wait: time.Minute}
				claim, found, err := desks[job%3].Claim(t.Context(), req)
				if !assert.NoError(t, err) || !assert.True(t, found) {
					return
				}
				assert.False(t, inUse[claim.Ticket.Number-1].Swap(true))
				time.Sleep(time.Millisecond) // the job
				inUse[claim.Ticket.Number-1].Store(false)
				assert.NoError(t, errOf(desks[job%3].Release(t.Context(), claim.Action(nil))))
			}
		})
	}
	group.Wait()
	assert.Equal(t, ticket.Counts{Waiting: 5}, d.sequence().Counts)
	assert.Zero(t, d.get("T1").Attempts)
	d.audited()
}

func TestKeepExtendsAClaimAndTellsOfItsLoss(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	d.next()
	claim := d.claim(3 * time.Second)
	work, stop := d.Keep(t.Context(), claim)
	defer stop()
	redistest.Eventually(t, "a whole TTL more", func() bool {
		return d.get("T1").ClaimedUntil.Sub(claim.Ticket.ClaimedUntil) > 3*time.Second
	})
	require.NoError(t, work.Err())
	ok(t)(d.Cancel(t.Context(), claim.Action(nil)))
	<-work.Done()
	assert.ErrorIs(t, context.Cause(work), ticket.ErrLost)
}

func TestLargePayloadsSplitABatchOfClaims(t *testing.T) {
	d := newDesk(t, ticket.SequenceSpec{})
	for range 24 {
		d.create(ticket.CreateRequest{Payload: []byte(`"` + strings.Repeat("x", 200<<10) + `"`)})
	}
	before := d.proxy.Scripts.Load()
	var group sync.WaitGroup
	var sum atomic.Int64
	for range 24 {
		group.Go(func() { sum.Add(d.claim(0).Ticket.Number) })
	}
	group.Wait()
	assert.EqualValues(t, 24*25/2, sum.Load())
	assert.GreaterOrEqual(t, d.proxy.Scripts.Load()-before, int64(8))
}

func TestKeepingAReplayedClaimLeavesItsTTLAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	d.next()
	request := ticket.ClaimRequest{Sequence: "s", TTL: time.Hour, IdempotencyKey: "k"}
	_, _, err := d.Claim(t.Context(), request)
	require.NoError(t, err)

	// As if all but a minute of the claim had passed.
	const states, deadline = "firstcome:{ticket:s}:states", 7
	fields := strings.Split(d.redis.Client.HGet(t.Context(), states, "1").Val(), "\x1f")
	fields[deadline] = fmt.Sprint(time.Now().Add(time.Minute).UnixMilli())
	d.redis.Do("hset", states, "1", strings.Join(fields, "\x1f"))
	replayed, _, err := d.Claim(t.Context(), request)
	require.NoError(t, err)
	require.LessOrEqual(t, replayed.TTL, time.Minute)

	rebuilt := ticket.Claim{Sequence: "s", Ticket: replayed.Ticket, Secret: replayed.Secret, TTL: replayed.TTL}
	for _, claim := range []ticket.Claim{rebuilt, replayed} {
		kept, stop := d.Keep(t.Context(), claim)
		require.NoError(t, kept.Err())
		stop()
		assert.Greater(t, time.Until(d.get("T1").ClaimedUntil), 50*time.Minute)
	}
}
