package coupon_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
)

func TestTheAuditFindsAUsersWrongCount(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	waves := coupon.Waves{{OpensAt: time.Now().Add(-time.Hour), ClosesAt: time.Now().Add(time.Hour), Stock: 9}}
	d.create("a", coupon.CampaignSpec{PerUserLimit: 5, PerUserWaveLimit: 4, Waves: &waves})
	d.win("winner", "", "a")
	_, err := d.Revoke(t.Context(), coupon.RevokeRequest{Code: d.win("revoked", "", "a").Code, RestoreLimit: true})
	require.NoError(t, err)
	_, err = d.Reserve(t.Context(), coupon.ReserveRequest{User: "buyer", Campaigns: []string{"a"}})
	require.NoError(t, err)
	d.win("pending", "", "a")
	d.leavePending(request("pending", "k", "a"))
	d.audited("a")

	for _, damage := range []struct{ user, entry, finding string }{
		{"winner", ",1:3:1/1", "rank 1 has a user who is counted as having 3, but has 1"},
		{"winner", ",1:1:1", "rank 1 has a user whose count for wave 1 is lost"},
		{"winner", ",1:1:1/1:2", "rank 1 has a user who is counted as having 2 in wave 1, but has 1"},
		{"winner", ",1:1:1/1:0", "rank 1 has a user who is counted as having 0 in wave 1, but has 1"},
		{"winner", ",1:1:1/2", "rank 1 has a user who is counted as having 1 in wave 2, but has 0"},
		{"revoked", ",1:1:2/1:0", "rank 2 has a user who is counted as having 1, but has 0"},
		{"buyer", ",1:2:0/1", "has a user who is counted as having 2, but has 1"},
		{"pending", ",1:3:4/1:2", "rank 3 has a user who is counted as having 3, but has 2"},
	} {
		intact := d.redis.Client.HGet(t.Context(), key("users"), damage.user).Val()
		d.redis.Do("hset", key("users"), damage.user, damage.entry)
		audit, err := d.Audit(t.Context(), "a")
		require.NoError(t, err)
		assert.False(t, audit.OK, damage.finding)
		if assert.Len(t, audit.Problems, 1, damage.finding) {
			assert.Contains(t, audit.Problems[0], damage.finding)
		}
		d.redis.Do("hset", key("users"), damage.user, intact)
	}
}
