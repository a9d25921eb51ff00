package api_test

import (
	"cmp"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
)

func TestEveryRouteRefusesAnUnknownParameter(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	eachOperation(func(_, line string) {
		isRead := strings.HasPrefix(line, "GET") || strings.HasPrefix(line, "HEAD")
		for query, isRefused := range map[string]bool{
			"unheard=1": true, "unheard": true, "%zz": true, "_t=1": !isRead,
		} {
			plain, got := s.do(line, ""), s.do(line+"?"+query, "")
			if !isRefused {
				assert.Equal(t, plain.status, got.status, line+"?"+query)
			} else if assert.Equal(t, 400, got.status, line+"?"+query) && !strings.HasPrefix(line, "HEAD") {
				assert.Contains(t, []string{"unheard", "query", "_t"}, as[wire.Problem](got).Field, line)
			}
		}
	})
}

func TestAnInputThatWouldBeIgnoredIsRefusedAndNothingIsDone(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":9}`).is(201)
	s.do("PUT /v1/campaigns/pool", `{"codes":"pool"}`).is(201)
	s.do("POST /v1/campaigns/pool/codes", "code\nA1\nB2\n").is(200)
	s.do("PUT /v1/sequences/jobs", "").is(201)
	lease := as[wire.Lease](s.do("POST /v1/leases", `{"keys":["k"],"ttl":"1h"}`).is(201))
	const form = "--b\r\nContent-Disposition: form-data; name=file; filename=codes.csv\r\n\r\ncode\nC3\n\r\n" +
		"--b\r\nContent-Disposition: form-data; name=dry_run\r\n\r\ntrue\r\n--b--\r\n"

	for _, c := range []struct{ line, body, header, field string }{
		{line: "DELETE /v1/campaigns/a?dry_run=true", field: "dry_run"},
		{line: "DELETE /v1/campaigns/a?namespace=default&namspace=staging", field: "namspace"},
		{line: "DELETE /v1/campaigns/a", body: `{"dry_run":true}`, field: "body"},
		{line: "DELETE /v1/campaigns/a", body: "namespace=staging", field: "body"},
		{line: "DELETE /v1/campaigns/pool/codes?code=A1", field: "code"},
		{line: "DELETE /v1/campaigns/pool/codes", body: `["A1"]`, field: "body"},
		{line: "DELETE /v1/sequences/jobs?namespace=staging", field: "namespace"},
		{line: "DELETE /v1/sequences/jobs", header: `If-Match: "1"`, field: "If-Match"},
		{line: "DELETE /v1/campaigns/a", header: "If-None-Match: *", field: "If-None-Match"},
		{
			line: "DELETE /v1/campaigns/a", field: "If-Unmodified-Since",
			header: "If-Unmodified-Since: Mon, 01 Jan 2001 00:00:00 GMT",
		},
		{line: "DELETE /v1/leases/" + lease.ID + "?namespace=staging", field: "namespace"},
		{line: "POST /v1/leases/" + lease.ID + "/renew", body: `{"ttl":"2h"}`, field: "body"},
		{line: "POST /v1/coupons?campaign=a&reason=why", body: `{"user":"u"}`, field: "reason"},
		{line: "GET /v1/coupons?user=a&order=1", field: "order"},
		{line: "GET /v1/coupons?user=a", body: `{"state":"redeemed"}`, field: "body"},
		{line: "GET /v1/campaigns/a/status?namespace=default&namespace=staging", field: "namespace"},
		{line: "GET /v1/campaigns/a/coupons?format=csv&limit=1", field: "limit"},
		{line: "GET /v1/sequences/jobs/tickets?format=csv&cursor=7", field: "cursor"},
		{line: "GET /v1/sequences/jobs/tickets?format=jsonl&delimiter=tab", field: "delimiter"},
		{
			line: "POST /v1/campaigns/pool/codes", body: form, field: "file",
			header: "Content-Type: multipart/form-data; boundary=b",
		},
	} {
		got := s.do(c.line, c.body, cmp.Or(c.header, "Accept: */*"))
		if assert.Equal(t, 400, got.status, c.line) {
			assert.Equal(t, c.field, as[wire.Problem](got).Field, c.line)
		}
	}
	assert.Zero(t, as[wire.Campaign](s.do("GET /v1/campaigns/a", "").is(200)).Issued)
	assert.EqualValues(t, 2, as[wire.Campaign](s.do("GET /v1/campaigns/pool", "").is(200)).Remaining)
	s.do("GET /v1/sequences/jobs", "").is(200)
	s.do("POST /v1/leases/"+lease.ID+"/renew", " { } ").is(200)
	s.do("GET /console?namespace=staging", "").is(200)
	s.do("PUT /v1/campaigns/new", `{"stock":1}`, "If-None-Match: *").is(201)
}

func TestALeaseIsKeptByACallerThatNamesItsNamespaceEveryTime(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a?namespace=shop", `{"stock":1}`).is(201)
	for line, body := range map[string]string{"POST /v1/leases": `{"keys":["k"]}`, "POST /v1/campaigns/a/lock": ""} {
		path := "/v1/leases/" + as[wire.Lease](s.do(line+"?namespace=shop", body).is(201)).ID
		for _, other := range []string{"?namespace=staging", "?namespace=", "?namespace=shop&namespace=staging"} {
			s.do("DELETE "+path+other, "").refused(400, "invalid")
		}
		s.do("POST "+path+"/renew?namespace=shop", "").is(200)
		s.do("DELETE "+path+"?namespace=shop", "").is(204)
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
