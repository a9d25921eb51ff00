package api_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
)

const twoWaves = `"waves": [
	{"opens_at": "2020-01-01T00:00:00Z", "closes_at": "2090-01-01T00:00:00Z", "stock": 2},
	{"opens_at": "2091-01-01T00:00:00Z", "closes_at": "2092-01-01T00:00:00Z", "stock": 5}]`

var secondOpening = time.Date(2091, 1, 1, 0, 0, 0, 0, time.UTC)

func TestAPromotionOverHTTP(t *testing.T) {
	t.Parallel()
	const metadata = `{"z":1.50,"a":"<b>&\u00e9"}`
	s := newSite(t, api.Config{})
	spec := `{"name": "할인", "metadata": ` + metadata + `, "valid_for": "7d", "per_user_wave_limit": 1,` +
		twoWaves + `}`
	c := as[wire.Campaign](s.do("PUT /v1/campaigns/a", spec).is(201))
	s.do("PUT /v1/campaigns/a", spec).is(200)
	s.do("PUT /v1/campaigns/a", strings.Replace(spec, "7d", "8d", 1)).refused(409, "conflict")
	assert.EqualValues(t, 7, c.Stock)
	assert.Zero(t, c.PerUserLimit)

	won := s.win("u", "a")
	assert.Equal(t, won.IssuedAt.Add(7*24*time.Hour), won.ExpiresAt)
	assert.Contains(t, s.do("GET /v1/coupons/"+won.Code, "").text, `"metadata":`+metadata)
	assert.Contains(t, s.do("GET /v1/campaigns/a/coupons?format=jsonl", "").text, `"metadata":`+metadata)
	again := s.do("POST /v1/coupons?campaign=a", `{"user":"u"}`).refused(409, "limit_reached")
	assert.Equal(t, secondOpening, again.NextOpensAt)

	assert.Equal(t, "remove", s.do("POST /v1/campaigns/a/stock", `{"remove":2}`).refused(400, "invalid").Field)
	c = as[wire.Campaign](s.do("POST /v1/campaigns/a/stock", `{"remove":1}`).is(200))
	assert.EqualValues(t, "sold_out", c.State)
	late := s.do("POST /v1/coupons?campaign=a", `{"user":"v"}`).refused(409, "sold_out")
	assert.Equal(t, secondOpening, late.NextOpensAt)

	c = as[wire.Campaign](s.do("PATCH /v1/campaigns/a", `{"name":null,"metadata":null,"valid_for":null}`).is(200))
	assert.Zero(t, c.Name+string(c.Metadata))
	assert.Zero(t, c.ValidFor)
	assert.Len(t, *c.Waves, 2)
}

func TestABadPromotionNamesItsFieldAndWritesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/made", `{"stock":7}`).is(201)
	nested := func(depth int) string { return strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth) }
	daily := func(at, zone string, days int) string {
		return fmt.Sprintf(`"daily": {"at": %q, "zone": %q, "days": %d, "stock": 1}`, at, zone, days)
	}
	for fields, field := range map[string]string{
		strings.Replace(twoWaves, "2091", "2089", 1):                               "waves",
		strings.Replace(twoWaves, "2092", "2091", 1):                               "waves",
		strings.Replace(twoWaves, `, "stock": 2`, "", 1):                           "waves",
		strings.Replace(twoWaves, `"stock": 2`, `"stock": -2`, 1):                  "waves",
		strings.Replace(twoWaves, "00:00Z", "00:00", 1):                            "waves",
		twoWaves + `, "expires_at": "2019-01-01T00:00:00Z"`:                        "expires_at",
		twoWaves + "," + daily("10:00", "UTC", 7):                                  "daily",
		daily("10:00", "Asia/Soul", 7):                                             "zone",
		daily("10:00", "Local", 7):                                                 "zone",
		daily("25:00", "UTC", 7):                                                   "at",
		daily("10:00", "UTC", 1001):                                                "days",
		`"opens_at": "2031-01-01T00:00:00Z", "expires_at": "2030-01-01T00:00:00Z"`: "expires_at",
		`"metadata": {"a": "` + strings.Repeat("x", 4096) + `"}`:                   "metadata",
		`"metadata": ` + nested(65):                                                "metadata",
		`"metadata": ` + nested(20_000):                                            "metadata",
		`"metadata": [1]`:                                                          "metadata",
		`"name": "a\u001fb"`:                                                       "name",
		`"name": 5`:                                                                "name",
		`"valid_for": "-1h"`:                                                       "valid_for",
		`"valid_for": 7`:                                                           "valid_for",
		`"carry_over": true`:                                                       "carry_over",
		`"per_user_wave_limit": 1`:                                                 "per_user_wave_limit",
	} {
		for _, got := range []answer{
			s.do("PUT /v1/campaigns/new", `{"stock": 7, `+fields+`}`),
			s.do("PATCH /v1/campaigns/made", `{"paused": true, `+fields+`}`),
		} {
			assert.Contains(t, []int{400, 413}, got.status, got.text)
			assert.Equal(t, field, as[wire.Problem](got).Field, got.text)
		}
	}
	assert.Equal(t, "stock", s.do("PUT /v1/campaigns/new", `{"stock": 8, `+twoWaves+`}`).refused(400, "invalid").Field)
	assert.Len(t, as[wire.EventPage](s.do("GET /v1/events", "")).Items, 1)
}

