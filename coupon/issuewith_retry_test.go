package coupon_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

var errWorkFailed = errors.New("the work failed")

func failWork(context.Context, coupon.Grant) error { return errWorkFailed }

// leavePending has a request's work fail after its context has ended, and returns its coupons.
func (d *drop) leavePending(req coupon.Request) (pending []coupon.Coupon) {
	d.t.Helper()
	ctx, cancel := context.WithCancel(d.t.Context())
	_, err := d.IssueWith(ctx, req, func(_ context.Context, grant coupon.Grant) error {
		pending = grant.Coupons
		cancel()
		return errWorkFailed
	})
	require.ErrorIs(d.t, err, errWorkFailed)
	return pending
}

// retry runs IssueWith with work that succeeds, and reports whether that ran.
func (d *drop) retry(req coupon.Request) (grant coupon.Grant, ran bool, err error) {
	grant, err = d.IssueWith(d.t.Context(), req, func(context.Context, coupon.Grant) error {
		ran = true
		return nil
	})
	return grant, ran, err
}

func TestAPendingCouponIsCompletedAfterItsSiblingsCampaignIsDeleted(t *testing.T) {
	t.Parallel()
	for _, isMadeAgain := range []bool{false, true} {
		d := newDrop(t)
		d.create("a", coupon.CampaignSpec{Stock: 1})
		d.create("b", coupon.CampaignSpec{Stock: 1})
		req := request("u", "k", "a", "b")
		pending := d.leavePending(req)
		d.delete("a")
		if isMadeAgain {
			d.create("a", coupon.CampaignSpec{Stock: 1})
			d.lock("a", time.Minute) // the new campaign has nothing to do with the request
		}

		grant, ran, err := d.retry(req)
		require.NoError(t, err)
		assert.True(t, ran)
		require.Len(t, grant.Coupons, 2)
		assert.Equal(t, coupon.Revoked, grant.Coupons[0].State)
		assert.Empty(t, grant.Coupons[0].Code)
		assert.Equal(t, coupon.Issued, grant.Coupons[1].State)
		assert.Equal(t, pending[1].Code, grant.Coupons[1].Code)
		assert.Zero(t, d.campaign("b").Pending)
		d.audited("b")

		_, ran, err = d.retry(req)
		require.NoError(t, err)
		assert.False(t, ran, "it is done")
	}
}

func TestARetryNeitherWorksForARevokedCouponNorSucceeds(t *testing.T) {
	t.Parallel()
	for _, campaigns := range [][]string{{"a"}, {"a", "b"}} {
		d := newDrop(t)
		d.create("a", coupon.CampaignSpec{Stock: 1})
		d.create("b", coupon.CampaignSpec{Stock: 1})
		req := request("u", "k", campaigns...)
		_, err := d.Revoke(t.Context(), coupon.RevokeRequest{Code: d.leavePending(req)[0].Code, Restock: true})
		require.NoError(t, err)

		grant, ran, err := d.retry(req)
		require.ErrorIs(t, err, coupon.ErrRevoked)
		assert.False(t, ran)
		assert.Equal(t, coupon.Revoked, grant.Coupons[0].State)
		d.audited("a", "b")
	}
}

func TestARetryIsJudgedByWhenItArrivedIfTheFirstAttemptIsUndone(t *testing.T) {
	t.Parallel()
	retries := map[string]func(*drop, coupon.Request) error{
		"Issue": func(d *drop, req coupon.Request) error {
			_, err := d.Issue(t.Context(), req)
			return err
		},
		"IssueWith": func(d *drop, req coupon.Request) error {
			_, _, err := d.retry(req)
			return err
		},
	}
	for name, retry := range retries {
		for _, pausesFirst := range []bool{true, false} {
			d := newDrop(t)
			d.create("a", coupon.CampaignSpec{Stock: 1})
			pause := func() {
				_, err := d.tryUpdate("a", coupon.CampaignUpdate{Paused: new(true)})
				require.NoError(t, err)
			}
			req, late := request("u", "k", "a"), make(chan error, 1)
			_, err := d.IssueWith(t.Context(), req, func(context.Context, coupon.Grant) error {
				if pausesFirst {
					pause()
				}
				go func() { late <- retry(d, req) }()
				d.awaitLine("a", 1)
				pause()
				return errWorkFailed
			})
			require.ErrorIs(t, err, errWorkFailed)

			if pausesFirst {
				assert.ErrorIs(t, <-late, coupon.ErrPaused, name)
				assert.Zero(t, d.campaign("a").Issued, name)
			} else {
				assert.NoError(t, <-late, "%s was in line before the pause", name)
			}
		}
	}
}

