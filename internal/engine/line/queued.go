package line

import (
	"context"
	"errors"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/batch"
	"github.com/firstcome-go/firstcome/internal/engine/link"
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

// pollTimer returns a channel that says when to poll, or nil for a waiter that need only wait to be woken.
func (w *wait) pollTimer(place corescript.QueuedView) <-chan time.Time {
	switch {
	case place.MustPoll:
		return time.After(duplicateInterval)
	case w.OnPosition != nil:
		return time.After(positionInterval + time.Duration(w.crowd)*positionSpacing)
	}
	return nil
}

// stayInLine takes a "queued" reply, and waits until there is another kind.
func (w *wait) stayInLine(reply codec.Reply) (codec.Reply, error) {
	// Only a scope that has a line is counted, as a shopper can name any number of others.
	defer telemetry.CountWaiter(telemetry.Kind(w.scope.Program.Kind()), w.scope.Name)()
	if w.heartbeat == nil {
		w.heartbeat = w.lines.heartbeats.join(w.scope, w.ID, w.mailbox, w.place.Asked)
	}
	// After joining, so that this scope is among those whose wake-ups are fetched once the subscription has begun.
	w.lines.subscriber.start()
	ctx := w.begin()

	for {
		place := corescript.ReadQueuedView(reply.Part())
		w.heartbeat.notePlace(w.ID, place)
		w.place.Mark = place.Mark
		w.number = place.Number
		w.mailbox.unsettled.Store(len(w.mailbox.messages) > 0)
		if place.DueIn > 0 && place.DueIn < beatInterval {
			w.heartbeat.beatWithin(place.DueIn)
		}
		if w.OnPosition != nil && ctx.Err() == nil {
			w.OnPosition(place.Position)
		}

		select {
		case message := <-w.mailbox.messages:
			if w.Served != nil && w.lines.link.TrustsMessages(w.scope) && w.Served(w.place, message) {
				return codec.Reply{}, nil
			}
		case <-w.pollTimer(place):
		case <-ctx.Done():
		case <-w.lines.link.Closing().Done():
		}
		w.mailbox.unsettled.Store(true)
		answer := w.poll(ctx)
		if errors.Is(answer.Err, fault.Internal) {
			return w.leave(answer.Err) // the step raised an error, and would again
		}
		if answer.Err != nil {
			return w.leave(w.sentAway())
		}
		var err error
		reply, err = answer.Reply()
		if !reply.Queued() {
			return reply, err
		}
	}
}

// poll outlasts any failure of Redis, so it gives no reply only if its step fails or the wait has ended.
func (w *wait) poll(ctx context.Context) link.Result {
	left := time.Until(w.deadline)
	if left <= 0 || w.lines.link.IsClosing() {
		return link.Result{Err: context.DeadlineExceeded}
	}
	request := batch.Request{Outage: batch.Repeat}
	w.setStep(&request, Poll, left)
	return w.ask(ctx, &request)
}

// leave ends a wait. The turn may have come meanwhile, and then its outcome stands: "busy" is
// reported only when nothing was granted. sentAway, if set, is reported in its place.
func (w *wait) leave(sentAway error) (codec.Reply, error) {
	cause := fault.Ended(w.caller)
	if deadline, ok := w.caller.Deadline(); ok && cause == nil && !time.Now().Before(deadline) {
		cause = context.DeadlineExceeded // its timer is about to fire
	}
	limit := link.AttemptTimeout + time.Duration(w.lines.subscriber.callers())*leaveSpacing
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.caller), limit)
	defer cancel()
	var request batch.Request
	w.setStep(&request, Leave, 0)
	answer := w.ask(ctx, &request)
	if answer.Err != nil {
		return codec.Reply{}, unknownOutcome(cause, answer.Err)
	}
	reply, err := answer.Reply()
	switch {
	case gotNothing(reply, err) && sentAway != nil:
		return codec.Reply{}, sentAway
	case errors.Is(err, fault.Busy):
		return codec.Reply{}, fault.Wrap(fault.From(err), cause)
	}
	return reply, err
}
