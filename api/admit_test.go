package api_test

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func (s *site) admin() *site {
	door := *s
	door.url = s.adminURL
	return &door
}

var heldSlots = regexp.MustCompile(`firstcome_(inflight|queued|users_inflight|budget_bytes)\S* [1-9]`)

func (s *site) awaitIdle() {
	redistest.Eventually(s.t, "every slot", func() bool {
		return !heldSlots.MatchString(s.admin().do("GET /metrics", "").is(200).text)
	})
}

func TestSlotsComeBackAfterPanics(t *testing.T) {
	defer api.WithPanicRoute()()
	config := secured()
	config.Limits = api.Limits{MaxInflight: 1, MaxInflightPerUser: 1}
	s := newSite(t, config)
	for range 3 {
		s.do("GET /panic", "", asShopper("u")).refused(500, "internal")
	}
	s.awaitIdle()
}

func TestWaitersCrowdOutNeitherWorkNorReleases(t *testing.T) {
	limits := api.Limits{MaxInflight: 1, MaxInflightPerUser: 1, MaxConns: 12, MaxConnsPerIP: api.Unlimited}
	s := newSite(t, api.Config{Limits: limits})
	s.do("PUT /v1/campaigns/a", `{"stock":99}`).is(201)
	lease := as[wire.Lease](s.do("POST /v1/campaigns/a/lock", `{"ttl":"1m"}`).is(201))
	var line []<-chan answer
	for n := range 9 {
		line = append(line, s.later("POST /v1/coupons?campaign=a", fmt.Sprintf(`{"user":"%d"}`, n)))
		s.admin().awaitLine("a", int64(n+1))
	}
	redistest.Eventually(t, "all to wait", func() bool {
		metrics := s.admin().do("GET /metrics", "").text
		return regexp.MustCompile(`inflight{class="waiting",listener="public"} 9\n`).MatchString(metrics)
	})
	s.do("POST /v1/coupons?campaign=a", `{"user":"0"}`).refused(429, "throttled")
	s.do("POST /v1/coupons?campaign=a", `{"user":"tenth"}`).refused(503, "overloaded")
	s.do("GET /v1/events?after=1&wait=1m", "").refused(503, "overloaded")
	assert.Contains(t, s.admin().do("GET /metrics", "").text,
		`firstcome_campaign_waiting{campaign="a",namespace="default"} 9`)
	s.do("POST /v1/leases/"+lease.ID+"/renew", "").is(200)
	s.do("DELETE /v1/leases/"+lease.ID, "").is(204)
	for _, done := range line {
		(<-done).is(201)
	}
	s.awaitIdle()
	metrics := s.admin().do("GET /metrics", "").text
	for _, want := range []string{
		`refusals_total{reason="waiting_full"} 2`, `requests_total{outcome="ok",route="POST /v1/coupons"} 9`,
		`campaign_remaining{campaign="a",namespace="default"} 90`, `wait_seconds_count{route="POST /v1/coupons"}`,
		`batch_size_count`,
	} {
		assert.Contains(t, metrics, "firstcome_"+want)
	}
	assert.NotContains(t, metrics, lease.ID)
}

func TestUsersBehindATrustedProxyAreToldApart(t *testing.T) {
	config := secured()
	config.Limits.IPRate = 0.001
	direct := newSite(t, config)
	config.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}
	proxied := direct.another(config)
	proxied.admin().do("PUT /v1/campaigns/a", `{"stock":5001,"public":true}`, asAdmin).is(201)
	proxied.admin().do("GET /v1/campaigns/a", "", asService).is(403)
	ask := func(s *site, n int) answer {
		return s.do("POST /v1/coupons?campaign=a", "", asShopper(fmt.Sprint(n)),
			fmt.Sprintf("X-Forwarded-For: 192.0.2.1, [2001:db8:%x::1]:%d", n, 1024+n))
	}
	var group sync.WaitGroup
	for worker := range 50 {
		group.Go(func() {
			for n := range 100 {
				assert.Equal(t, 201, ask(proxied, worker*100+n).status)
			}
		})
	}
	group.Wait()
	ask(direct, 5000).is(201)
	waits := map[string]bool{}
	for n := range 60 {
		refused := ask(direct, 5001+n)
		refused.refused(429, "throttled")
		waits[refused.header.Get("Retry-After")] = true
	}
	assert.Equal(t, map[string]bool{"1": true, "2": true, "3": true}, waits)
}

