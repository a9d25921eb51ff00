package engine

import (
	"context"
	"errors"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/telemetry"
)

const (
	// duplicateInterval is how often a waiter polls if it shares its idempotency key with another.
	duplicateInterval = 750 * time.Millisecond
	// positionInterval is how often a waiter polls if its caller wants its position, and
	// positionSpacing is what each other caller adds to that.
	positionInterval = time.Second
	positionSpacing  = time.Millisecond
	// leaveSpacing is what each caller adds to the time allowed for leaving, as a whole crowd can leave at once.
	leaveSpacing = 200 * time.Microsecond
)

// PositionKey is the context key of a func(int64), which is told a waiter's position.
type PositionKey struct{}

// RefreshInterval is how often one of a crowd takes a step for itself, though a heartbeat keeps it alive.
// That moves the deadline which the first release goes by, and repairs whatever a failover has lost.
// It grows with the crowd that a caller joins, so the rate of such steps grows only as the crowd's logarithm.
func RefreshInterval(crowd int) time.Duration {
	return max(20*time.Second, time.Duration(crowd)*10*time.Millisecond)
}

// stayInLine takes a "queued" reply, and waits until there is another kind.
func (w *wait) stayInLine(reply codec.Reply) (codec.Reply, error) {
	// Only a scope that has a line is counted, as a shopper can name any number of others.
	defer telemetry.CountWaiter(telemetry.Kind(w.scope.program.kind), w.scope.name)()
	e := w.scope.engine
	if w.pulse == nil {
		w.pulse = e.pulses.join(w.scope, w.ID, w.mailbox, w.place.Asked)
	}
	e.subscriber.start() // after joining, so that this waiter is among those that ask again once it has begun
	ctx := w.begin()
	tell, _ := w.caller.Value(PositionKey{}).(func(int64))
	interval := RefreshInterval(w.crowd)
	if tell != nil {
		interval = positionInterval + time.Duration(w.crowd)*positionSpacing
	}
	timer := time.NewTimer(interval)
	defer timer.Stop()

	for {
		place := corescript.ReadQueuedView(reply.Part())
		w.place.Deadline = place.Deadline
		w.number = place.Number
		w.mailbox.unsettled.Store(len(w.mailbox.messages) > 0)
		// The place may have lapsed since so old a reply, and the heartbeat that noticed may have come before it.
		if time.Since(w.place.Asked) > processLife/2 {
			w.mailbox.put(codec.Fields{})
		}
		if place.DueIn > 0 && place.DueIn < beatInterval {
			w.pulse.beatWithin(place.DueIn)
		}
		if place.MustPoll {
			interval = duplicateInterval
		}
		if tell != nil && ctx.Err() == nil {
			tell(place.Position)
		}
		timer.Reset(interval)

		select {
		case message := <-w.mailbox.messages:
			if w.Served != nil && w.Served(w.place, message) {
				return codec.Reply{}, nil
			}
		case <-timer.C:
		case <-ctx.Done():
		case <-e.closing.Done():
		}
		w.mailbox.unsettled.Store(true)
		answer := w.poll(ctx)
		if errors.Is(answer.err, fault.Internal) {
			return w.leave(answer.err) // the step raised an error, and would again
		}
		if answer.err != nil {
			return w.leave(w.sentAway())
		}
		var err error
		reply, err = answer.reply()
		if !reply.Queued() {
			return reply, err
		}
	}
}

// poll outlasts any failure of Redis, so it gives no reply only if its step fails or the wait has ended.
func (w *wait) poll(ctx context.Context) result {
	left := time.Until(w.deadline)
	if left <= 0 || w.scope.engine.closing.Err() != nil {
		return result{err: context.DeadlineExceeded}
	}
	c := w.newCall(Poll, left)
	c.patience = repeatable
	return w.ask(ctx, c)
}

// leave ends a wait. The turn may have come meanwhile, and then its outcome stands: "busy" is
// reported only when nothing was granted. sentAway, if set, is reported in its place.
func (w *wait) leave(sentAway error) (codec.Reply, error) {
	cause := fault.Ended(w.caller)
	if deadline, ok := w.caller.Deadline(); ok && cause == nil && !time.Now().Before(deadline) {
		cause = context.DeadlineExceeded // its timer is about to fire
	}
	limit := attemptTimeout + time.Duration(w.scope.engine.subscriber.callers())*leaveSpacing
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.caller), limit)
	defer cancel()
	answer := w.ask(ctx, w.newCall(Leave, 0))
	if answer.err != nil {
		return codec.Reply{}, unknownOutcome(cause, answer.err)
	}
	reply, err := answer.reply()
	switch {
	case gotNothing(reply, err) && sentAway != nil:
		return codec.Reply{}, sentAway
	case errors.Is(err, fault.Busy):
		return codec.Reply{}, fault.Wrap(fault.From(err), cause)
	}
	return reply, err
}
