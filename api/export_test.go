package api

import (
	"net/http"
	"time"
)

// RouteCount returns how many routes are served.
func RouteCount() int { return len(routes) }

// WithPanicRoute adds GET /panic to the servers made before restore is called.
func WithPanicRoute() (restore func()) {
	panics := func(*exchange) error { panic("on purpose") }
	routes = append(routes, route{http.MethodGet, "/panic", shopper, work, panics})
	return func() { routes = routes[:len(routes)-1] }
}

// WithNoPromptRefusals has the servers made before restore is called hold back every refusal.
func WithNoPromptRefusals() (restore func()) {
	usual := promptRefusals
	promptRefusals = 0
	return func() { promptRefusals = usual }
}

// WithSlowRoute adds GET /slow to the servers made before restore is called, and lets their requests queue for
// an hour. A request to it keeps its work slot until done is closed.
func WithSlowRoute(done <-chan struct{}) (restore func()) {
	routes = append(routes, route{http.MethodGet, "/slow", shopper | service, work, func(x *exchange) error {
		select {
		case <-done:
		case <-x.Done():
		}
		return x.noContent(nil)
	}})
	usual := maxQueueWait
	maxQueueWait = time.Hour
	return func() {
		routes = routes[:len(routes)-1]
		maxQueueWait = usual
	}
}
