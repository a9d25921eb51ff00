package coupon_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func errOf[T any](_ T, err error) error { return err }

func TestOneOfManyOrdersRedeemsACode(t *testing.T) {
	d := newDrop(t)
	processes := []*drop{d, d.another()}
	d.create("a", coupon.CampaignSpec{Stock: 1})
	code := d.win("u", "", "a").Code
	var group sync.WaitGroup
	var winners atomic.Int64
	for n := range 20 {
		group.Go(func() {
			req := coupon.RedeemRequest{Code: code, Order: fmt.Sprint(n)}
			if err := errOf(processes[n%2].Redeem(t.Context(), req)); err != nil {
				assert.ErrorIs(t, err, coupon.ErrAlreadyRedeemed)
				return
			}
			winners.Add(1)
			assert.NoError(t, errOf(d.Redeem(t.Context(), req)))
		})
	}
	group.Wait()
	assert.EqualValues(t, 1, winners.Load())
	d.audited("a")
}

func TestLateCallsNeverUndoANewerOrder(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 2})
	code := d.win("u", "k", "a").Code
	first := coupon.RedeemRequest{Code: code, Order: "O1", IdempotencyKey: "k"}
	second := coupon.RedeemRequest{Code: code, Order: "O2"}
	require.ErrorIs(
		t,
		errOf(d.Redeem(t.Context(), coupon.RedeemRequest{Code: code, Order: "O1", User: "v"})),
		coupon.ErrForbidden,
	)
	require.NoError(t, errOf(d.Redeem(t.Context(), first)))
	require.NoError(t, errOf(d.Unredeem(t.Context(), first)))
	_, err := d.Redeem(t.Context(), first)
	require.ErrorIs(t, err, store.ErrConflict)
	require.NoError(t, errOf(d.Redeem(t.Context(), second)))
	require.NoError(t, errOf(d.Unredeem(t.Context(), coupon.RedeemRequest{Code: code, Order: "O1"})))
	assert.Equal(t, "O2", d.win("u", "k", "a").Order)

	late := d.win("v", "", "a").Code
	_, err = d.tryUpdate("a", coupon.CampaignUpdate{ExpiresAt: new(time.Now().Add(-time.Second))})
	require.NoError(t, err)
	require.ErrorIs(t, errOf(d.Redeem(t.Context(), coupon.RedeemRequest{Code: late, Order: "O3"})), coupon.ErrExpired)
	require.NoError(t, errOf(d.Redeem(t.Context(), second)))
	d.audited("a")
}

func TestAnOperatorCanRevokeAPendingCoupon(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	d.strand(request("u", "k", "a"))
	code := d.pending("a")[0].Code
	require.ErrorIs(t, errOf(d.Redeem(t.Context(), coupon.RedeemRequest{Code: code, Order: "o"})), store.ErrConflict)
	require.NoError(t, errOf(d.Revoke(t.Context(), coupon.RevokeRequest{Code: code, Restock: true})))
	assert.Empty(t, d.pending("a"))
	assert.EqualValues(t, 2, d.another().win("v", "", "a").Rank)
	d.audited("a")
}

func TestTheFeedResumesWaitsAndTrimsOnlyOnRequest(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 99})
	hold := d.lock("a", time.Minute)
	for n := range 9 {
		defer d.rank(d.queue(t.Context(), request(fmt.Sprint(n), "", "a")))
	}
	go func() { assert.NoError(t, d.Release(t.Context(), hold.ID)) }()
	events, err := d.Events(t.Context(), coupon.EventQuery{After: "1", Wait: time.Minute, Limit: 3})
	require.NoError(t, err)
	require.Len(t, events, 3)

	// The nine share one stream entry, and the cut falls inside it.
	trimmed, err := d.TrimEvents(t.Context(), coupon.TrimRequest{Through: events[2].ID})
	require.NoError(t, err)
	assert.EqualValues(t, 4, trimmed.Trimmed)
	for after, want := range map[string]int{"": 6, "4": 6, "9": 1, "10": 0, "0": -1, "3": -1, "11": -1} {
		events, err := d.Events(t.Context(), coupon.EventQuery{After: after})
		if want < 0 {
			assert.ErrorIs(t, err, coupon.ErrCursorExpired, after)
		} else if assert.Len(t, events, want, after) && want > 0 {
			assert.EqualValues(t, 10-want, events[0].Coupon.Rank)
		}
	}
	_, err = d.TrimEvents(t.Context(), coupon.TrimRequest{Through: "11"})
	require.ErrorIs(t, err, store.ErrInvalid)
	d.audited("a")
}

func TestNoUsersTextBecomesAFormula(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9})
	for _, user := range []string{`=HYPERLINK("x","y")`, "+1", " -1", "@a", "김"} {
		d.win(user, "", "a")
	}
	var out strings.Builder
	count, err := d.ExportCoupons(t.Context(), &out, coupon.ExportRequest{Campaign: "a"})
	require.NoError(t, err)
	assert.EqualValues(t, 5, count)
	assert.Regexp(t, `(?s)^\x{feff}campaign,code,user,.*\r\n`+
		`a,\w+,"'=HYPERLINK\(""x"",""y""\)",1,issued,.*,'\+1,.*,' -1,.*,'@a,.*,김,5,`, out.String())
}

func TestTheAuditRaisesNoFalseAlarmDuringALiveDrop(t *testing.T) {
	redistest.SkipIfShort(t)
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1 << 20, PerUserLimit: 2})
	var group sync.WaitGroup
	var stop atomic.Bool
	for worker := range 8 {
		group.Go(func() {
			var codes []string
			for n := 0; !stop.Load(); n++ {
				req := request(fmt.Sprint(worker, "-", n/3), "", "a")
				if worker == 0 {
					_, _ = d.IssueWith(t.Context(), req, map[bool]work{true: fail, false: succeed}[n%2 == 0])
				} else if grant, err := d.Issue(t.Context(), req); err == nil {
					codes = append(codes, grant.Coupons[0].Code)
					old := coupon.RedeemRequest{Code: codes[n*7%len(codes)], Order: "o"}
					_, _ = d.Redeem(t.Context(), old)
					if n%2 == 0 {
						_, _ = d.Unredeem(t.Context(), old)
						_, _ = d.Revoke(
							t.Context(),
							coupon.RevokeRequest{Code: old.Code, Restock: n%4 == 0, RestoreLimit: n%3 == 0},
						)
					}
				}
			}
		})
	}
	defer group.Wait()
	defer stop.Store(true)
	for d.campaign("a").Issued < 1200 {
		d.audited("a")
	}
	assert.Positive(t, d.campaign("a").Restocked)
}
