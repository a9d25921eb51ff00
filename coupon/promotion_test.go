package coupon_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

// hourlyWaves returns waves of an hour each, of which the first opened half an hour ago.
func hourlyWaves(stocks ...int64) *coupon.Waves {
	start := time.Now().UTC().Truncate(time.Second).Add(-30 * time.Minute)
	var waves coupon.Waves
	for n, stock := range stocks {
		opensAt := start.Add(time.Duration(n) * time.Hour)
		waves = append(waves, coupon.Wave{OpensAt: opensAt, ClosesAt: opensAt.Add(time.Hour), Stock: stock})
	}
	return &waves
}

func (d *drop) update(id string, u coupon.CampaignUpdate) coupon.Campaign {
	d.t.Helper()
	c, err := d.tryUpdate(id, u)
	require.NoError(d.t, err)
	return c
}

func (d *drop) find(code string) coupon.Coupon {
	d.t.Helper()
	c, err := d.Coupon(d.t.Context(), code)
	require.NoError(d.t, err)
	return c
}

func (d *drop) feed() []coupon.Event {
	d.t.Helper()
	events, err := d.Events(d.t.Context(), coupon.EventQuery{Limit: 1000})
	require.NoError(d.t, err)
	return events
}

func requireInvalid(t *testing.T, field string, err error) {
	t.Helper()
	require.ErrorIs(t, err, store.ErrInvalid)
	refusal, _ := errors.AsType[*store.Error](err)
	require.Equal(t, field, refusal.Field, err)
}

func TestAnExpiredCampaignIsClosedEvenToThoseInLine(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 5})
	hold := d.lock("a", time.Minute)
	waiting := d.queue(t.Context(), request("early", "k", "a"))
	c := d.update("a", coupon.CampaignUpdate{ExpiresAt: new(time.Now().Add(-time.Hour))})
	assert.Equal(t, coupon.Closed, c.State)
	require.NoError(t, d.Release(t.Context(), hold.ID))
	assert.ErrorIs(t, (<-waiting).err, coupon.ErrClosed)
	d.refused(coupon.ErrClosed, "late", "", "a")

	d.update("a", coupon.CampaignUpdate{ExpiresAt: new(time.Time)})
	assert.EqualValues(t, 1, d.win("early", "k", "a").Rank, "nothing was spent")
}

func TestACouponsExpiryIsFixedAtIssueAndCappedByItsCampaign(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 5, ValidFor: 48 * time.Hour})
	d.create("plain", coupon.CampaignSpec{Stock: 5})
	first := d.win("u", "k", "a", "plain")
	assert.Equal(t, first.IssuedAt.Add(48*time.Hour), first.ExpiresAt)

	d.update("a", coupon.CampaignUpdate{ValidFor: new(100 * time.Millisecond)})
	brief := d.win("v", "", "a")
	assert.Equal(t, first, d.win("u", "k", "a", "plain"), "a replay")
	redistest.Eventually(t, "the expiry", func() bool { return d.find(brief.Code).Expired })
	assert.Equal(t, coupon.Issued, d.find(brief.Code).State)
	assert.ErrorIs(t, errOf(d.Redeem(t.Context(), coupon.RedeemRequest{Code: brief.Code, Order: "o"})),
		coupon.ErrExpired)

	end := first.IssuedAt.Add(time.Hour)
	d.update("a", coupon.CampaignUpdate{ExpiresAt: &end})
	assert.Equal(t, end, d.find(first.Code).ExpiresAt)
	var expiries []time.Time
	for _, event := range d.feed() {
		if event.Coupon != nil {
			expiries = append(expiries, event.Coupon.ExpiresAt)
		}
	}
	assert.Equal(t, []time.Time{first.ExpiresAt, {}, brief.ExpiresAt}, expiries)
	d.audited("a", "plain")
}

func TestNameAndMetadataComeWithEachCouponAndStayTextInCSV(t *testing.T) {
	t.Parallel()
	const name, metadata = `=1+1, "할인"`, "{\n \"z\": 1.50, \"a\": \"<b>\\u00e9\"}"
	d, ctx := newDrop(t), t.Context()
	d.create("a", coupon.CampaignSpec{Stock: 5, PerUserLimit: 5, Name: name, Metadata: metadata})
	d.create("plain", coupon.CampaignSpec{Stock: 5})
	code := d.win("u", "", "a", "plain").Code
	d.win("u", "", "a")

	redeemed, err := d.Redeem(ctx, coupon.RedeemRequest{Code: code, Order: "o"})
	require.NoError(t, err)
	ranked, err := d.Coupons(ctx, coupon.Query{Campaign: "a", State: coupon.Issued})
	require.NoError(t, err)
	owned, err := d.UserCoupons(ctx, coupon.UserQuery{User: "u"})
	require.NoError(t, err)
	for _, c := range []coupon.Coupon{d.find(code), redeemed.Coupon, ranked.Items[0], owned.Items[1], owned.Items[2]} {
		assert.Equal(t, name, c.Name)
		assert.EqualValues(t, metadata, c.Metadata)
	}
	assert.Empty(t, owned.Items[0].Name)

	export := func(id string) [][]string {
		var file bytes.Buffer
		require.NoError(t, errOf(d.ExportCoupons(ctx, &file, coupon.ExportRequest{Campaign: id})))
		rows, err := csv.NewReader(&file).ReadAll()
		require.NoError(t, err)
		return rows
	}
	assert.Equal(t, []string{"'" + name, metadata}, export("a")[2][12:])
	assert.Equal(t, export("a")[0], export("plain")[0], "every export has every column")

	d.update("a", coupon.CampaignUpdate{Metadata: new(coupon.Metadata)})
	assert.Empty(t, d.find(code).Metadata)
	assert.Equal(t, name, d.find(code).Name)
	d.audited("a")
}

