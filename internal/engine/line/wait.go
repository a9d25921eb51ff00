package line

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/batch"
	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// maxWaiters bounds the calls of a process that are in a line, or on their way to one.
	maxWaiters = 200_000
	// maxRefreshes bounds how often a slow grant is asked for again.
	maxRefreshes = 2
)

// The phases of a step that can wait in a line.
const (
	Arrive  = "arrive"  // the first call
	Poll    = "poll"    // any later one
	Leave   = "leave"   // stop waiting, but report a turn that has already come
	Abandon = "abandon" // the caller has gone: give back whatever can be
)

var errTooManyWaiters = fault.New(fault.Overloaded, "%d calls of this process are already waiting", maxWaiters)

// Ask is what changes from one of a waiter's steps to the next.
type Ask struct {
	Phase string
	// Wait is the time until the waiter leaves. Zero means not to queue.
	Wait time.Duration
	// Number is that of its latest place, under which it rejoins if it has lost that place.
	Number string
	// Stale is a grant that came too late to be relied on, if that is why it asks.
	Stale codec.Reply
}

// Waiter describes a step that can wait in a line.
type Waiter struct {
	// ID is what the script's messages start with.
	ID string
	// Key, if set, is what its place will be stored under. It finds a place that no reply has told of.
	Key string
	// MaxWait bounds the wait, as does the context. Zero means not to queue. If either
	// sets a deadline short of [check.MaxWait], the call waits out an outage until then.
	MaxWait time.Duration
	// TTL, if set, is that of the lease which the step grants. A poll renews it.
	TTL  time.Duration
	Step func(Ask) codec.Step
	// Served, if set, may accept a message as the outcome, saving a round trip. It is not asked if there are replicas.
	Served func(Place, codec.Fields) bool
	// OnPosition, if set, is told the waiter's position when it joins the line, and then now and again.
	OnPosition func(int64)
	// Gate, if set, is told when the call begins to wait.
	Gate Gate
}

// Place is what the latest "queued" reply said.
type Place struct {
	// Asked is when its step was sent.
	Asked time.Time
	// Mark tells the messages about this place from those about an earlier one. It is empty once a later step
	// has been sent.
	Mark string
}

// Await runs a step until it is no longer queued. It also returns when the
// answered step was sent, which is the earliest that a lease can have begun.
// The reply is zero if Served accepted a message.
//
// A crowd's memory is mostly its stacks, which double if they once pass 4 KB. So large structs go down from
// here by pointer, and an arrival, which goes deepest, takes few frames.
func (l *Lines) Await(ctx context.Context, scope link.Scope, waiter *Waiter) (codec.Reply, time.Time, error) {
	start := time.Now()
	w := &wait{lines: l, scope: scope, caller: ctx}
	w.Waiter = *waiter
	if deadline, ok := ctx.Deadline(); ok {
		if !deadline.After(start) {
			return codec.Reply{}, start, context.DeadlineExceeded
		}
		w.MaxWait = min(w.MaxWait, deadline.Sub(start))
	}
	w.deadline = start.Add(w.MaxWait)
	var err error
	w.mailbox, w.crowd, err = l.subscriber.open(w.ID)
	if err != nil {
		return codec.Reply{}, start, err
	}
	defer w.end()
	// One too many is still served if it need not wait.
	overloaded := w.MaxWait > 0 && w.crowd > l.maxWaiters
	if overloaded {
		w.MaxWait = 0
	}

	reply, err := w.arrive()
	if err == nil {
		reply, err = w.follow(reply)
	}
	if errors.Is(err, fault.OutcomeUnknown) {
		w.abandon()
	}
	if overloaded && gotNothing(reply, err) {
		return codec.Reply{}, start, errTooManyWaiters
	}
	return reply, w.place.Asked, err
}

func gotNothing(reply codec.Reply, err error) bool {
	return errors.Is(err, fault.Busy) || err == nil && reply.Kind == codec.OK && !reply.More()
}

// wait is one call of [Lines.Await].
type wait struct {
	Waiter
	lines    *Lines
	scope    link.Scope
	caller   context.Context
	deadline time.Time
	mailbox  *mailbox
	// crowd is how many callers the process had when this one came.
	crowd  int
	place  Place
	number string
	stale  codec.Reply

	// heartbeat is set once the call has had a place. It stays with it to the end, as a stale grant may have lapsed.
	heartbeat *heartbeat

	// These are set by begin.
	bounded context.Context
	allowed context.Context
	refusal error
	cleanUp func()
}

