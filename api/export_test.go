package api

import "net/http"

// RouteCount returns how many routes are served.
func RouteCount() int { return len(routes) }

// WithPanicRoute adds GET /panic to the servers made before restore is called.
func WithPanicRoute() (restore func()) {
	routes = append(routes, route{http.MethodGet, "/panic", shopper, work, func(*exchange) error { panic("on purpose") }})
	return func() { routes = routes[:len(routes)-1] }
}

// WithNoPromptRefusals has the servers made before restore is called hold back every refusal.
func WithNoPromptRefusals() (restore func()) {
	usual := promptRefusals
	promptRefusals = 0
	return func() { promptRefusals = usual }
}
