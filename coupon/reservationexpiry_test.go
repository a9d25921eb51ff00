package coupon_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

// expireIn moves a campaign's expiry, and returns it.
func (d *drop) expireIn(id string, after time.Duration) time.Time {
	d.t.Helper()
	at := time.UnixMilli(time.Now().Add(after).UnixMilli())
	d.update(id, coupon.CampaignUpdate{ExpiresAt: &at})
	return at
}

// passUnseen waits until a time has passed, with no call that could settle what falls due then.
func passUnseen(at time.Time) { time.Sleep(time.Until(at) + 2*time.Millisecond) }

// reserveForCrowd has each of many users reserve for an hour, and returns the ids.
func (d *drop) reserveForCrowd(stem string, count int, campaigns ...string) []string {
	d.t.Helper()
	ids := make([]string, count)
	var crowd errgroup.Group
	crowd.SetLimit(200)
	for n := range ids {
		crowd.Go(func() error {
			result, err := d.Reserve(d.t.Context(), coupon.ReserveRequest{
				User: fmt.Sprint(stem, n), Campaigns: campaigns, TTL: time.Hour, Waitlist: len(campaigns) == 1,
			})
			ids[n] = result.Reservation.ID
			return err
		})
	}
	require.NoError(d.t, crowd.Wait())
	return ids
}

// reservationEvents returns the reservations in the feed's events of one type.
func (d *drop) reservationEvents(kind coupon.EventType) (found []coupon.Reservation) {
	d.t.Helper()
	for after := "0"; ; {
		events, err := d.Events(d.t.Context(), coupon.EventQuery{After: after, Limit: 1000})
		require.NoError(d.t, err)
		if len(events) == 0 {
			return found
		}
		for _, event := range events {
			if event.Type == kind {
				found = append(found, *event.Reservation)
			}
			after = event.ID
		}
	}
}

// pollReservation starts a long poll. It fails the test if nothing wakes the poll before its wait is over.
func (d *drop) pollReservation(r coupon.Reservation) (await func() coupon.Reservation) {
	ctx, cancel := context.WithTimeout(d.t.Context(), 20*time.Second)
	var changed coupon.Reservation
	var poll errgroup.Group
	poll.Go(func() (err error) {
		defer cancel()
		changed, err = d.Reservation(ctx, coupon.ReservationLookup{ID: r.ID, Wait: time.Minute, Seen: r.State})
		return err
	})
	return func() coupon.Reservation {
		d.t.Helper()
		require.NoError(d.t, poll.Wait())
		return changed
	}
}

func (d *drop) requireExpired(id, cause string) {
	d.t.Helper()
	r := d.reservation(id)
	require.Equal(d.t, coupon.ReservationExpired, r.State)
	require.Equal(d.t, cause, r.Cause)
	require.ErrorIs(d.t, errOf(d.Confirm(d.t.Context(), coupon.ConfirmRequest{ID: id})), coupon.ErrExpired)
	require.ErrorIs(d.t, errOf(d.ExtendReservation(d.t.Context(), id, time.Hour)), coupon.ErrExpired)
}

func TestAReservationStaysExpiredWhenItsCampaignsExpiryIsMovedOrCleared(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	for id, next := range map[string]time.Time{"moved": time.Now().Add(time.Hour), "cleared": {}} {
		d.create(id, coupon.CampaignSpec{Stock: 1})
		held, waiting := d.reserve("u", time.Hour, id), d.reserve("v", time.Hour, id)
		passUnseen(d.expireIn(id, 100*time.Millisecond))
		d.update(id, coupon.CampaignUpdate{ExpiresAt: &next})
		d.requireExpired(held.ID, "campaign_expired")
		d.requireExpired(waiting.ID, "campaign_expired")
		assert.Equal(t, coupon.ReservationHeld, d.reserve("u", time.Hour, id).State)
		d.audited(id)
	}
}

