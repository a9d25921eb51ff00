// Package telemetry reports calls to OpenTelemetry's global providers, through its API alone.
//
// It takes only names that operators choose: namespaces, campaigns, sequences, queues and ticket ids. It never takes
// a user, a code, a lock key, an idempotency key, a secret or an error's text, which may quote any of those.
package telemetry

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const scopeName = "github.com/firstcome-go/firstcome"

const (
	namespaceKey attribute.Key = "firstcome.namespace"
	campaignsKey attribute.Key = "firstcome.campaigns"
	sequenceKey  attribute.Key = "firstcome.sequence"
	queueKey     attribute.Key = "firstcome.queue"
	ticketKey    attribute.Key = "firstcome.ticket"
	outcomeKey   attribute.Key = "firstcome.outcome"
	errorTypeKey attribute.Key = "error.type"
)

// noProvider is what OpenTelemetry holds until a program sets a provider. Its spans record nothing, but each
// allocates, and the API cannot be asked whether a provider is set. It is nil if one was set before this ran.
var noProvider = func() trace.TracerProvider {
	provider := otel.GetTracerProvider()
	if strings.HasPrefix(reflect.TypeOf(provider).String(), "*global.") {
		return provider
	}
	return nil
}()

// IsTracing reports whether the program has set a tracer provider.
func IsTracing() bool { return otel.GetTracerProvider() != noProvider }

// Subject is what a call is about. A field that is empty, or no valid name, is left out.
type Subject struct {
	Namespace               string
	Campaigns               []string
	Sequence, Queue, Ticket string
}

// An exporter drops a whole batch of spans for one attribute that is not UTF-8, and a span starts before its call
// has checked its input.
func isName(text string) bool { return check.Name("name", text) == nil }

func appendName(attributes []attribute.KeyValue, key attribute.Key, name string) []attribute.KeyValue {
	if name == "" || !isName(name) {
		return attributes
	}
	return append(attributes, key.String(name))
}

func (s Subject) attributes() []attribute.KeyValue {
	attributes := appendName(nil, namespaceKey, s.Namespace)
	attributes = appendName(attributes, sequenceKey, s.Sequence)
	attributes = appendName(attributes, queueKey, s.Queue)
	attributes = appendName(attributes, ticketKey, s.Ticket)
	var campaigns []string
	for _, campaign := range s.Campaigns[:min(len(s.Campaigns), check.MaxCampaigns)] {
		if isName(campaign) {
			campaigns = append(campaigns, campaign)
		}
	}
	if len(campaigns) > 0 {
		attributes = append(attributes, campaignsKey.StringSlice(campaigns))
	}
	return attributes
}

// Span is one call. A nil Span does nothing, and is what a call has when it is not traced.
type Span struct {
	span trace.Span
	// inFunction is set while the caller's function runs, so a span that ends with it set ends in a panic.
	inFunction bool
}

type mutedKey struct{}

// Mute returns a context under which calls have no spans.
func Mute(ctx context.Context) context.Context {
	if !IsTracing() {
		return ctx
	}
	return context.WithValue(ctx, mutedKey{}, true)
}

func wantsSpan(ctx context.Context) bool { return IsTracing() && ctx.Value(mutedKey{}) == nil }

func start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, *Span) {
	ctx, span := otel.Tracer(scopeName).Start(ctx, name, options...)
	return ctx, &Span{span: span}
}

// Start begins the span of a public call. The context that it returns is muted,
// so a call that is built from other public calls still has one span.
func Start(ctx context.Context, name string, subject Subject) (context.Context, *Span) {
	ctx, span := Enclose(ctx, name, subject)
	if span == nil {
		return ctx, nil
	}
	return Mute(ctx), span
}

// Enclose is [Start] for a call that runs the caller's function, whose own calls are traced inside it.
func Enclose(ctx context.Context, name string, subject Subject) (context.Context, *Span) {
	if !wantsSpan(ctx) {
		return ctx, nil
	}
	return start(ctx, name, trace.WithAttributes(subject.attributes()...))
}

// Run calls the caller's function.
func (s *Span) Run(function func() error) error {
	if s == nil {
		return function()
	}
	s.inFunction = true
	err := function()
	s.inFunction = false
	return err
}

// Describe adds what was not known at the start.
func (s *Span) Describe(subject Subject) {
	if s != nil {
		s.span.SetAttributes(subject.attributes()...)
	}
}

// End is to be deferred, with the address of the call's error.
func (s *Span) End(err *error) {
	if s == nil {
		return
	}
	if s.inFunction {
		s.EndAs("panic", true)
		return
	}
	s.EndAs(outcomeOf(*err))
}

// EndAs ends a span whose outcome is not that of an error.
func (s *Span) EndAs(outcome string, isFailure bool) {
	if s == nil {
		return
	}
	s.span.SetAttributes(outcomeKey.String(outcome))
	if isFailure {
		s.span.SetAttributes(errorTypeKey.String(outcome))
		s.span.SetStatus(codes.Error, outcome)
	}
	s.span.End()
}

// outcomeOf tells a failure from a refusal, such as sold_out, which is the system working as it should.
func outcomeOf(err error) (outcome string, isFailure bool) {
	known, isKnown := errors.AsType[*fault.Error](err)
	switch {
	case err == nil:
		return "ok", false
	case isKnown && fault.Lookup(known.Code) != nil:
		return known.Code, fault.Status(known) >= http.StatusInternalServerError
	case errors.Is(err, context.Canceled):
		return "cancelled", false
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout", true
	}
	return "error", true
}