func TestAnUndoneRedemptionIsNotReplayedAndItsEventNamesTheOrder(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	req := coupon.RedeemRequest{Code: d.win("u", "", "a").Code, Order: "o1", IdempotencyKey: "K"}
	require.NoError(t, errOf(d.Redeem(t.Context(), req)))
	require.NoError(t, errOf(d.Unredeem(t.Context(), req)))
	assert.ErrorIs(t, errOf(d.Redeem(t.Context(), req)), store.ErrConflict)

	events := d.feed()
	last := events[len(events)-1]
	assert.Equal(t, coupon.EventCouponUnredeemed, last.Type)
	assert.Equal(t, "o1", last.Order)
	assert.Empty(t, last.Coupon.Order)
}

func TestRevokingAgainGivesBackWhatIsNewlyAskedForOnce(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Waves: hourlyWaves(1, 1), PerUserWaveLimit: 1})
	code := d.win("u", "", "a").Code
	revoke := func(restock, restore bool) {
		for range 2 {
			req := coupon.RevokeRequest{Code: code, Restock: restock, RestoreLimit: restore}
			require.NoError(t, errOf(d.Revoke(t.Context(), req)))
		}
		d.audited("a")
	}
	revoke(false, false)
	d.refused(coupon.ErrLimitReached, "u", "", "a")
	revoke(false, true)
	d.refused(coupon.ErrSoldOut, "u", "", "a")
	revoke(true, true)
	d.win("u", "", "a")
	d.refused(coupon.ErrLimitReached, "u", "", "a")
	d.refused(coupon.ErrSoldOut, "v", "", "a")
	assert.EqualValues(t, 1, d.campaign("a").Revoked)
}

func TestYesterdaysKeyGivesYesterdaysCouponWhoseUnitReturnsOnlyUnderCarryOver(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	for id, carried := range map[string]int64{"apart": 0, "carried": 1} {
		// The first wave closes soon. If that is before its coupon is won, the campaign is made again.
		var won coupon.Coupon
		for won.Wave != 1 {
			_ = d.tryDelete(id)
			waves := hourlyWaves(1, 1)
			(*waves)[0].ClosesAt = time.Now().Add(200 * time.Millisecond)
			(*waves)[1].OpensAt = (*waves)[0].ClosesAt
			d.create(id, coupon.CampaignSpec{Waves: waves, CarryOver: carried > 0, PerUserWaveLimit: 1})
			won = d.win("u", id, id)
		}
		redistest.Eventually(t, "the second wave", func() bool { return d.campaign(id).Wave.Number == 2 })
		assert.Equal(t, won, d.win("u", id, id))
		require.NoError(t, errOf(d.Revoke(t.Context(), coupon.RevokeRequest{Code: won.Code, Restock: true})))
		assert.Equal(t, 1+carried, d.campaign(id).Wave.Remaining, id)
		d.audited(id)
	}
}

func TestFailedWorkGivesItsUnitBackToTheWave(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Waves: hourlyWaves(1), PerUserWaveLimit: 1})
	failed := errors.New("failed")
	_, err := d.IssueWith(t.Context(), request("u", "", "a"), func(context.Context, coupon.Grant) error {
		d.audited("a")
		return failed
	})
	require.ErrorIs(t, err, failed)
	assert.Equal(t, 1, d.win("u", "", "a").Wave)
	assert.Zero(t, d.refused(coupon.ErrSoldOut, "v", "", "a").NextOpensAt, "no wave follows")
}

func TestAPoolsWavesGiveNoMoreThanItsCodes(t *testing.T) {
	t.Parallel()
	d, waves := newDrop(t), hourlyWaves(1, 5)
	d.create("p", coupon.CampaignSpec{Codes: coupon.Pool, Waves: waves})
	assert.Zero(t, d.refused(coupon.ErrSoldOut, "u", "", "p").NextOpensAt)
	_, err := d.ImportCodes(t.Context(), fileOf("AB12\nCD34\n"), coupon.ImportRequest{Campaign: "p"})
	require.NoError(t, err)
	d.win("u", "", "p")
	assert.Equal(t, (*waves)[1].OpensAt, d.refused(coupon.ErrSoldOut, "v", "", "p").NextOpensAt)
	require.NoError(t, errOf(d.TopUp(t.Context(), coupon.TopUpRequest{Campaign: "p", Add: 5})))
	d.win("v", "", "p")
	d.refused(coupon.ErrSoldOut, "w", "", "p")
	d.audited("p")
}

