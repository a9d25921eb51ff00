package coupon_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func (d *drop) createPool(id string) {
	d.t.Helper()
	d.create(id, coupon.CampaignSpec{Codes: coupon.Pool})
	d.load(id, "code\nGIFT-1\nGIFT-2\n")
}

func (d *drop) startWith(ctx context.Context, req coupon.Request, fn work) <-chan outcome {
	done := make(chan outcome, 1)
	go func() {
		grant, err := d.IssueWith(ctx, req, fn)
		done <- outcome{grant, err}
	}()
	return done
}

// pauseInWork returns once a request's work has started. finish has the work return an error, or nil.
func (d *drop) pauseInWork(req coupon.Request) (finish func(error) outcome) {
	started, result := make(chan struct{}), make(chan error)
	done := d.startWith(d.t.Context(), req, func(context.Context, coupon.Grant) error {
		close(started)
		return <-result
	})
	<-started
	return func(err error) outcome {
		result <- err
		return <-done
	}
}

// earlyDeadline is a context whose deadline has been noticed by a driver, but not yet by its own timer.
type earlyDeadline struct {
	context.Context
	passed atomic.Bool
}

func (c *earlyDeadline) Deadline() (time.Time, bool) { return time.Now(), c.passed.Load() }

func TestWorkThatItsCallerEndsLeavesTheCouponPending(t *testing.T) {
	t.Parallel()
	cancelled, cancel := context.WithCancel(t.Context())
	defer cancel()
	expiring := &earlyDeadline{Context: t.Context()}
	ends := map[context.Context]func(){cancelled: cancel, expiring: func() { expiring.passed.Store(true) }}
	for ctx, end := range ends {
		d := newDrop(t)
		d.createPool("p")
		_, err := d.IssueWith(ctx, request("u", "k", "p"), func(context.Context, coupon.Grant) error {
			end() // while the commit is on its way to the database
			return errWork
		})
		require.ErrorIs(t, err, errWork)
		assert.Equal(t, "GIFT-2", d.win("v", "", "p").Code)

		retried, err := d.IssueWith(t.Context(), request("u", "k", "p"), succeed)
		require.NoError(t, err)
		assert.Equal(t, "GIFT-1", retried.Coupons[0].Code)
		d.audited("p")
	}
}

func TestAnOldHoldTouchesNothingOfAPoolThatIsMadeAgain(t *testing.T) {
	t.Parallel()
	for _, oldResult := range []error{nil, errWork} {
		d := newDrop(t)
		d.createPool("p")
		finishOld := d.pauseInWork(request("old", "k", "p"))
		d.delete("p")
		d.createPool("p")
		finishNew := d.pauseInWork(request("new", "k", "p"))

		old := finishOld(oldResult)
		require.Error(t, old.err)
		assert.Empty(t, old.Coupons)
		require.Len(t, d.pending("p"), 1)
		require.NoError(t, finishNew(nil).err)
		assert.Equal(t, "GIFT-2", d.win("next", "", "p").Code)
		d.audited("p")
	}
}

func TestWorkThatOutlivesOneOfItsCampaignsIsToldWhatItHas(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 5})
	d.create("b", coupon.CampaignSpec{Stock: 5})
	req := request("u", "k", "a", "b")
	finish := d.pauseInWork(req)
	d.delete("a")
	result := finish(nil)
	require.NoError(t, result.err)

	kept, err := d.Coupon(t.Context(), result.Coupons[1].Code)
	require.NoError(t, err)
	assert.Equal(t, coupon.Issued, kept.State)
	ended := coupon.Coupon{Campaign: "a", User: "u", State: coupon.Revoked, IssuedAt: kept.IssuedAt}
	assert.Equal(t, []coupon.Coupon{ended, kept}, result.Coupons)
	replay, err := d.IssueWith(t.Context(), req, fail)
	require.NoError(t, err)
	assert.Equal(t, result.Coupons, replay.Coupons)
	d.audited("b")
}

