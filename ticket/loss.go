package ticket

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/model"
)

// Loss is what is known of the writes that a stopped sequence lacks. [model.Loss] has the fields.
type Loss = model.Loss

// Acceptance is the outcome of accepting a loss. [model.Acceptance] has the fields.
type Acceptance = model.Acceptance

// Loss returns why a sequence refuses with store.ErrRewound, or nil if it is not stopped.
func (i *Issuer) Loss(ctx context.Context, sequence string) (loss *Loss, err error) {
	ctx, span := trace(ctx, "ticket.Loss", sequence)
	defer span.End(&err)
	scope, err := i.scope(sequence)
	if err != nil {
		return nil, err
	}
	return scope.Loss(ctx)
}

// AcceptLossRequest starts a stopped sequence again.
type AcceptLossRequest struct {
	Sequence string
	// Next, unless it is 0, is the least number that the next ticket gets. It must not be below the sequence's own.
	Next int64
}

// AcceptLoss starts a stopped sequence again, at the highest of its own next number, the request's and the loss's.
// The numbers that it skips are gaps. If the sequence itself was lost, it skips them when it is made again.
// It is safe to repeat. A sequence that is not stopped, and has not reached Next, gives store.ErrConflict.
func (i *Issuer) AcceptLoss(ctx context.Context, req AcceptLossRequest) (acceptance Acceptance, err error) {
	ctx, span := trace(ctx, "ticket.AcceptLoss", req.Sequence)
	defer span.End(&err)
	scope, err := i.scope(req.Sequence)
	if err == nil && req.Next != 0 {
		err = check.Range("next", req.Next, 1, maxNumber)
	}
	if err != nil {
		return Acceptance{}, err
	}
	acceptance, err = scope.AcceptLoss(ctx, req.Next)
	acceptance.Sequence = req.Sequence
	return acceptance, err
}
