package coupon_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

// reserve joins the list if there is a single campaign and it is sold out.
func (d *drop) reserve(user string, ttl time.Duration, campaigns ...string) coupon.Reservation {
	d.t.Helper()
	req := coupon.ReserveRequest{User: user, Campaigns: campaigns, TTL: ttl, Waitlist: len(campaigns) == 1}
	result, err := d.Reserve(d.t.Context(), req)
	require.NoError(d.t, err)
	return result.Reservation
}

func (d *drop) reservation(id string) coupon.Reservation {
	d.t.Helper()
	r, err := d.Reservation(d.t.Context(), coupon.ReservationLookup{ID: id})
	require.NoError(d.t, err)
	return r
}

func (d *drop) confirm(id string) coupon.Grant {
	d.t.Helper()
	grant, err := d.Confirm(d.t.Context(), coupon.ConfirmRequest{ID: id})
	require.NoError(d.t, err)
	return grant
}

func (d *drop) giveBack(id string) {
	d.t.Helper()
	require.NoError(d.t, d.ReleaseReservation(d.t.Context(), coupon.ReleaseReservationRequest{ID: id}))
}

func (d *drop) supply(id, codes string) {
	d.t.Helper()
	_, err := d.ImportCodes(d.t.Context(), fileOf(codes),
		coupon.ImportRequest{Campaign: id, Verbatim: true})
	require.NoError(d.t, err)
}

func TestAReservationTakesAllOrNothingAndItsKeyReplaysIt(t *testing.T) {
	t.Parallel()
	d, ctx := newDrop(t), t.Context()
	d.create("a", coupon.CampaignSpec{Stock: 2, ReservationTTL: time.Hour})
	d.create("b", coupon.CampaignSpec{Waves: hourlyWaves(1, 1), ReservationTTL: time.Minute})
	req := coupon.ReserveRequest{User: "u", Campaigns: []string{"b", "a"}, IdempotencyKey: "k"}
	first, err := d.Reserve(ctx, req)
	require.NoError(t, err)
	assert.Equal(t, time.Minute, first.Reservation.ExpiresAt.Sub(first.Reservation.CreatedAt))
	again, err := d.Reserve(ctx, req)
	require.NoError(t, err)
	assert.Equal(t, coupon.ReservationResult{Reservation: first.Reservation, Replayed: true}, again)
	req.Campaigns = []string{"a"}
	assert.ErrorIs(t, errOf(d.Reserve(ctx, req)), store.ErrKeyReused)

	late := coupon.ReserveRequest{User: "v", Campaigns: []string{"a", "b"}}
	assert.ErrorIs(t, errOf(d.Reserve(ctx, late)), coupon.ErrSoldOut)
	d.refused(coupon.ErrLimitReached, "u", "", "a")
	assert.EqualValues(t, 1, d.win("v", "", "a").Rank)
	d.audited("a", "b")

	grant := d.confirm(first.Reservation.ID)
	assert.Equal(t, []int64{2, 1}, []int64{grant.Coupons[0].Rank, grant.Coupons[1].Rank})
	assert.Equal(t, 1, grant.Coupons[1].Wave)
	assert.Equal(t, coupon.Grant{Coupons: grant.Coupons, Replayed: true}, d.confirm(first.Reservation.ID))
	owned, err := d.UserCoupons(ctx, coupon.UserQuery{User: "u"})
	require.NoError(t, err)
	assert.ElementsMatch(t, grant.Coupons, owned.Items)
	d.audited("a", "b")
}

func TestAPoolKeepsCodesForReservationsAndALapseBurnsNone(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("p", coupon.CampaignSpec{Codes: coupon.Pool})
	first, second := d.reserve("first", time.Hour, "p"), d.reserve("second", time.Hour, "p")
	d.supply("p", "A1\nB2\nC3")
	assert.Equal(t, coupon.ReservationHeld, d.reservation(second.ID).State)
	withdrawal, err := d.WithdrawCodes(t.Context(), coupon.WithdrawRequest{Campaign: "p"})
	require.NoError(t, err)
	assert.EqualValues(t, 1, withdrawal.Withdrawn)
	_, err = d.WithdrawCode(t.Context(), coupon.WithdrawCodeRequest{Campaign: "p", Code: "A1"})
	assert.ErrorIs(t, err, store.ErrConflict)

	d.giveBack(first.ID)
	assert.Equal(t, "A1", d.confirm(second.ID).Coupons[0].Code)
	assert.Equal(t, "B2", d.win("third", "", "p").Code)
	d.audited("p")
}

