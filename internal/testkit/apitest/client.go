// Package apitest runs servers for tests, and holds their traffic to openapi.yaml.
package apitest

import (
	"bytes"
	"io"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/spec"
)

// maxUnchecked is how many exchanges a client saves up, so that few of its requests wait for the checker.
const maxUnchecked = 256

// HTTPClient returns a client that fails the test, at the latest when it ends, if a response or a request
// that succeeded does not match openapi.yaml.
func HTTPClient(t testing.TB) *http.Client {
	r := &recorder{t: t, checker: sharedChecker(), next: &http.Transport{MaxIdleConnsPerHost: 512}}
	t.Cleanup(r.close)
	return &http.Client{Transport: r}
}

// Client returns a typed client on [HTTPClient].
func Client(t testing.TB, config client.Config) *client.Client {
	t.Helper()
	config.HTTPClient = HTTPClient(t)
	c, err := client.New(config)
	require.NoError(t, err)
	return c
}

// recorder is a transport that copies its traffic to the checker.
type recorder struct {
	t       testing.TB
	checker *checker
	next    *http.Transport

	mu        sync.Mutex
	unchecked []spec.Exchange
	// isClosed has each exchange checked at once, since the test's other cleanups may still send requests.
	isClosed bool
}

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	exchange := spec.Exchange{
		Method:         request.Method,
		URL:            request.URL.String(),
		RequestHeader:  request.Header.Clone(),
		SendsJSON:      request.GetBody != nil && request.Header.Get("Content-Type") == "application/json",
		Status:         response.StatusCode,
		ResponseHeader: response.Header.Clone(),
	}
	if exchange.SendsJSON {
		if exchange.RequestBody, err = requestBody(request); err != nil {
			r.t.Errorf("reading a request again: %v", err)
		}
	}
	if exchange.GetsJSON() {
		exchange.ResponseBody, err = io.ReadAll(response.Body)
		_ = response.Body.Close()
		if err != nil {
			return nil, err
		}
		response.Body = io.NopCloser(bytes.NewReader(exchange.ResponseBody))
	}
	r.check(r.save(exchange))
	return response, nil
}

func requestBody(request *http.Request) ([]byte, error) {
	body, err := request.GetBody()
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	return io.ReadAll(body)
}

// save adds an exchange, and returns those that are due to be checked.
func (r *recorder) save(exchange spec.Exchange) (due []spec.Exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unchecked = append(r.unchecked, exchange)
	if r.isClosed || len(r.unchecked) == maxUnchecked {
		due, r.unchecked = r.unchecked, nil
	}
	return due
}

func (r *recorder) close() {
	r.next.CloseIdleConnections()
	r.mu.Lock()
	due := r.unchecked
	r.unchecked, r.isClosed = nil, true
	r.mu.Unlock()
	r.check(due)
}

func (r *recorder) check(exchanges []spec.Exchange) {
	if len(exchanges) == 0 {
		return
	}
	faults, err := r.checker.check(exchanges)
	if err != nil {
		r.t.Errorf("checking traffic against openapi.yaml: %v", err)
	}
	for _, fault := range faults {
		r.t.Error(fault)
	}
}
