package api_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestACampaignFromCreationToDeletion(t *testing.T) {
	s := newSite(t, api.Config{})
	const path, spec = "/v1/campaigns/a%2Fb+c", `{"stock":1,"per_user_limit":0,"opens_at":"2999-01-01T09:00:00+09:00"}`
	c := as[wire.Campaign](s.do("PUT "+path, spec).is(201))
	assert.Equal(t, "a/b+c scheduled", c.ID+" "+string(c.State))
	assert.Zero(t, c.PerUserLimit)
	s.do("PUT "+path, spec).is(200)
	s.do("PUT "+path, `{"stock":2}`).refused(409, "conflict")
	s.do("GET "+path+"?namespace=other", "").refused(404, "not_found")

	const ask = `{"user":"u","campaigns":["a/b+c"]}`
	early := s.do("POST /v1/coupons", ask).refused(409, "not_open")
	assert.Equal(t, "a/b+c", early.Campaign)
	assert.Equal(t, time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC), early.OpensAt.UTC())
	assert.WithinDuration(t, time.Now(), early.ServerTime, time.Minute)

	s.do("PATCH "+path, `{"opens_at":null,"paused":true}`).is(200)
	s.do("POST /v1/coupons", ask).refused(409, "paused")
	s.do("PATCH "+path, `{"paused":false}`).is(200)
	won := s.win("u", "a/b+c")
	s.do("POST /v1/coupons", ask).refused(409, "sold_out")
	assert.False(t, s.do("POST "+path+"/stock", `{"add":1}`, "Idempotency-Key: k").is(200).replayed())
	assert.True(t, s.do("POST "+path+"/stock", `{"add":1}`, "Idempotency-Key: k").is(200).replayed())
	s.win("u", "a/b+c")

	assert.Equal(t, won, as[wire.Coupon](s.do("GET /v1/coupons/"+strings.ToLower(won.Code)+"%20", "").is(200)))
	assert.Len(t, as[wire.CouponPage](s.do("GET /v1/coupons?user=u", "").is(200)).Items, 2)
	page := as[wire.CouponPage](s.do("GET "+path+"/coupons?limit=1", "").is(200))
	assert.Equal(t, []wire.Coupon{won}, page.Items)
	assert.NotContains(t, s.do("GET "+path+"/coupons?cursor="+page.Next, "").is(200).text, "next")
	assert.JSONEq(t, `{"ok":true,"checked":2,"problems":[]}`, s.do("GET "+path+"/audit", "").is(200).text)
	assert.Len(t, as[wire.EventPage](s.do("GET /v1/events?after=1", "").is(200)).Items, 5)
	assert.EqualValues(t, 2, as[wire.CampaignPage](s.do("GET /v1/campaigns", "").is(200)).Items[0].Issued)

	s.do("DELETE "+path, "").is(204)
	assert.JSONEq(t, `{"items":[]}`, s.do("GET /v1/campaigns", "").is(200).text)
}

func TestTheSameKeyReplaysOnlyTheSameRequest(t *testing.T) {
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":1}`).is(201)
	s.do("PUT /v1/campaigns/b", `{"stock":1}`).is(201)
	first := s.do("POST /v1/coupons", `{"user":"u","campaigns":["a","b"]}`, "Idempotency-Key: K").is(201)
	assert.False(t, first.replayed())
	s.do("POST /v1/coupons", `{"user":"u","campaigns":["b"]}`, "Idempotency-Key: K").refused(422, "key_reused")
	for _, again := range []answer{
		s.do("POST /v1/coupons", `{ "wait":"1s", "campaigns":["b","a"], "user":"u" }`, `Idempotency-Key: "K"`),
		s.do("POST /v1/coupons?campaign=b&campaign=a", `{"user":"u"}`, "Idempotency-Key: K"),
	} {
		assert.True(t, again.is(201).replayed())
		assert.Equal(t, first.text, again.text)
	}
}

func TestACampaignLeaseWorksThroughAnyServer(t *testing.T) {
	s := newSite(t, api.Config{})
	other := s.another(api.Config{})
	s.do("PUT /v1/campaigns/a?namespace=n", `{"stock":1}`).is(201)
	lease := as[wire.Lease](s.do("POST /v1/campaigns/a/lock?namespace=n", `{"ttl":"1m","owner":"ops"}`).is(201))
	s.do("POST /v1/campaigns/a/lock?namespace=n", "").refused(409, "busy")
	s.do("POST /v1/coupons?namespace=n&campaign=a", `{"user":"u","wait":"0s"}`).refused(409, "busy")
	waiting := s.later("POST /v1/coupons?namespace=n&campaign=a", `{"user":"u"}`)
	s.awaitLine("a?namespace=n", 1)

	assert.Equal(t, lease.Tokens, as[wire.Lease](other.do("POST /v1/leases/"+lease.ID+"/renew", "").is(200)).Tokens)
	other.do("DELETE /v1/leases/"+lease.ID, "").is(204)
	(<-waiting).is(201)
	s.do("DELETE /v1/leases/"+lease.ID, "").is(204)
	s.do("POST /v1/leases/"+lease.ID+"/renew", "").refused(409, "lease_lost")
}

