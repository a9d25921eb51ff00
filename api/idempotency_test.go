package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api/wire"
)

const sameKey = "Idempotency-Key: job-1"

func TestAReplyWithASecretIsReplayedOnlyToItsOwnAPIKey(t *testing.T) {
	t.Parallel()
	config := secured()
	config.KeysFile = keysFile(t,
		`{"name": "ops", "role": "admin", "key": "the first key of ops"}`,
		`{"name": "ops", "role": "admin", "key": "the second key of ops"}`)
	s := newSite(t, config)
	secondServer := s.another(config)
	for name, pair := range map[string][2]string{
		"environment": {asAdmin, bearer(oldAdminKey)},
		"one-name":    {bearer("the first key of ops"), bearer("the second key of ops")},
	} {
		mine, theirs := pair[0], pair[1]
		s.do("PUT /v1/campaigns/"+name, `{"stock":1}`, mine).is(201)
		for line, body := range map[string]string{
			"POST /v1/leases?namespace=" + name:    `{"keys":["k"],"ttl":"1h"}`,
			"POST /v1/campaigns/" + name + "/lock": `{"ttl":"1h"}`,
		} {
			first := as[wire.Lease](s.do(line, body, mine, sameKey).is(201))
			assert.Equal(t, 409, s.do(line, body, theirs, sameKey).status, line)
			assert.Equal(t, first.ID, as[wire.Lease](secondServer.do(line, body, mine, sameKey).is(201)).ID)
		}

		sequence := " /v1/sequences/" + name
		s.do("PUT"+sequence, "", mine).is(201)
		for range 2 {
			s.do("POST"+sequence+"/tickets", "", mine).is(201)
		}
		claim := func(as string) answer { return s.do("POST"+sequence+"/claims", `{"ttl":"1h"}`, as, sameKey).is(200) }
		first, other := as[wire.Claim](claim(mine)), as[wire.Claim](claim(theirs))
		assert.Equal(t, "T2", other.Ticket.ID)
		assert.NotEqual(t, first.Claim, other.Claim)
		assert.Equal(t, first.Claim, as[wire.Claim](claim(mine)).Claim)
	}
	tooLong := "Idempotency-Key: " + strings.Repeat("k", 256)
	s.do("POST /v1/leases", `{"keys":["k"]}`, asAdmin, tooLong).refused(400, "invalid")
}

func TestARetryAfterARotationOfAPIKeysTakesEffectOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/a", `{"stock":9,"per_user_limit":0}`, asAdmin).is(201)
	s.do("PUT /v1/sequences/s", "", asAdmin).is(201)
	for line, body := range map[string]string{
		"POST /v1/coupons?campaign=a":  `{"user":"u"}`,
		"POST /v1/reservations":        `{"user":"v","campaigns":["a"]}`,
		"POST /v1/campaigns/a/stock":   `{"add":1}`,
		"POST /v1/sequences/s/tickets": "",
	} {
		first := s.do(line, body, bearer(oldAdminKey), sameKey)
		assert.True(t, s.do(line, body, asAdmin, sameKey).is(first.status).replayed(), line)
	}
}
