package coupon_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/store"
)

func (d *drop) reserveWith(req coupon.ReserveRequest) coupon.ReservationResult {
	d.t.Helper()
	result, err := d.Reserve(d.t.Context(), req)
	require.NoError(d.t, err)
	return result
}

func TestAReservationsKeyIsRefusedWithAnotherTTLOrWaitlist(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("stocked", coupon.CampaignSpec{Stock: 9, PerUserLimit: coupon.Unlimited})
	d.create("empty", coupon.CampaignSpec{})
	ttls := []time.Duration{0, time.Minute, time.Hour}
	// In the empty campaign, every key after the first asks for the place that the user has.
	for _, id := range []string{"stocked", "empty"} {
		for _, first := range ttls {
			req := coupon.ReserveRequest{
				User: "u", Campaigns: []string{id}, TTL: first, Waitlist: true, IdempotencyKey: id + first.String(),
			}
			d.reserveWith(req)
			for _, second := range ttls {
				retry := req
				retry.TTL = second
				if second == first {
					assert.True(t, d.reserveWith(retry).Replayed)
				} else {
					assert.ErrorIs(t, errOf(d.Reserve(t.Context(), retry)), store.ErrKeyReused, "%+v", retry)
				}
			}
			req.Waitlist = false
			assert.ErrorIs(t, errOf(d.Reserve(t.Context(), req)), store.ErrKeyReused)
		}
		d.audited(id)
	}
}

func TestAShoppersKeyAndTheBackendsAreTwoRequests(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9, PerUserLimit: 9, Public: true, ReservationTTL: time.Hour})
	for key, isShopperFirst := range map[string]bool{"j": true, "k": false} {
		req := coupon.ReserveRequest{User: "u", Campaigns: []string{"a"}, IdempotencyKey: key}
		req.PublicOnly = isShopperFirst
		first := d.reserveWith(req)
		req.PublicOnly = !isShopperFirst
		second := d.reserveWith(req)
		assert.False(t, second.Replayed)
		assert.NotEqual(t, first.Reservation.ID, second.Reservation.ID)
		assert.Equal(t, second.Reservation, d.reserveWith(req).Reservation)
	}
}

func TestAShopperInLineDoesNotShareThePlaceOfTheBackendsKey(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 2, PerUserLimit: 2, Public: true, ReservationTTL: time.Hour})
	hold, ids := d.lock("a", time.Minute), make(chan string, 2)
	for n, isShopper := range []bool{true, false} {
		req := coupon.ReserveRequest{User: "u", Campaigns: []string{"a"}, IdempotencyKey: "k", PublicOnly: isShopper}
		go func() {
			result, err := d.Reserve(t.Context(), req)
			assert.NoError(t, err)
			ids <- result.Reservation.ID
		}()
		d.awaitLine("a", int64(n+1))
	}
	require.NoError(t, d.Release(t.Context(), hold.ID))
	first, second := <-ids, <-ids
	assert.NotEqual(t, first, second)
}

func TestAskingForTheDefaultTTLIsTheSameAsAskingForNone(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9, PerUserLimit: 9, ReservationTTL: time.Hour})
	for key, ttls := range map[string][2]time.Duration{"j": {0, time.Hour}, "k": {time.Hour, 0}} {
		req := coupon.ReserveRequest{User: "u", Campaigns: []string{"a"}, IdempotencyKey: key, TTL: ttls[0]}
		made := d.reserveWith(req).Reservation
		req.TTL = ttls[1]
		assert.Equal(t, coupon.ReservationResult{Reservation: made, Replayed: true}, d.reserveWith(req))
	}
}

func TestAnAliasWithNoTTLAnswersAShoppersKeyWhateverItAsksFor(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9, PerUserLimit: 9, Public: true, ReservationTTL: time.Hour})
	req := coupon.ReserveRequest{User: "u", Campaigns: []string{"a"}, IdempotencyKey: "k"}
	made := d.reserveWith(req).Reservation
	entry := d.redis.Client.HGet(t.Context(), key("reservations"), " u").Val()
	alias := digest.Of("shopper", digest.Of("reserve", "u", "k")) + made.ID + "=,"
	d.redis.Do("hset", key("reservations"), " u", entry+alias)

	req.PublicOnly = true
	for _, req.TTL = range []time.Duration{0, time.Minute} {
		assert.Equal(t, coupon.ReservationResult{Reservation: made, Replayed: true}, d.reserveWith(req))
	}
}

func TestAShoppersKeyShowsThatTheirCampaignWasDeleted(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1, Public: true, ReservationTTL: time.Hour})
	req := coupon.ReserveRequest{User: "u", Campaigns: []string{"a"}, IdempotencyKey: "k", PublicOnly: true}
	d.reserveWith(req)
	d.delete("a")
	missing := d.reserveWith(req)
	assert.Equal(t, "campaign_deleted", missing.Reservation.Cause)

	d.create("a", coupon.CampaignSpec{Stock: 1, ReservationTTL: time.Hour})
	assert.Equal(t, missing, d.reserveWith(req), "a private campaign looks like none")
	req.IdempotencyKey = "another"
	assert.ErrorIs(t, errOf(d.Reserve(t.Context(), req)), store.ErrNotFound)
}
