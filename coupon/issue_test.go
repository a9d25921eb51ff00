package coupon_test

import (
	"errors"
	"fmt"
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

func TestACrowdGetsExactlyTheStockInSharedCalls(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 300})
	var group sync.WaitGroup
	var ranks sync.Map
	for n := range 2000 {
		group.Go(func() {
			grant, err := d.Issue(t.Context(), request(fmt.Sprint("u", n%1000), "", "a"))
			if err == nil {
				_, twice := ranks.LoadOrStore(grant.Coupons[0].Rank, true)
				assert.False(t, twice)
				assert.Regexp(t, `^[2-9AC-HJKMNP-RTV-Y]{14}$`, grant.Coupons[0].Code)
			}
		})
	}
	group.Wait()
	for rank := range int64(300) {
		_, given := ranks.Load(rank + 1)
		require.True(t, given, rank+1)
	}
	c := d.campaign("a")
	assert.Equal(t, coupon.SoldOut, c.State)
	assert.EqualValues(t, 300, c.Issued)
	assert.EqualValues(t, 1700, c.Refused.SoldOut+c.Refused.LimitReached)
	assert.Less(t, d.proxy.Scripts.Load(), int64(1000))
	d.audited("a")
}

func TestChecksComeInOrder(t *testing.T) {
	d := newDrop(t)
	opens := time.Now().Add(time.Hour).Truncate(time.Millisecond)
	d.create("one", coupon.CampaignSpec{Stock: 1})
	d.create("later", coupon.CampaignSpec{Stock: 1, OpensAt: opens})
	d.create("over", coupon.CampaignSpec{Stock: 1, ClosesAt: time.Now().Add(-time.Hour)})
	won := d.win("u", "k", "one")

	assert.Equal(t, "nope", d.refused(store.ErrNotFound, "u", "", "later", "nope").Campaign)
	early := d.refused(coupon.ErrNotOpen, "u", "", "one", "later")
	assert.Equal(t, "later", early.Campaign)
	assert.True(t, opens.Equal(early.OpensAt))
	assert.WithinDuration(t, time.Now(), early.Now, time.Minute)
	assert.Equal(t, "over", d.refused(coupon.ErrClosed, "u", "", "one", "over").Campaign)
	assert.Equal(t, "one", d.refused(coupon.ErrLimitReached, "u", "", "one").Campaign)
	assert.Equal(t, "one", d.refused(coupon.ErrSoldOut, "v", "", "one").Campaign)

	_, err := d.tryUpdate("one", coupon.CampaignUpdate{Paused: new(true)})
	require.NoError(t, err)
	d.refused(coupon.ErrPaused, "u", "", "one")
	grant, err := d.Issue(t.Context(), request("u", "k", "one"))
	require.NoError(t, err, "a winner's retry outranks every refusal")
	assert.Equal(t, coupon.Grant{Coupons: []coupon.Coupon{won}, Replayed: true}, grant)

	_, err = d.Issue(t.Context(), coupon.Request{User: "v", Campaigns: []string{"one"}, PublicOnly: true})
	assert.ErrorIs(t, err, store.ErrNotFound)
}

func TestARefusalDoesNotSpendTheKey(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1, OpensAt: time.Now().Add(time.Hour)})
	d.refused(coupon.ErrNotOpen, "u", "k", "a")
	_, err := d.tryUpdate("a", coupon.CampaignUpdate{OpensAt: &time.Time{}})
	require.NoError(t, err)
	assert.EqualValues(t, 1, d.win("u", "k", "a").Rank)
}

func TestAKeyBelongsToOneUserAndOneRequest(t *testing.T) {
	d := newDrop(t)
	for _, id := range []string{"a", "b"} {
		d.create(id, coupon.CampaignSpec{Stock: 9, PerUserLimit: coupon.Unlimited})
	}
	first := d.win("u", "k", "b", "a")
	assert.Equal(t, first, d.win("u", "k", "a", "b"))
	d.refused(store.ErrKeyReused, "u", "k", "a")
	assert.NotEqual(t, first.Code, d.win("v", "k", "a").Code)
	assert.NotEqual(t, d.win("ab", "c", "a").Code, d.win("a", "bc", "a").Code)
}

func TestSeveralCampaignsAreAllOrNothing(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 5})
	d.create("b", coupon.CampaignSpec{Stock: 1})
	d.win("u", "", "a", "b")
	assert.Equal(t, "b", d.refused(coupon.ErrSoldOut, "v", "", "a", "b").Campaign)
	assert.EqualValues(t, 1, d.campaign("a").Issued)
	d.audited("a", "b")
}