func TestFailedWorkFreesItsKeyThoughOneOfItsCouponsWasRevoked(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 5})
	d.create("b", coupon.CampaignSpec{Stock: 5})
	req := request("u", "k", "a", "b")
	finish := d.pauseInWork(req)
	_, err := d.Revoke(t.Context(), coupon.RevokeRequest{Code: d.pending("a")[0].Code, RestoreLimit: true})
	require.NoError(t, err)
	require.ErrorIs(t, finish(errWork).err, errWork)
	d.audited("a", "b")

	retried, err := d.IssueWith(t.Context(), req, succeed)
	require.NoError(t, err)
	assert.Equal(t, []int64{2, 1}, []int64{retried.Coupons[0].Rank, retried.Coupons[1].Rank})
	d.audited("a", "b")
}

// loseGrant queues a request behind a lock. It then loses the reply that grants the request's
// coupon, and every call after it, until the caller has given up on that reply and the hold has lapsed.
func loseGrant(ctx context.Context, t *testing.T, req coupon.Request, fn work, meanwhile func()) (*drop, outcome) {
	admin := newDrop(t)
	admin.create("a", coupon.CampaignSpec{Stock: 5, PerUserLimit: coupon.Unlimited})
	caller := admin.another()
	caller.Issuer, _ = coupon.New(caller.store, coupon.Config{TTL: time.Second})
	hold := admin.lock("a", time.Minute)
	done := caller.startWith(ctx, req, fn)
	admin.awaitLine("a", 1)

	// A resend has the same number and time limit, which come before the process's channel. A later batch does not.
	headOf := func(call []byte) string {
		head, _, _ := strings.Cut(string(call), ":wake:")
		return head
	}
	var lost []byte
	caller.proxy.Inject(func(call []byte) redistest.Fault {
		switch {
		case lost == nil && redistest.HasStep(call, "poll"):
			lost = call
			meanwhile()
			return redistest.DropReply
		case headOf(call) == headOf(lost):
			return redistest.DropCall
		}
		return redistest.Pass
	})
	require.NoError(t, admin.Release(t.Context(), hold.ID))
	result := <-done
	caller.proxy.Inject(nil)
	require.NotNil(t, lost)
	return admin, result
}

func TestAGrantWhoseReplyIsLostIsStillTheOnlyOne(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	var worked []coupon.Coupon
	d, result := loseGrant(t.Context(), t, request("u", "", "a"), func(_ context.Context, grant coupon.Grant) error {
		worked = append(worked, grant.Coupons...)
		return nil
	}, func() {})
	require.NoError(t, result.err)
	assert.Len(t, worked, 1)
	assert.EqualValues(t, 1, d.campaign("a").Issued)
	assert.Empty(t, d.pending("a"))
	d.audited("a")
}

func TestAWaitThatEndsAfterALostGrantIsNotBusy(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	d, result := loseGrant(ctx, t, request("u", "k", "a"), succeed, cancel)
	require.ErrorIs(t, result.err, store.ErrOutcomeUnknown)
	require.NotErrorIs(t, result.err, coupon.ErrBusy)

	retried, err := d.IssueWith(t.Context(), request("u", "k", "a"), succeed)
	require.NoError(t, err)
	assert.EqualValues(t, 1, retried.Coupons[0].Rank)
	assert.EqualValues(t, 1, d.campaign("a").Issued)
}

func TestACallerThatEndsBeforeItsWorkStartsLeavesNothingPending(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	ctx, cancel := context.WithCancel(t.Context())
	d.proxy.Inject(func([]byte) redistest.Fault {
		cancel()
		return redistest.Pass
	})
	_, err := d.IssueWith(ctx, request("u", "", "a"), fail)
	require.ErrorIs(t, err, context.Canceled)
	assert.EqualValues(t, 1, d.win("v", "", "a").Rank)
}
