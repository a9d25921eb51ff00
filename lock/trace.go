package lock

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/telemetry"
)

// subject leaves out the keys, which often name users.
func (l *Locker) subject() telemetry.Subject { return telemetry.Subject{Namespace: l.config.Namespace} }

// trace begins the span of a public call.
func (l *Locker) trace(ctx context.Context, name string) (context.Context, *telemetry.Span) {
	return telemetry.Start(ctx, name, l.subject())
}
