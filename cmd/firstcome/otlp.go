package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"
	"golang.org/x/time/rate"
)

// flushTimeout bounds the last export, so that a collector which is down cannot hold up a shutdown.
const flushTimeout = 2 * time.Second

// otlpProtocol is how one signal is exported.
type otlpProtocol string

const (
	notExported otlpProtocol = ""
	overHTTP    otlpProtocol = "http/protobuf"
	overGRPC    otlpProtocol = "grpc"
)

// otlpSetting returns a signal's own variable if that is set, and otherwise the one for all signals.
func otlpSetting(signal, setting string) (name, value string) {
	name = "OTEL_EXPORTER_OTLP_" + signal + "_" + setting
	if strings.TrimSpace(os.Getenv(name)) == "" {
		name = "OTEL_EXPORTER_OTLP_" + setting
	}
	return name, strings.TrimSpace(os.Getenv(name))
}

// protocolOf reads the standard variables that the SDK leaves to the program. signal is TRACES or METRICS.
func protocolOf(signal string) (otlpProtocol, error) {
	exporterName := "OTEL_" + signal + "_EXPORTER"
	exporter := strings.ToLower(strings.TrimSpace(os.Getenv(exporterName)))
	endpointName, endpoint := otlpSetting(signal, "ENDPOINT")
	protocolName, given := otlpSetting(signal, "PROTOCOL")
	protocol := cmp.Or(otlpProtocol(given), overHTTP)
	isDisabled := strings.EqualFold(strings.TrimSpace(os.Getenv("OTEL_SDK_DISABLED")), "true")
	switch {
	case isDisabled, exporter == "none", exporter == "" && endpoint == "":
		return notExported, nil
	case exporter != "" && exporter != "otlp":
		return notExported, fmt.Errorf("%s is %.40q, but must be otlp or none", exporterName, exporter)
	case protocol != overHTTP && protocol != overGRPC:
		return notExported, fmt.Errorf("%s is %.40q, but must be %s or %s", protocolName, given, overHTTP, overGRPC)
	case endpoint != "" && !isHTTPURL(endpoint):
		// The SDK would send to its default address instead. The value is not quoted, as it may hold a password.
		return notExported, fmt.Errorf("%s must be a URL, such as http://localhost:4318", endpointName)
	}
	return protocol, nil
}

func isHTTPURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

// startExporting sets the global providers that the environment asks for. stop sends what is left.
func startExporting(ctx context.Context, log *slog.Logger) (stop func(), err error) {
	traces, tracesErr := protocolOf("TRACES")
	metrics, metricsErr := protocolOf("METRICS")
	if err := cmp.Or(tracesErr, metricsErr); err != nil {
		return nil, err
	}
	if traces == notExported && metrics == notExported {
		return func() {}, nil
	}
	// Without an instance id, the counters of several servers would overwrite each other.
	service, err := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithAttributes(
		attribute.String("service.name", "firstcome"),
		attribute.String("service.instance.id", rand.Text()),
	), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	if err := checkSampler(); err != nil && traces != notExported {
		return nil, fmt.Errorf("OTEL_TRACES_SAMPLER or OTEL_TRACES_SAMPLER_ARG: %w", err)
	}
	logExportFailures(log)
	stopTraces, tracesErr := exportTraces(ctx, traces, service)
	stopMetrics, metricsErr := exportMetrics(ctx, metrics, service)
	if err := errors.Join(tracesErr, metricsErr); err != nil {
		return nil, fmt.Errorf("cannot start the OTLP exporter: %w", err)
	}
	log.Info("exporting over OTLP", "traces", traces != notExported, "metrics", metrics != notExported)
	return func() { flush(ctx, log, stopTraces, stopMetrics) }, nil
}

// checkSampler returns the SDK's complaint about the sampler. The SDK would go on, and trace every request.
func checkSampler() (complaint error) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { complaint = err }))
	trace.NewTracerProvider()
	return complaint
}

// shutdown ends a provider. It is nil for a signal that is not exported.
type shutdown func(context.Context) error

func exportTraces(ctx context.Context, protocol otlpProtocol, service *resource.Resource) (_ shutdown, err error) {
	var exporter trace.SpanExporter
	switch protocol {
	case overHTTP:
		exporter, err = otlptracehttp.New(ctx)
	case overGRPC:
		exporter, err = otlptracegrpc.New(ctx)
	}
	if protocol == notExported || err != nil {
		return nil, err
	}
	provider := trace.NewTracerProvider(trace.WithBatcher(exporter), trace.WithResource(service))
	otel.SetTracerProvider(provider)
	return provider.Shutdown, nil
}

func exportMetrics(ctx context.Context, protocol otlpProtocol, service *resource.Resource) (_ shutdown, err error) {
	var exporter metric.Exporter
	switch protocol {
	case overHTTP:
		exporter, err = otlpmetrichttp.New(ctx)
	case overGRPC:
		exporter, err = otlpmetricgrpc.New(ctx)
	}
	if protocol == notExported || err != nil {
		return nil, err
	}
	provider := metric.NewMeterProvider(
		metric.WithReader(metric.NewPeriodicReader(exporter)), metric.WithResource(service))
	otel.SetMeterProvider(provider)
	return provider.Shutdown, nil
}

func flush(ctx context.Context, log *slog.Logger, providers ...shutdown) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	var flushing sync.WaitGroup
	for _, stop := range providers {
		if stop == nil {
			continue
		}
		flushing.Go(func() {
			if err := stop(ctx); err != nil {
				log.Warn("the last spans or metrics were not exported", "cause", err.Error())
			}
		})
	}
	flushing.Wait()
}

// logExportFailures has the SDK's complaints go to the server's log.
func logExportFailures(log *slog.Logger) {
	rarely := rate.Sometimes{Interval: time.Minute}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) {
		rarely.Do(func() { log.Warn("an OTLP export failed", "cause", err.Error()) })
	}))
	otel.SetLogger(logr.FromSlogHandler(messagesOnly{log.Handler()}))
}

// messagesOnly logs the SDK's errors without their details, which quote a malformed header and so its secret.
type messagesOnly struct{ slog.Handler }

func (messagesOnly) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelError
}

func (h messagesOnly) Handle(ctx context.Context, record slog.Record) error {
	return h.Handler.Handle(ctx, slog.NewRecord(record.Time, record.Level, "OpenTelemetry: "+record.Message, 0))
}
