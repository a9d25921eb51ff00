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

// resendThroughOutage goes on resending a batch that may have run, for as long as a patient caller wants its
// outcome. Nothing else can be sent meanwhile, as a later batch would erase the stored reply.
// It answers the impatient calls at once, and sets them to nil in the batch.
func (b *batcher) resendThroughOutage(r *request, batch []*call, failed *failure) (text string, _ *failure) {
	closing := b.scope.engine.closing
	wanted := func(c *call) bool { return c != nil && c.patience == patient && c.state.Load() == taken }
	for failed != nil && r.mayHaveRun && failed.kind.isOutage() && slices.ContainsFunc(batch, wanted) {
		outcome := r.outcome(failed)
		r.copyArguments()
		b.shed(outcome)
		for i, c := range batch {
			if c != nil && c.patience == impatient {
				c.answer(result{err: outcome})
				batch[i] = nil
			} else if c != nil {
				c.noteDelay()
			}
		}
		if !backoff.Sleep(closing, outagePause) || time.Now().After(r.expires) {
			break
		}
		text, failed = r.send(context.Background(), r.first.text, r.notAfter)
	}
	return text, failed
}

// fail ends a batch that brought no reply. The calls that can wait go back to the head of the queue.
func (b *batcher) fail(r *request, batch []*call, failed *failure) {
	e, outcome := b.scope.engine, r.outcome(failed)
	notRun := !r.mayHaveRun && failed.kind.isOutage()
	var again, ended []*call
	for _, c := range batch {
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
	e.mu.Lock()
	b.queue.addAtFront(again)
	e.mu.Unlock()
	b.shed(outcome)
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
func (b *batcher) shed(outcome *fault.Error) {
	refusal := fault.Wrap(fault.Unavailable, outcome.Unwrap())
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
	// Only whoever has set busy writes this, so that one may read it without the lock.
	if b.down {
		b.scope.engine.mu.Lock()
		b.down = false
		b.scope.engine.mu.Unlock()
	}
}
