package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
)

// witness is a test that collects its failures.
type witness struct {
	*testing.T
	failures string
}

func (w *witness) Error(args ...any) { w.failures += fmt.Sprintln(args...) }

// canned is a request, and the response that a server gives to it.
type canned struct {
	route, request   string
	status           int
	header, response string
}

// failures returns what apitest.HTTPClient makes of the exchange.
func (c canned) failures(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if c.status >= http.StatusBadRequest {
			w.Header().Set("Content-Type", "application/problem+json")
		}
		w.Header().Set(cmp.Or(c.header, "Vary"), "x")
		w.WriteHeader(c.status)
		_, _ = io.WriteString(w, c.response)
	}))
	defer server.Close()
	var w witness
	t.Run(c.route, func(t *testing.T) {
		w.T = t
		method, path, _ := strings.Cut(c.route, " ")
		request, err := http.NewRequest(method, server.URL+path, strings.NewReader(c.request))
		require.NoError(t, err)
		request.Header.Set("Content-Type", "application/json")
		response, err := apitest.HTTPClient(&w).Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
	})
	return w.failures
}

func TestTrafficThatBreaksTheDocumentFailsItsTest(t *testing.T) {
	const (
		audit = "GET /v1/campaigns/a/audit"
		sound = `{"ok":true,"checked":0,"problems":[]}`
	)
	assert.Empty(t, canned{route: audit, status: 200, response: sound}.failures(t))
	for failure, exchange := range map[string]canned{
		"served but not documented":  {route: "GET /v1/other", status: 200, response: sound},
		"gave the status 202":        {route: audit, status: 202, response: sound},
		"gave the header X-Other":    {route: audit, status: 200, header: "X-Other", response: sound},
		"the response breaks":        {route: audit, status: 200, response: `{"other":1,` + sound[1:]},
		"gave the error sold_out":    {route: audit, status: 409, response: `{"code":"sold_out"}`},
		"is not a problem":           {route: audit, status: 500, response: "oops"},
		"an accepted request breaks": {route: "PUT /v1/campaigns/a", request: `{"stock":"x"}`, status: 201},
	} {
		assert.Contains(t, exchange.failures(t), failure)
	}
}
