package batch

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// cancelGrace is how long a caller whose context has ended still waits for a
// step that is already with Redis, so that it learns the true outcome.
const cancelGrace = 500 * time.Millisecond

// OutagePolicy says what becomes of a call when Redis is out of reach.
type OutagePolicy int

const (
	// Fail ends the call once a few attempts have failed.
	Fail OutagePolicy = iota
	// Wait keeps the call in its order. If it may have run, its batch is resent to learn the outcome.
	Wait
	// Repeat is Wait for a step that is safe to run twice, and so can simply go in a later batch.
	Repeat
)

// The states of a call. The batcher and a caller that gives up race to change the first.
// If the batcher wins, it always answers on done. If the caller wins, the step is never sent.
const (
	queued int32 = iota
	taken
	givenUp
)

// call is a step on its way through a batcher.
type call struct {
	step   codec.Step
	lane   lane
	outage OutagePolicy
	// tryUntil is set if nobody waits for the outcome, and says when to stop trying.
	tryUntil time.Time
	// duringOutage is [Request.DuringOutage].
	duringOutage func() context.Context
	// heldSince is when it first waited for a pause. It belongs to whoever may answer the call.
	heldSince time.Time
	// pause is the one that has delayed it, unless an outage has done so since.
	pause atomic.Pointer[link.Pause]

	state   atomic.Int32
	delayed chan struct{}
	done    chan struct{}
	result  link.Result
}

var errOutageTooLong = fault.New(fault.Unavailable, "Redis was out of reach until the wait ended; nothing was done")

var spareCalls = sync.Pool{New: func() any {
	return &call{delayed: make(chan struct{}, 1), done: make(chan struct{}, 1)}
}}

func newCall(r *Request) *call {
	c := spareCalls.Get().(*call)
	c.step = r.Step
	c.outage = r.Outage
	c.duringOutage = r.DuringOutage
	switch {
	case r.HasPlace:
		c.lane = turns
	case r.Step.Urgent:
		c.lane = urgent
	default:
		c.lane = arrivals
	}
	return c
}

func (c *call) weight() int { return max(c.step.Weight, 1) }

func (c *call) take() bool { return c.state.CompareAndSwap(queued, taken) }

// putBack undoes take, unless the caller has given up meanwhile and is waiting for an answer.
func (c *call) putBack() bool { return c.state.CompareAndSwap(taken, queued) }

// hasExpired reports whether a call that nobody waits for has been tried for long enough.
func (c *call) hasExpired(now time.Time) bool { return !c.tryUntil.IsZero() && now.After(c.tryUntil) }

// noteOutage tells the caller that Redis is out of reach. Only whoever may answer the call may use it.
func (c *call) noteOutage() {
	c.pause.Store(nil)
	c.noteDelay()
}

func (c *call) noteDelay() {
	select {
	case c.delayed <- struct{}{}:
	default:
	}
}

// refuse answers a queued call, unless its caller has given up.
func (c *call) refuse(refusal *fault.Error) {
	if c.take() {
		c.answer(link.Result{Err: refusal})
	}
}

// answer is the batcher's last use of c.
func (c *call) answer(r link.Result) {
	c.result = r
	c.done <- struct{}{}
}

// await is the caller's last use of c.
func (c *call) await(ctx context.Context) link.Result {
	var delayed chan struct{}
	if c.duringOutage != nil {
		delayed = c.delayed
	}
	select {
	case <-c.done:
		return c.recycle()
	case <-ctx.Done():
		return c.giveUp(fault.Ended(ctx), nil)
	case <-delayed:
	}
	select {
	case <-c.done:
		return c.recycle()
	case <-c.duringOutage().Done():
		return c.giveUp(fault.Ended(ctx), errOutageTooLong)
	}
}

// giveUp ends a wait. 'refusal', if set, is the outcome of a step that was never sent.
func (c *call) giveUp(cause error, refusal *fault.Error) link.Result {
	// In neither of the first two cases is the call recycled, as the queue still points to it.
	neverSent := c.state.Swap(givenUp) == queued
	if neverSent {
		c.step.Args = nil // they can be large, and the batcher reads them only in a call that it has taken
	}
	if p := c.pause.Load(); p != nil {
		refusal = p.Refusal()
	}
	if neverSent && refusal == nil {
		return link.Result{Err: cause}
	}
	if neverSent {
		return link.Result{Err: fault.Wrap(refusal, cause)}
	}
	grace := time.NewTimer(cancelGrace)
	defer grace.Stop()
	select {
	case <-c.done:
	case <-grace.C:
		return link.Result{Err: fault.Wrap(fault.OutcomeUnknown, cause)}
	}
	r := c.recycle()
	if r.Err != nil && cause != nil {
		r.Err = errors.Join(r.Err, cause)
	}
	return r
}

// recycle returns an answered call's result, and the call to the pool.
func (c *call) recycle() link.Result {
	r := c.result
	if len(c.delayed) > 0 {
		<-c.delayed
	}
	*c = call{delayed: c.delayed, done: c.done}
	spareCalls.Put(c)
	return r
}
