package client

import (
	"context"
	"iter"
	"net/http"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
)

// AcquireLease takes some keys. Nothing renews the lease but the caller.
func (c *Client) AcquireLease(
	ctx context.Context, req wire.LeaseRequest, options ...Option,
) (Result[wire.Lease], error) {
	request := withJSON(newCall(http.MethodPost, "/v1/leases").repeatable(), req)
	return write[wire.Lease](ctx, c, request.waiting(time.Duration(req.Wait)), options)
}

// BreakLock refuses a holder's renewals. The key passes on within its ttl, or with force at once.
func (c *Client) BreakLock(ctx context.Context, req wire.BreakRequest, options ...Option) (Result[wire.Break], error) {
	return write[wire.Break](ctx, c, withJSON(newCall(http.MethodPost, "/v1/locks/break"), req), options)
}

// InspectLock shows a key's holders and queue.
func (c *Client) InspectLock(ctx context.Context, key string) (wire.Lock, error) {
	return fetch[wire.Lock](ctx, c, newCall(http.MethodGet, "/v1/locks").with("key", key))
}

// HeldLocks walks the keys in use.
func (c *Client) HeldLocks(ctx context.Context) iter.Seq2[wire.Lock, error] {
	return list[wire.Lock](ctx, c, func() *call { return newCall(http.MethodGet, "/v1/locks/held") })
}

// RenewLease makes a lease last until its ttl from now. It never shortens one.
func (c *Client) RenewLease(ctx context.Context, id string) (wire.Lease, error) {
	return fetch[wire.Lease](ctx, c, newCall(http.MethodPost, "/v1/leases/%s/renew", id))
}

// ReleaseLease ends a lease, even if ctx is cancelled. One that had lapsed gives [ErrLost].
func (c *Client) ReleaseLease(ctx context.Context, id string) error {
	_, err := fetch[struct{}](context.WithoutCancel(ctx), c, newCall(http.MethodDelete, "/v1/leases/%s", id))
	return err
}
