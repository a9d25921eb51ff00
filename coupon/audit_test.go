package coupon_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
)

// edit changes one field of a stored record.
func (d *drop) edit(hash, field string, position int, value string) {
	d.t.Helper()
	fields := strings.Split(d.redis.Client.HGet(d.t.Context(), key(hash), field).Val(), "\x1f")
	fields[position] = value
	d.redis.Do("hset", key(hash), field, strings.Join(fields, "\x1f"))
}

func TestTheAuditNoticesCorruption(t *testing.T) {
	const stock, issued, redeemed, state, user = 14, 15, 17, 4, 7
	for want, corrupt := range map[string]func(d *drop, codes []string){
		"rank 2 has no record": func(d *drop, codes []string) { d.redis.Do("hdel", key("coupons"), codes[1]) },
		"recorded at another rank": func(d *drop, c []string) {
			d.redis.Do("hset", key("ranks"), "1:0", c[0]+"\x1e"+c[0]+"\x1e"+c[2])
		},
		"missing from its user's":      func(d *drop, _ []string) { d.redis.Do("hdel", key("users"), "u") },
		"not counted against its user": func(d *drop, _ []string) { d.redis.Do("hset", key("users"), "u", ",1:0:1") },
		"lost its receipt":             func(d *drop, _ []string) { d.redis.Do("del", key("receipts")) },
		"differs from its latest":      func(d *drop, codes []string) { d.edit("coupons", codes[0], state, "r") },
		"past the limit of 1":          func(d *drop, codes []string) { d.edit("coupons", codes[0], user, "w") },
		"event 3 is missing":           func(d *drop, _ []string) { d.redis.Do("xdel", key("events"), "3-0") },
		"the events make it 5":         func(d *drop, _ []string) { d.edit("main", "ca", stock, "6") },
		"oversold":                     func(d *drop, _ []string) { d.edit("main", "ca", stock, "2") },
		"but 2 coupons are issued":     func(d *drop, _ []string) { d.edit("main", "ca", issued, "2") },
		"counts 1 redeemed":            func(d *drop, _ []string) { d.edit("main", "ca", redeemed, "1") },
	} {
		t.Run(want, func(t *testing.T) {
			d := newDrop(t)
			d.create("a", coupon.CampaignSpec{Stock: 5})
			codes := []string{d.win("u", "k", "a").Code, d.win("v", "k", "a").Code, d.win("w", "k", "a").Code}
			d.audited("a")
			corrupt(d, codes)
			audit, err := d.Audit(t.Context(), "a")
			require.NoError(t, err)
			assert.False(t, audit.OK)
			assert.Contains(t, strings.Join(audit.Problems, "\n"), want)
			d.auditsAgree()
		})
	}
}

// auditsAgree checks that AuditAll finds in each campaign what Audit does, and returns that.
func (d *drop) auditsAgree() map[string]coupon.Audit {
	d.t.Helper()
	all, err := d.AuditAll(d.t.Context())
	require.NoError(d.t, err)
	require.NotEmpty(d.t, all)
	for id, together := range all {
		alone, err := d.Audit(d.t.Context(), id)
		require.NoError(d.t, err)
		assert.Equal(d.t, alone, together, id)
	}
	return all
}

func TestAuditsThatShareTheFeedKeepToTheirOwnEvents(t *testing.T) {
	d := newDrop(t)
	d.create("early", coupon.CampaignSpec{Stock: 5, ReservationTTL: time.Hour})
	d.win("u", "k", "early")
	d.create("reused", coupon.CampaignSpec{Stock: 5})
	d.win("u", "k2", "reused")
	d.delete("reused")
	d.create("reused", coupon.CampaignSpec{Stock: 7, ReservationTTL: time.Hour})
	_, err := d.Issue(t.Context(), request("v", "k", "early", "reused"))
	require.NoError(t, err)
	d.reserve("w", time.Hour, "early", "reused")
	sound := map[string]coupon.Audit{"early": {OK: true, Checked: 2}, "reused": {OK: true, Checked: 1}}
	require.Equal(t, sound, d.auditsAgree())

	d.redis.Do("xdel", key("events"), "2-0")
	audits := d.auditsAgree()
	assert.Contains(t, audits["early"].Problems, "event 2 is missing from the feed")
	assert.Equal(t, sound["reused"], audits["reused"], "it began after the gap")
}
