// Package apitest runs servers for tests, and holds their traffic to openapi.yaml.
package apitest

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/client"
)

// Root returns the directory of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Specification returns openapi.yaml, checked. Its objects are closed here,
// so that a field which the document lacks fails a test.
var Specification = sync.OnceValue(func() *openapi3.T {
	document, err := openapi3.NewLoader().LoadFromFile(filepath.Join(Root(), "api", "openapi.yaml"))
	if err == nil {
		err = document.Validate(context.Background())
	}
	if err != nil {
		panic(err)
	}
	for _, schema := range document.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	return document
})

var router = sync.OnceValue(func() routers.Router {
	r, err := gorillamux.NewRouter(Specification())
	if err != nil {
		panic(err)
	}
	return r
})

// Operation returns the method and documented path of a request, or "" if it has none.
func Operation(request *http.Request) string {
	route, _, err := router().FindRoute(request)
	if err != nil {
		return ""
	}
	return route.Method + " " + route.Path
}

type validator struct {
	t    testing.TB
	next *http.Transport
}

// HTTPClient returns a client that fails the test if a response, or a request
// that succeeded, does not match openapi.yaml.
func HTTPClient(t testing.TB) *http.Client {
	transport := &http.Transport{MaxIdleConnsPerHost: 512}
	t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: validator{t, transport}}
}

// Client returns a typed client on [HTTPClient].
func Client(t testing.TB, config client.Config) *client.Client {
	t.Helper()
	config.HTTPClient = HTTPClient(t)
	c, err := client.New(config)
	require.NoError(t, err)
	return c
}

func (v validator) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := v.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	route, params, err := router().FindRoute(request)
	if err != nil {
		if response.StatusCode < http.StatusBadRequest && request.Method != http.MethodOptions {
			v.t.Errorf("%s %s is served but not documented", request.Method, request.URL.Path)
		}
		return response, nil
	}
	input := &openapi3filter.RequestValidationInput{Request: request.Clone(context.Background()), PathParams: params, Route: route, Options: &openapi3filter.Options{
		AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true, IncludeResponseStatus: true,
		ExcludeRequestBody:  !sendsJSON(request, route.Operation),
		ExcludeResponseBody: !strings.HasSuffix(response.Header.Get("Content-Type"), "/json") && response.StatusCode < http.StatusBadRequest,
	}}
	if input.Request.Body = nil; !input.Options.ExcludeRequestBody {
		input.Request.Body, _ = request.GetBody()
	}
	if response.StatusCode < http.StatusBadRequest {
		if err := openapi3filter.ValidateRequest(context.Background(), input); err != nil {
			v.t.Errorf("an accepted request breaks openapi.yaml: %v", err)
		}
	}
	v.checkHeaders(route.Operation, response)
	if input.Options.ExcludeResponseBody {
		return response, nil
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	output := &openapi3filter.ResponseValidationInput{RequestValidationInput: input, Status: response.StatusCode, Header: response.Header, Options: input.Options}
	if err := openapi3filter.ValidateResponse(context.Background(), output.SetBodyBytes(body)); err != nil {
		v.t.Errorf("the response to %s %s breaks openapi.yaml: %v", request.Method, request.URL.Path, err)
	}
	v.checkCode(route.Operation, response, body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// sendsJSON is false for an upload, as the server reads a file whatever its Content-Type.
func sendsJSON(request *http.Request, operation *openapi3.Operation) bool {
	const jsonType = "application/json"
	takesJSON := operation.RequestBody != nil && operation.RequestBody.Value.Content[jsonType] != nil
	return takesJSON && request.GetBody != nil && request.Header.Get("Content-Type") == jsonType
}
