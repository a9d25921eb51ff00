package client

import (
	"context"
	"net/http"
	"strings"
)

type reasonKey struct{}

// WithReason returns a context whose administrative changes record why they were made, in their events.
// Those are the changes to a campaign or its stock, revoking, unredeeming and releasing a reservation.
func WithReason(ctx context.Context, reason string) context.Context {
	return context.WithValue(ctx, reasonKey{}, reason)
}

// takesReason reports whether the call's route records one. The others would refuse it.
func (c *call) takesReason() bool {
	switch c.template {
	case "/v1/coupons/%s/revoke", "/v1/coupons/%s/unredeem":
		return true
	case "/v1/reservations/%s":
		return c.method == http.MethodDelete
	case "/v1/campaigns/%s/lock":
		return false
	}
	return strings.HasPrefix(c.template, "/v1/campaigns/") && c.method != http.MethodGet
}