func TestShoppersSeeTheirCouponsOfAPrivateCampaignOnlyIfItSaysSo(t *testing.T) {
	t.Parallel()
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/vip", `{"stock":2}`, asAdmin).is(201)
	code := as[wire.Grant](s.do("POST /v1/coupons?campaign=vip", `{"user":"u"}`, asService)).Coupons[0].Code
	s.do("GET /v1/coupons/"+code, "", asShopper("u")).is(404)
	assert.Empty(t, as[wire.CouponPage](s.do("GET /v1/coupons", "", asShopper("u"))).Items)

	s.do("PATCH /v1/campaigns/vip", `{"owner_visible":true}`, asAdmin).is(200)
	s.do("GET /v1/coupons/"+code, "", asShopper("u")).is(200)
	assert.Len(t, as[wire.CouponPage](s.do("GET /v1/coupons", "", asShopper("u"))).Items, 1)
	s.do("GET /v1/coupons/"+code, "", asShopper("v")).is(404)
	s.do("GET /v1/campaigns/vip", "", asShopper("u")).is(404)
	s.do("POST /v1/coupons?campaign=vip", "", asShopper("v")).is(404)
}

func TestThePublicStatusShowsLittleAndOnlyOfPublicCampaigns(t *testing.T) {
	t.Parallel()
	config := secured()
	closed := newSite(t, config)
	config.PublicStatus = true
	s := closed.another(config)
	s.do("PUT /v1/campaigns/a", `{"public": true, "name": "A", "metadata": {"x": 1},`+twoWaves+`}`, asAdmin).is(201)
	s.do("PUT /v1/campaigns/private", `{"stock": 1}`, asAdmin).is(201)

	closed.do("GET /v1/campaigns/a/status", "").is(401)
	shown := s.do("GET /v1/campaigns/a/status", "").is(200)
	assert.Equal(t, "public, max-age=1", shown.header.Get("Cache-Control"))
	assert.Equal(t, []string{"name", "next_opens_at", "remaining", "server_time", "state"},
		slices.Sorted(maps.Keys(as[map[string]wire.JSON](shown))))
	status := as[wire.CampaignStatus](shown)
	status.ServerTime = time.Time{}
	assert.Equal(t, wire.CampaignStatus{Name: "A", State: "open", Remaining: 2, NextOpensAt: secondOpening}, status)

	none := s.do("GET /v1/campaigns/none/status", "").is(404)
	assert.Equal(t, none.text, s.do("GET /v1/campaigns/private/status", "").text)
	s.do("GET /v1/campaigns/a/status?namespace=other", "").is(404)
}

func TestACrowdThatAsksForTheStatusSharesItsReads(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{PublicStatus: true, Limits: api.Limits{IPRate: api.Unlimited}})
	s.do("PUT /v1/campaigns/a", `{"public": true, "name": "A", "stock": 1}`).is(201)
	s.redis.Do("config", "resetstat")
	start := time.Now()
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for range 50 {
				assert.Equal(t, 200, s.do("GET /v1/campaigns/a/status", "").status)
			}
		})
	}
	callers.Wait()
	// The allowance follows the time taken, so a slow machine cannot fail this. A tick is a script too.
	var reads float64
	_, stats, _ := strings.Cut(s.redis.Client.Info(t.Context(), "commandstats").Val(), "cmdstat_evalsha:")
	_, err := fmt.Sscanf(stats, "calls=%f", &reads)
	require.NoError(t, err)
	assert.LessOrEqual(t, reads, 4+6*time.Since(start).Seconds())
}

func TestReadingDoesNotSpendWhatAShopperNeedsToAsk(t *testing.T) {
	t.Parallel()
	config := secured()
	config.Limits = api.Limits{UserRate: 0.01}
	s := newSite(t, config)
	s.do("PUT /v1/campaigns/a", `{"public": true, "stock": 1}`, asAdmin).is(201)
	var last answer
	for range 25 {
		last = s.do("GET /v1/campaigns/a", "", asShopper("u"))
	}
	last.refused(429, "throttled")
	s.do("POST /v1/coupons?campaign=a", "", asShopper("u")).is(201)
}
