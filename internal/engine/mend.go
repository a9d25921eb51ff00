package engine

import (
	"context"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

var errWithdrawn = fault.New(fault.Unavailable, "the call ended before its turn; nothing was done")

// mend carries on with the scope's first flight, which has landed without all its replies.
// No flight leaves meanwhile, as a new chain would make the batches of this one stale.
func (b *batcher) mend(f *flight) {
	e := b.scope.engine
	requests := requestsOf(f.batches)
	// Its time for resending runs from when it was both first and on its way.
	start := f.batches[0].sent
	if f.leadSince.After(start) {
		start = f.leadSince
	}
	// The later flights may still be waiting for their turn, and resending this one gives it to them.
	b.trip.resend(context.Background(), requests, start)
	whole := allWhole(requests)
	if whole {
		f.answer()
	} else {
		b.settle(b.awaitLandings())
	}

	e.mu.Lock()
	if whole {
		f.whole = true
	} else {
		b.flights = nil
		b.weight = 0
	}
	b.mending = false
	b.advance()
	e.mu.Unlock()
	b.handOver()
}

func requestsOf(batches []*batch) []*request {
	requests := make([]*request, len(batches))
	for i, batch := range batches {
		requests[i] = batch.request
	}
	return requests
}

// awaitLandings returns the batches of all the flights that have not landed whole, in order.
func (b *batcher) awaitLandings() (batches []*batch) {
	e := b.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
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
	failed := b.resendThroughOutage(b.sift(batches))
	switch {
	case len(failed) == 0:
		b.noteUp()
	case b.correctClock(failed[0].request):
		b.requeue(failed[0].calls)
	default:
		b.fail(failed)
	}
}

// sift answers the calls that have a reply, and requeues those that have not run and never will. It returns
// the batches that may have run; or else the one that Redis did not take, if that is how the chain broke.
func (b *batcher) sift(batches []*batch) (failed []*batch) {
	var unrun []*call
	// A batch runs only directly after the one before it has run whole. So once one is known
	// not to have, and is not sent again, no copy of a later one can run, wherever it is held up.
	broken := false
	for _, batch := range batches {
		switch {
		case batch.failed == nil:
			rest := batch.answer()
			unrun = append(unrun, rest...)
			broken = broken || len(rest) > 0
		case broken || !batch.mayHaveRun && len(failed) > 0:
			unrun = append(unrun, batch.calls...)
			broken = true
		default:
			failed = append(failed, batch)
			broken = !batch.mayHaveRun
		}
	}
	b.requeue(unrun)
	return failed
}

// requeue returns calls that have not run to the head of the queue.
func (b *batcher) requeue(calls []*call) {
	var again []*call
	for _, c := range calls {
		switch {
		case c == nil:
		case c.putBack():
			again = append(again, c)
		default:
			c.answer(result{err: errWithdrawn})
		}
	}
	e := b.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	b.queue.addAtFront(again)
}

// correctClock reports whether a request's calls should go again in a new batch. One that is late on its only
// delivery shows that a clock has moved, and has not run. One that may have run must keep its number.
func (b *batcher) correctClock(r *request) bool {
	if r.failed.kind != late {
		return false
	}
	e := b.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	b.skew = codec.ParseInt(r.failed.detail) - time.Now().UnixMilli()
	e.skew.Store(b.skew)
	again := !r.mayHaveRun && !b.clockCorrected
	b.clockCorrected = again
	return again
}
