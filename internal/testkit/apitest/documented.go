package apitest

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-json-experiment/json"

	"github.com/firstcome-go/firstcome/api/wire"
)

// protocolHeaders belong to HTTP and CORS, so openapi.yaml does not list them.
var protocolHeaders = []string{
	"Access-Control-Allow-Origin", "Access-Control-Expose-Headers", "Connection", "Content-Length", "Content-Type",
	"Date", "Vary",
}

var (
	errorRow   = regexp.MustCompile("(?m)^\\| `(\\w+)` \\|")
	quotedCode = regexp.MustCompile("`(\\w+)`")
)

func captures(pattern *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// ErrorTables returns the codes of openapi.yaml's two tables of errors: those that any operation can give,
// and those that an operation must list.
func ErrorTables() (common, listed []string) {
	first, second, _ := strings.Cut(Specification().Info.Description, "An operation gives one of these only if")
	return captures(errorRow, first), captures(errorRow, second)
}

// ListedErrors returns the codes in the last paragraph of an operation's description, after "Errors:".
func ListedErrors(operation *openapi3.Operation) []string {
	_, list, _ := strings.Cut(operation.Description, "\nErrors: ")
	return captures(quotedCode, list)
}

// checkCode fails the test if a response is a problem that its operation is not documented to give.
func (v validator) checkCode(operation *openapi3.Operation, response *http.Response, body []byte) {
	if response.StatusCode < http.StatusBadRequest || response.Request.Method == http.MethodHead {
		return
	}
	var problem wire.Problem
	if err := json.Unmarshal(body, &problem); err != nil {
		v.t.Errorf("%s gave an error that is not a problem: %v", operation.OperationID, err)
		return
	}
	common, _ := ErrorTables()
	if !slices.Contains(common, problem.Code) && !slices.Contains(ListedErrors(operation), problem.Code) {
		v.t.Errorf("%s gave the error %s, which openapi.yaml does not list for it", operation.OperationID, problem.Code)
	}
}

// checkHeaders fails the test if a response has a status or a header that its operation does not document.
func (v validator) checkHeaders(operation *openapi3.Operation, response *http.Response) {
	documented := operation.Responses.Status(response.StatusCode)
	if documented == nil && response.StatusCode < http.StatusBadRequest {
		v.t.Errorf("%s gave the status %d, which openapi.yaml lacks", operation.OperationID, response.StatusCode)
		return
	}
	known := slices.Clone(protocolHeaders)
	for name := range cmp.Or(documented, operation.Responses.Default()).Value.Headers {
		known = append(known, http.CanonicalHeaderKey(name))
	}
	for name := range response.Header {
		if !slices.Contains(known, name) {
			v.t.Errorf("%s gave the header %s with the status %d, which openapi.yaml lacks",
				operation.OperationID, name, response.StatusCode)
		}
	}
}
