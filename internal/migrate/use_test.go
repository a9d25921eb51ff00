package migrate_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

// Format 2 stores any request with a key as this build stores the backend's. So these tests make their old data by
// stamping a copy of this build's.

const shop = "firstcome:{coupon:default}:"

var forSale = coupon.CampaignSpec{Stock: 2000, PerUserLimit: coupon.Unlimited, Public: true, ReservationTTL: time.Hour}

func issuerOn(t *testing.T, server *redistest.Server) *coupon.Issuer {
	issuer, err := coupon.New(server.Store(), coupon.Config{})
	require.NoError(t, err)
	return issuer
}

func startWithCampaign(t *testing.T, spec coupon.CampaignSpec) (*redistest.Server, *coupon.Issuer) {
	server := redistest.Start(t)
	issuer := issuerOn(t, server)
	_, _, err := issuer.CreateCampaign(t.Context(), "sale", spec)
	require.NoError(t, err)
	return server, issuer
}

// copyAsFormat2 returns another Redis with the namespace as a killed process of format 2 would have left it.
func copyAsFormat2(t *testing.T, from *redistest.Server) *redistest.Server {
	ctx, to := t.Context(), redistest.Start(t)
	for _, key := range from.Client.Keys(ctx, shop+"*").Val() {
		to.Do("restore", key, 0, from.Client.Dump(ctx, key).Val())
	}
	to.Do("hdel", shop+"main", "Liveness")
	to.Do("hset", shop+"main", "meta", "2"+to.Client.HGet(ctx, shop+"main", "meta").Val()[1:])
	return to
}

func reservationOfAnn(key string, byShopper bool) coupon.ReserveRequest {
	return coupon.ReserveRequest{User: "ann", Campaigns: []string{"sale"}, IdempotencyKey: key, PublicOnly: byShopper}
}

func TestAnOldKeyCountsOnceAmongAUsersReservations(t *testing.T) {
	server, old := startWithCampaign(t, forSale)
	for n := range 999 {
		_, err := old.Reserve(t.Context(), reservationOfAnn(fmt.Sprint(n), false))
		require.NoError(t, err)
	}
	issuer := issuerOn(t, copyAsFormat2(t, server))
	_, err := issuer.Reserve(t.Context(), reservationOfAnn("the last", true))
	require.NoError(t, err)
	_, err = issuer.Reserve(t.Context(), reservationOfAnn("one too many", true))
	require.ErrorIs(t, err, coupon.ErrLimitReached)
}

func TestAnOldKeyDoesNotShowAShopperAReservationOfADeletedPrivateCampaign(t *testing.T) {
	server, old := startWithCampaign(t, coupon.CampaignSpec{Stock: 1})
	ctx := t.Context()
	_, err := old.Reserve(ctx, reservationOfAnn("order 1", false))
	require.NoError(t, err)

	issuer := issuerOn(t, copyAsFormat2(t, server))
	_, err = issuer.DeleteCampaign(ctx, coupon.DeleteRequest{Campaign: "sale"})
	require.NoError(t, err)
	_, _, err = issuer.CreateCampaign(ctx, "sale", forSale)
	require.NoError(t, err)
	_, err = issuer.Reserve(ctx, reservationOfAnn("order 1", true))
	require.ErrorIs(t, err, store.ErrKeyReused)
}

// leaveInLine returns an issuer on the data of a process that was killed as it waited for a hold, and the hold's id.
func leaveInLine(
	t *testing.T, spec coupon.CampaignSpec, ask func(context.Context, *coupon.Issuer),
) (*coupon.Issuer, string) {
	server, old := startWithCampaign(t, spec)
	hold, err := old.Lock(t.Context(), coupon.LockRequest{Campaign: "sale", TTL: time.Hour})
	require.NoError(t, err)
	go ask(t.Context(), old)
	awaitWaiting(t, old, 1)
	return issuerOn(t, copyAsFormat2(t, server)), hold.ID
}

func campaignOf(t *testing.T, issuer *coupon.Issuer) coupon.Campaign {
	campaign, err := issuer.Campaign(t.Context(), "sale")
	require.NoError(t, err)
	return campaign
}

func awaitWaiting(t *testing.T, issuer *coupon.Issuer, count int64) {
	redistest.Eventually(t, "the line", func() bool { return campaignOf(t, issuer).Waiting == count })
}

func TestAShopperWhoWasWaitingToReserveGetsOneReservation(t *testing.T) {
	issuer, hold := leaveInLine(t, forSale, func(ctx context.Context, old *coupon.Issuer) {
		_, _ = old.Reserve(ctx, reservationOfAnn("key", false))
	})
	require.NoError(t, issuer.Release(t.Context(), hold))
	_, err := issuer.Reserve(t.Context(), reservationOfAnn("key", true))
	require.NoError(t, err)
	assert.EqualValues(t, 1, campaignOf(t, issuer).Reserved)
}

func TestAShopperWhoWasWaitingForACouponCanAskAgain(t *testing.T) {
	request := coupon.Request{User: "ann", Campaigns: []string{"sale"}, IdempotencyKey: "key"}
	retry := request
	retry.PublicOnly = true
	retry.Wait = coupon.NoWait
	public := coupon.CampaignSpec{Stock: 5, Public: true}
	issuer, _ := leaveInLine(t, public, func(ctx context.Context, old *coupon.Issuer) {
		_, _ = old.Issue(ctx, request)
	})
	_, err := issuer.Issue(t.Context(), retry)
	require.ErrorIs(t, err, coupon.ErrBusy)
}

func TestARequestForAPrivateCampaignKeepsItsTurn(t *testing.T) {
	issuer, hold := leaveInLine(t, coupon.CampaignSpec{Stock: 1}, func(ctx context.Context, old *coupon.Issuer) {
		_, _ = old.Reserve(ctx, reservationOfAnn("key", false))
	})
	require.NoError(t, issuer.Release(t.Context(), hold))
	assert.EqualValues(t, 1, campaignOf(t, issuer).Reserved)
}
