package ticket

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
)

const (
	defaultAttempts   = 3
	defaultMaxBackoff = time.Hour
	longestBackoff    = 30 * 24 * time.Hour
)

// Backoff is how long a ticket waits after a failure: Initial at first, doubling up to Max. See [model.Backoff].
type Backoff = model.Backoff

func checkBackoff(b Backoff) error {
	switch {
	case b == Backoff{}:
		return nil
	case b.Initial <= 0 || max(b.Initial, b.Max) > longestBackoff:
		return fault.Field("backoff", "needs an initial above zero, and neither it nor max may pass 30 days")
	case b.Max != 0 && b.Max < b.Initial:
		return fault.Field("backoff", "has a max of %v, which is below its initial of %v", b.Max, b.Initial)
	}
	return nil
}

func maxBackoffOf(b Backoff) time.Duration {
	if b.Initial == 0 {
		return 0
	}
	return cmp.Or(b.Max, max(b.Initial, defaultMaxBackoff))
}

func checkAttempts(attempts int) error {
	return check.Range("max_attempts", attempts, Unlimited, maxAttempts)
}

// storedAttempts turns no limit into 0.
func storedAttempts(attempts int) int64 { return int64(max(cmp.Or(attempts, defaultAttempts), 0)) }

// UpdateRequest changes a sequence's settings; nil keeps one.
type UpdateRequest struct {
	Sequence string
	// MaxAttempts is as in [SequenceSpec]. Raising it does not revive the tickets that have failed.
	MaxAttempts *int
	// Backoff is cleared by the zero value. Tickets that are delayed already keep their times.
	Backoff        *Backoff
	IdempotencyKey string
}

// SequenceResult is a sequence after a change. A replay shows it as it is now.
type SequenceResult struct {
	Sequence Sequence
	Replayed bool
}

// UpdateSequence changes the attempts or the backoff, for the claims that end from now on.
func (i *Issuer) UpdateSequence(ctx context.Context, req UpdateRequest) (result SequenceResult, err error) {
	ctx, span := trace(ctx, "ticket.UpdateSequence", req.Sequence)
	defer span.End(&err)
	var configure ticketscript.Configure
	var attemptsErr, backoffErr error
	if req.MaxAttempts != nil {
		attemptsErr = checkAttempts(*req.MaxAttempts)
		configure.MaxAttempts = new(storedAttempts(*req.MaxAttempts))
	}
	if req.Backoff != nil {
		backoffErr = checkBackoff(*req.Backoff)
		configure.FirstBackoff = &req.Backoff.Initial
		configure.MaxBackoff = maxBackoffOf(*req.Backoff)
	}
	scope, err := i.scope(req.Sequence, attemptsErr, backoffErr, check.IdempotencyKey(req.IdempotencyKey))
	if err != nil {
		return SequenceResult{}, err
	}
	configure.Receipt = digest.Receipt(req.IdempotencyKey, []string{"configure"},
		codec.Nullable(configure.MaxAttempts, codec.Int),
		codec.Nullable(configure.FirstBackoff, codec.Duration),
		codec.Duration(configure.MaxBackoff))
	reply, err := scope.Do(ctx, configure.Step())
	if err != nil {
		return SequenceResult{}, err
	}
	s, err := i.Sequence(ctx, req.Sequence)
	return SequenceResult{s, reply.Replayed()}, engine.Partly(err)
}

// DeleteRequest ends a sequence.
type DeleteRequest struct {
	Sequence string
	// IdempotencyKey keeps a repeat from deleting a new sequence of the same id.
	IdempotencyKey string
}

// DeleteSequence removes a sequence with all its tickets, keys and claims, and reports whether that was a
// replay. A new sequence of the same id starts afresh, so it gives the same numbers again.
func (i *Issuer) DeleteSequence(ctx context.Context, req DeleteRequest) (replayed bool, err error) {
	ctx, span := trace(ctx, "ticket.DeleteSequence", req.Sequence)
	defer span.End(&err)
	scope, err := i.scope(req.Sequence, check.IdempotencyKey(req.IdempotencyKey))
	if err != nil {
		return false, err
	}
	// The receipt is kept twice: in the sequence's scope, where it is atomic with the
	// deletion, and with the list of sequences, where a later deletion does not remove it.
	receipt := digest.Receipt(req.IdempotencyKey, []string{"destroy", req.Sequence})
	resumed, replayed, err := engine.Once(ctx, i.engine.Scope(program, ""), receipt, func() (bool, error) {
		reply, err := scope.Do(ctx, ticketscript.Destroy{Receipt: receipt}.Step())
		if err != nil {
			return false, err
		}
		return reply.Replayed(), engine.Partly(i.unregister(ctx, req.Sequence))
	})
	return resumed || replayed, err
}

// unregister takes a name off the list of sequences. That list is in another
// scope, so a sequence that has been made again meanwhile is put back afterwards.
func (i *Issuer) unregister(ctx context.Context, id string) error {
	list := i.engine.Scope(program, "")
	if _, err := list.Do(ctx, ticketscript.Register{Name: id, Remove: true}.Step()); err != nil {
		return err
	}
	if _, err := i.Sequence(ctx, id); errors.Is(err, store.ErrNotFound) {
		return nil
	}
	_, err := list.Do(context.WithoutCancel(ctx), ticketscript.Register{Name: id}.Step())
	return err
}
