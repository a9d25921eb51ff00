package client

import (
	"context"
	"net/http"
)

type reasonKey struct{}

// WithReason returns a context whose administrative changes record why they were made, in their events.
// Those are the changes to a campaign or its stock, revoking and unredeeming.
func WithReason(ctx context.Context, reason string) context.Context {
	return context.WithValue(ctx, reasonKey{}, reason)
}

func (c *call) withReason(ctx context.Context) {
	if reason, given := ctx.Value(reasonKey{}).(string); given && c.method != http.MethodGet {
		c.with("reason", reason)
	}
}