func TestAPausedOrClosedCampaignConfirmsButOffersNothing(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	for id, change := range map[string][2]coupon.CampaignUpdate{
		"paused": {{Paused: new(true)}, {Paused: new(false)}},
		"closed": {{ClosesAt: new(time.Now().Add(-time.Hour))}, {ClosesAt: new(time.Time)}},
	} {
		d.create(id, coupon.CampaignSpec{Stock: 2})
		paying, leaving, head := d.reserve("u", 0, id), d.reserve("v", 0, id), d.reserve("w", 0, id)
		hold := d.lock(id, time.Minute)
		newcomer := d.queue(t.Context(), request("newcomer", "", id))
		d.update(id, change[0])
		d.giveBack(leaving.ID)
		require.NoError(t, d.Release(t.Context(), hold.ID))
		assert.ErrorIs(t, (<-newcomer).err, coupon.ErrSoldOut, "the unit belongs to the list")

		d.confirm(paying.ID)
		assert.Equal(t, coupon.ReservationWaiting, d.reservation(head.ID).State)
		d.update(id, change[1])
		assert.Equal(t, coupon.ReservationHeld, d.reservation(head.ID).State)
		d.audited(id)
	}
}

func TestAHeadWhoHasReachedTheLimitIsDroppedWithAnEvent(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1, PerUserLimit: 2})
	d.win("u", "", "a")
	head, next := d.reserve("u", 0, "a"), d.reserve("v", 0, "a")
	d.update("a", coupon.CampaignUpdate{PerUserLimit: new(1)})
	result, err := d.TopUp(t.Context(), coupon.TopUpRequest{Campaign: "a", Add: 1})
	require.NoError(t, err)
	assert.EqualValues(t, 1, result.Campaign.Reserved)

	events := d.feed()
	dropped, offered := events[len(events)-2], events[len(events)-1]
	assert.Equal(t, coupon.EventReservationDropped, dropped.Type)
	assert.Equal(t, "limit_reached", dropped.Reason)
	assert.Equal(t, d.reservation(head.ID), *dropped.Reservation)
	assert.Equal(t, coupon.EventReservationOffered, offered.Type)
	assert.Equal(t, next.ID, offered.Reservation.ID)
}

func TestConfirmingWaitsForWorkUnderTheLockAndOutlastsItsDeadline(t *testing.T) {
	t.Parallel()
	d, failed := newDrop(t), errors.New("failed")
	d.create("a", coupon.CampaignSpec{Stock: 2})
	held := d.reserve("payer", 20*time.Second, "a")
	confirmed := make(chan coupon.Grant, 1)
	_, err := d.IssueWith(t.Context(), request("worker", "", "a"), func(context.Context, coupon.Grant) error {
		go func() {
			grant, _ := d.Confirm(t.Context(), coupon.ConfirmRequest{ID: held.ID, Wait: time.Minute})
			confirmed <- grant
		}()
		d.awaitLine("a", 1)
		assert.Greater(t, d.reservation(held.ID).ExpiresAt.Sub(held.CreatedAt), time.Minute)
		return failed
	})
	require.ErrorIs(t, err, failed)
	assert.EqualValues(t, 1, (<-confirmed).Coupons[0].Rank, "the failed work left no gap")
	d.audited("a")
}

func TestDeletingACampaignEndsItsReservationsAndFreesOtherCampaignsUnits(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	d.create("b", coupon.CampaignSpec{Stock: 1})
	both, forA, forB := d.reserve("u", 0, "a", "b"), d.reserve("v", 0, "a"), d.reserve("w", 0, "b")
	d.delete("a")
	assert.Equal(t, "campaign_deleted", d.reservation(both.ID).Cause)
	assert.Equal(t, "campaign_deleted", d.reservation(forA.ID).Cause)
	assert.Equal(t, coupon.ReservationHeld, d.reservation(forB.ID).State)
	d.audited("b")

	d.delete("b")
	assert.Zero(t, d.redis.Client.Exists(t.Context(), key("users")).Val())
}

func TestWithNoServerLongPollsSeeLapsesPassTheUnitDownTheList(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	first := d.reserve("first", time.Hour, "a")
	var polls sync.WaitGroup
	for n := range 5 {
		id := d.reserve(fmt.Sprint(n), 100*time.Millisecond, "a").ID
		polls.Go(func() {
			q := coupon.ReservationLookup{ID: id, Wait: time.Minute, Seen: coupon.ReservationWaiting}
			r, err := d.Reservation(t.Context(), q)
			assert.NoError(t, err)
			assert.NotZero(t, r.ExpiresAt, "it was offered the unit")
		})
	}
	d.another().giveBack(first.ID)
	polls.Wait()
	redistest.Eventually(t, "the unit's return", func() bool { return d.campaign("a").Remaining == 1 })
}

