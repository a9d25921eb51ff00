package coupon_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/store"
)

// Digests are stored, so these tests spell out what they are made of.

var (
	digestedWaves = coupon.Waves{{OpensAt: time.Unix(4e9, 0), ClosesAt: time.Unix(5e9, 0), Stock: 7}}
	namedParts    = []string{
		"name", "n", "metadata", `{"b":1,"a":2}`, "valid_for", "3600000", "reservation_ttl", "60000",
		"carry_over", "1", "owner_visible", "1", "per_user_wave_limit", "2",
		"waves", "4000000000000\x1f5000000000000\x1f7",
	}
)

func TestACreationIsKnownByTheDigestOfItsSettingsAsTheyWereWritten(t *testing.T) {
	t.Parallel()
	spec := coupon.CampaignSpec{
		Public: true, PerUserLimit: 3,
		OpensAt: time.Unix(3e9, 0), ClosesAt: time.Unix(6e9, 0), ExpiresAt: time.Unix(7e9, 0),
		Name: "n", Metadata: `{"b":1, "a":2}`, ValidFor: time.Hour, ReservationTTL: time.Minute,
		CarryOver: true, OwnerVisible: true, PerUserWaveLimit: 2, Waves: &digestedWaves,
	}
	positional := []string{"0", "1", "3", "3000000000000", "6000000000000", "7000000000000", "7"}
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{})
	fields := strings.Split(d.redis.Client.HGet(t.Context(), key("main"), "ca").Val(), codec.FieldSeparator)
	assert.Equal(t, digest.Of("0", "0", "1", "0", "0", "0", "0"), fields[1])
	fields[1] = digest.Of(slices.Concat(positional, namedParts)...)
	d.redis.Do("hset", key("main"), "ca", strings.Join(fields, codec.FieldSeparator))

	_, created, err := d.CreateCampaign(t.Context(), "a", spec)
	require.NoError(t, err)
	assert.False(t, created)

	spec.Metadata = `{"b":1,"a":3}`
	work := d.redis.WorkOf(func() { _, _, err = d.CreateCampaign(t.Context(), "a", spec) })
	require.ErrorIs(t, err, store.ErrConflict)
	assert.EqualValues(t, 1, work.Scripts)
}

func TestAnUpdateIsKnownByTheDigestOfItsSettingsAsTheyWereWritten(t *testing.T) {
	t.Parallel()
	req := coupon.UpdateRequest{Campaign: "a", IdempotencyKey: "k"}
	req.CampaignUpdate = coupon.CampaignUpdate{
		Paused: new(true), Public: new(false), PerUserLimit: new(3), ExpiresAt: new(time.Unix(7e9, 0)),
		Name: new("n"), Metadata: new(coupon.Metadata(`{"b":1, "a":2}`)),
		ValidFor: new(time.Hour), ReservationTTL: new(time.Minute),
		CarryOver: new(true), OwnerVisible: new(true), PerUserWaveLimit: new(2), Waves: &digestedWaves,
	}
	positional := []string{"1", "0", "3", "", "", "7000000000000"}
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{})
	receipt := digest.Of(slices.Concat(positional, namedParts)...) + "a"
	d.redis.Do("hset", key("temporary"), "r"+digest.Of("update", "a", "k"), receipt)

	result, err := d.UpdateCampaign(t.Context(), req)
	require.NoError(t, err)
	assert.True(t, result.Replayed)
	assert.False(t, d.campaign("a").Paused)
}
