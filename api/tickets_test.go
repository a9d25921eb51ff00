package api_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
)

const plainText = "Content-Type: text/plain"

func TestATicketsLifeOverHTTP(t *testing.T) {
	s := newSite(t, api.Config{})
	const seq = "/v1/sequences/s"
	s.do("POST "+seq+"/tickets", "").refused(404, "not_found")
	s.do("PUT "+seq, "").is(201)
	s.do("PUT "+seq, `{"prefix":"T","start":1,"max_attempts":3}`).is(200)
	s.do("POST "+seq+"/claims", "").is(204)
	for _, payload := range []string{`{"n":9223372036854775807,"x":1.10,"s":"\u00e9<"}`, `{}`, `null`, `""`} {
		assert.Contains(t, s.do("POST "+seq+"/tickets", `{"payload":`+payload+`}`).is(201).text, `"payload":`+payload)
	}
	s.do("POST "+seq+"/tickets", `{"fingerprint":["a"],"labels":["l"]}`).is(201)
	assert.Equal(t, "T5", as[wire.Ticket](s.do("POST "+seq+"/tickets", `{"fingerprint":["a"]}`).is(200)).ID)

	for verb, state := range map[string]string{
		"release": "waiting", "fail": "waiting", "extend": "claimed", "complete": "done",
	} {
		claim := as[wire.Claim](s.do("POST "+seq+"/claims", `{"worker":"w"}`).is(200))
		path := "POST " + seq + "/tickets/" + claim.Ticket.ID + "/" + verb
		s.do(path, `{"claim":"another"}`).refused(409, "lease_lost")
		after := s.do(path, `{"claim":"`+claim.Claim+`"}`).is(200)
		assert.EqualValues(t, state, as[wire.Ticket](after).State)
		assert.NotContains(t, after.text, claim.Claim)
	}
	s.do("POST "+seq+"/tickets/T5/cancel", "").is(200)
	assert.EqualValues(t, "cancelled",
		as[wire.TicketPage](s.do("GET "+seq+"/tickets?label=l", "").is(200)).Items[0].State)
	assert.Equal(t, wire.Counts{Waiting: 2, Claimed: 1, Done: 1, Cancelled: 1},
		as[wire.Sequence](s.do("GET "+seq, "").is(200)).Counts)
	assert.JSONEq(t, s.do("GET "+seq+"/tickets/T5", "").is(200).text,
		s.do("GET "+seq+"/tickets?format=jsonl&label=l", "").is(200).text)
	assert.JSONEq(t, `{"purged":2}`, s.do("POST "+seq+"/purge", `{"before":"2999-01-01T00:00:00Z"}`).is(200).text)
	assert.True(t, as[wire.Audit](s.do("GET "+seq+"/audit", "").is(200)).OK)

	mapping := "?delimiter=|&columns=id,note,state,-&states=" + url.QueryEscape("대기:waiting,완료:done")
	first := s.do("POST "+seq+"/import"+mapping, "T9|메모|완료|x\r\n", plainText, "Idempotency-Key: k").is(200)
	assert.EqualValues(t, 10, as[wire.TicketImport](first).Next)
	assert.Equal(t, first.text,
		s.do("POST "+seq+"/import"+mapping, "T9|메모|완료|x\r\n", plainText, "Idempotency-Key: k").text)
	assert.Equal(t, "T9|메모|완료|\n", s.do("GET "+seq+"/tickets"+mapping+"&state=done", "").is(200).text)

	s.rejects([]badRequest{
		{"GET " + seq + "/tickets/T1738200000123_4821", "", "id"}, {"GET " + seq + "/tickets?format=xml", "", "format"},
		{"POST " + seq + "/tickets", `{"payload":` + strings.Repeat("[", 20000) + `}`, "payload"},
		{"POST " + seq + "/tickets", `{"payload":"` + strings.Repeat("x", 300<<10) + `"}`, "payload"},
		{"POST " + seq + "/import?dryrun=true", "id\nT99", "dryrun"}, {"POST " + seq + "/purge", "", "before"},
		{"PUT /v1/sequences/t", `{"prefix":"T1"}`, "prefix"}, {"PUT /v1/sequences/t", `{"start":0}`, "start"},
	})
}
