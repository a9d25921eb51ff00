package coupon

import (
	"cmp"
	"context"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// Result is a coupon after a change. A replay shows it as it is now.
type Result struct {
	Coupon   Coupon
	Replayed bool
}

// RedeemRequest ties a coupon to an order.
type RedeemRequest struct {
	Code, Order string
	// User, if set, must be the coupon's, or the error is [ErrForbidden].
	User           string
	IdempotencyKey string
}

// Redeem spends a coupon on an order. The same order again succeeds and changes
// nothing; another gives [ErrAlreadyRedeemed]. Repeating a key whose redemption
// has been undone gives store.ErrConflict.
func (i *Issuer) Redeem(ctx context.Context, req RedeemRequest) (result Result, err error) {
	ctx, span := i.trace(ctx, "coupon.Redeem")
	defer span.End(&err)
	if err := check.Visible("order", req.Order); err != nil {
		return Result{}, err
	}
	return i.redeem(ctx, "redeem", req, "")
}

// Unredeem undoes that order's redemption, and never another's.
func (i *Issuer) Unredeem(ctx context.Context, req RedeemRequest) (result Result, err error) {
	ctx, span := i.trace(ctx, "coupon.Unredeem")
	defer span.End(&err)
	author, err := authorOf(ctx)
	if err != nil {
		return Result{}, err
	}
	return i.redeem(ctx, "undo", req, author)
}

func (i *Issuer) redeem(ctx context.Context, verb string, req RedeemRequest, author string) (Result, error) {
	keys, err := typedKeys(req.Code)
	if err := cmp.Or(err, check.Text("order", req.Order, check.MaxTextBytes),
		check.Optional("user", req.User, check.MaxTextBytes),
		check.IdempotencyKey(req.IdempotencyKey)); err != nil {
		return Result{}, err
	}
	receipt := digest.Receipt(req.IdempotencyKey, []string{verb, keys[0]}, req.Order, req.User)
	redeem := couponscript.Redeem{
		Undo: verb == "undo", Keys: keys, Order: req.Order, User: req.User, Receipt: receipt, Author: author,
	}
	return i.onCoupon(ctx, redeem.Step())
}

// RevokeRequest ends a coupon.
type RevokeRequest struct {
	Code string
	// Restock puts one unit back on offer, under a new code. A pool does not allow it.
	Restock bool
	// RestoreLimit stops the coupon from counting against its user's limit.
	RestoreLimit   bool
	IdempotencyKey string
}

// Revoke ends an issued or pending coupon. Revoking again gives back
// what it asks for, if that has not been yet. A redeemed coupon gives [ErrAlreadyRedeemed].
func (i *Issuer) Revoke(ctx context.Context, req RevokeRequest) (result Result, err error) {
	ctx, span := i.trace(ctx, "coupon.Revoke")
	defer span.End(&err)
	keys, err := typedKeys(req.Code)
	author, authorErr := authorOf(ctx)
	if err := cmp.Or(err, authorErr, check.IdempotencyKey(req.IdempotencyKey)); err != nil {
		return Result{}, err
	}
	restock, restore := codec.Bool(req.Restock), codec.Bool(req.RestoreLimit)
	receipt := digest.Receipt(req.IdempotencyKey, []string{"revoke", keys[0]}, restock, restore)
	revoke := couponscript.Revoke{
		Keys: keys, Restock: req.Restock, RestoreLimit: req.RestoreLimit, Receipt: receipt, Author: author,
	}
	return i.onCoupon(ctx, revoke.Step())
}

func (i *Issuer) onCoupon(ctx context.Context, step codec.Step) (Result, error) {
	reply, err := i.scope.Do(ctx, step)
	return Result{readCoupon(reply.Part()), reply.Replayed()}, err
}