func TestEveryKeyThatAskedForAPlaceReplaysIt(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{PerUserLimit: 2})
	join := func(key string) string {
		req := coupon.ReserveRequest{User: "u", Campaigns: []string{"a"}, Waitlist: true, IdempotencyKey: key}
		result, err := d.Reserve(t.Context(), req)
		require.NoError(t, err)
		return result.Reservation.ID
	}
	id := join("first")
	assert.Equal(t, id, join("second"))
	require.NoError(t, errOf(d.TopUp(t.Context(), coupon.TopUpRequest{Campaign: "a", Add: 2})))
	assert.Equal(t, id, join("second"))
	d.audited("a")
}

func TestAnExpiredCampaignConfirmsNoDeadCoupon(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	id := d.reserve("u", 0, "a").ID
	d.update("a", coupon.CampaignUpdate{ExpiresAt: new(time.Now().Add(-time.Hour))})
	assert.ErrorIs(t, errOf(d.Confirm(t.Context(), coupon.ConfirmRequest{ID: id})), coupon.ErrExpired)
	assert.Equal(t, "campaign_expired", d.reservation(id).Cause)
	d.audited("a")
}

func TestTheAuditNoticesAWrongCountInTheList(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{})
	for n := range 200 {
		d.reserve(fmt.Sprint(n), 0, "a")
	}
	d.audited("a")
	counts := d.redis.Client.HGet(t.Context(), key("reservations"), "1:1:0").Val()
	d.redis.Do("hset", key("reservations"), "1:1:0", "9"+counts)
	audit, err := d.Audit(t.Context(), "a")
	require.NoError(t, err)
	assert.Contains(t, strings.Join(audit.Problems, "\n"), "has a wrong position")
}

func TestReservationsAreListedAcrossPages(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 3, PerUserLimit: coupon.Unlimited})
	var ids []string
	for n, user := range []string{"u", "u", "u", "u", "v", "w"} {
		ids = append(ids, d.reserve(user, time.Duration(n+1)*time.Hour, "a").ID)
	}
	d.confirm(ids[0])
	list := func(q coupon.ReservationsQuery) (found []string) {
		q.Limit = 2
		for more := true; more; more = q.Cursor != "" {
			page, err := d.Reservations(t.Context(), q)
			require.NoError(t, err)
			for _, r := range page.Items {
				found = append(found, r.ID)
			}
			q.Cursor = page.Next
		}
		return found
	}
	assert.Equal(t, slices.Concat(ids[1:], ids[:1]), list(coupon.ReservationsQuery{Campaign: "a"}))
	assert.Equal(t, ids[3:], list(coupon.ReservationsQuery{Campaign: "a", State: coupon.ReservationWaiting}))
	assert.Equal(t, []string{ids[3], ids[2], ids[1], ids[0]}, list(coupon.ReservationsQuery{User: "u"}))
}

func TestTheAuditNoticesACorruptedReservation(t *testing.T) {
	t.Parallel()
	for problem, corrupt := range map[string]func(d *drop, held, waiting string){
		"has no intact record": func(d *drop, held, _ string) { d.redis.Do("hdel", key("reservations"), held) },
		"is indexed under another campaign or state": func(d *drop, _, waiting string) {
			record := d.redis.Client.HGet(t.Context(), key("reservations"), waiting).Val()
			d.redis.Do("hset", key("reservations"), waiting, strings.Replace(record, "\x1fw\x1f", "\x1fr\x1f", 1))
		},
		"is missing from its user's index": func(d *drop, _, _ string) {
			d.redis.Do("hdel", key("reservations"), " v")
		},
		"is not counted against its user": func(d *drop, _, _ string) { d.redis.Do("hdel", key("users"), "u") },
		"counts 1 reserved": func(d *drop, _, _ string) {
			d.redis.Do("zremrangebylex", key("index"), "[h", "(i")
		},
		"counts 1 on its waiting list": func(d *drop, _, _ string) {
			d.redis.Do("hdel", key("reservations"), "1:0:0")
		},
	} {
		d := newDrop(t)
		d.create("a", coupon.CampaignSpec{Stock: 1})
		corrupt(d, d.reserve("u", 0, "a").ID, d.reserve("v", 0, "a").ID)
		audit, err := d.Audit(t.Context(), "a")
		require.NoError(t, err)
		assert.Contains(t, strings.Join(audit.Problems, "\n"), problem)
	}
}
