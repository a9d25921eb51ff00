package coupon

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/telemetry"
)

func (i *Issuer) subject(campaigns []string) telemetry.Subject {
	return telemetry.Subject{Namespace: i.scope.Name(), Campaigns: campaigns}
}

// trace begins the span of a public call.
func (i *Issuer) trace(ctx context.Context, name string, campaigns ...string) (context.Context, *telemetry.Span) {
	return telemetry.Start(ctx, name, i.subject(campaigns))
}
