package engine

import (
	"context"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// outagePause separates the rounds of attempts for calls that are waiting out an outage.
const outagePause = 50 * time.Millisecond

// resendThroughOutage goes on resending batches that may have run, for as long as a patient caller wants
// the outcome of one. It answers the impatient calls at once. It returns the batches that are still without a reply.
func (b *batcher) resendThroughOutage(failed []*batch) []*batch {
	for len(failed) > 0 && slices.ContainsFunc(failed, (*batch).isWanted) {
		first := failed[0]
		if !first.mayHaveRun || !first.failed.kind.isOutage() {
			break
		}
		b.shed(first.failed.refusal())
		for _, batch := range failed {
			batch.answerImpatient(first.outcome())
		}
		if !backoff.Sleep(b.scope.engine.closing, outagePause) || time.Now().After(first.expires) {
			break
		}
		first.lead()
		b.trip.send(context.Background(), requestsOf(failed))
		failed = b.sift(failed)
	}
	return failed
}

func (b *batch) isWanted() bool {
	return slices.ContainsFunc(b.calls, func(c *call) bool {
		return c != nil && c.patience == patient && c.state.Load() == taken
	})
}

// answerImpatient also tells the other callers of the delay.
func (b *batch) answerImpatient(outcome error) {
	b.copyArguments()
	for i, c := range b.calls {
		if c != nil && c.patience == impatient {
			c.answer(result{err: outcome})
			b.calls[i] = nil
		} else if c != nil {
			c.noteDelay()
		}
	}
}

// fail ends batches that brought no reply: one that has not run, or any number that may have.
// The calls that can wait go back to the head of the queue.
func (b *batcher) fail(failed []*batch) {
	e, first := b.scope.engine, failed[0]
	outcome, refusal := first.outcome(), first.failed.refusal()
	notRun := !first.mayHaveRun && first.failed.kind.isOutage()
	var again, ended []*call
	for _, batch := range failed {
		for _, c := range batch.calls {
			if c == nil {
				continue
			}
			canWait := c.patience == repeatable || c.patience == patient && notRun
			expired := !c.owedUntil.IsZero() && time.Now().After(c.owedUntil)
			if canWait && !expired && e.closing.Err() == nil && c.putBack() {
				again = append(again, c)
			} else {
				ended = append(ended, c)
			}
		}
	}
	e.mu.Lock()
	b.queue.addAtFront(again)
	b.clockCorrected = false
	e.mu.Unlock()
	b.shed(refusal)
	// Answers come after shedding, so that a caller's next call is tried for itself and not refused with the rest.
	for _, c := range ended {
		c.answer(result{err: outcome})
	}
	if len(again) > 0 {
		backoff.Sleep(e.closing, outagePause)
	}
}

// shed refuses the impatient calls behind a failed batch. Otherwise each batch would wait out its own
// timeout in turn, and the last caller all of them. Only arrivals are refused for a single failure.
func (b *batcher) shed(refusal *fault.Error) {
	e := b.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	closing := e.closing.Err() != nil
	b.queue.removeIf(func(c *call) bool {
		waits := c.patience != impatient && !closing
		spared := c.lane != arrivals && !b.down && !e.stopped
		if (waits || spared) && c.state.Load() == queued {
			c.noteDelay()
			return false
		}
		if c.take() {
			c.answer(result{err: refusal})
		}
		return true
	})
	b.down = true
}

func (b *batcher) noteUp() {
	e := b.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	b.down = false
	b.clockCorrected = false
}
