package telemetry_test

import (
	"crypto/rand"
	"io"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

const (
	adminKey  = "the-admin-key-of-these-tests"
	jwtSecret = "the-secret-that-signs-shoppers-tokens"
)

// meters is set once, as instruments stay with the first provider. Each test has a scope name of its own.
var meters = metric.NewManualReader()

func TestMain(m *testing.M) {
	gin.SetMode(gin.ReleaseMode)
	otel.SetMeterProvider(metric.NewMeterProvider(metric.WithReader(meters)))
	m.Run()
}

// site is the three libraries and a server on one Redis. Providers are global, so its tests cannot be parallel.
type site struct {
	t *testing.T
	// name is that of its namespace, and of its one campaign and sequence.
	name     string
	redis    *redistest.Server
	store    *store.Store
	locks    *lock.Locker
	coupons  *coupon.Issuer
	tickets  *ticket.Issuer
	url      string
	client   *client.Client
	exporter *tracetest.InMemoryExporter
	tracer   trace.Tracer
}

func newSite(t *testing.T) *site {
	s := &site{
		t: t, name: strings.ToLower(rand.Text()), redis: redistest.Start(t), exporter: tracetest.NewInMemoryExporter(),
	}
	st := s.redis.Store()
	s.store = st
	s.locks = must(lock.New(st, lock.Config{Namespace: s.name}))
	s.coupons = must(coupon.New(st, coupon.Config{Namespace: s.name}))
	s.tickets = must(ticket.New(st, ticket.Config{}))
	_, _, err := s.coupons.CreateCampaign(t.Context(), s.name, coupon.CampaignSpec{Stock: 1, Public: true})
	require.NoError(t, err)
	_, _, err = s.tickets.CreateSequence(t.Context(), s.name, ticket.SequenceSpec{})
	require.NoError(t, err)
	s.serve(st)

	previous := otel.GetTracerProvider()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSyncer(s.exporter))
	otel.SetTracerProvider(provider)
	t.Cleanup(func() { otel.SetTracerProvider(previous) })
	s.tracer = provider.Tracer("shop")
	return s
}

func (s *site) serve(st *store.Store) {
	server := httptest.NewServer(must(api.New(st, api.Config{
		AdminKeys: []string{adminKey}, JWTSecrets: []string{jwtSecret}, Limits: api.Limits{BodyBudgetMiB: 1},
		Logger: slog.New(slog.NewTextHandler(io.Discard, nil)),
	})))
	s.t.Cleanup(server.Close)
	s.url = server.URL
	s.client = must(client.New(client.Config{Servers: []string{s.url}, Credential: adminKey, Namespace: s.name}))
}

// span waits for the first span of a name, as a server ends its span after it has answered.
func (s *site) span(name string) (found tracetest.SpanStub) {
	s.t.Helper()
	redistest.Eventually(s.t, "the span "+name, func() bool {
		for _, found = range s.exporter.GetSpans() {
			if found.Name == name {
				return true
			}
		}
		return false
	})
	return found
}

func valueOf(span tracetest.SpanStub, key attribute.Key) string {
	set := attribute.NewSet(span.Attributes...)
	value, _ := set.Value(key)
	return value.AsString()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
