package coupon

import (
	"context"

	"github.com/firstcome-go/firstcome/model"
)

// Loss is what is known of the writes that a stopped namespace lacks. [model.Loss] has the fields.
type Loss = model.Loss

// Acceptance is the outcome of accepting a loss. [model.Acceptance] has the fields.
type Acceptance = model.Acceptance

// Loss returns why the namespace's campaigns refuse with store.ErrRewound, or nil if they are not stopped.
func (i *Issuer) Loss(ctx context.Context) (loss *Loss, err error) {
	ctx, span := i.trace(ctx, "coupon.Loss")
	defer span.End(&err)
	return i.scope.Loss(ctx)
}

// AcceptLoss starts the namespace's campaigns again. Whatever the lost writes handed out can then be handed out
// again, so first take that stock or those codes away. It is safe to repeat.
func (i *Issuer) AcceptLoss(ctx context.Context) (acceptance Acceptance, err error) {
	ctx, span := i.trace(ctx, "coupon.AcceptLoss")
	defer span.End(&err)
	acceptance, err = i.scope.AcceptLoss(ctx, 0)
	acceptance.Namespace = i.scope.Name()
	return acceptance, err
}