func TestOnlyWavesThatHaveNotOpenedCanBeChanged(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Waves: hourlyWaves(1, 2, 3), CarryOver: true})
	d.create("plain", coupon.CampaignSpec{Stock: 5})
	d.win("u", "", "a", "plain")
	waves := *d.campaign("a").Waves
	refuse := func(id, field string, u coupon.CampaignUpdate) {
		u.Paused = new(true)
		requireInvalid(t, field, errOf(d.tryUpdate(id, u)))
		assert.False(t, d.campaign(id).Paused, "nothing is half written")
	}
	refuse("a", "waves", coupon.CampaignUpdate{Waves: new(waves[1:])})
	larger := waves[0]
	larger.Stock++
	refuse("a", "waves", coupon.CampaignUpdate{Waves: &coupon.Waves{larger}})
	refuse("a", "carry_over", coupon.CampaignUpdate{CarryOver: new(false)})
	refuse("a", "expires_at", coupon.CampaignUpdate{ExpiresAt: &waves[0].OpensAt})
	refuse("plain", "waves", coupon.CampaignUpdate{Waves: &waves})
	refuse("plain", "per_user_wave_limit", coupon.CampaignUpdate{PerUserWaveLimit: new(1)})

	waves[1].Stock = 10
	c := d.update("a", coupon.CampaignUpdate{Waves: new(waves[:2])})
	assert.Equal(t, waves[:2], *c.Waves)
	assert.EqualValues(t, 11, c.Stock)

	daily := coupon.Daily{At: "10:00", Zone: "UTC", Days: 3, Stock: 5, From: waves[0].ClosesAt}
	c = d.update("a", coupon.CampaignUpdate{Daily: &daily})
	assert.Equal(t, waves[0], (*c.Waves)[0])
	assert.EqualValues(t, 16, c.Stock)
	d.audited("a")

	d.delete("a")
	d.delete("plain") // whose history is in the same hash
	assert.Zero(t, d.redis.Client.Exists(t.Context(), key("details")).Val())
}

func TestChangingDailyWavesKeepsTheirFirstDay(t *testing.T) {
	t.Parallel()
	d, start := newDrop(t), time.Date(2090, 3, 1, 0, 0, 0, 0, time.UTC)
	daily := coupon.Daily{At: "10:00", Zone: "UTC", Days: 3, Stock: 5}
	d.create("a", coupon.CampaignSpec{OpensAt: start, Daily: daily})
	daily.At = "09:00"
	c := d.update("a", coupon.CampaignUpdate{Daily: &daily, OpensAt: new(time.Time)})
	assert.Equal(t, start.Add(9*time.Hour), c.NextOpensAt)
	never := coupon.CampaignUpdate{Waves: hourlyWaves(1), OpensAt: &start}
	requireInvalid(t, "waves", errOf(d.tryUpdate("a", never)))
}

func TestLargeMetadataLosesNoEventOrCampaignFromAList(t *testing.T) {
	t.Parallel()
	const count = 100
	d, metadata := newDrop(t), coupon.Metadata(`{"a":"`+strings.Repeat("x", 4000)+`"}`)
	for n := range count {
		d.create(strconv.Itoa(n), coupon.CampaignSpec{Stock: 1, Public: true, Metadata: metadata})
	}
	events := d.feed()
	require.Len(t, events, count)
	rest, err := d.Events(t.Context(), coupon.EventQuery{After: "1", Mark: events[0].Mark, Limit: 90})
	require.NoError(t, err)
	assert.Equal(t, events[1:91], rest)
	for _, list := range []func(context.Context, coupon.CampaignQuery) (store.Page[coupon.Campaign], error){
		d.Campaigns, d.PublicCampaigns,
	} {
		seen, pages := 0, 0
		for page := (store.Page[coupon.Campaign]{}); pages == 0 || page.Next != ""; pages++ {
			page, err = list(t.Context(), coupon.CampaignQuery{Cursor: page.Next})
			require.NoError(t, err)
			seen += len(page.Items)
		}
		assert.Equal(t, count, seen)
		assert.Greater(t, pages, 1)
	}
}

func TestTheAuditNoticesADamagedWave(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Waves: hourlyWaves(2, 2)})
	d.win("u", "", "a")
	d.win("v", "", "a")
	const stock, taken = 2, 3
	whole := d.redis.Client.HGet(t.Context(), key("details"), "1:1").Val()
	for field, problem := range map[int]string{stock: "wave 1 is oversold by 1", taken: "wave 1 counts 1 coupons"} {
		fields := strings.Split(whole, "\x1f")
		fields[field] = "1"
		d.redis.Do("hset", key("details"), "1:1", strings.Join(fields, "\x1f"))
		audit, err := d.Audit(t.Context(), "a")
		require.NoError(t, err)
		assert.Contains(t, strings.Join(audit.Problems, "\n"), problem)
	}
}