func TestLookUpsFindEveryCouponOfAUser(t *testing.T) {
	d := newDrop(t)
	const user = `김<b>"{x}",1:2:`
	d.create("봄 {sale}", coupon.CampaignSpec{Stock: 99, PerUserLimit: 40, Public: true})
	d.create("b", coupon.CampaignSpec{Stock: 9})
	var want []coupon.Coupon
	for n := range 40 {
		d.win(fmt.Sprint(n), "", "봄 {sale}")
		want = append([]coupon.Coupon{d.win(user, "", "봄 {sale}")}, want...)
	}
	d.refused(coupon.ErrLimitReached, user, "", "봄 {sale}")
	want = append([]coupon.Coupon{d.win(user, "", "b")}, want...)

	var got []coupon.Coupon
	for q := (coupon.UserQuery{User: user, Limit: 7}); ; {
		page, err := d.UserCoupons(t.Context(), q)
		require.NoError(t, err)
		if got, q.Cursor = append(got, page.Items...), page.Next; page.Next == "" {
			break
		}
	}
	assert.Equal(t, want, got)

	page, err := d.UserCoupons(t.Context(), coupon.UserQuery{User: user, PublicOnly: true})
	require.NoError(t, err)
	assert.Equal(t, want[1:], page.Items)
	page, err = d.UserCoupons(t.Context(), coupon.UserQuery{User: "0", Cursor: "1.80"})
	require.NoError(t, err)
	assert.Empty(t, page.Items, "a forged cursor shows nothing of another user's")

	found, err := d.Coupon(t.Context(), " "+strings.ToLower(want[0].Code)+"\t")
	require.NoError(t, err)
	assert.Equal(t, want[0], found)
	_, err = d.Coupon(t.Context(), " ")
	require.ErrorIs(t, err, store.ErrInvalid)
	_, err = d.Coupon(t.Context(), "NOPE")
	require.ErrorIs(t, err, store.ErrNotFound)
	d.audited("봄 {sale}", "b")
}

func TestBadRequestsNameTheirField(t *testing.T) {
	d := newDrop(t)
	atStart := d.proxy.Scripts.Load()
	for _, bad := range []struct {
		field string
		req   coupon.Request
	}{
		{"user", request(" ", "", "a")},
		{"user", request("a\x1fb", "", "a")},
		{"user", request("\xff", "", "a")},
		{"user", request(strings.Repeat("u", 257), "", "a")},
		{"campaigns", request("u", "")},
		{"campaigns", request("u", "", "a", "b", "a")},
		{"campaigns", request("u", "", "")},
		{"campaigns", request("u", "", make([]string, 33)...)},
		{"Idempotency-Key", request("u", strings.Repeat("k", 256), "a")},
		{"wait", coupon.Request{User: "u", Campaigns: []string{"a"}, Wait: -time.Second}},
	} {
		_, err := d.Issue(t.Context(), bad.req)
		var refusal *store.Error
		require.ErrorAs(t, err, &refusal)
		assert.Equal(t, bad.field, refusal.Field)
	}
	assert.Equal(t, atStart, d.proxy.Scripts.Load())
}

func TestAResentCallIssuesOnce(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 99, PerUserLimit: coupon.Unlimited})
	faults := []redistest.Fault{redistest.DropReply, redistest.DropCall, redistest.Duplicate, redistest.Withhold}
	for n, fault := range faults {
		d.proxy.InjectOnce("issue", fault)
		assert.EqualValues(t, n+1, d.win("u", "", "a").Rank)
	}
	d.redis.Do("script", "flush")
	assert.EqualValues(t, 5, d.win("u", "", "a").Rank)
	require.Equal(t, 1, d.proxy.DeliverWithheld())
	assert.EqualValues(t, 6, d.win("u", "", "a").Rank, "a call that arrives after later ones does nothing")
	d.audited("a")
}

func TestLostRepliesEndAsUnknownAndARetrySettles(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9, PerUserLimit: 9})
	d.proxy.Inject(func([]byte) redistest.Fault { return redistest.DropReply })
	d.refused(store.ErrOutcomeUnknown, "u", "k", "a")
	d.proxy.Inject(nil)
	assert.EqualValues(t, 1, d.win("u", "k", "a").Rank)
	assert.EqualValues(t, 1, d.campaign("a").Issued)
}

func TestAnEmptiedRedisHasNoFreshStock(t *testing.T) {
	redis := redistest.Start(t)
	d := &drop{t: t, redis: redis}
	d.Issuer, _ = coupon.New(redis.Store(), coupon.Config{})
	d.create("a", coupon.CampaignSpec{Stock: 1})
	redis.Kill()
	redistest.Eventually(t, "a plain refusal", func() bool {
		_, err := d.Issue(t.Context(), request("u", "", "a"))
		require.Error(t, err)
		return errors.Is(err, store.ErrUnavailable)
	})
	redis.Restart()
	redistest.Eventually(t, "recovery", func() bool {
		_, err := d.Campaigns(t.Context(), coupon.CampaignQuery{})
		return err == nil
	})
	d.refused(store.ErrRewound, "u", "", "a")
}

func TestFullMemoryRefusesIssuingButNotRelease(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9})
	d.create("b", coupon.CampaignSpec{Stock: 9})
	won, hold := d.win("u", "k", "a"), d.lock("b", time.Minute)
	d.redis.Do("config", "set", "maxmemory", 1)

	d.refused(store.ErrUnavailable, "v", "", "a")
	assert.Equal(t, won, d.win("u", "k", "a"))
	_, err := d.Renew(t.Context(), hold.ID)
	require.NoError(t, err)
	require.NoError(t, d.Release(t.Context(), hold.ID))

	d.redis.Do("config", "set", "maxmemory", 0)
	assert.EqualValues(t, 2, d.win("v", "", "a", "b").Rank)
	d.audited("a", "b")
}

func TestALaterFormatIsRefused(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1})
	d.redis.Do("hset", key("main"), "meta", "99\x1f")
	assert.Contains(t, d.refused(store.ErrUnsupported, "u", "", "a").Message, "format 99")
	_, err := d.Campaign(t.Context(), "a")
	assert.ErrorContains(t, err, "upgrade firstcome")
}
