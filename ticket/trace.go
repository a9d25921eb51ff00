package ticket

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/telemetry"
)

// trace begins the span of a public call.
func trace(ctx context.Context, name, sequence string) (context.Context, *telemetry.Span) {
	return telemetry.Start(ctx, name, telemetry.Subject{Sequence: sequence})
}

// traceTicket is trace for a call on one ticket.
func traceTicket(ctx context.Context, name, sequence, id string) (context.Context, *telemetry.Span) {
	subject := telemetry.Subject{Sequence: sequence}
	// What is no id may be a secret that was passed in the wrong place.
	if telemetry.IsTracing() && isID(id) {
		subject.Ticket = id
	}
	return telemetry.Start(ctx, name, subject)
}

func isID(text string) bool {
	_, _, err := splitID(text)
	return err == nil && !lease.IsSecret(text)
}

// subjectOf is for a span whose call has made or claimed the ticket.
func subjectOf(sequence string, t *Ticket) telemetry.Subject {
	return telemetry.Subject{Sequence: sequence, Queue: t.Queue, Ticket: t.ID}
}