type badRequest struct{ line, body, field string }

// rejects checks that each request gets a 4xx that names its field, and that nothing is written.
// Nobody may have waited on the site, as heartbeats go on writing for a while after that.
func (s *site) rejects(requests []badRequest) {
	s.t.Helper()
	before := s.redis.Data()
	for _, bad := range requests {
		a := s.do(bad.line, bad.body)
		problem := as[wire.Problem](a)
		assert.Contains(s.t, []int{400, 413}, a.status, "%s %.80s", bad.line, bad.body)
		assert.Equal(s.t, bad.field, problem.Field, "%s %.80s: %s", bad.line, bad.body, a.text)
		assert.Contains(s.t, problem.Detail, bad.field)
	}
	assert.Equal(s.t, before, s.redis.Data())
}

func TestBadInputNamesItsFieldAndWritesNothing(t *testing.T) {
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":1}`).is(201)
	const create, issue = "PUT /v1/campaigns/b", "POST /v1/coupons"
	s.rejects([]badRequest{
		{create, `{"stock":1`, "body"}, {create, `{"stock":1} x`, "body"}, {create, `[]`, "body"},
		{create, `{"stock":1,"stok":1}`, "stok"}, {create, `{"Stock":1}`, "Stock"},
		{create, `{"stock":1,"stock":2}`, "stock"},
		{create, `{}`, "stock"}, {create, `{"stock":-1}`, "stock"},
		{create, `{"stock":1.5}`, "stock"}, {create, `{"stock":"1"}`, "stock"},
		{create, `{"stock":99999999999999999999}`, "stock"},
		{create, `{"stock":1,"per_user_limit":-1}`, "per_user_limit"},
		{create, `{"stock":1,"opens_at":"2030-01-01T10:00:00"}`, "opens_at"}, {create, `{"codes":"mine"}`, "codes"},
		{create, `{"stock":1,"codes":"pool"}`, "stock"},
		{"PATCH /v1/campaigns/a", `{"closes_at":"2030-01-01 10:00"}`, "closes_at"},
		{"PATCH /v1/campaigns/a", `{"stock":5}`, "stock"},
		{"PUT /v1/campaigns/" + strings.Repeat("x", 129), `{"stock":1}`, "id"},
		{"PUT /v1/campaigns/%00", `{"stock":1}`, "id"},
		{"POST /v1/campaigns/a/stock", `{"add":0}`, "add"}, {"POST /v1/campaigns/a/lock", `{"ttl":"0s"}`, "ttl"},
		{issue, `{"user":"","campaigns":["a"]}`, "user"}, {issue, `{"user":"u","campaigns":["a","a"]}`, "campaigns"},
		{issue, `{"user":"\ud800","campaigns":["a"]}`, "body"}, {issue, `{"user":"u","campaigns":"a"}`, "campaigns"},
		{issue, `{"user":"u","campaigns":["a"],"wait":30}`, "wait"},
		{issue, `{"user":"u","campaigns":["a"],"wait":"-1ns"}`, "wait"},
		{issue + "?campaign=a", `{"user":"u","campaigns":["a"]}`, "campaigns"},
		{issue + "?campaign=a&namespace=%zz", `{"user":"u"}`, "query"},
		{issue, `{"user":"` + strings.Repeat("u", 600<<10) + `"}`, "body"},
		{"GET /v1/coupons", "", "user"}, {"GET /v1/coupons/%20", "", "code"},
		{"GET /v1/campaigns?limit=1001", "", "limit"},
		{"GET /v1/events?after=x", "", "after"}, {"DELETE /v1/leases/nonsense", "", "id"},
	})
	s.do("GET /v2", "").refused(404, "not_found")
	s.do("PUT /v1/coupons", "").refused(405, "method_not_allowed")
}

func TestRedisDownIsA503UntilItReturns(t *testing.T) {
	s := (&site{t: t, redis: redistest.Start(t, "--appendonly", "yes")}).another(api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":9}`).is(201)
	s.do("GET /readyz", "").is(200)
	s.redis.Kill()
	s.awaitReadiness(503)
	down := s.do("POST /v1/coupons?campaign=a", `{"user":"u"}`)
	assert.NotContains(t, down.refused(503, "unavailable").Detail, s.redis.Addr())
	require.NotEmpty(t, down.header.Get("Retry-After"))
	s.do("GET /healthz", "").is(200)
	assert.Contains(t, s.do("GET /openapi.yaml", "").is(200).text, "openapi:")

	s.redis.Restart()
	redistest.Eventually(t, "readiness", func() bool { return s.do("GET /readyz", "").status == 200 })
	assert.EqualValues(t, 1, s.win("u", "a").Rank)
}
