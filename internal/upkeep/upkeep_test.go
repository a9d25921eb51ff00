package upkeep_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

// The tests run in synctest bubbles, where sleeping only moves a fake clock.

const ttl = 8 * time.Second

// keep starts a Keeper on a lease granted just now. The channel gets the time of each notice of loss.
func keep(t *testing.T, renew func(context.Context) error) (*upkeep.Keeper, <-chan time.Time) {
	notices := make(chan time.Time, 2)
	keeper := upkeep.Keep(upkeep.Lease{
		TTL:   ttl,
		Until: time.Now().Add(ttl),
		Renew: upkeep.Timed(renew),
		Lost:  func() { notices <- time.Now() },
	})
	t.Cleanup(keeper.Stop)
	return keeper, notices
}

func hang(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestALeaseOutlastsFailedRenewals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int64
		until := time.Now().Add(ttl)
		_, notices := keep(t, func(context.Context) error {
			if calls.Add(1)%5 != 0 {
				return fault.Unavailable
			}
			assert.True(t, time.Now().Before(until), "the lease had run out")
			until = time.Now().Add(ttl)
			return nil
		})
		time.Sleep(10 * ttl)
		assert.Empty(t, notices)
		assert.Greater(t, calls.Load(), int64(50))
	})
}

func TestNoticeComesAMarginBeforeTheEndCountedFromSending(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sent := make(chan time.Time, 1)
		_, notices := keep(t, func(ctx context.Context) error {
			if len(sent) > 0 {
				return hang(ctx)
			}
			sent <- time.Now()
			time.Sleep(2 * time.Second) // a slow reply
			return nil
		})
		notice := <-notices
		assert.Equal(t, ttl-upkeep.Margin(ttl), notice.Sub(<-sent))
	})
}

func TestALeaseThatIsGoneIsLostOnceAndNotRenewedAgain(t *testing.T) {
	for _, gone := range []error{fault.LeaseLost, fault.NotFound} {
		synctest.Test(t, func(t *testing.T) {
			var calls atomic.Int64
			keeper, notices := keep(t, func(context.Context) error {
				calls.Add(1)
				return gone
			})
			time.Sleep(ttl / 2)
			assert.Len(t, notices, 1)
			keeper.Lose()
			time.Sleep(ttl)
			assert.Len(t, notices, 1)
			assert.EqualValues(t, 1, calls.Load())
		})
	}
}

func TestStoppingCancelsARenewalAndGivesNoNotice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		renewals := make(chan context.Context, 1)
		keeper, notices := keep(t, func(ctx context.Context) error {
			renewals <- ctx
			return hang(ctx)
		})
		renewal := <-renewals
		keeper.Stop()
		require.Error(t, renewal.Err())
		time.Sleep(2 * ttl)
		assert.Empty(t, notices)
		assert.Empty(t, renewals)
	})
}

func TestAGrantThatArrivesTooLateIsLostBeforeKeepReturns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lost := false
		upkeep.Keep(upkeep.Lease{
			TTL:   ttl,
			Until: time.Now().Add(upkeep.Margin(ttl)),
			Renew: upkeep.Timed(hang),
			Lost:  func() { lost = true },
		})
		assert.True(t, lost)
	})
}

func TestAContextIsLostIfItsFirstRenewalKeepsFailing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		ctx, stop := upkeep.Context(t.Context(), ttl, answering(fault.Unavailable))
		defer stop()
		assert.ErrorIs(t, context.Cause(ctx), fault.LeaseLost)
		assert.ErrorIs(t, context.Cause(ctx), fault.Unavailable)
		assert.WithinDuration(t, start.Add(ttl), time.Now(), time.Second)
	})
}

func answering(err error) func(context.Context) (time.Duration, error) {
	return func(context.Context) (time.Duration, error) { return time.Hour, err }
}

func TestAContextEndsBeforeALeaseThatRenewalsNoLongerExtend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		end := time.Now().Add(ttl * 5 / 2)
		ctx, stop := upkeep.Context(t.Context(), ttl, func(context.Context) (time.Duration, error) {
			time.Sleep(time.Millisecond)
			return min(ttl, time.Until(end)), nil
		})
		defer stop()
		<-ctx.Done()
		assert.WithinDuration(t, end.Add(-upkeep.Margin(ttl)), time.Now(), 5*time.Millisecond)
		time.Sleep(time.Second) // for the last renewal
	})
}

func TestRenewalEndsWithTheCallersContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int64
		caller, cancel := context.WithCancel(t.Context())
		_, stop := upkeep.Context(caller, ttl, func(context.Context) (time.Duration, error) {
			calls.Add(1)
			return ttl, nil
		})
		defer stop()
		cancel()
		time.Sleep(2 * ttl)
		assert.EqualValues(t, 1, calls.Load())
	})
}

func TestAKeptContextTellsItsOwnLossFromASiblings(t *testing.T) {
	group, cancel := context.WithCancelCause(t.Context())
	kept, stop := upkeep.Context(group, time.Hour, answering(nil))
	defer stop()
	cancel(fault.LeaseLost)
	assert.NotErrorIs(t, fault.Ended(kept), fault.LeaseLost)

	lost, stop := upkeep.Context(t.Context(), time.Hour, answering(fault.LeaseLost))
	defer stop()
	node, err := lease.Enter(lost, lease.Place{Kind: lease.Keys}, []string{"k"})
	require.NoError(t, err)
	underBoth, release := node.Bounded(lost)
	defer release()
	assert.ErrorIs(t, fault.Ended(underBoth), fault.LeaseLost)
}
