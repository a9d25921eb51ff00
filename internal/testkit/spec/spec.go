// Package spec holds the messages between tests and integration/speccheck, the program that checks their traffic
// against openapi.yaml.
//
// The messages are gob values on the program's standard input and output. It first writes a []Operation. Then it
// answers each []Exchange with a []string, which has one entry for each way in which they break the document.
package spec

import (
	"net/http"
	"strings"
)

// Operation is what tests need to know of an operation in openapi.yaml.
type Operation struct {
	ID, Method, Path        string
	Roles                   []string
	QueryParameters         []string
	TakesBody, RequiresBody bool
}

// Route returns the method and the path, as in "GET /v1/campaigns/{id}".
func (o Operation) Route() string { return o.Method + " " + o.Path }

// Exchange is a request and its response. It holds only the bodies that are JSON.
type Exchange struct {
	Method, URL   string
	RequestHeader http.Header
	SendsJSON     bool
	RequestBody   []byte

	Status         int
	ResponseHeader http.Header
	ResponseBody   []byte
}

// Failed reports whether the response is an error.
func (e Exchange) Failed() bool { return e.Status >= http.StatusBadRequest }

// GetsJSON reports whether the response has to be JSON.
func (e Exchange) GetsJSON() bool {
	return e.Failed() || strings.HasSuffix(e.ResponseHeader.Get("Content-Type"), "/json")
}
