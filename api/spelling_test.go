package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
)

func TestASlipInAParameterIsRefusedAndOthersAreIgnored(t *testing.T) {
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":99,"per_user_limit":0}`).is(201)
	for _, slip := range []string{"namspace", "Namespace", "name_space", "namespaces", "nmaespace",
		"amp%3Bnamespace"} {
		problem := s.do("POST /v1/coupons?campaign=a&"+slip+"=staging", `{"user":"u"}`).refused(400, "invalid")
		assert.Contains(t, problem.Detail, "did you mean namespace?")
	}
	assert.Contains(t, s.do("GET /v1/campaigns?limti=1", "").is(400).text, "did you mean limit?")
	assert.Contains(t, s.do("POST /v1/campaigns/a/codes?dry-run", "A1").is(400).text, "did you mean dry_run?")
	assert.Contains(t, s.do("DELETE /v1/campaigns/a/codes?code=A1", "").is(400).text, "end of the path")
	assert.Zero(t, as[wire.Campaign](s.do("GET /v1/campaigns/a", "")).Issued)
	for _, other := range []string{"_=1", "utm_source=x", "name=x", "stage=x", "campaign_id=1",
		"namespace=default&namespaces=x"} {
		s.do("POST /v1/coupons?campaign=a&"+other, `{"user":"u"}`).is(201)
	}
}

func TestAUsersCouponsAreFilteredByState(t *testing.T) {
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":9,"per_user_limit":0}`).is(201)
	spent := s.win("u", "a").Code
	s.win("u", "a")
	s.do("POST /v1/coupons/"+spent+"/redeem", `{"order":"1"}`).is(200)
	page := as[wire.CouponPage](s.do("GET /v1/coupons?user=u&state=redeemed&limit=1", "").is(200))
	assert.Equal(t, spent, page.Items[0].Code)
	s.do("GET /v1/coupons?user=u&state=spent", "").refused(400, "invalid")
}

func TestTimesAndDurationsAreReadAsTyped(t *testing.T) {
	s := newSite(t, api.Config{})
	s.http = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}} // these go beyond the specification
	created := as[wire.Campaign](s.do("PUT /v1/campaigns/a", `{"stock":1,"opens_at":"2030-03-01 10:00+09"}`).is(201))
	assert.EqualValues(t, 1898557200, created.OpensAt.Unix())
	for _, line := range []string{"PUT /v1/campaigns/a", "PATCH /v1/campaigns/a"} {
		problem := s.do(line, `{"opens_at":"2030-03-01 10:00"}`).refused(400, "invalid")
		assert.Contains(t, problem.Detail, "opens_at needs an offset")
	}
	assert.Zero(t, as[wire.Campaign](s.do("PATCH /v1/campaigns/a", `{"opens_at":null}`).is(200)).OpensAt)
	s.do("POST /v1/leases", `{"keys":["k"],"ttl":"1d"}`).is(201)
	assert.Contains(t, s.do("POST /v1/leases", `{"keys":["k"],"ttl":"30"}`).is(400).text,
		"ttl must be a duration with its unit")
}
