package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"github.com/firstcome-go/firstcome/internal/testkit/spec"
)

var (
	errorRow   = regexp.MustCompile("(?m)^\\| `(\\w+)` \\|")
	quotedCode = regexp.MustCompile("`(\\w+)`")
)

// document is openapi.yaml.
type document struct {
	*openapi3.T
	router routers.Router
	// These are the codes of its two tables of errors: those that any operation can give, and those that an
	// operation must list.
	commonErrors, particularErrors []string
}

// load reads and validates the document. It closes its objects, so that a field which it lacks fails a test.
func load(path string) (*document, error) {
	parsed, err := openapi3.NewLoader().LoadFromFile(path)
	if err != nil {
		return nil, err
	}
	if err := parsed.Validate(context.Background()); err != nil {
		return nil, err
	}
	for _, schema := range parsed.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	router, err := gorillamux.NewRouter(parsed)
	if err != nil {
		return nil, err
	}
	common, particular, _ := strings.Cut(parsed.Info.Description, "An operation gives one of these only if")
	return &document{parsed, router, captures(errorRow, common), captures(errorRow, particular)}, nil
}

func (d *document) summaries() []spec.Operation {
	var summaries []spec.Operation
	for path, item := range d.Paths.Map() {
		for method, operation := range item.Operations() {
			summary := spec.Operation{ID: operation.OperationID, Method: method, Path: path, Roles: roles(operation)}
			if body := operation.RequestBody; body != nil {
				summary.TakesBody, summary.RequiresBody = true, body.Value.Required
			}
			for _, parameter := range slices.Concat(item.Parameters, operation.Parameters) {
				if parameter.Value.In == openapi3.ParameterInQuery {
					summary.QueryParameters = append(summary.QueryParameters, parameter.Value.Name)
				}
			}
			summaries = append(summaries, summary)
		}
	}
	return summaries
}

func roles(operation *openapi3.Operation) []string {
	listed, _ := operation.Extensions["x-roles"].([]any)
	var names []string
	for _, role := range listed {
		names = append(names, fmt.Sprint(role))
	}
	return names
}

// listedErrors returns the codes in the last paragraph of an operation's description, after "Errors:".
func listedErrors(operation *openapi3.Operation) []string {
	_, list, _ := strings.Cut(operation.Description, "\nErrors: ")
	return captures(quotedCode, list)
}

func captures(pattern *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}
