package telemetry

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Traces cross processes as W3C trace context. The global propagator is not used: it sends nothing by default.
var w3c propagation.TraceContext

const (
	traceParentField = "traceparent"
	// traceParentHeader is in net/http's spelling, which spares each look-up an allocation.
	traceParentHeader = "Traceparent"

	methodKey attribute.Key = "http.request.method"
	routeKey  attribute.Key = "http.route"
	statusKey attribute.Key = "http.response.status_code"
)

// TraceParent returns the trace that a context is in, as text to store, or "" if it is in none.
func TraceParent(ctx context.Context) string {
	if !trace.SpanContextFromContext(ctx).IsValid() {
		return ""
	}
	carrier := propagation.MapCarrier{}
	w3c.Inject(ctx, carrier)
	return carrier[traceParentField]
}

// LeaveTrace returns a context that is in no trace. A worker's loop has no end, so its trace is given nothing.
func LeaveTrace(ctx context.Context) context.Context {
	return trace.ContextWithSpanContext(ctx, trace.SpanContext{})
}

// StartJob begins the span of the work on a ticket. It is in the trace of the ticket's creator, or else starts one.
// It is never in the trace of the worker's loop, which would grow for as long as the process lives.
func StartJob(ctx context.Context, traceParent string, subject Subject) (context.Context, *Span) {
	if traceParent == "" && !IsTracing() {
		return ctx, nil
	}
	ctx = w3c.Extract(LeaveTrace(ctx), propagation.MapCarrier{traceParentField: traceParent})
	if !IsTracing() {
		return ctx, nil
	}
	about := trace.WithAttributes(subject.attributes()...)
	return start(ctx, "ticket.Work", trace.WithSpanKind(trace.SpanKindConsumer), about)
}

// StartRequest begins the span of a client's call, across all its attempts. template has %s for each name or id.
func StartRequest(ctx context.Context, method, template string) (context.Context, *Span) {
	if !wantsSpan(ctx) {
		return ctx, nil
	}
	route := strings.ReplaceAll(template, "%s", "{id}")
	about := trace.WithAttributes(methodKey.String(method), attribute.String("url.template", route))
	return start(ctx, method+" "+route, trace.WithSpanKind(trace.SpanKindClient), about)
}

// EndRequest ends a client's span. The error of a cancelled request has the code of an outage, though there was none.
func (s *Span) EndRequest(err error) {
	if errors.Is(err, context.Canceled) {
		err = context.Canceled
	}
	s.End(&err)
}

// Send adds a context's trace to the headers of a request.
func Send(ctx context.Context, header http.Header) {
	w3c.Inject(ctx, propagation.HeaderCarrier(header))
}

// Arrival is a request that a server has received.
type Arrival struct {
	Request *http.Request
	// Route is a pattern, as paths hold codes and secrets.
	Route string
	At    time.Time
	// IsTrusted lets the caller choose the trace, and with it whether the request is sampled.
	// Anyone else's trace is only linked to.
	IsTrusted bool
}

// StartServing begins a server's span. Even with no provider, it passes a trusted caller's trace on to tickets.
func StartServing(ctx context.Context, arrival Arrival) (context.Context, *Span) {
	header := arrival.Request.Header
	var links []trace.Link
	// A program that mounts the API may have started a span for this request already.
	if len(header[traceParentHeader]) > 0 && !trace.SpanContextFromContext(ctx).IsValid() {
		callers := w3c.Extract(ctx, propagation.HeaderCarrier(header))
		if arrival.IsTrusted {
			ctx = callers
		} else if link := trace.LinkFromContext(callers); link.SpanContext.IsValid() {
			link.SpanContext = link.SpanContext.WithTraceState(trace.TraceState{}) // a stranger's free text
			links = append(links, link)
		}
	}
	if !IsTracing() {
		return ctx, nil
	}
	method := arrival.Request.Method
	return start(ctx, method+" "+arrival.Route,
		trace.WithSpanKind(trace.SpanKindServer),
		trace.WithTimestamp(arrival.At),
		trace.WithLinks(links...),
		trace.WithAttributes(methodKey.String(method), routeKey.String(arrival.Route)))
}

// EndServing ends a server's span.
func (s *Span) EndServing(status int, outcome string, isFailure bool) {
	if s != nil {
		s.span.SetAttributes(statusKey.Int(status))
		s.EndAs(outcome, isFailure)
	}
}
