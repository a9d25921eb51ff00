package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"

	"github.com/firstcome-go/firstcome/internal/testkit/spec"
)

// protocolHeaders belong to HTTP and CORS, so openapi.yaml does not list them.
var protocolHeaders = []string{
	"Access-Control-Allow-Origin", "Access-Control-Expose-Headers", "Connection", "Content-Length", "Content-Type",
	"Date", "Vary",
}

// check returns an error if a response, or a request that succeeded, does not match the document.
func (d *document) check(e spec.Exchange) error {
	request, err := http.NewRequest(e.Method, e.URL, bytes.NewReader(e.RequestBody))
	if err != nil {
		return err
	}
	if e.RequestHeader != nil {
		request.Header = e.RequestHeader
	}
	route, params, err := d.router.FindRoute(request)
	if err != nil {
		if e.Failed() || e.Method == http.MethodOptions {
			return nil
		}
		return errors.New("is served but not documented")
	}
	input := &openapi3filter.RequestValidationInput{
		Request:    request,
		PathParams: params,
		Route:      route,
		Options: &openapi3filter.Options{
			AuthenticationFunc:    openapi3filter.NoopAuthenticationFunc,
			SkipSettingDefaults:   true,
			IncludeResponseStatus: true,
			ExcludeRequestBody:    !e.SendsJSON || !takesJSON(route.Operation),
		},
	}
	return errors.Join(
		checkRequest(input, e),
		checkHeaders(route.Operation, e),
		checkResponse(input, e),
		d.checkCode(route.Operation, e),
	)
}

// takesJSON is false for an upload, as the server reads a file whatever its Content-Type.
func takesJSON(operation *openapi3.Operation) bool {
	return operation.RequestBody != nil && operation.RequestBody.Value.Content["application/json"] != nil
}

func checkRequest(input *openapi3filter.RequestValidationInput, e spec.Exchange) error {
	if e.Failed() {
		return nil
	}
	if err := openapi3filter.ValidateRequest(context.Background(), input); err != nil {
		return fmt.Errorf("an accepted request breaks openapi.yaml: %w", err)
	}
	return nil
}

func checkResponse(input *openapi3filter.RequestValidationInput, e spec.Exchange) error {
	if !e.GetsJSON() {
		return nil
	}
	output := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input,
		Status:                 e.Status,
		Header:                 e.ResponseHeader,
		Options:                input.Options,
	}
	if err := openapi3filter.ValidateResponse(context.Background(), output.SetBodyBytes(e.ResponseBody)); err != nil {
		return fmt.Errorf("the response breaks openapi.yaml: %w", err)
	}
	return nil
}

// checkHeaders returns an error if a response has a status or a header that its operation does not document.
func checkHeaders(operation *openapi3.Operation, e spec.Exchange) error {
	documented := operation.Responses.Status(e.Status)
	if documented == nil && !e.Failed() {
		return fmt.Errorf("gave the status %d, which openapi.yaml lacks", e.Status)
	}
	known := slices.Clone(protocolHeaders)
	for name := range cmp.Or(documented, operation.Responses.Default()).Value.Headers {
		known = append(known, http.CanonicalHeaderKey(name))
	}
	for name := range e.ResponseHeader {
		if !slices.Contains(known, name) {
			return fmt.Errorf("gave the header %s with the status %d, which openapi.yaml lacks", name, e.Status)
		}
	}
	return nil
}

// checkCode returns an error if a response is a problem that its operation is not documented to give.
func (d *document) checkCode(operation *openapi3.Operation, e spec.Exchange) error {
	if !e.Failed() || e.Method == http.MethodHead {
		return nil
	}
	var problem struct {
		Code string `json:"code"`
	}
	if err := json.Unmarshal(e.ResponseBody, &problem); err != nil {
		return fmt.Errorf("gave an error that is not a problem: %w", err)
	}
	if !slices.Contains(d.commonErrors, problem.Code) && !slices.Contains(listedErrors(operation), problem.Code) {
		return fmt.Errorf("gave the error %s, which openapi.yaml does not list for it", problem.Code)
	}
	return nil
}
