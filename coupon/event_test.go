package coupon_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

func (d *drop) events(q coupon.EventQuery) []coupon.Event {
	events, err := d.Events(d.t.Context(), q)
	require.NoError(d.t, err)
	return events
}

func TestAMarkTellsAnotherHistory(t *testing.T) {
	seen, restored := newDrop(t), newDrop(t)
	for _, d := range []*drop{seen, restored} {
		d.create("a", coupon.CampaignSpec{Stock: 9})
		for _, user := range []string{"u", "v", "w"} {
			d.win(user, "", "a")
		}
	}
	all := seen.events(coupon.EventQuery{})
	cursor := coupon.EventQuery{After: all[1].ID, Mark: all[1].Mark, Limit: 1}
	assert.Equal(t, all[2:3], seen.events(cursor))
	assert.Empty(t, seen.events(coupon.EventQuery{After: all[3].ID, Mark: all[3].Mark}))
	_, err := restored.Events(t.Context(), cursor)
	require.ErrorIs(t, err, coupon.ErrCursorExpired)

	_, err = seen.TrimEvents(t.Context(), coupon.TrimRequest{Through: cursor.After})
	require.NoError(t, err)
	assert.Equal(t, all[2:3], seen.events(cursor), "a reader may trim through its own cursor")
	for _, bad := range []coupon.EventQuery{{After: "2", Mark: "x"}, {Mark: cursor.Mark},
		{After: "0", Mark: cursor.Mark}} {
		_, err := seen.Events(t.Context(), bad)
		require.ErrorIs(t, err, store.ErrInvalid)
	}
}

func TestAMarkIsTheSameInEveryRelease(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	d.redis.Do("del", key("events"))
	d.redis.Do("xadd", key("events"), "1-0", "at", "1000", "events", "i\x1fa\x1fCODE\x1fi\x1f1\x1f1000\x1fu")
	assert.Equal(t, "43e0de191b4080ec", d.events(coupon.EventQuery{})[0].Mark)
}

func TestEachEventOfABatchKeepsItsOwnActor(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 999})
	var callers sync.WaitGroup
	for n := range 200 {
		callers.Go(func() {
			user := fmt.Sprint(n)
			ctx := coupon.WithActor(t.Context(), "for "+user, "")
			_, err := d.Revoke(ctx, coupon.RevokeRequest{Code: d.win(user, "", "a").Code})
			assert.NoError(t, err)
		})
	}
	callers.Wait()
	events := d.events(coupon.EventQuery{After: "1", Limit: 1000})
	require.Len(t, events, 400)
	require.Less(t, d.redis.Client.XLen(t.Context(), key("events")).Val(), int64(400), "no events shared a commit")
	for _, event := range events {
		want := ""
		if event.Type == coupon.EventCouponRevoked {
			want = "for " + event.Coupon.User
		}
		assert.Equal(t, want, event.Actor)
	}
}

func TestAnUpdatesKeyIsForOneRequest(t *testing.T) {
	d := newDrop(t)
	req := coupon.UpdateRequest{Campaign: "a", IdempotencyKey: "k"}
	req.Paused = new(true)
	_, err := d.UpdateCampaign(t.Context(), req)
	require.ErrorIs(t, err, store.ErrNotFound)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	for _, replayed := range []bool{false, true} {
		result, err := d.UpdateCampaign(t.Context(), req)
		require.NoError(t, err)
		assert.Equal(t, replayed, result.Replayed)
		assert.True(t, result.Campaign.Paused)
	}
	req.Paused = new(false)
	_, err = d.UpdateCampaign(t.Context(), req)
	assert.ErrorIs(t, err, store.ErrKeyReused)
}
