package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

// held is a job whose claim is being kept.
type held struct {
	Job
	queue Queue
	// cancel ends the handler's context.
	cancel context.CancelCauseFunc
	// began is when the handler did.
	began time.Time
	// isNamed belongs to [loop.watch], and says that a check-in has named the job.
	isNamed bool
}

// keep renews a claim until the keeper is stopped, even once the handler's context has ended: a handler that is slow to
// stop must not let the claim lapse. It ends that context, with the cause [fault.LeaseLost], before the claim can
// have lapsed. It returns nil if the handler is not to begin.
func (w *worker) keep(h *held) *upkeep.Keeper {
	ttl := max(h.TTL(), check.MinTTL)
	until := w.asked.Add(h.TTL())
	// A claim that was slow to come may have been granted at any time, so only an extension tells how long it lasts.
	if h.CheckInFirst() || time.Since(w.asked) > ttl/8 {
		from, isHeld := w.verify(h)
		if !isHeld {
			return nil
		}
		until = from.Add(ttl)
	}
	// After this a lapse spends an attempt, so it is the last call before the handler.
	// It passes over a claim that has lapsed since the extension, but then the keeper gives notice at once.
	if h.CheckInFirst() {
		if _, err := w.queue.CheckIn(w.working, []Job{h.Job}); err != nil {
			w.report(fmt.Errorf("could not check in for ticket %s: %w", h.ID(), err))
			return nil
		}
	}
	return upkeep.Keep(upkeep.Lease{
		TTL: ttl, Until: until, Renew: upkeep.Timed(h.renew),
		Lost: func() { h.cancel(fault.LeaseLost) },
	})
}

// verify extends a claim, through any outage, and returns when it asked. It gives up if the loop stops claiming.
func (w *worker) verify(h *held) (from time.Time, isHeld bool) {
	pauses := newPauses()
	for w.claiming.Err() == nil {
		from = time.Now()
		err := h.Renew(w.working)
		if err == nil || !isPassing(err) {
			return from, err == nil
		}
		backoff.Sleep(w.claiming, pauses.Next())
	}
	return from, false
}

// renew keeps a cancelled ticket's claim too, which only a check-in extends.
func (h *held) renew(ctx context.Context) error {
	refusal := h.Renew(ctx)
	if !errors.Is(refusal, fault.LeaseLost) {
		return refusal
	}
	cancelled, err := h.queue.CheckIn(ctx, []Job{h.Job})
	if err != nil && isPassing(err) {
		return err
	}
	if !slices.Contains(cancelled, h.Number()) {
		return refusal
	}
	h.cancel(ErrCancelled)
	return nil
}
