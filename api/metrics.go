package api

import (
	"context"
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/telemetry"
)

const (
	metricsPath   = "/metrics"
	admissionPath = "/v1/admission"
	// Campaign gauges cover the default namespace and those most recently
	// issued from, and each one's first page of campaigns.
	maxMeteredNamespaces = 8
	scrapeTimeout        = 2 * time.Second
)

// metrics labels come from fixed lists, but for the bounded campaign gauges.
type metrics struct {
	server            *Server
	registry          *prometheus.Registry
	since             time.Time
	requests          *prometheus.CounterVec
	refusals          *prometheus.CounterVec
	durations, waits  *prometheus.HistogramVec
	recentlyIssuedFor *lru.Cache[string, struct{}]
}

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("firstcome_"+name, help, labels, nil)
}

var (
	connectionsGauge = gauge("connections", "Open connections.", "listener")
	inflightGauge    = gauge("inflight", "Requests that hold a slot.", "listener", "class")
	queuedGauge      = gauge("queued", "Requests queued for a slot.", "listener", "class")
	budgetGauge      = gauge("budget_bytes", "Bytes of large bodies or replies being held.", "listener", "budget")
	usersGauge       = gauge("users_inflight", "Users with requests counted against them.")
	alarmsGauge      = gauge("alarms", "Conditions of Redis that need an operator.", "name")
	remainingGauge   = gauge("campaign_remaining", "Stock left.", "namespace", "campaign")
	reservedGauge    = gauge("campaign_reserved", "Units held by reservations.", "namespace", "campaign")
	waitlistGauge    = gauge("campaign_waitlisted", "Users on the waiting list.", "namespace", "campaign")
	lineGauge        = gauge("campaign_waiting", "Requests in the campaign's line, across all servers.",
		"namespace", "campaign")
)

func newMetrics(s *Server) *metrics {
	m := &metrics{server: s, registry: prometheus.NewRegistry(), since: time.Now()}
	m.recentlyIssuedFor, _ = lru.New[string, struct{}](maxMeteredNamespaces)
	with, seconds := promauto.With(m.registry), prometheus.ExponentialBuckets(0.0005, 3, 11)
	m.requests = with.NewCounterVec(prometheus.CounterOpts{
		Name: "firstcome_requests_total", Help: "Requests, by ok, replayed or error code.",
	}, []string{"route", "outcome"})
	m.refusals = with.NewCounterVec(prometheus.CounterOpts{
		Name: "firstcome_refusals_total", Help: "Connections and requests turned away by a limit.",
	}, []string{"reason"})
	m.durations = with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "firstcome_request_seconds", Help: "Time to answer.", Buckets: seconds,
	}, []string{"route"})
	m.waits = with.NewHistogramVec(prometheus.HistogramOpts{
		Name: "firstcome_wait_seconds", Help: "Time spent waiting for a lock, a ticket or an event.", Buckets: seconds,
	}, []string{"route"})
	batches := with.NewHistogram(prometheus.HistogramOpts{
		Name: "firstcome_batch_size", Help: "Calls that shared one script call.",
		Buckets: prometheus.ExponentialBuckets(1, 2, 8),
	})
	(*engine.Engine)(s.store).Observe(func(steps int) { batches.Observe(float64(steps)) })
	m.registry.MustRegister(m, collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) record(x *exchange, route string, start time.Time) {
	m.requests.WithLabelValues(route, x.outcome).Inc()
	m.durations.WithLabelValues(route).Observe(time.Since(start).Seconds())
	if !x.pass.waitingSince.IsZero() {
		m.waits.WithLabelValues(route).Observe(time.Since(x.pass.waitingSince).Seconds())
	}
}

func (m *metrics) noteIssue(namespace string) {
	if namespace != "" && namespace != check.DefaultNamespace {
		m.recentlyIssuedFor.Add(namespace, struct{}{})
	}
}

// Describe is empty, so that registering does not call Redis.
func (*metrics) Describe(chan<- *prometheus.Desc) {}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	set := func(desc *prometheus.Desc, value int64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
	}
	clients := &m.server.clients
	set(usersGauge, int64(clients.reads.inflight.Users()+clients.writes.inflight.Users()))
	for _, e := range []*endpoint{m.server.public, m.server.admin} {
		if listener := e.listener.Load(); listener != nil {
			set(connectionsGauge, int64(listener.Open()), e.name)
		}
		set(budgetGauge, e.bodies.Held(), e.name, "body")
		set(budgetGauge, e.replies.Held(), e.name, "reply")
		for c, gate := range e.gates {
			inside, queued := gate.Load()
			set(inflightGauge, inside, e.name, classNames[c])
			set(queuedGauge, queued, e.name, classNames[c])
		}
	}
	ctx, cancel := context.WithTimeout(telemetry.Mute(context.Background()), scrapeTimeout)
	defer cancel()
	for _, namespace := range append(m.recentlyIssuedFor.Keys(), check.DefaultNamespace) {
		issuer, _ := coupon.New(m.server.store, coupon.Config{Namespace: namespace}) // it has been used, so it is valid
		// Without Redis, the other metrics still matter.
		page, _ := issuer.Campaigns(ctx, coupon.CampaignQuery{})
		for _, c := range page.Items {
			set(remainingGauge, c.Remaining, namespace, c.ID)
			set(reservedGauge, c.Reserved, namespace, c.ID)
			set(waitlistGauge, c.Waitlisted, namespace, c.ID)
			set(lineGauge, c.Waiting, namespace, c.ID)
		}
	}
	for name, count := range m.server.alarms.counts(ctx) {
		set(alarmsGauge, count, name)
	}
}

func serveMetrics(x *exchange) error {
	promhttp.HandlerFor(x.server.metrics.registry, promhttp.HandlerOpts{}).ServeHTTP(x.gin.Writer, x.gin.Request)
	return nil
}

// getAdmission gathers only the refusals, so that unlike a scrape it does not call Redis.
func getAdmission(x *exchange) error {
	m := x.server.metrics
	shown := wire.Admission{Since: m.since.UTC().Truncate(time.Millisecond), TurnedAway: map[string]int64{}}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.refusals)
	families, err := registry.Gather()
	for _, family := range families {
		for _, byReason := range family.GetMetric() {
			shown.TurnedAway[byReason.GetLabel()[0].GetValue()] = int64(byReason.GetCounter().GetValue())
		}
	}
	return reply(x, http.StatusOK, shown, err)
}
