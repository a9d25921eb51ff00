package api

import "net/http"

// RouteCount returns how many routes are served.
func RouteCount() int { return len(routes) }

// WithPanicRoute adds GET /panic to the servers made before restore is called.
func WithPanicRoute() (restore func()) {
	routes = append(routes, route{http.MethodGet, "/panic", shopper, work, func(*exchange) error { panic("on purpose") }})
	return func() { routes = routes[:len(routes)-1] }
}
