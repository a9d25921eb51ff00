package batch

import (
	"context"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// outagePause separates the rounds of attempts for calls that are waiting out an outage.
const outagePause = 50 * time.Millisecond

// resendThroughOutage goes on resending batches that may have run, for as long as a caller that waits wants the
// outcome of one. It answers the calls that cannot wait at once. It returns the batches that still have no reply.
func (b *batcher) resendThroughOutage(failed []*batch) []*batch {
	for len(failed) > 0 {
		first := failed[0]
		if !first.MayHaveRun || !first.Failure.IsOutage() || !b.awaitResend(failed) || first.HasExpired() {
			break
		}
		first.Lead()
		b.trip.Send(context.Background(), toSend(failed))
		failed = b.sortOut(failed)
	}
	return failed
}

// awaitResend waits until another attempt is worthwhile, and reports whether anyone wants one.
func (b *batcher) awaitResend(failed []*batch) bool {
	first := failed[0]
	if first.Failure.IsHeld() {
		if !holdInDoubt(failed, first.Failure.Pause) {
			return false
		}
		b.awaitPause(first.Failure.Pause)
		return !b.link.IsClosing()
	}
	if !slices.ContainsFunc(failed, (*batch).isWanted) {
		return false
	}
	b.refuseQueued(first.Failure.Refusal())
	for _, batch := range failed {
		batch.failUnlessWaiting(first.Outcome())
	}
	return backoff.Sleep(b.link.Closing(), outagePause)
}

func (b *batch) isWanted() bool {
	return slices.ContainsFunc(b.calls, func(c *call) bool {
		return c != nil && c.outage == Wait && c.state.Load() == taken
	})
}

// failUnlessWaiting answers the calls that cannot wait, and tells the other callers of the delay.
func (b *batch) failUnlessWaiting(outcome error) {
	b.CopyArguments()
	for i, c := range b.calls {
		if c != nil && c.outage == Fail {
			c.answer(link.Result{Err: outcome})
			b.calls[i] = nil
		} else if c != nil {
			c.noteOutage()
		}
	}
}

// fail ends batches that brought no reply: one that has not run, or any number that may have.
// The calls that can wait go back to the head of the queue.
func (b *batcher) fail(failed []*batch) {
	first := failed[0]
	outcome, refusal := first.Outcome(), first.Failure.Refusal()
	notRun := !first.MayHaveRun && first.Failure.IsOutage()
	var again, ended []*call
	for _, batch := range failed {
		for _, c := range batch.calls {
			if c == nil {
				continue
			}
			canWait := c.outage == Repeat || c.outage == Wait && notRun
			if canWait && !c.hasExpired(time.Now()) && !b.link.IsClosing() && c.putBack() {
				again = append(again, c)
			} else {
				ended = append(ended, c)
			}
		}
	}
	b.mu.Lock()
	b.queue.addAtFront(again)
	b.clockCorrected = false
	b.mu.Unlock()
	// The queue meets a hold for itself, and can wait for it.
	if !first.Failure.IsHeld() {
		b.refuseQueued(refusal)
	}
	// Answers come last, so that a caller's next call is tried for itself and not refused with the rest.
	for _, c := range ended {
		c.answer(link.Result{Err: outcome})
	}
	if len(again) > 0 {
		backoff.Sleep(b.link.Closing(), outagePause)
	}
}

// refuseQueued refuses the calls behind a failed batch that cannot wait. Otherwise each batch would wait out its
// own timeout in turn, and the last caller all of them. Only arrivals are refused for a single failure.
func (b *batcher) refuseQueued(refusal *fault.Error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	closing := b.link.IsClosing()
	b.queue.removeIf(func(c *call) bool {
		waits := c.outage != Fail && !closing
		spared := c.lane != arrivals && !b.down && !b.all.stopped.Load()
		if (waits || spared) && c.state.Load() == queued {
			c.noteOutage()
			return false
		}
		c.refuse(refusal)
		return true
	})
	b.down = true
}

func (b *batcher) noteUp() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.down = false
	b.clockCorrected = false
}
