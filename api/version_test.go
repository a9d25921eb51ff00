package api_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
)

func TestAStaleChangeCannotUndoAnotherAdmins(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	hoursOn := func(n time.Duration) string { return time.Now().Add(n * time.Hour).Format(time.RFC3339) }
	waves := fmt.Sprintf(`{"waves":[{"opens_at":%q,"closes_at":%q,"stock":10}]}`, hoursOn(1), hoursOn(2))
	made := s.do("PUT /v1/campaigns/a", waves).is(201)
	read := s.do("GET /v1/campaigns/a", "").is(200)
	old := read.header.Get("ETag")
	assert.Equal(t, `"`+as[wire.Campaign](read).Version+`"`, old)
	assert.Equal(t, made.header.Get("ETag"), old)

	current := s.do("POST /v1/campaigns/a/stock", `{"add":50}`, "If-Match: "+old).is(200).header.Get("ETag")
	s.do("PATCH /v1/campaigns/a", waves, "If-Match: "+old).refused(412, "stale")
	s.do("POST /v1/campaigns/a/stock", `{"add":50}`, "If-Match: "+old).refused(412, "stale")
	s.do("DELETE /v1/campaigns/a", "", "If-Match: "+old).refused(412, "stale")
	for _, malformed := range []string{``, `""`, old + ", " + current} {
		s.do("PATCH /v1/campaigns/a", waves, "If-Match: "+malformed).refused(400, "invalid")
	}
	assert.EqualValues(t, 60, as[wire.Campaign](s.do("GET /v1/campaigns/a", "")).Stock)

	for _, matching := range []string{"*", current, "W/" + current, current[1 : len(current)-1]} {
		s.do("PATCH /v1/campaigns/a", `{"paused":false}`, "If-Match: "+matching).is(200)
	}
	s.do("PATCH /v1/campaigns/a", waves, "If-Match: "+current, "Idempotency-Key: k").is(200)
	assert.True(t, s.do("PATCH /v1/campaigns/a", waves, "If-Match: "+current, "Idempotency-Key: k").is(200).replayed())
}

func TestWithdrawingReturnsTheCodesThatWereNotIssued(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/pool", `{"codes":"pool"}`).is(201)
	s.do("POST /v1/campaigns/pool/codes", "code\nQX-0001\nqx-0002\nQX-0003\n", "Content-Type: text/csv").is(200)
	s.win("u", "pool")
	for range 2 {
		got := as[wire.Withdrawal](s.do("DELETE /v1/campaigns/pool/codes", "", "Idempotency-Key: k").is(200))
		assert.Equal(t, wire.Withdrawal{Withdrawn: 2, Codes: []string{"qx-0002", "QX-0003"}}, got)
	}
	assert.JSONEq(t, `{"withdrawn":0,"codes":[]}`, s.do("DELETE /v1/campaigns/pool/codes", "").is(200).text)
}
