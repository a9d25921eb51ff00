package coupon_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

func TestCreatingAgainNeverResets(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 2})
	d.win("u", "", "a")
	topUp := coupon.TopUpRequest{Campaign: "a", Add: 3, IdempotencyKey: "k"}
	for _, replayed := range []bool{false, true} {
		result, err := d.TopUp(t.Context(), topUp)
		require.NoError(t, err)
		assert.Equal(t, replayed, result.Replayed)
		assert.EqualValues(t, 5, result.Campaign.Stock)
	}
	topUp.Add = 4
	_, err := d.TopUp(t.Context(), topUp)
	require.ErrorIs(t, err, store.ErrKeyReused)

	c, created, err := d.CreateCampaign(
		t.Context(),
		"a",
		coupon.CampaignSpec{Stock: 2, PerUserLimit: 1, Codes: coupon.Generated},
	)
	require.NoError(t, err)
	assert.False(t, created)
	assert.EqualValues(t, 4, c.Remaining)
	_, _, err = d.CreateCampaign(t.Context(), "a", coupon.CampaignSpec{Stock: 5})
	assert.ErrorIs(t, err, store.ErrConflict)
}

func TestBadSettingsChangeNothing(t *testing.T) {
	d := newDrop(t)
	now := time.Now()
	for _, spec := range []coupon.CampaignSpec{
		{Stock: -1}, {Stock: 1 << 60}, {PerUserLimit: -2}, {Codes: "x"}, {Codes: coupon.Pool, Stock: 1},
		{OpensAt: now, ClosesAt: now}, {ExpiresAt: time.Unix(-5, 0)},
	} {
		_, _, err := d.CreateCampaign(t.Context(), "a", spec)
		require.ErrorIs(t, err, store.ErrInvalid, spec)
	}
	d.create("a", coupon.CampaignSpec{Stock: 1_000_000_000_000, OpensAt: now})
	_, err := d.tryUpdate("a", coupon.CampaignUpdate{Paused: new(true), ClosesAt: new(now.Add(-time.Hour))})
	require.ErrorIs(t, err, store.ErrInvalid)
	_, err = d.TopUp(t.Context(), coupon.TopUpRequest{Campaign: "a", Add: 1})
	require.ErrorIs(t, err, store.ErrInvalid)
	assert.False(t, d.campaign("a").Paused)
	assert.EqualValues(t, 1_000_000_000_000, d.campaign("a").Stock)
}

func TestListsPageWithoutGapsOrRepeats(t *testing.T) {
	d := newDrop(t)
	for _, id := range []string{"c", "a", "d", "b"} {
		d.create(id, coupon.CampaignSpec{Stock: 99})
	}
	first, err := d.Campaigns(t.Context(), coupon.CampaignQuery{Limit: 2})
	require.NoError(t, err)
	second, err := d.Campaigns(t.Context(), coupon.CampaignQuery{Limit: 2, Cursor: first.Next})
	require.NoError(t, err)
	assert.Equal(t, "abcd", first.Items[0].ID+first.Items[1].ID+second.Items[0].ID+second.Items[1].ID)
	assert.Empty(t, second.Next)

	var want, got []coupon.Coupon
	for n := range 70 {
		want = append(want, d.win(fmt.Sprint(n), "", "a"))
	}
	for q := (coupon.Query{Campaign: "a", Limit: 10}); ; {
		page, err := d.Coupons(t.Context(), q)
		require.NoError(t, err)
		require.Len(t, page.Items, 10)
		if got, q.Cursor = append(got, page.Items...), page.Next; page.Next == "" {
			break
		}
	}
	assert.Equal(t, want, got)
	_, err = d.Coupons(t.Context(), coupon.Query{Campaign: "a", Cursor: "1.x"})
	assert.ErrorIs(t, err, store.ErrInvalid)
}

func TestADeletedCampaignLeavesNothingToInherit(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 999})
	var old coupon.Coupon
	for n := range 600 {
		old = d.win(fmt.Sprint(n), "k", "a")
	}
	d.lock("a", time.Minute)
	waiting := d.queue(t.Context(), request("late", "", "a"))
	d.delete("a")
	require.ErrorIs(t, (<-waiting).err, store.ErrNotFound)
	require.ErrorIs(t, d.tryDelete("a"), store.ErrNotFound)
	assert.Zero(
		t,
		d.redis.Client.Exists(t.Context(), key("coupons"), key("users"), key("receipts"), key("ranks"), key("index")).
			Val(),
	)
	assert.Equal(t, []string{"meta"}, d.redis.DataFields(key("main")))

	d.create("a", coupon.CampaignSpec{Stock: 1})
	fresh := d.win(old.User, "k", "a")
	assert.EqualValues(t, 1, fresh.Rank)
	_, err := d.Coupon(t.Context(), old.Code)
	require.ErrorIs(t, err, store.ErrNotFound)
	d.audited("a")
}

func TestEachChangeWritesItsEvent(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	won := d.win("u", "k", "a")
	d.win("u", "k", "a")
	d.refused(coupon.ErrSoldOut, "v", "", "a")
	_, err := d.TopUp(t.Context(), coupon.TopUpRequest{Campaign: "a", Add: 1})
	require.NoError(t, err)
	_, err = d.tryUpdate("a", coupon.CampaignUpdate{Public: new(true)})
	require.NoError(t, err)
	d.delete("a")

	events, err := d.Events(t.Context(), coupon.EventQuery{})
	require.NoError(t, err)
	var types []string
	for _, event := range events {
		types = append(types, event.ID+" "+string(event.Type))
	}
	assert.Equal(
		t,
		[]string{
			"1 campaign.created",
			"2 coupon.issued",
			"3 campaign.stocked",
			"4 campaign.updated",
			"5 campaign.deleted",
		},
		types,
	)
	assert.Equal(t, won, *events[1].Coupon)
}

func TestNamespacesAreIndependent(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	other, err := coupon.New(d.store, coupon.Config{Namespace: "default}"})
	require.NoError(t, err)
	_, err = other.Issue(t.Context(), request("u", "", "a"))
	assert.ErrorIs(t, err, store.ErrNotFound)
}

func TestTheLastAllowedTimeIsKeptExactly(t *testing.T) {
	d := newDrop(t)
	last := time.Date(9999, 12, 31, 23, 59, 59, 999e6, time.UTC)
	d.create("a", coupon.CampaignSpec{Stock: 1, OpensAt: last})
	d.create("b", coupon.CampaignSpec{Stock: 1, ExpiresAt: last})
	assert.Equal(t, last, d.refused(coupon.ErrNotOpen, "u", "", "a").OpensAt)
	assert.Equal(t, last, d.win("u", "", "b").ExpiresAt)
}

func TestARetryAfterOneOfItsCampaignsIsDeletedIssuesNothing(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9, PerUserLimit: 9})
	d.create("b", coupon.CampaignSpec{Stock: 9})
	kept := d.win("u", "k", "a", "b")
	d.delete("b")
	d.create("b", coupon.CampaignSpec{Stock: 9})
	replay, err := d.Issue(t.Context(), request("u", "k", "a", "b"))
	require.NoError(t, err)
	ended := coupon.Coupon{Campaign: "b", User: "u", State: coupon.Revoked, IssuedAt: kept.IssuedAt}
	assert.Equal(t, coupon.Grant{Coupons: []coupon.Coupon{kept, ended}, Replayed: true}, replay)
	assert.Equal(t, []int64{1, 0}, []int64{d.campaign("a").Issued, d.campaign("b").Issued})
	d.audited("a", "b")
}