func TestWhatAShopperWinsIsNeverReplayedAsTheBackends(t *testing.T) {
	t.Parallel()
	// A shopper's request is decided alone, among others of the namespace, or at its turn in a line.
	ways := map[string]func(*drop, coupon.Request){
		"alone": func(d *drop, req coupon.Request) { d.rank(d.start(t.Context(), req)) },
		"as a known user": func(d *drop, req coupon.Request) {
			d.create("other", coupon.CampaignSpec{Stock: 1})
			d.win("u", "", "other")
			d.rank(d.start(t.Context(), req))
		},
		"in line": func(d *drop, req coupon.Request) {
			hold := d.lock("a", time.Minute)
			done := d.queue(t.Context(), req)
			require.NoError(t, d.Release(t.Context(), hold.ID))
			d.rank(done)
		},
	}
	for name, win := range ways {
		for _, campaigns := range [][]string{{"a"}, {"a", "b"}} {
			d := newDrop(t)
			d.create("a", coupon.CampaignSpec{Stock: 2, PerUserLimit: 2, Public: true})
			d.create("b", coupon.CampaignSpec{Stock: 2, PerUserLimit: 2, Public: true})
			backends := request("u", "k", campaigns...)
			_, err := d.IssueWith(t.Context(), backends, failWork)
			require.ErrorIs(t, err, errWorkFailed)
			shoppers := backends
			shoppers.PublicOnly = true
			win(d, shoppers)

			_, _, err = d.retry(backends)
			assert.ErrorIs(t, err, store.ErrKeyReused, name)
			d.refused(store.ErrKeyReused, "u", "k", campaigns...)
			again, err := d.Issue(t.Context(), shoppers)
			require.NoError(t, err, name)
			assert.True(t, again.Replayed, name)
			d.audited("a", "b")
		}
	}
}

func TestAShoppersRetryOutlivesOneOfItsCampaigns(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1, Public: true})
	d.create("b", coupon.CampaignSpec{Stock: 1, Public: true})
	req := request("u", "k", "a", "b")
	req.PublicOnly = true
	d.rank(d.start(t.Context(), req))
	d.delete("a")

	grant, err := d.Issue(t.Context(), req)
	require.NoError(t, err)
	assert.True(t, grant.Replayed)
	assert.Equal(t, coupon.Issued, grant.Coupons[1].State)
}

func TestNilArgumentsAreInvalid(t *testing.T) {
	t.Parallel()
	_, err := coupon.New(nil, coupon.Config{})
	require.ErrorIs(t, err, store.ErrInvalid)

	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	_, err = d.IssueWith(t.Context(), request("u", "k", "a"), nil)
	require.ErrorIs(t, err, store.ErrInvalid)
	assert.Zero(t, d.campaign("a").Issued)

	d.create("pool", coupon.CampaignSpec{Codes: coupon.Pool})
	_, err = d.ImportCodes(t.Context(), nil, coupon.ImportRequest{Campaign: "pool"})
	require.ErrorIs(t, err, store.ErrInvalid)
	_, err = d.ExportCodes(t.Context(), nil, coupon.ExportRequest{Campaign: "pool"})
	require.ErrorIs(t, err, store.ErrInvalid)
	_, err = d.ExportCoupons(t.Context(), nil, coupon.ExportRequest{Campaign: "a"})
	require.ErrorIs(t, err, store.ErrInvalid)
}

// overtakeLostGrant has the reply that grants a request's coupon be lost until its hold has lapsed and another user
// has been served. After 'meanwhile' the reply gets through, and the request's work fails.
func overtakeLostGrant(t *testing.T, req coupon.Request, meanwhile func(*drop)) *drop {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 2})
	caller := d.another()
	caller.Issuer, _ = coupon.New(caller.store, coupon.Config{TTL: time.Second})
	caller.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "prepare") {
			return redistest.DropReply
		}
		return redistest.Pass
	})
	req.Wait = time.Minute
	done := caller.startWith(t.Context(), req, failWork)
	redistest.Eventually(t, "the grant", func() bool { return d.campaign("a").Pending == 1 })
	require.EqualValues(t, 2, d.win("v", "", "a").Rank)
	meanwhile(d)
	caller.proxy.Inject(nil)
	require.ErrorIs(t, (<-done).err, errWorkFailed)
	d.audited("a")
	return d
}

func TestFailedWorkGivesBackACouponThatAnOutageHeldUp(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	req := request("u", "k", "a")
	d := overtakeLostGrant(t, req, func(*drop) {})
	assert.Zero(t, d.campaign("a").Pending)

	grant, ran, err := d.retry(req)
	require.NoError(t, err, "its stock, its user's limit and its key are free")
	assert.True(t, ran)
	assert.EqualValues(t, 3, grant.Coupons[0].Rank)
	d.audited("a")
}

func TestFailedWorkKeepsACouponThatAnotherAttemptMayHaveCommitted(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	req := request("u", "k", "a")
	d := overtakeLostGrant(t, req, func(d *drop) { d.leavePending(req) })
	assert.EqualValues(t, 1, d.campaign("a").Pending)
}