func TestMoreReservationsThanAScriptSettlesAllStayExpired(t *testing.T) {
	t.Parallel()
	const held, waiting = 1000, 1000
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: held})
	ids := d.reserveForCrowd("u", held+waiting, "a")
	d.expireIn("a", -time.Second)
	d.expireIn("a", time.Hour)

	var expired []string
	for _, r := range d.reservationEvents(coupon.EventReservationExpired) {
		require.Equal(t, "campaign_expired", r.Cause)
		expired = append(expired, r.ID)
	}
	require.Len(t, expired, len(ids))
	assert.EqualValues(t, held, d.campaign("a").Remaining)
	d.requireExpired(expired[len(expired)-1], "campaign_expired")
	d.audited("a")
}

func TestACampaignsExpiryFreesTheSeatThatAReservationHeldInAnother(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("discount", coupon.CampaignSpec{Stock: 9})
	d.create("seat", coupon.CampaignSpec{Stock: 1})
	both, next := d.reserve("u", time.Hour, "discount", "seat"), d.reserve("v", time.Hour, "seat")
	passUnseen(d.expireIn("discount", 100*time.Millisecond))

	// No call names the discount.
	again := d.reserve("u", time.Hour, "seat")
	assert.EqualValues(t, 1, again.Position, "u is under the limit, and v has left the list")
	assert.Equal(t, both.ID, d.reservationEvents(coupon.EventReservationExpired)[0].ID)
	assert.Equal(t, next.ID, d.reservationEvents(coupon.EventReservationOffered)[0].ID)
	d.requireExpired(both.ID, "campaign_expired")
	d.audited("discount", "seat")
}

func TestNoDeadlineIsAfterTheExpiryOfACampaign(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 2})
	d.create("b", coupon.CampaignSpec{Stock: 1})
	d.expireIn("b", 12*time.Minute)
	expiry := d.expireIn("a", 10*time.Minute)

	both := d.reserve("u", 15*time.Minute, "a", "b")
	assert.WithinDuration(t, expiry, both.ExpiresAt, 0, "reserving")
	brief, next := d.reserve("v", time.Minute, "a"), d.reserve("w", 15*time.Minute, "a")
	extended, err := d.ExtendReservation(t.Context(), brief.ID, 15*time.Minute)
	require.NoError(t, err)
	assert.WithinDuration(t, expiry, extended.ExpiresAt, 0, "extending")
	d.giveBack(both.ID)
	assert.WithinDuration(t, expiry, d.reservationEvents(coupon.EventReservationOffered)[0].ExpiresAt, 0, "the offer")
	assert.WithinDuration(t, expiry, d.reservation(next.ID).ExpiresAt, 0, "reading")
	d.audited("a", "b")
}

func TestAnEarlierExpiryShortensEveryDeadlinePastIt(t *testing.T) {
	t.Parallel()
	const crowd = 500
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: crowd + 1})
	d.create("b", coupon.CampaignSpec{Stock: crowd})
	brief := d.reserve("brief", time.Minute, "a")
	d.reserveForCrowd("u", crowd, "a", "b")
	expiry := d.expireIn("a", 10*time.Minute)

	shortened := d.reservationEvents(coupon.EventReservationShortened)
	require.Len(t, shortened, crowd)
	for _, r := range shortened {
		require.WithinDuration(t, expiry, r.ExpiresAt, 0)
	}
	assert.Equal(t, brief, d.reservation(brief.ID))
	d.audited("a", "b")
	d.confirm(shortened[0].ID)
}

func TestWithNoServerLongPollsSeeACampaignExpire(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	d.create("empty", coupon.CampaignSpec{})
	held := d.pollReservation(d.reserve("u", time.Hour, "a"))
	waiting := d.pollReservation(d.reserve("u", time.Hour, "empty"))
	d.expireIn("empty", 300*time.Millisecond)
	expiry := d.expireIn("a", 300*time.Millisecond)

	assert.Equal(t, "campaign_expired", waiting().Cause)
	r := held()
	assert.True(t, r.State == coupon.ReservationExpired || r.ExpiresAt.Equal(expiry), "%+v", r)
	assert.Equal(t, "campaign_expired", d.pollReservation(r)().Cause)
}