func TestShutdownLeavesNothingInALine(t *testing.T) {
	s := newSite(t, api.Config{})
	leaving := s.another(api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":9}`).is(201)
	s.do("PUT /v1/sequences/s", "").is(201)
	s.do("POST /v1/campaigns/a/lock", `{"ttl":"1m"}`).is(201)
	s.do("POST /v1/leases", `{"keys":["k"],"ttl":"1m"}`).is(201)
	poll := leaving.later("GET /v1/events?after=1&wait=1h", "")
	waiters := []<-chan answer{
		leaving.later("POST /v1/coupons?campaign=a", `{"user":"u","wait":"1h"}`),
		leaving.later("POST /v1/leases", `{"keys":["k"],"wait":"1h"}`),
		leaving.later("POST /v1/sequences/s/claims", `{"wait":"1h"}`),
	}
	redistest.Eventually(t, "all to wait", func() bool {
		metrics := leaving.do("GET /metrics", "").text
		return regexp.MustCompile(`inflight{class="waiting",listener="public"} 4\n`).MatchString(metrics)
	})
	leaving.stop()
	(<-poll).is(200)
	for _, done := range waiters {
		(<-done).refused(503, "unavailable")
	}
	assert.Zero(t, as[wire.Campaign](s.do("GET /v1/campaigns/a", "")).Waiting)
	assert.Zero(t, as[wire.Lock](s.do("GET /v1/locks?key=k", "")).Waiting)
}

func TestAFloodOfRefusalsIsHeldBackAndHoldsNoSlot(t *testing.T) {
	defer api.WithNoPromptRefusals()()
	s := newSite(t, api.Config{Limits: api.Limits{MaxInflight: 1, UserRate: 0.001}})
	s.do("PUT /v1/campaigns/a", `{"stock":9}`).is(201)
	s.do("POST /v1/coupons?campaign=a", `{"user":"bot"}`).is(201)
	held := s.later("POST /v1/coupons?campaign=a", `{"user":"bot"}`)
	redistest.Eventually(t, "the refusal to be held", func() bool {
		metrics := s.admin().do("GET /metrics", "").text
		return strings.Contains(metrics, `inflight{class="refused",listener="public"} 1`) &&
			strings.Contains(metrics, `inflight{class="work",listener="public"} 0`)
	})
	s.do("POST /v1/coupons?campaign=a", `{"user":"shopper"}`).is(201)
	(<-held).refused(429, "throttled")
	s.awaitIdle()
}

func TestWaitersFromOneAddressLeaveItRoomToRenew(t *testing.T) {
	t.Parallel()
	const perAddress, mayWait = 8, 6
	s := newSite(t, api.Config{Limits: api.Limits{MaxConns: 2 * perAddress}})
	s.admin().do("PUT /v1/campaigns/a", `{"stock":99}`).is(201)
	lease := as[wire.Lease](s.admin().do("POST /v1/campaigns/a/lock", `{"ttl":"1m"}`).is(201))
	var line []<-chan answer
	for n := range mayWait {
		line = append(line, s.later("POST /v1/coupons?campaign=a", fmt.Sprintf(`{"user":"%d"}`, n)))
		s.awaitMetric(fmt.Sprintf(`inflight{class="waiting",listener="public"} %d`, n+1))
	}
	onNewConnection := func() *site { return &site{t: t, url: s.url, http: apitest.HTTPClient(t)} }
	for range perAddress {
		onNewConnection().do("POST /v1/coupons?campaign=a", `{"user":"late","wait":"5s"}`).refused(503, "overloaded")
		s.awaitMetric(fmt.Sprintf(`connections{listener="public"} %d`, mayWait))
	}
	onNewConnection().do("POST /v1/leases/"+lease.ID+"/renew", "").is(200)
	s.admin().do("DELETE /v1/leases/"+lease.ID, "").is(204)
	for _, done := range line {
		(<-done).is(201)
	}
}

func (s *site) awaitMetric(line string) {
	s.t.Helper()
	redistest.Eventually(s.t, line, func() bool {
		return strings.Contains(s.admin().do("GET /metrics", "").text, "firstcome_"+line+"\n")
	})
}

func TestAnAddressAtItsLimitGivesUpIdleConnectionsForANewOne(t *testing.T) {
	t.Parallel()
	const perAddress = 2
	s := newSite(t, api.Config{Limits: api.Limits{MaxConns: 100, MaxConnsPerIP: perAddress}})
	onNewConnection := func() answer {
		return (&site{t: t, url: s.url, http: apitest.HTTPClient(t)}).do("GET /healthz", "")
	}
	for range perAddress {
		onNewConnection().is(200)
	}
	redistest.Eventually(t, "an idle connection to give way", func() bool {
		time.Sleep(100 * time.Millisecond) // the server answers only so many refusals at once
		return onNewConnection().status == 200
	})
}
