package integration

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// callersTrace has ids that can be found as text in an export.
var callersTrace = trace.NewSpanContext(trace.SpanContextConfig{
	TraceID: trace.TraceID([]byte("the caller trace")), SpanID: trace.SpanID([]byte("its span")),
	TraceFlags: trace.FlagsSampled,
})

// createInTrace makes the sequence "orders" and its first ticket.
func createInTrace(t *testing.T, server *apitest.Server) wire.Ticket {
	c := must(client.New(client.Config{Servers: []string{server.URL}}))
	ctx := trace.ContextWithSpanContext(t.Context(), callersTrace)
	_, err := c.CreateSequence(ctx, "orders", wire.SequenceSpec{})
	require.NoError(t, err)
	created, err := c.CreateTicket(ctx, "orders", wire.TicketRequest{Payload: []byte(`{"order":7}`)})
	require.NoError(t, err)
	return created.Value
}

func TestTheServerExportsOverOTLP(t *testing.T) {
	t.Parallel()
	const grpc = "/opentelemetry.proto.collector."
	for protocol, paths := range map[string]struct{ traces, metrics string }{
		"http/protobuf": {"/v1/traces", "/v1/metrics"},
		"grpc":          {grpc + "trace.v1.TraceService/Export", grpc + "metrics.v1.MetricsService/Export"},
	} {
		collector := apitest.NewCollector(t)
		server := apitest.Serve(t, []string{
			"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL, "OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol,
			"OTEL_SERVICE_NAME=drop-server", "OTEL_METRIC_EXPORT_INTERVAL=100", "OTEL_BSP_SCHEDULE_DELAY=600000",
			"OTEL_EXPORTER_OTLP_HEADERS=authorization=bad%escape-in-a-secret",
		}, "--redis", redistest.StartDurable(t).URL())
		createInTrace(t, server)
		redistest.Eventually(t, "the metrics", func() bool {
			return strings.Contains(collector.Received(paths.metrics), "firstcome.queue.depth")
		})
		server.Signal(syscall.SIGTERM)
		require.Zero(t, server.Wait(), server.Output())
		for _, text := range []string{"drop-server", "ticket.Create", "the caller trace"} {
			assert.Contains(t, collector.Received(paths.traces), text, "the shutdown sends what is left")
		}
		assert.Contains(t, server.Output(), "OpenTelemetry:", "the malformed header is reported")
		assert.NotContains(t, server.Output(), "in-a-secret")
	}
}

func TestBadOTLPSettingsAreNamed(t *testing.T) {
	t.Parallel()
	collector := apitest.NewCollector(t)
	for name, value := range map[string]string{
		"OTEL_EXPORTER_OTLP_PROTOCOL":        "http/json",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": strings.TrimPrefix(collector.URL, "http://"),
		"OTEL_METRICS_EXPORTER":              "prometheus",
		"OTEL_TRACES_SAMPLER":                "parentbased_ratio",
	} {
		env := []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL, name + "=" + value}
		output, status := apitest.Run(t, env, "serve", "--listen", "127.0.0.1:0")
		assert.NotZero(t, status)
		assert.Contains(t, output, name)
	}
}

func TestAServerWithNoProviderPassesATraceOn(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	server := apitest.Serve(t, nil, "--redis", redistest.StartDurable(t).URL())
	created := createInTrace(t, server)
	require.Contains(t, created.TraceParent, callersTrace.TraceID().String())

	worker := clientOf(t, server)
	claim := must(worker.Claim(ctx, "orders", wire.ClaimRequest{})).Value
	require.Equal(t, `{"order":7}`, string(claim.Ticket.Payload))
	must(worker.CompleteTicket(ctx, "orders", created.ID, wire.TicketAction{Claim: claim.Claim}))

	done := must(worker.Ticket(ctx, "orders", created.ID))
	require.EqualValues(t, "done", done.State)
	require.Equal(t, created.TraceParent, done.TraceParent)
}
