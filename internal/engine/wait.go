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
	// Heartbeat is how long a script keeps a silent waiter: HEARTBEAT in lua/lib/call.lua.
	Heartbeat = 2500 * time.Millisecond
	// pollInterval is how often a waiter asks unprompted: the most that a lost
	// message costs, and under a third of Heartbeat.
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
	// Step builds the step for a phase, given the milliseconds left to wait.
	Step func(phase string, wait time.Duration) codec.Step
	// Queued, if set, is shown each "queued" reply.
	Queued func(codec.Reply)
	// Served, if set, may accept a message as the outcome, saving a round trip.
	// It is told when the step behind the latest "queued" reply was sent.
	Served func(asked time.Time, news codec.Fields) bool
}

// Await runs a step until it is no longer queued. It also returns when the
// answered step was sent, which is the earliest that a lease can have begun.
// The reply is zero if Served accepted a message.
func (s Scope) Await(ctx context.Context, w Waiter) (reply codec.Reply, asked time.Time, err error) {
	asked = time.Now()
	if deadline, ok := ctx.Deadline(); ok {
		if !deadline.After(asked) {
			return codec.Reply{}, asked, context.DeadlineExceeded
		}
		w.MaxWait = min(w.MaxWait, deadline.Sub(asked))
	}
	ear, err := s.engine.hub.listen(w.ID)
	if err != nil {
		return codec.Reply{}, asked, err
	}
	defer s.engine.hub.forget(w.ID, ear)
	reply, err = s.Do(ctx, w.Step(Arrive, w.MaxWait))
	if err == nil && reply.Queued() {
		s.engine.hub.subscribe()
		reply, asked, err = s.stayInLine(ctx, w, ear, reply, asked)
	}
	if err != nil && errors.Is(err, fault.OutcomeUnknown) {
		s.post(urgent(w.Step(Abandon, 0)))
	}
	return reply, asked, err
}

func (w *Waiter) note(queued codec.Reply) {
	if w.Queued != nil {
		w.Queued(queued)
	}
}

func urgent(step codec.Step) codec.Step {
	step.Urgent = true
	return step
}

func (s Scope) stayInLine(caller context.Context, w Waiter, ear ear, queued codec.Reply, asked time.Time) (codec.Reply, time.Time, error) {
	deadline := asked.Add(w.MaxWait)
	ctx, cancel := context.WithDeadline(caller, deadline)
	defer cancel()
	w.note(queued)
	timer := time.NewTimer(nextPoll(queued))
	defer timer.Stop()
	dismissed, sentAway := BeginWait(caller)
	for sentAway == nil {
		select {
		case news := <-ear:
			if w.Served != nil && w.Served(asked, news) {
				return codec.Reply{}, asked, nil
			}
		case <-timer.C:
		case <-ctx.Done():
		case <-dismissed:
			sentAway = ErrDismissed
		case <-s.engine.closing.Done():
			sentAway = ErrClosed
		}
		left := time.Until(deadline)
		if left <= 0 || ctx.Err() != nil || sentAway != nil {
			break
		}
		sent := time.Now()
		reply, err := s.Do(ctx, w.Step(Poll, left))
		switch {
		case err == nil && reply.Queued():
			asked = sent
			w.note(reply)
		case err == nil || !transient(ctx, err):
			return reply, sent, err
		}
		timer.Reset(nextPoll(reply))
	}
	return s.leave(caller, w, sentAway)
}

// transient reports a failure to ask, as opposed to a script's answer.
func transient(ctx context.Context, err error) bool {
	known, ok := errors.AsType[*fault.Error](err)
	return !ok || known.Unwrap() != nil || errors.Is(err, fault.Overloaded) || err == context.Cause(ctx) //nolint:errorlint // the very value that Do returns
}

func nextPoll(queued codec.Reply) time.Duration {
	hint := queued.Part()
	if soon := hint.Duration(); soon > 0 && soon < pollInterval {
		return soon
	}
	return upkeep.Aligned(pollInterval)
}

// leave ends a wait. The turn may have come meanwhile, and then its outcome
// stands: "busy" is reported only when nothing was granted.
func (s Scope) leave(caller context.Context, w Waiter, sentAway error) (codec.Reply, time.Time, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(caller), doubtPatience)
	defer cancel()
	sent := time.Now()
	reply, err := s.Do(ctx, urgent(w.Step(Leave, 0)))
	cause := context.Cause(caller)
	if deadline, ok := caller.Deadline(); ok && cause == nil && !sent.Before(deadline) {
		cause = context.DeadlineExceeded // its timer is about to fire
	}
	switch {
	case sentAway != nil && (err == nil && !reply.More() || errors.Is(err, fault.Busy)):
		err = sentAway
	case err == nil:
	case transient(ctx, err):
		err = fault.Wrap(fault.OutcomeUnknown, errors.Join(cause, errors.New(err.Error())))
	case errors.Is(err, fault.Busy):
		err = fault.Wrap(fault.From(err), cause)
	}
	return reply, sent, err
}
