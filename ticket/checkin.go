package ticket

import (
	"cmp"
	"context"
	"slices"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
)

// listingWeight is that of a check-in with no claims, whose reply can still list 1,000 tickets.
const listingWeight = 16

// Running is a claim under which a handler is running.
type Running struct {
	// Number is the ticket's.
	Number int64
	// Claim is the secret.
	Claim string
}

// CheckIn is for a worker loop such as [Issuer.Work], which calls it for all its handlers together.
// It takes up to 500 claims, and passes over those that have ended. A provisional one becomes an ordinary one.
// One whose ticket has been cancelled is extended, so that its group goes on waiting for the handler.
//
// It returns the numbers of the cancelled tickets that still have claims: those that it was given, and 1,000 others.
func (i *Issuer) CheckIn(ctx context.Context, sequence string, running []Running) (cancelled []int64, err error) {
	ctx, span := trace(ctx, "ticket.CheckIn", sequence)
	defer span.End(&err)
	return i.checkIn(ctx, sequence, running)
}

func (i *Issuer) checkIn(ctx context.Context, sequence string, running []Running) (cancelled []int64, err error) {
	if len(running) > check.MaxCheckIn {
		return nil, fault.Field("running", "has more than %d claims", check.MaxCheckIn)
	}
	var step ticketscript.Checkin
	for _, r := range running {
		err = cmp.Or(err, check.Range("number", r.Number, 1, maxNumber))
		err = cmp.Or(err, check.Text("claim", r.Claim, check.MaxTextBytes))
		step.Numbers = append(step.Numbers, codec.Int(r.Number))
		step.Claims = append(step.Claims, r.Claim)
	}
	scope, err := i.scope(sequence, err)
	if err != nil {
		return nil, err
	}
	reply, err := scope.Do(ctx, step.Step().WithWeight(listingWeight+len(running)/4))
	if err != nil {
		return nil, err
	}
	cancelled = codec.Items(reply, func(f codec.Fields) int64 { return f.Int() })
	slices.Sort(cancelled)
	return slices.Compact(cancelled), nil
}
