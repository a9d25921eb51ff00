package api_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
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

func TestShoppersQueuedFromOneAddressLeaveItRoomToRenew(t *testing.T) {
	const perAddress, mayStay = 20, 15
	done := make(chan struct{})
	restore := api.WithSlowRoute(done)
	config := secured()
	config.Limits = api.Limits{MaxInflight: 1, MaxConns: 2 * perAddress}
	s := newSite(t, config)
	restore()
	lease := as[wire.Lease](s.admin().do("POST /v1/leases", `{"keys":["k"],"ttl":"1m"}`, asAdmin).is(201))
	s.http = &http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

	var answers []<-chan answer
	for n := range mayStay {
		answers = append(answers, s.later("GET /slow", "", asShopper(fmt.Sprint(n))))
		s.awaitMetric(`inflight{class="work",listener="public"} 1`)
		s.awaitMetric(fmt.Sprintf(`queued{class="work",listener="public"} %d`, n))
	}
	for range perAddress - mayStay {
		s.do("GET /v1/campaigns", "", asShopper("late")).refused(503, "overloaded")
		s.awaitMetric(fmt.Sprintf(`connections{listener="public"} %d`, mayStay))
	}
	s.do("POST /v1/leases/"+lease.ID+"/renew", "", asService).is(200)

	close(done)
	for _, queued := range answers {
		(<-queued).is(204)
	}
	s.awaitIdle()
}
