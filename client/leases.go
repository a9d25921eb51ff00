package client

import (
	"context"
	"net/http"

	"github.com/firstcome-go/firstcome/api/wire"
)

// RenewLease extends a lease to its full ttl.
func (c *Client) RenewLease(ctx context.Context, id string) (wire.Lease, error) {
	return fetch[wire.Lease](ctx, c, newCall(http.MethodPost, "/v1/leases/%s/renew", id))
}

// ReleaseLease ends a lease, even if ctx is cancelled. One that had lapsed gives [ErrLost].
func (c *Client) ReleaseLease(ctx context.Context, id string) error {
	_, err := fetch[struct{}](context.WithoutCancel(ctx), c, newCall(http.MethodDelete, "/v1/leases/%s", id))
	return err
}
