package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
)

func TestFailTakesAnyTraceback(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.do("PUT /v1/sequences/s", "").is(http.StatusCreated)
	for text, want := range map[string]string{
		`\u001b[31mred\u001b[0m`:                             "^red$",
		`half of a pair \udc80`:                              "^half of a pair \ufffd$",
		"a stray byte \xff":                                  "^a stray byte \ufffd$",
		"Traceback" + strings.Repeat("x", 7000) + "KeyError": "^Tracebackx+\n…\nx+KeyError$",
	} {
		s.do("POST /v1/sequences/s/tickets", "").is(http.StatusCreated)
		claim := as[wire.Claim](s.do("POST /v1/sequences/s/claims", ""))
		const form = `{"claim": "%s", "final": true, "error": "%s", "result": 9007199254740993}`
		body := fmt.Sprintf(form, claim.Claim, text)
		got := as[wire.Ticket](s.do("POST /v1/sequences/s/tickets/"+claim.Ticket.ID+"/fail", body).is(http.StatusOK))
		assert.EqualValues(t, "failed", got.State)
		assert.Regexp(t, want, got.Error)
		assert.Equal(t, "9007199254740993", string(got.Result))
	}
}
