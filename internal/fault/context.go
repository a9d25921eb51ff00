package fault

import (
	"context"
	"errors"
	"fmt"
)

// LeaseKey is the context key of the innermost [Lease] that a context runs under.
type LeaseKey struct{}

// Lease is a lease or claim that a context runs under.
type Lease interface {
	// Lost reports whether it has been lost, or one further out has.
	Lost() bool
}

// UnderLostLease reports whether any lease that a context runs under has been lost.
func UnderLostLease(ctx context.Context) bool {
	lease, ok := ctx.Value(LeaseKey{}).(Lease)
	return ok && lease.Lost()
}

// Ended returns the error of a call whose context has ended, or nil if it has not.
//
// The error matches ctx.Err() and, as a rule, the context's cause. But a cause can be another
// call's outcome, as when errgroup cancels the siblings of a call that was refused. Then it only
// shows in the text. The one outcome that a call takes from its context is the loss of its own lease.
func Ended(ctx context.Context) error {
	err, cause := ctx.Err(), context.Cause(ctx)
	if err == nil || cause == err { //nolint:errorlint // the very value that a context with no cause gives
		return err
	}
	_, isOutcome := errors.AsType[*Error](cause)
	ownLoss := errors.Is(cause, LeaseLost) && UnderLostLease(ctx)
	if isOutcome && !ownLoss {
		return fmt.Errorf("%w: %s", err, cause.Error())
	}
	return fmt.Errorf("%w: %w", err, cause)
}
