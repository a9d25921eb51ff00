package coupon_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
)

const regular = "regular"

func sale(n int) string { return fmt.Sprintf("sale-%04d", n) }

// together makes the calls 0 to count-1 at once, so that they share batches.
func together(count int, call func(n int)) {
	var group sync.WaitGroup
	for n := range count {
		group.Go(func() { call(n) })
	}
	group.Wait()
}

// withRegular makes private campaigns, and returns one user's coupon of each.
func withRegular(t *testing.T, campaigns int) (*drop, []coupon.Coupon) {
	t.Parallel()
	d := newDrop(t)
	won := make([]coupon.Coupon, campaigns)
	together(campaigns, func(n int) {
		d.create(sale(n), coupon.CampaignSpec{Stock: 9, PerUserLimit: 2})
		won[n] = d.win(regular, "", sale(n))
	})
	return d, won
}

func (d *drop) owned(q coupon.UserQuery) (all []coupon.Coupon) {
	for {
		page, err := d.UserCoupons(d.t.Context(), q)
		require.NoError(d.t, err)
		all = append(all, page.Items...)
		if page.Next == "" {
			return all
		}
		q.Cursor = page.Next
	}
}

func byCampaign(coupons []coupon.Coupon) map[string]coupon.Coupon {
	found := map[string]coupon.Coupon{}
	for _, c := range coupons {
		found[c.Campaign] = c
	}
	return found
}

func TestAUserOfManyCampaignsIsListedInBoundedScripts(t *testing.T) {
	d, won := withRegular(t, 3000)
	var page []coupon.Coupon
	work := d.redis.WorkOf(func() {
		first, err := d.UserCoupons(t.Context(), coupon.UserQuery{User: regular, Limit: 1000})
		require.NoError(t, err)
		page = first.Items
	})
	assert.Len(t, page, 1000)
	assert.Less(t, work.MostFields, 600)
	all := d.owned(coupon.UserQuery{User: regular, Limit: 333})
	assert.Len(t, all, len(won))
	assert.Equal(t, byCampaign(won), byCampaign(all))

	oldest := all[len(all)-1]
	_, err := d.tryUpdate(oldest.Campaign, coupon.CampaignUpdate{Public: new(true)})
	require.NoError(t, err)
	asShopper := coupon.UserQuery{User: regular, PublicOnly: true}
	work = d.redis.WorkOf(func() {
		_, err := d.UserCoupons(t.Context(), asShopper)
		require.NoError(t, err)
	})
	assert.Less(t, work.MostFields, 600)
	assert.LessOrEqual(t, work.Scripts, 10)
	assert.Equal(t, []coupon.Coupon{oldest}, d.owned(asShopper))
}

func TestManyCouponsOfOneCampaignAreListedInBoundedScripts(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 900, PerUserLimit: coupon.Unlimited})
	want := make([]coupon.Coupon, 900)
	together(len(want), func(int) {
		won := d.win(regular, "", "a")
		want[won.Rank-1] = won
	})
	slices.Reverse(want)
	work := d.redis.WorkOf(func() {
		assert.Equal(t, want, d.owned(coupon.UserQuery{User: regular, Limit: 1000}))
	})
	assert.Less(t, work.MostFields, 600)
}

func TestABatchWritesALongUserEntryOnce(t *testing.T) {
	d, _ := withRegular(t, 1000)
	entry := d.redis.Client.HGet(t.Context(), key("users"), regular).Val()
	var names []string
	for n := range 32 {
		names = append(names, sale(n*31))
	}
	work := d.redis.WorkOf(func() { d.win(regular, "", names...) })
	assert.Less(t, work.MostBytes, len(entry)+32*1024)
	d.audited(names...)
}

func TestALongUserEntryKeepsEveryAllowance(t *testing.T) {
	const campaigns = 200
	d, won := withRegular(t, campaigns)
	together(campaigns, func(n int) {
		_, err := d.Revoke(t.Context(), coupon.RevokeRequest{Code: won[n].Code, RestoreLimit: n%2 == 0})
		assert.NoError(t, err)
	})
	// Each campaign gets neighbouring requests, so a batch has to see its own changes.
	d.create("new", coupon.CampaignSpec{Stock: 9, PerUserLimit: 2})
	together(4*(campaigns+1), func(n int) {
		name := sale(n / 4)
		if n/4 == campaigns {
			name = "new"
		}
		if _, err := d.Issue(t.Context(), request(regular, "", name)); err != nil {
			assert.ErrorIs(t, err, coupon.ErrLimitReached)
		}
	})
	assert.EqualValues(t, 2, d.campaign("new").Issued)
	for n := range campaigns {
		assert.EqualValues(t, 3-n%2, d.campaign(sale(n)).Issued, sale(n))
	}

	d.create("undone", coupon.CampaignSpec{Stock: 1})
	before := d.redis.Client.HGet(t.Context(), key("users"), regular).Val()
	failure := errors.New("the caller's work failed")
	_, err := d.IssueWith(t.Context(), request(regular, "", "undone"), func(context.Context, coupon.Grant) error {
		return failure
	})
	require.ErrorIs(t, err, failure)
	assert.Equal(t, before, d.redis.Client.HGet(t.Context(), key("users"), regular).Val())

	together(campaigns, func(n int) { assert.NoError(t, d.tryDelete(sale(n))) })
	d.delete("new")
	assert.False(t, d.redis.Client.HExists(t.Context(), key("users"), regular).Val())
}
