package coupon_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

// history reads all the pages of a campaign's history.
func (d *drop) history(id string, limit int) []coupon.Event {
	d.t.Helper()
	var events []coupon.Event
	q := coupon.HistoryQuery{Campaign: id, Limit: limit}
	for {
		page, err := d.History(d.t.Context(), q)
		require.NoError(d.t, err)
		require.LessOrEqual(d.t, len(page.Items), limit)
		events = append(events, page.Items...)
		if page.Next == "" {
			return events
		}
		q.Cursor = page.Next
	}
}

func (d *drop) addOne(id string) {
	d.t.Helper()
	require.NoError(d.t, errOf(d.TopUp(d.t.Context(), coupon.TopUpRequest{Campaign: id, Add: 1})))
}

func TestAHistoryIsTheFeedsAdministrativeEventsOfOneCampaign(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	ctx := coupon.WithActor(t.Context(), "ops", "why")
	d.create("a", coupon.CampaignSpec{Stock: 5})
	d.create("other", coupon.CampaignSpec{Stock: 5})
	code := d.win("u", "", "a").Code
	order := coupon.RedeemRequest{Code: code, Order: "1"}
	require.NoError(t, errOf(d.Redeem(ctx, order)))
	require.NoError(t, errOf(d.Unredeem(ctx, order)))
	d.addOne("a")
	require.NoError(t, errOf(d.Revoke(ctx, coupon.RevokeRequest{Code: code})))
	require.NoError(t, errOf(d.tryUpdate("a", coupon.CampaignUpdate{Paused: new(true)})))

	feed, err := d.Events(ctx, coupon.EventQuery{})
	require.NoError(t, err)
	require.Len(t, feed, 8)
	want := []coupon.Event{feed[7], feed[6], feed[5], feed[4], feed[0]}
	assert.Equal(t, want, d.history("a", 100))
	assert.Equal(t, want, d.history("a", 2))

	require.NoError(t, errOf(d.TrimEvents(ctx, coupon.TrimRequest{Through: feed[5].ID})))
	assert.Equal(t, want[:2], d.history("a", 1))
	assert.Empty(t, d.history("other", 1))
}

func TestAHistoryKeepsTheLatestChangesAndReversalsApart(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1000})
	for n := range 110 {
		d.addOne("a")
		d.win(fmt.Sprint(n), "", "a")
	}
	for n := range 110 {
		code := d.win(fmt.Sprint("late", n), "", "a").Code
		require.NoError(t, errOf(d.Revoke(t.Context(), coupon.RevokeRequest{Code: code})))
	}
	events := d.history("a", 1000)
	require.Len(t, events, 200)
	assert.Equal(t, "late109", events[0].Coupon.User)
	assert.Equal(t, "late10", events[99].Coupon.User)
	assert.EqualValues(t, 1110, events[100].Campaign.Stock)
	assert.EqualValues(t, 1011, events[199].Campaign.Stock)
}

func TestAnImportOrAWithdrawalIsOneChangeInAHistory(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("p", coupon.CampaignSpec{Codes: coupon.Pool})
	for _, stem := range []string{"A", "B"} {
		var file strings.Builder
		for n := range 500 {
			fmt.Fprintf(&file, "%s-%04d\n", stem, n)
		}
		request := coupon.ImportRequest{Campaign: "p"}
		require.NoError(t, errOf(d.ImportCodes(t.Context(), fileOf(file.String()), request)))
	}
	require.NoError(t, errOf(d.WithdrawCodes(t.Context(), coupon.WithdrawRequest{Campaign: "p"})))
	var stocks []int64
	for _, event := range slices.Backward(d.history("p", 100)) {
		stocks = append(stocks, event.Campaign.Stock)
	}
	assert.Equal(t, []int64{0, 500, 1000, 0}, stocks)
}

func TestAHistoryEndsWithItsCampaignAndDamageToItStopsNothing(t *testing.T) {
	t.Parallel()
	d, ctx := newDrop(t), t.Context()
	d.create("a", coupon.CampaignSpec{Stock: 1})
	d.redis.Do("hset", key("details"), "h1", "damaged")
	d.addOne("a")
	assert.Len(t, d.history("a", 100), 1)

	d.delete("a")
	assert.Zero(t, d.redis.Client.Exists(ctx, key("details")).Val())
	assert.ErrorIs(t, errOf(d.History(ctx, coupon.HistoryQuery{Campaign: "a"})), store.ErrNotFound)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	assert.Len(t, d.history("a", 100), 1)
	requireInvalid(t, "cursor", errOf(d.History(ctx, coupon.HistoryQuery{Campaign: "a", Cursor: "x"})))
}
