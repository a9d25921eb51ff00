package ticket

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
)

// RetryRequest selects the failed tickets to retry.
type RetryRequest struct {
	Sequence string
	// Filter's State is [Failed], or empty.
	Filter
	// IdempotencyKey lets a request that was interrupted go on where it stopped, for 24 hours.
	IdempotencyKey string
}

// RetryResult is the outcome of retrying many tickets.
type RetryResult struct {
	// Retried counts those of every run with the same key.
	Retried  int64
	Replayed bool
}

// RetryFailed is [Issuer.Retry] for the tickets that had failed when it began. It works in chunks, so an error
// can leave it partly done. Run again with the same key, it revives no ticket twice.
func (i *Issuer) RetryFailed(ctx context.Context, req RetryRequest) (result RetryResult, err error) {
	ctx, span := trace(ctx, "ticket.RetryFailed", req.Sequence)
	defer span.End(&err)
	if cmp.Or(req.State, Failed) != Failed {
		return RetryResult{}, fault.Field("state", "must be failed, as no other ticket can be retried")
	}
	scope, err := i.scope(req.Sequence, req.validate(), check.IdempotencyKey(req.IdempotencyKey))
	if err != nil {
		return RetryResult{}, err
	}
	key := cmp.Or(req.IdempotencyKey, rand.Text())
	revive := ticketscript.Revive{
		Queue: req.Queue, Parent: req.Parent, Label: req.Label, Group: req.Group, Limit: chunk,
		Receipt: digest.Receipt(key, []string{"revive"}, req.Queue, req.Parent, req.Label, req.Group),
	}
	for hasBegun := false; ; hasBegun = true {
		reply, err := scope.Do(ctx, revive.Step())
		if hasBegun {
			err = engine.Partly(err)
		}
		if reply.Kind != codec.Again {
			return RetryResult{Retried: reply.Int(), Replayed: reply.Replayed() && !hasBegun}, err
		}
	}
}
