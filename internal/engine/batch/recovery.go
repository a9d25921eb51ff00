package batch

import (
	"context"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/fault"
)

var errWithdrawn = fault.New(fault.Unavailable, "the call ended before its turn; nothing was done")

// recoverFlight carries on with the scope's first flight, which has landed without all its replies.
// No flight leaves meanwhile, as a new chain would make the batches of this one stale.
func (b *batcher) recoverFlight(f *flight) {
	// Its time for resending runs from when it was both first and on its way.
	start := f.batches[0].Sent
	if f.leadSince.After(start) {
		start = f.leadSince
	}
	// The later flights may still be waiting for their turn, and resending this one gives it to them.
	b.trip.Resend(context.Background(), toSend(f.batches), start)
	whole := f.hasAllReplies()
	if whole {
		f.answer()
	} else {
		b.settle(b.awaitLandings())
	}

	b.mu.Lock()
	if whole {
		f.whole = true
	} else {
		b.flights = nil
		b.weight = 0
	}
	b.recovering = false
	b.advance()
	b.mu.Unlock()
	b.handOver()
}

// awaitLandings returns the batches of all the flights that have not landed whole, in order.
func (b *batcher) awaitLandings() (batches []*batch) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for slices.ContainsFunc(b.flights, func(f *flight) bool { return !f.landed }) {
		b.landing.Wait()
	}
	for _, f := range b.flights {
		if !f.whole {
			batches = append(batches, f.batches...)
		}
	}
	return batches
}

// settle ends a chain that has broken. Each call is answered, or goes back to the queue.
func (b *batcher) settle(batches []*batch) {
	failed := b.resendThroughOutage(b.sortOut(batches))
	switch {
	case len(failed) == 0:
		b.noteUp()
	case b.correctClock(failed[0]):
		b.requeue(failed[0].calls, errWithdrawn)
	case failed[0].pause() != nil:
		b.requeue(failed[0].calls, failed[0].Failure.Refusal())
		b.awaitPause(failed[0].pause())
	default:
		b.fail(failed)
	}
}

// sortOut answers the calls that have a reply, and requeues those that have not run and never will. It returns
// the batches that may have run; or else the one that Redis did not take, if that is how the chain broke.
func (b *batcher) sortOut(batches []*batch) (failed []*batch) {
	var unrun []*call
	// A batch runs only directly after the one before it has run whole. So once one is known
	// not to have, and is not sent again, no copy of a later one can run, wherever it is held up.
	broken := false
	for _, batch := range batches {
		switch {
		case batch.Failure == nil:
			rest := batch.answer()
			unrun = append(unrun, rest...)
			broken = broken || len(rest) > 0
		case broken || !batch.MayHaveRun && len(failed) > 0:
			unrun = append(unrun, batch.calls...)
			broken = true
		default:
			failed = append(failed, batch)
			broken = !batch.MayHaveRun
		}
	}
	withdrawn := errWithdrawn
	if len(failed) > 0 && failed[0].pause() != nil {
		withdrawn = failed[0].Failure.Refusal()
	}
	b.requeue(unrun, withdrawn)
	return failed
}

// requeue returns calls that have not run to the head of the queue. Those whose callers have given up get withdrawn.
func (b *batcher) requeue(calls []*call, withdrawn *fault.Error) {
	var again []*call
	for _, c := range calls {
		switch {
		case c == nil:
		case c.putBack():
			again = append(again, c)
		default:
			c.answer(link.Result{Err: withdrawn})
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queue.addAtFront(again)
}

// correctClock reports whether a batch's calls should go again in a new batch. One that is late on its only
// delivery shows that a clock has moved, and has not run. One that may have run must keep its number.
func (b *batcher) correctClock(failed *batch) bool {
	redisClock, isLate := failed.Failure.RedisClock()
	if !isLate {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.skew = redisClock - time.Now().UnixMilli()
	b.link.SetSkew(b.skew)
	again := !failed.MayHaveRun && !b.clockCorrected
	b.clockCorrected = again
	return again
}
