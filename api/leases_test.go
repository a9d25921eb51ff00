package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestLeasesWorkThroughAnyServer(t *testing.T) {
	s := newSite(t, api.Config{})
	other := s.another(api.Config{})
	const acquire, ask = "POST /v1/leases?namespace=n", `{"keys":["b","a"],"ttl":"1m","owner":"first"}`
	lease := as[wire.Lease](s.do(acquire, ask, "Idempotency-Key: k").is(201))
	again := other.do(acquire, ask, "Idempotency-Key: k").is(201)
	assert.True(t, again.replayed())
	assert.Equal(t, lease.ID, as[wire.Lease](again).ID)
	other.do(acquire, `{"keys":["c"]}`, "Idempotency-Key: k").refused(422, "key_reused")
	other.do(acquire, `{"keys":["a"]}`).refused(409, "busy")
	other.do(acquire, `{"keys":["0"],"parent":"`+lease.ID+`"}`).refused(409, "lock_order")
	inner := as[wire.Lease](other.do(acquire, `{"keys":["a"],"parent":"`+lease.ID+`"}`).is(201))
	assert.Equal(t, lease.Tokens["a"], inner.Tokens["a"])
	s.do("DELETE /v1/leases/"+inner.ID, "").is(204)

	waiting := other.later(acquire, `{"keys":["a"],"wait":"1m","owner":"second"}`)
	var shown answer
	redistest.Eventually(t, "the queue", func() bool {
		shown = s.do("GET /v1/locks?namespace=n&key=a", "").is(200)
		return as[wire.Lock](shown).Waiting == 1
	})
	status := as[wire.Lock](shown)
	assert.Equal(t, "first second", status.Owner+" "+status.Queue[0].Owner)
	assert.Equal(t, lease.Tokens["a"], status.Token)
	assert.NotContains(t, shown.text, lease.ID[len(lease.ID)-20:])
	assert.Len(t, as[wire.LockPage](s.do("GET /v1/locks/held?namespace=n", "").is(200)).Items, 2)

	assert.Equal(t, lease.Tokens, as[wire.Lease](other.do("POST /v1/leases/"+lease.ID+"/renew", "").is(200)).Tokens)
	other.do("DELETE /v1/leases/"+lease.ID, "").is(204)
	s.do("DELETE /v1/leases/"+lease.ID, "").is(204)
	assert.Greater(t, as[wire.Lease]((<-waiting).is(201)).Tokens["a"], lease.Tokens["a"])
	s.do(acquire, ask, "Idempotency-Key: k").refused(409, "lease_lost")
	assert.False(t, as[wire.Lock](s.do("GET /v1/locks?namespace=n&key=b", "").is(200)).Held)
}

func TestALeaseOutlivesARedisThatLosesEverything(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	s := newSite(t, api.Config{})
	other := s.another(api.Config{})
	const acquire, ask = "POST /v1/leases", `{"keys":["k"],"ttl":"1m"}`
	lease := as[wire.Lease](s.do(acquire, ask).is(201))

	s.redis.Restart()
	s.another(api.Config{}).do(acquire, ask).refused(409, "busy")
	other.do(acquire, ask).refused(409, "busy")
	assert.Equal(t, lease.Tokens, as[wire.Lease](other.do("POST /v1/leases/"+lease.ID+"/renew", "").is(200)).Tokens)
	other.do("DELETE /v1/leases/"+lease.ID, "").is(204)
	assert.Greater(t, as[wire.Lease](s.do(acquire, ask).is(201)).Tokens["k"], lease.Tokens["k"])
}

func TestABadRequestForALeaseWritesNothing(t *testing.T) {
	s := newSite(t, api.Config{})
	const acquire = "POST /v1/leases"
	s.rejects([]badRequest{
		{acquire, `{}`, "keys"}, {acquire, `{"keys":[""]}`, "keys"}, {acquire, `{"keys":["a"],"ttl":"1ms"}`, "ttl"},
		{acquire, `{"keys":["a"],"parent":"x"}`, "parent"}, {acquire, `{"keys":["a"],"wait":"2h"}`, "wait"},
		{"GET /v1/locks", "", "key"},
	})
}

func TestSharesBoundsAndBreakingOverHTTP(t *testing.T) {
	s := newSite(t, api.Config{})
	const acquire = "POST /v1/leases"
	const ask = `{"shared":["r"],"permits":[{"key":"p","weight":2,"limit":3}],"max_hold":"1h","min_hold":"1m"}`
	lease := as[wire.Lease](s.do(acquire, ask, "Idempotency-Key: k").is(201))
	assert.True(t, s.do(acquire, ask, "Idempotency-Key: k").is(201).replayed())
	s.do(acquire, strings.Replace(ask, `"weight":2`, `"weight":1`, 1), "Idempotency-Key: k").refused(422, "key_reused")
	assert.Contains(t, s.do(acquire, ask).refused(409, "busy").Detail, `"p"`)
	s.do(acquire, `{"permits":[{"key":"p","weight":2,"limit":4}]}`).refused(409, "busy")
	s.do(acquire, `{"shared":["r"]}`).is(201)
	assert.Len(t, as[wire.Lock](s.do("GET /v1/locks?key=r", "").is(200)).Holders, 2)

	breaking := fmt.Sprintf(`{"key":"p","token":%d`, lease.Tokens["p"])
	assert.Positive(t, as[wire.Break](s.do("POST /v1/locks/break", breaking+"}").is(200)).Within)
	s.do("POST /v1/leases/"+lease.ID+"/renew", "").refused(409, "lease_lost")
	s.do(acquire, `{"keys":["p"]}`).refused(409, "busy")
	assert.NotEmpty(t, as[wire.Break](s.do("POST /v1/locks/break", breaking+`,"force":true}`).is(200)).Warning)
	s.do(acquire, `{"keys":["p"]}`).is(201)
}

func TestLeasesDowngradeChangeLimitsAndKeepSiblingsApartOverHTTP(t *testing.T) {
	s := newSite(t, api.Config{})
	const acquire = "POST /v1/leases"
	writer := as[wire.Lease](s.do(acquire, `{"keys":["k"],"ttl":"1h"}`).is(201))
	nested := `,"ttl":"1h","parent":"` + writer.ID + `"}`
	s.do(acquire, `{"shared":["k"]`+nested).is(201)
	s.do(acquire, `{"keys":["k"]`+nested).refused(409, "lock_order")
	s.do(acquire+"?namespace=later", `{"keys":["x"]`+nested).is(201)
	s.do(acquire, `{"keys":["l"]`+nested).refused(409, "lock_order")
	s.do("DELETE /v1/leases/"+writer.ID, "").is(204)
	s.do(acquire, `{"shared":["k"]}`).is(201)

	s.do(acquire, `{"permits":[{"key":"p","weight":1,"limit":5}],"ttl":"1h"}`).is(201)
	s.do(acquire, `{"permits":[{"key":"p","weight":1,"limit":2}],"ttl":"1h"}`).is(201)
	s.do(acquire, `{"permits":[{"key":"p","weight":1,"limit":5}]}`).refused(409, "busy")
}
