package coupon

import (
	"cmp"
	"context"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// PositionQuery names a waiting [Request] by its fields of the same names.
type PositionQuery struct {
	User           string
	IdempotencyKey string
	PublicOnly     bool
}

// Position returns a request's place in line, where the first is 1, or store.ErrNotFound if it is not waiting.
// The place can be too high by those ahead who have left. The caller that waits can use store.WithPosition instead.
func (i *Issuer) Position(ctx context.Context, q PositionQuery) (position int64, err error) {
	ctx, span := i.trace(ctx, "coupon.Position")
	defer span.End(&err)
	if err := cmp.Or(checkUser(q.User), check.IdempotencyKey(q.IdempotencyKey)); err != nil {
		return 0, err
	}
	if q.IdempotencyKey == "" {
		return 0, fault.Field("Idempotency-Key", "is required, as it names the request")
	}
	req := Request{User: q.User, IdempotencyKey: q.IdempotencyKey}
	reply, err := i.scope.Read(ctx, couponscript.Position{Receipt: req.receipt(), PublicOnly: q.PublicOnly}.Step())
	return reply.Int(), err
}
