package api_test

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
)

func encoded(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestALayoutThatAListOfTicketsWouldIgnoreIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.do("PUT /v1/sequences/s", "").is(201)
	for _, query := range []string{"states=done", "format=jsonl&columns=id"} {
		s.do("GET /v1/sequences/s/tickets?"+query, "").refused(400, "invalid")
	}
}

func TestTicketsComeBackUnchangedFromCSV(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.do("PUT /v1/sequences/s", "").is(201)
	failures := []string{
		"retry 1\r2 failed", "  padded  ", "\tindented\n", "one\r\ntwo\n\nthree\r", "\u00a0x\u200b", "a\n\ufeffb",
		"x;=1+1;", "a\t@b\n-c\r+d", "x;'=1", " =1 ", `="007"`, "' ",
	}
	for _, failure := range failures {
		s.do("POST /v1/sequences/s/tickets", `{"queue":" q ","parent":" p","payload":[1,-2]}`).is(201)
		claim := as[wire.Claim](s.do("POST /v1/sequences/s/claims", `{"queue":" q "}`).is(200))
		action := wire.TicketAction{Claim: claim.Claim, Error: failure, Final: true}
		s.do("POST /v1/sequences/s/tickets/"+claim.Ticket.ID+"/fail", encoded(t, action)).is(200)
	}
	list := func(sequence string) []wire.Ticket {
		tickets := as[wire.TicketPage](s.do("GET /v1/sequences/"+sequence+"/tickets", "").is(200)).Items
		for n := range tickets {
			tickets[n].Worker = "" // an export leaves it out
		}
		return tickets
	}
	for delimiter, others := range map[string]string{"comma": ";\t", "semicolon": ",\t", "tab": ",;"} {
		exported := s.do("GET /v1/sequences/s/tickets?delimiter="+delimiter, "").is(200).text
		assert.NotRegexp(t, formulaStart(others), exported)
		s.do("PUT /v1/sequences/"+delimiter, "").is(201)
		s.do("POST /v1/sequences/"+delimiter+"/import", exported).is(200)
		assert.Equal(t, list("s"), list(delimiter), delimiter)
	}

	exported := s.do("GET /v1/sequences/s/tickets?columns=id,ticket.error,payload", "").text
	rows, err := csv.NewReader(strings.NewReader(exported)).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, []string{"T2", "  padded  ", "[1,-2]"}, rows[1], "another program reads them too")
	assert.Equal(t, "retry 1\r2 failed", rows[0][1])
}
