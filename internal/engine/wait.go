package engine

import (
	"context"
	"errors"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

const (
	// pollInterval is how often a waiter asks unprompted: the most that a lost
	// message costs, and under a third of HEARTBEAT in lua/core/context.lua.
	pollInterval = 750 * time.Millisecond
)

// The phases of a step that can wait in a line.
const (
	Arrive  = "arrive"  // the first call
	Poll    = "poll"    // any later one
	Leave   = "leave"   // stop waiting, but report a turn that has already come
	Abandon = "abandon" // the caller has gone: give back whatever can be
)

// Waiter describes a step that can wait in a line.
type Waiter struct {
	// ID is what the script's messages start with.
	ID string
	// MaxWait bounds the wait, as does the context. Zero means not to queue.
	MaxWait time.Duration
	// Step builds the step for a phase, given the time left to wait.
	Step func(phase string, wait time.Duration) codec.Step
	// Queued, if set, is shown each "queued" reply.
	Queued func(codec.Reply)
	// Served, if set, may accept a message as the outcome, saving a round trip.
	// It is told when the step behind the latest "queued" reply was sent.
	Served func(asked time.Time, message codec.Fields) bool
}

// Await runs a step until it is no longer queued. It also returns when the
// answered step was sent, which is the earliest that a lease can have begun.
// The reply is zero if Served accepted a message.
func (s Scope) Await(ctx context.Context, waiter Waiter) (reply codec.Reply, asked time.Time, err error) {
	w := wait{Waiter: waiter, scope: s, asked: time.Now()}
	if deadline, ok := ctx.Deadline(); ok {
		if !deadline.After(w.asked) {
			return codec.Reply{}, w.asked, context.DeadlineExceeded
		}
		w.MaxWait = min(w.MaxWait, deadline.Sub(w.asked))
	}
	w.mailbox, err = s.engine.subscriber.open(w.ID)
	if err != nil {
		return codec.Reply{}, w.asked, err
	}
	defer s.engine.subscriber.close(w.ID, w.mailbox)

	reply, err = s.Do(ctx, w.Step(Arrive, w.MaxWait))
	if reply.Queued() {
		s.engine.subscriber.start()
		reply, err = w.stayInLine(ctx, reply)
	}
	// The step may have taken a place or been granted, and nobody is left to use either.
	if errors.Is(err, fault.OutcomeUnknown) {
		s.post(w.urgentStep(Abandon))
	}
	return reply, w.asked, err
}

// wait is one call of [Scope.Await].
type wait struct {
	Waiter
	scope   Scope
	mailbox mailbox
	// asked is when the latest step that got a reply was sent.
	asked time.Time
}

func (w *wait) urgentStep(phase string) codec.Step {
	step := w.Step(phase, 0)
	step.Urgent = true
	return step
}

// noteQueued takes a "queued" reply, and returns how soon to poll.
func (w *wait) noteQueued(reply codec.Reply) time.Duration {
	if w.Queued != nil {
		w.Queued(reply)
	}
	hint := reply.Part()
	if soon := hint.Duration(); soon > 0 && soon < pollInterval {
		return soon
	}
	return upkeep.Aligned(pollInterval)
}

func (w *wait) stayInLine(caller context.Context, queued codec.Reply) (codec.Reply, error) {
	deadline := w.asked.Add(w.MaxWait)
	ctx, cancel := context.WithDeadline(caller, deadline)
	defer cancel()
	timer := time.NewTimer(w.noteQueued(queued))
	defer timer.Stop()
	allowed, err := BeginWait(caller)
	if err != nil {
		return w.leave(caller, err)
	}
	for {
		select {
		case message := <-w.mailbox:
			if w.Served != nil && w.Served(w.asked, message) {
				return codec.Reply{}, nil
			}
		case <-timer.C:
		case <-ctx.Done():
		case <-allowed.Done():
			return w.leave(caller, context.Cause(allowed))
		case <-w.scope.engine.closing.Done():
			return w.leave(caller, ErrClosed)
		}
		left := time.Until(deadline)
		if left <= 0 || ctx.Err() != nil {
			return w.leave(caller, nil)
		}

		sent := time.Now()
		text, err := w.scope.ask(ctx, w.Step(Poll, left))
		if errors.Is(err, fault.Internal) {
			return w.leave(caller, err) // the step raised an error, and would again
		}
		if err != nil {
			// The place may well stand, so a poll that gets no reply ends nothing.
			timer.Reset(upkeep.Aligned(pollInterval))
			continue
		}
		w.asked = sent
		reply, err := codec.ParseReply(text)
		if !reply.Queued() {
			return reply, err
		}
		timer.Reset(w.noteQueued(reply))
	}
}

// leave ends a wait. The turn may have come meanwhile, and then its outcome stands: "busy" is
// reported only when nothing was granted. sentAway, if set, is reported in its place.
func (w *wait) leave(caller context.Context, sentAway error) (codec.Reply, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(caller), resendTime)
	defer cancel()
	w.asked = time.Now()
	text, err := w.scope.ask(ctx, w.urgentStep(Leave))

	cause := fault.Ended(caller)
	if deadline, ok := caller.Deadline(); ok && cause == nil && !w.asked.Before(deadline) {
		cause = context.DeadlineExceeded // its timer is about to fire
	}
	if err != nil {
		// Only the text of err is kept, so that the outcome does not also match "nothing was done".
		return codec.Reply{}, fault.Wrap(fault.OutcomeUnknown, errors.Join(cause, errors.New(err.Error())))
	}
	reply, err := codec.ParseReply(text)
	busy := errors.Is(err, fault.Busy)
	gotNothing := busy || err == nil && !reply.More()
	switch {
	case gotNothing && sentAway != nil:
		return codec.Reply{}, sentAway
	case busy:
		return codec.Reply{}, fault.Wrap(fault.From(err), cause)
	}
	return reply, err
}
