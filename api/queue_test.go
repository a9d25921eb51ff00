package api_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/firstcome-go/firstcome/api"
)

func TestTheQueueForWorkGrowsWhileConnectionsAreToSpare(t *testing.T) {
	for name, c := range map[string]struct{ maxConns, queued int }{
		"to three quarters of the connections": {maxConns: 40, queued: 29},
		"to eight for each slot in any case":   {maxConns: 10, queued: 8},
	} {
		t.Run(name, func(t *testing.T) {
			done := make(chan struct{})
			restore := api.WithSlowRoute(done)
			limits := api.Limits{MaxInflight: 1, MaxConns: c.maxConns, MaxConnsPerIP: api.Unlimited}
			s := newSite(t, api.Config{Limits: limits})
			restore()
			s.http = &http.Client{Timeout: time.Minute} // the usual one refuses a route that is not documented
			defer s.http.CloseIdleConnections()

			var answers []<-chan answer
			for n := range c.queued + 1 {
				answers = append(answers, s.later("GET /slow", ""))
				s.awaitMetric(`inflight{class="work",listener="public"} 1`)
				s.awaitMetric(fmt.Sprintf(`queued{class="work",listener="public"} %d`, n))
			}
			s.do("GET /v1/campaigns", "").refused(503, "overloaded")

			close(done)
			for _, queued := range answers {
				(<-queued).is(204)
			}
			s.awaitIdle()
		})
	}
}
