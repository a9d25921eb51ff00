package batch

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// pauseCheck is how often a batcher that is paused looks for the calls that can wait no longer.
const pauseCheck = 250 * time.Millisecond

// errGoAhead answers a renewal that has met a grace. [Batchers.Do] then sends it in the series [Renewals].
var errGoAhead = fault.New(fault.Unavailable, "Redis has just restarted or failed over; nothing was done")

// pause returns the one that a failed batch's calls can wait for unsent, or nil.
// A batch that may have run is instead resent as through an outage.
func (b *batch) pause() *link.Pause {
	if b.MayHaveRun {
		return nil
	}
	return b.Failure.Pause
}

// awaitPause keeps the queue from leaving until a pause has ended. The calls wait in the queue and
// not in a batch, so one that gives up is known not to have run, and nothing is sent to Redis meanwhile.
func (b *batcher) awaitPause(p *link.Pause) {
	ticker := time.NewTicker(pauseCheck)
	defer ticker.Stop()
	for !p.HasEnded() && !b.link.IsClosing() {
		b.holdQueued(p)
		select {
		case <-p.Done():
		case <-b.link.Closing().Done():
		case <-ticker.C:
		}
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	b.pause = nil
	b.down = false
	b.clockCorrected = false
	switch {
	case p.HasFailed():
		b.queue.refuseAll(p.Refusal())
	case b.link.IsClosing():
		b.queue.refuseAll(fault.StoreClosed)
	}
}

// holdQueued tells the queued calls of a pause, and ends those that cannot wait for it.
func (b *batcher) holdQueued(p *link.Pause) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pause = p
	now := time.Now()
	b.queue.removeIf(func(c *call) bool {
		refusal := c.meet(p, now)
		if refusal != nil {
			c.refuse(refusal)
		}
		return refusal != nil || c.state.Load() != queued
	})
}

// meet tells a call of a pause. It returns nil if the call goes on waiting, and otherwise its answer.
func (c *call) meet(p *link.Pause, now time.Time) *fault.Error {
	if p.IsGrace && c.step.Renews && c.tryUntil.IsZero() {
		return errGoAhead
	}
	if c.heldSince.IsZero() {
		c.heldSince = now
	}
	// A call can come between the end of a pause and the batcher's waking. It is sent, or meets the next pause.
	if p.HasEnded() && !p.HasFailed() {
		return nil
	}
	c.pause.Store(p)
	c.noteDelay()
	if c.hasExpired(now) || c.outage == Fail && !now.Before(p.Deadline(c.heldSince)) {
		return p.Refusal()
	}
	return nil
}

// holdInDoubt has the calls of batches that may have run wait for a pause, as the queued ones do.
// It answers those that cannot, and reports whether any is left.
func holdInDoubt(failed []*batch, p *link.Pause) (anyWaits bool) {
	now := time.Now()
	for _, batch := range failed {
		batch.CopyArguments()
		for i, c := range batch.calls {
			if c == nil || c.state.Load() != taken {
				continue
			}
			refusal := c.meet(p, now)
			if refusal == nil {
				anyWaits = true
				continue
			}
			if refusal != errGoAhead {
				refusal = failed[0].Outcome()
			}
			c.answer(link.Result{Err: refusal})
			batch.calls[i] = nil
		}
	}
	return anyWaits
}
