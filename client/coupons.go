package client

import (
	"context"
	"iter"
	"net/http"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
)

// Issue asks for one coupon from each campaign, all or nothing.
func (c *Client) Issue(ctx context.Context, req wire.IssueRequest, options ...Option) (Result[wire.Grant], error) {
	request := withJSON(newCall(http.MethodPost, "/v1/coupons"), req).waiting(waitInLine(req.Wait))
	return write[wire.Grant](ctx, c, request, options)
}

func waitInLine(given *wire.Duration) time.Duration {
	if given == nil {
		return time.Duration(wire.DefaultIssueWait)
	}
	return time.Duration(*given)
}

// Position returns the place in line of a user's Issue that waits under an idempotency key, or [ErrNotFound].
func (c *Client) Position(ctx context.Context, user, idempotencyKey string) (int64, error) {
	request := newCall(http.MethodGet, "/v1/position").with("user", user)
	request.key = idempotencyKey
	found, err := fetch[wire.Position](ctx, c, request)
	return found.Position, err
}

// Coupon finds a coupon by its code.
func (c *Client) Coupon(ctx context.Context, code string) (wire.Coupon, error) {
	return fetch[wire.Coupon](ctx, c, newCall(http.MethodGet, "/v1/coupons/%s", code))
}

// Coupons walks a campaign's coupons in rank order: those in a state, or all if it is empty.
func (c *Client) Coupons(ctx context.Context, campaign, state string) iter.Seq2[wire.Coupon, error] {
	return list[wire.Coupon](ctx, c, func() *call {
		return newCall(http.MethodGet, "/v1/campaigns/%s/coupons", campaign).with("state", state)
	})
}

// UserQuery selects a user's coupons, in a state or in any.
type UserQuery struct{ User, State string }

// UserCoupons walks a user's coupons.
func (c *Client) UserCoupons(ctx context.Context, q UserQuery) iter.Seq2[wire.Coupon, error] {
	return list[wire.Coupon](ctx, c, func() *call {
		return newCall(http.MethodGet, "/v1/coupons").with("user", q.User, "state", q.State)
	})
}

// Redeem spends a coupon on an order.
func (c *Client) Redeem(
	ctx context.Context, code string, req wire.RedeemRequest, options ...Option,
) (Result[wire.Coupon], error) {
	return write[wire.Coupon](ctx, c, withJSON(newCall(http.MethodPost, "/v1/coupons/%s/redeem", code), req), options)
}

// Unredeem undoes that order's redemption, and never another's.
func (c *Client) Unredeem(
	ctx context.Context, code string, req wire.RedeemRequest, options ...Option,
) (Result[wire.Coupon], error) {
	return write[wire.Coupon](ctx, c, withJSON(newCall(http.MethodPost, "/v1/coupons/%s/unredeem", code), req), options)
}

// Revoke ends a coupon.
func (c *Client) Revoke(
	ctx context.Context, code string, req wire.RevokeRequest, options ...Option,
) (Result[wire.Coupon], error) {
	return write[wire.Coupon](ctx, c, withJSON(newCall(http.MethodPost, "/v1/coupons/%s/revoke", code), req), options)
}
