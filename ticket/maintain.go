package ticket

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/findings"
	"github.com/firstcome-go/firstcome/internal/losses"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/model"
)

// chunk is how many tickets one step of long work handles.
const chunk = 100

// PurgeRequest selects the finished tickets to remove.
type PurgeRequest struct {
	Sequence string
	// Before keeps tickets that finished at or after it. It is required.
	Before time.Time
	// Records also removes the tickets that were created as [Done] with a fingerprint, such as
	// invoices' numbers. The same content would then get a second number.
	Records        bool
	IdempotencyKey string
}

// PurgeResult is the outcome of a purge.
type PurgeResult struct {
	Purged   int64
	Replayed bool
}

// Purge removes done, failed and cancelled tickets, with their receipts and
// fingerprints; but not records, a failed one that blocks a group, or a cancelled one that still has
// a claim. Their numbers are never used again. It works in chunks, so an error can leave it partly done; run it again.
func (i *Issuer) Purge(ctx context.Context, req PurgeRequest) (result PurgeResult, err error) {
	ctx, span := trace(ctx, "ticket.Purge", req.Sequence)
	defer span.End(&err)
	if req.Before.IsZero() {
		return PurgeResult{}, fault.Field("before", "is required")
	}
	scope, err := i.scope(req.Sequence, check.Time("before", req.Before), check.IdempotencyKey(req.IdempotencyKey))
	if err != nil {
		return PurgeResult{}, err
	}
	request := []string{codec.Time(req.Before)}
	// The digest is stored, so the later field joins it only when it is set.
	if req.Records {
		request = append(request, "records")
	}
	receipt := digest.Receipt(req.IdempotencyKey, []string{"purge"}, request...)
	purged, replayed, err := engine.Once(ctx, scope, receipt, func() (purged int64, _ error) {
		for _, finished := range states[2:] {
			purge := ticketscript.Purge{State: finished.letter, Limit: chunk, Before: req.Before, Records: req.Records}
			for more := true; more; more = purge.After != 0 {
				reply, err := scope.Do(ctx, purge.Step())
				if err != nil {
					return purged, engine.Partly(err)
				}
				stretch := ticketscript.ReadStretchView(reply.Part())
				purged += stretch.Count
				purge.After = stretch.Last
			}
		}
		return purged, nil
	})
	return PurgeResult{purged, replayed}, err
}

// Audit is the verdict on a sequence. [model.Audit] has the fields.
type Audit = model.Audit

// Audit checks that no number is missing, beyond those purged or left unused by
// an import or an accepted loss, and that counts, indexes and tickets agree. Each check is atomic,
// so it can run under live traffic. It fails while the sequence is stopped, even one that was lost whole.
func (i *Issuer) Audit(ctx context.Context, sequence string) (audit Audit, err error) {
	ctx, span := trace(ctx, "ticket.Audit", sequence)
	defer span.End(&err)
	scope := i.engine.Scope(program, sequence)
	audit, err = engine.InOneEpoch(ctx, scope, func() (Audit, error) { return i.examine(ctx, sequence) })
	isMissing := errors.Is(err, fault.NotFound)
	if err != nil && !isMissing {
		return Audit{}, err
	}
	loss, lossErr := scope.Loss(ctx)
	if loss == nil {
		return audit, cmp.Or(lossErr, err)
	}
	if isMissing {
		audit.Problems = []string{"the sequence does not exist, and may be among what was lost"}
	}
	return losses.Failed(audit, model.Stopped{Sequence: sequence, Loss: *loss}), nil
}

func (i *Issuer) examine(ctx context.Context, sequence string) (Audit, error) {
	start, err := i.Sequence(ctx, sequence)
	if err != nil {
		return Audit{}, err
	}
	scope := i.engine.Scope(program, sequence)
	var found findings.List
	var checked int64
	note := func(reply codec.Reply) {
		for reply.More() {
			found.Add("%s", reply.Text())
		}
	}
	reply, err := scope.Read(ctx, ticketscript.Totals{}.Step())
	note(reply)
	letters := slices.Clone(heldBackLetters)
	for _, each := range states {
		letters = append(letters, each.letter)
	}
	for _, letter := range letters {
		for after, count := int64(0), int64(1); err == nil && count > 0 && after < start.Next; checked += count {
			reply, err = scope.Read(ctx, ticketscript.Examine{State: letter, After: after, Limit: chunk}.Step())
			stretch := ticketscript.ReadStretchView(reply.Part())
			count, after = stretch.Count, stretch.Last
			note(reply)
		}
	}
	if err != nil {
		return Audit{}, err
	}
	return Audit{OK: found.None(), Checked: checked, Problems: found.List()}, nil
}
