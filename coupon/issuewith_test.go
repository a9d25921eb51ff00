package coupon_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

var errWork = errors.New("the work failed")

type work = func(context.Context, coupon.Grant) error

func succeed(context.Context, coupon.Grant) error { return nil }
func fail(context.Context, coupon.Grant) error    { return errWork }

func (d *drop) pending(id string) []coupon.Coupon {
	d.t.Helper()
	page, err := d.Coupons(d.t.Context(), coupon.Query{Campaign: id, State: coupon.Pending})
	require.NoError(d.t, err)
	return page.Items
}

// strand leaves a request's coupons pending.
func (d *drop) strand(req coupon.Request) {
	assert.Panics(d.t, func() {
		_, _ = d.IssueWith(d.t.Context(), req, func(context.Context, coupon.Grant) error { panic("crash") })
	})
}

func TestFailedWorkGivesEverythingBackBeforeTheNextIsServed(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	d.create("b", coupon.CampaignSpec{Stock: 1})
	var next <-chan outcome
	_, err := d.IssueWith(t.Context(), request("u", "k", "a", "b"), func(_ context.Context, grant coupon.Grant) error {
		assert.Equal(t, grant.Coupons[:1], d.pending("a"))
		d.audited("a")
		next = d.queue(t.Context(), request("v", "", "a"))
		return errWork
	})
	require.Equal(t, errWork, err)
	assert.EqualValues(t, 1, d.rank(next))
	assert.EqualValues(t, 1, d.win("u", "k", "b").Rank)
	assert.Empty(t, d.pending("a"))
	d.audited("a", "b")
}

func TestAReplayWaitsForTheWorkAndDoesNotRepeatIt(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9})
	req := request("u", "k", "a")
	var duplicate <-chan outcome
	first, err := d.IssueWith(t.Context(), req, func(_ context.Context, grant coupon.Grant) error {
		assert.Positive(t, grant.Token)
		duplicate = d.queue(t.Context(), req)
		return nil
	})
	require.NoError(t, err)
	assert.Equal(t, coupon.Issued, first.Coupons[0].State)
	replay := coupon.Grant{Coupons: first.Coupons, Replayed: true}
	assert.Equal(t, outcome{Grant: replay}, <-duplicate)
	again, err := d.IssueWith(t.Context(), req, fail)
	require.NoError(t, err)
	assert.Equal(t, replay, again)
	_, err = d.IssueWith(t.Context(), request("u", "other", "a"), fail)
	require.ErrorIs(t, err, coupon.ErrLimitReached)
	assert.False(t, d.campaign("a").Locked)
	d.audited("a")
}

func TestACouponStaysPendingUntilARetryCompletesIt(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	req := request("u", "k", "a")
	d.strand(req)
	stranded := d.pending("a")
	require.Len(t, stranded, 1)
	d.refused(coupon.ErrSoldOut, "v", "", "a")
	d.refused(store.ErrConflict, "u", "k", "a")
	_, err := d.tryUpdate("a", coupon.CampaignUpdate{Paused: new(true)})
	require.NoError(t, err)

	_, err = d.IssueWith(t.Context(), req, fail)
	require.ErrorIs(t, err, errWork)
	assert.Equal(t, stranded, d.pending("a"), "the first attempt may have committed")
	grant, err := d.IssueWith(t.Context(), req, succeed)
	require.NoError(t, err)
	assert.Equal(t, stranded[0].Code, grant.Coupons[0].Code)
	assert.Zero(t, d.campaign("a").Pending)
	d.audited("a")
}

func TestALostLeaseLeavesTheCouponPending(t *testing.T) {
	t.Parallel()
	for _, result := range []error{nil, errWork} {
		d := newDrop(t)
		d.create("a", coupon.CampaignSpec{Stock: 9})
		cut := d.another()
		issuer, err := coupon.New(cut.store, coupon.Config{TTL: time.Second})
		require.NoError(t, err)
		_, err = issuer.IssueWith(t.Context(), request("u", "k", "a"), func(ctx context.Context, _ coupon.Grant) error {
			cut.proxy.Freeze()
			assert.EqualValues(t, 2, d.win("v", "", "a").Rank)
			assert.ErrorIs(t, context.Cause(ctx), coupon.ErrLost)
			cut.proxy.Thaw()
			return result
		})
		require.ErrorIs(t, err, coupon.ErrLost)
		assert.Len(t, d.pending("a"), 1)
		d.audited("a")
	}
}

func TestCampaignLocksComeLast(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9})
	locks, err := lock.New(d.store, lock.Config{Namespace: "z"})
	require.NoError(t, err)
	require.NoError(t, locks.Do(t.Context(), []string{"z"}, func(ctx context.Context, _ *lock.Lease) error {
		_, err := d.IssueWith(ctx, request("u", "", "a"), func(ctx context.Context, _ coupon.Grant) error {
			_, reenter := locks.Acquire(ctx, "z")
			_, hold := locks.Lock(ctx, lock.HoldRequest{Keys: []string{"zz"}})
			_, issue := d.Issue(ctx, request("v", "", "a"))
			_, with := d.IssueWith(ctx, request("v", "", "a"), succeed)
			_, campaign := d.Lock(ctx, coupon.LockRequest{Campaign: "a"})
			for _, err := range []error{reenter, hold, issue, with, campaign} {
				assert.ErrorIs(t, err, lock.ErrOrder)
			}
			return nil
		})
		return err
	}))
}
