package api

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
)

// inputs are what a route reads from a request, besides its path. Anything else would be ignored, and is refused.
type inputs struct {
	query []string
	// lists are those of query that may be given several times.
	lists        []string
	takesBody    bool
	takesIfMatch bool
}

// checkInputs refuses what the route would ignore. The caller meant something by it, such as a dry run,
// another namespace or a filter, and would get something else.
func (r *request) checkInputs(known *inputs) error {
	method := r.gin.Request.Method
	isRead := method == http.MethodGet || method == http.MethodHead
	r.parseQuery()
	if r.err != nil {
		return r.err
	}
	for name, values := range r.values {
		switch {
		case isRead && strings.HasPrefix(name, "_"): // a browser's way around a cache
		case name == "namespace" && r.repeatsNamespaceOfLease(values):
		case !slices.Contains(known.query, name):
			return unknownParameter(name, known.query)
		case len(values) > 1 && !slices.Contains(known.lists, name):
			return fault.Field(name, "is given %d times", len(values))
		}
	}
	if !known.takesBody && r.content != nil && !saysNothing(r.content.Bytes()) {
		return fault.Field("body", "must be empty, as this route reads none")
	}
	if isRead {
		return nil
	}
	return r.checkConditions(known)
}

// repeatsNamespaceOfLease holds if the route is a lease's, and the caller names the namespace that its id does.
// A caller that names its namespace in every request could otherwise take a lease, but neither keep nor release it.
func (r *request) repeatsNamespaceOfLease(named []string) bool {
	if subjectOf(r.gin.FullPath()) != aLease || len(named) != 1 {
		return false
	}
	id, err := lease.ParseID("id", r.param("id"))
	return err == nil && id.Namespace == cmp.Or(named[0], check.DefaultNamespace)
}

// checkConditions refuses a write that would go ahead whether or not its condition holds.
func (r *request) checkConditions(known *inputs) error {
	const unchecked = "is not a condition that this route can check"
	switch {
	case r.header("If-Match") != "" && !known.takesIfMatch:
		return fault.Field("If-Match", unchecked)
	case r.header("If-None-Match") != "" && r.gin.Request.Method != http.MethodPut: // a PUT never overwrites
		return fault.Field("If-None-Match", unchecked)
	case r.header("If-Unmodified-Since") != "":
		return fault.Field("If-Unmodified-Since", unchecked)
	}
	return nil
}

func unknownParameter(name string, known []string) error {
	takes := "none"
	if len(known) > 0 {
		takes = strings.Join(known, ", ")
	}
	return fault.Field(shortName(name), "is not a parameter of this route, which takes %s", takes)
}

// saysNothing holds for the bodies that HTTP libraries send when they are given none.
func saysNothing(body []byte) bool {
	text := bytes.TrimSpace(body)
	if members, isObject := bytes.CutPrefix(text, []byte("{")); isObject {
		return string(bytes.TrimSpace(members)) == "}"
	}
	return len(text) == 0 || string(text) == "null"
}
