package coupon_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

func TestAWaitingRetryCompletesItsCouponThoughASiblingsCampaignIsDeleted(t *testing.T) {
	t.Parallel()
	for _, hasItsTurn := range []bool{false, true} {
		d := newDrop(t)
		d.create("a", coupon.CampaignSpec{Stock: 1})
		d.create("b", coupon.CampaignSpec{Stock: 1})
		req := request("u", "k", "a", "b")
		d.leavePending(req)
		hold := d.lock("b", time.Minute)
		stalled := d.another()
		retry := stalled.startWith(t.Context(), req, succeed)
		d.awaitLine("b", 1)

		stalled.proxy.Freeze()
		if hasItsTurn {
			require.NoError(t, d.Release(t.Context(), hold.ID))
		}
		d.delete("a")
		stalled.proxy.Thaw()
		if !hasItsTurn {
			require.NoError(t, d.Release(t.Context(), hold.ID))
		}

		result := <-retry
		require.NoError(t, result.err, "it had its turn: %v", hasItsTurn)
		assert.Equal(t, coupon.Issued, result.Coupons[1].State)
		assert.Zero(t, d.campaign("b").Pending)
		d.audited("b")
	}
}

func TestARetryLeavesTheLineOnceTheSurvivorOfADeletionIsTakenBack(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 2})
	d.create("b", coupon.CampaignSpec{Stock: 2})
	req := request("u", "k", "a", "b")
	finish := d.pauseInWork(req)
	d.delete("a")
	mayEnd := make(chan error, 1)
	ahead := d.startWith(t.Context(), request("v", "k", "b"), func(context.Context, coupon.Grant) error {
		return <-mayEnd
	})
	d.awaitLine("b", 1)
	retry := d.startWith(t.Context(), req, succeed)
	d.awaitLine("b", 2)

	require.ErrorIs(t, finish(errWork).err, errWork)
	assert.ErrorIs(t, (<-retry).err, store.ErrNotFound)
	mayEnd <- nil
	require.NoError(t, (<-ahead).err)
	assert.Zero(t, d.campaign("b").Waiting)
	assert.False(t, d.campaign("b").Locked)
}

func TestARetryThatCameDuringAPauseIsServedAmidLapsesOfAWave(t *testing.T) {
	t.Parallel()
	const crowd = 1500 // far more than one script settles
	d := newDrop(t)
	wave := coupon.Wave{OpensAt: time.Now(), ClosesAt: time.Now().Add(day), Stock: crowd + 1}
	d.create("a", coupon.CampaignSpec{Waves: &coupon.Waves{wave}})
	d.create("b", coupon.CampaignSpec{Stock: crowd})
	d.reserveForCrowd("crowd", crowd, "a", "b")
	req := request("u", "k", "a")
	finish := d.pauseInWork(req)
	d.update("a", coupon.CampaignUpdate{Paused: new(true)})
	stalled := d.another()
	retry := stalled.startWith(t.Context(), req, succeed)
	d.awaitLine("a", 1)

	stalled.proxy.Freeze()
	passUnseen(d.expireIn("b", 2*time.Second))
	first := finish(errWork)
	stalled.proxy.Thaw()

	assert.Equal(t, errWork, first.err)
	assert.ErrorIs(t, (<-retry).err, coupon.ErrPaused)
	d.audited("a")
}