// begin is called when the call stops working and starts waiting, for its turn or for Redis.
// It returns a context that ends when the wait must.
func (w *wait) begin() context.Context {
	if w.bounded != nil {
		return w.bounded
	}
	bounded, cancel := context.WithDeadline(w.caller, w.deadline)
	w.bounded = bounded
	w.cleanUp = cancel
	w.allowed, w.refusal = BeginWait(w.Gate)
	if w.refusal != nil {
		cancel()
	} else if w.allowed.Done() != nil {
		stopWatching := context.AfterFunc(w.allowed, cancel)
		w.cleanUp = func() {
			stopWatching()
			cancel()
		}
	}
	return bounded
}

// abandon is for a step that may have taken a place or been granted, when nobody is left to use either.
func (w *wait) abandon() {
	w.lines.batchers.DoInBackground(w.scope, w.Step(Ask{Phase: Abandon}))
	if w.heartbeat == nil && w.MaxWait > 0 {
		w.lines.heartbeats.noteUnheard(w.scope, handleOf(w.ID, w.Key)) // a failover may lose the abandoning
	}
}

func (w *wait) end() {
	if w.heartbeat != nil {
		w.heartbeat.leave(w.ID)
	}
	if w.cleanUp != nil {
		w.cleanUp()
	}
	w.lines.subscriber.close(w.ID, w.mailbox)
}

// sentAway returns why this process has ended a wait that had time left, or nil.
func (w *wait) sentAway() error {
	if w.bounded == nil {
		return nil
	}
	if w.refusal != nil {
		return w.refusal
	}
	return cmp.Or(context.Cause(w.allowed), context.Cause(w.lines.link.Closing()))
}

// setStep gives a request the waiter's step for a phase, given the time left to wait.
func (w *wait) setStep(request *batch.Request, phase string, left time.Duration) {
	w.place.Mark = "" // this step may change the place, whether or not we hear so
	request.Step = w.Step(Ask{Phase: phase, Wait: left, Number: w.number, Stale: w.stale})
	request.HasPlace = phase != Arrive
}

func (w *wait) noteAnswer(answer *link.Result) {
	if answer.Err == nil {
		w.place.Asked = answer.Sent
	}
}

func (w *wait) ask(ctx context.Context, request *batch.Request) link.Result {
	answer := w.lines.batchers.Do(ctx, w.scope, request)
	w.noteAnswer(&answer)
	return answer
}

// follow takes the reply to the arrival, and goes on until there is a final one.
func (w *wait) follow(reply codec.Reply) (codec.Reply, error) {
	var err error
	for refreshes := 0; err == nil; {
		switch {
		case reply.Queued():
			reply, err = w.stayInLine(reply)
		case refreshes < maxRefreshes && w.isStale(reply):
			refreshes++
			reply, err = w.refresh(reply)
		default:
			return reply, nil
		}
	}
	return reply, err
}

func (w *wait) arrive() (codec.Reply, error) {
	var request batch.Request
	w.setStep(&request, Arrive, w.MaxWait)
	if w.MaxWait > 0 && w.MaxWait < check.MaxWait {
		request.Outage = batch.Wait
		request.DuringOutage = w.begin
	}
	answer := w.lines.batchers.Do(w.caller, w.scope, &request)
	w.noteAnswer(&answer)
	if errors.Is(answer.Err, fault.Unavailable) || errors.Is(answer.Err, fault.StoreClosed) {
		answer.Err = cmp.Or(w.sentAway(), answer.Err)
	}
	return answer.Reply()
}

// isStale reports whether a reply grants a lease of which much may have passed before it came.
func (w *wait) isStale(reply codec.Reply) bool {
	grants := w.TTL > 0 && reply.Kind == codec.OK && reply.More()
	return grants && time.Since(w.place.Asked) > w.TTL/4 && w.caller.Err() == nil
}

// refresh asks for a stale grant again, which renews it. If it has lapsed, the caller is back in line.
func (w *wait) refresh(stale codec.Reply) (codec.Reply, error) {
	w.stale = stale
	left := min(max(time.Until(w.deadline), 0), w.MaxWait)
	var request batch.Request
	w.setStep(&request, Poll, left)
	if left > 0 {
		request.Outage = batch.Repeat
		request.DuringOutage = w.begin
	}
	answer := w.ask(w.caller, &request)
	if answer.Err != nil {
		return codec.Reply{}, unknownOutcome(fault.Ended(w.caller), answer.Err)
	}
	return answer.Reply()
}

// unknownOutcome is the outcome of a call whose later step failed. It keeps only the text
// of what lies behind that failure, so that it neither matches nor says "nothing was done".
func unknownOutcome(cause, failure error) error {
	if known, ok := errors.AsType[*fault.Error](failure); ok {
		failure = known.Unwrap()
		if errors.Is(known, fault.Unsupported) {
			failure = errors.New(known.Message) // it names the later format
		}
	}
	if failure != nil {
		cause = errors.Join(cause, errors.New(failure.Error()))
	}
	return fault.Wrap(fault.OutcomeUnknown, cause)
}