func TestEachPlaceOnAnExpiredCampaignsListExpiresWithAnEvent(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{})
	ids := d.reserveForCrowd("u", 300, "a")
	passUnseen(d.expireIn("a", 100*time.Millisecond))

	listed := func(state coupon.ReservationState) []coupon.Reservation {
		page, err := d.Reservations(t.Context(), coupon.ReservationsQuery{Campaign: "a", State: state})
		require.NoError(t, err)
		return page.Items
	}
	require.Empty(t, listed(coupon.ReservationWaiting))
	assert.Len(t, listed(coupon.ReservationExpired), 100)
	redistest.Eventually(t, "the end of the list", func() bool { return d.campaign("a").Waitlisted == 0 })
	assert.Len(t, d.reservationEvents(coupon.EventReservationExpired), len(ids))
	d.requireExpired(ids[0], "campaign_expired")
	d.audited("a")
}

func TestADeletedCampaignsReservationsAreExpiredAndNotMissing(t *testing.T) {
	t.Parallel()
	d, ctx := newDrop(t), t.Context()
	spec := coupon.CampaignSpec{Stock: 2, Public: true, ReservationTTL: time.Hour}
	d.create("a", spec)
	d.create("other", spec)
	req := coupon.ReserveRequest{User: "u", Campaigns: []string{"a"}, IdempotencyKey: "k"}
	held, err := d.Reserve(ctx, req)
	require.NoError(t, err)
	paid, waiting := d.reserve("v", 0, "a"), d.reserve("w", 0, "a")
	d.confirm(paid.ID)
	d.delete("a")

	for _, next := range []func(){func() {}, func() { d.create("a", spec) }} {
		next()
		d.requireExpired(held.Reservation.ID, "campaign_deleted")
		d.requireExpired(waiting.ID, "campaign_deleted")
		again, err := d.Reserve(ctx, req)
		require.NoError(t, err)
		assert.True(t, again.Replayed)
		assert.Equal(t, d.reservation(held.Reservation.ID), again.Reservation)

		assert.Equal(t, coupon.ReservationConfirmed, d.reservation(paid.ID).State)
		ended := d.confirm(paid.ID).Coupons[0]
		assert.Equal(t, []any{"a", coupon.Revoked, ""}, []any{ended.Campaign, ended.State, ended.Code})
	}
	req.Campaigns = []string{"other"}
	assert.ErrorIs(t, errOf(d.Reserve(ctx, req)), store.ErrKeyReused)
	assert.Len(t, d.reservationEvents(coupon.EventReservationExpired), 2)
	assert.Equal(t, coupon.ReservationHeld, d.reserve("u", 0, "a").State)
	d.audited("a")
}

func TestDeletingACampaignDoesNotChangeWhatAShopperMaySee(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	for id, want := range map[string]error{"public": nil, "private": store.ErrNotFound} {
		d.create(id, coupon.CampaignSpec{Stock: 1, Public: id == "public"})
		q := coupon.ReservationLookup{ID: d.reserve("u", 0, id).ID, Shopper: "u"}
		d.delete(id)
		assert.ErrorIs(t, errOf(d.Reservation(t.Context(), q)), want, id)
	}
}

func TestAConfirmationInLineIsToldExpiredWhenItsCampaignIsDeleted(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	d.create("b", coupon.CampaignSpec{Stock: 1})
	req := coupon.ConfirmRequest{ID: d.reserve("u", 0, "a", "b").ID}
	d.lock("a", time.Minute)
	refused := make(chan error, 1)
	go func() { refused <- errOf(d.Confirm(t.Context(), req)) }()
	d.awaitLine("a", 1)
	d.delete("a")
	assert.ErrorIs(t, <-refused, coupon.ErrExpired)
	d.win("v", "", "b")
}
