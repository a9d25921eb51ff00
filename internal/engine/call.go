package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// cancelGrace is how long a caller whose context has ended still waits for a
// step that is already with Redis, so that it learns the true outcome.
const cancelGrace = 500 * time.Millisecond

// patience says what becomes of a call when Redis is out of reach.
type patience int

const (
	// impatient calls fail.
	impatient patience = iota
	// patient calls keep their order and wait. If one may have run, its batch is resent to learn the outcome.
	patient
	// repeatable calls wait too. They are safe to run twice, so they simply go in a later batch.
	repeatable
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
	step     codec.Step
	lane     lane
	patience patience
	// owedUntil is set if nobody waits for the outcome, and says when to stop trying.
	owedUntil time.Time
	// duringOutage, if set, is called by a caller that finds itself waiting for Redis
	// to return. It gives the context under which to go on.
	duringOutage func() context.Context

	state   atomic.Int32
	delayed chan struct{}
	done    chan struct{}
	result  result
}

// result is what a call is answered with. An error means that the step gave no reply.
type result struct {
	text string
	// sent is when the step's batch first left, which is the earliest that it can have run.
	sent time.Time
	err  error
}

// reply returns a refusal as an error.
func (r result) reply() (codec.Reply, error) {
	if r.err != nil {
		return codec.Reply{}, r.err
	}
	return codec.ParseReply(r.text)
}

var errOutlasted = fault.New(fault.Unavailable, "Redis was out of reach until the wait ended; nothing was done")

var spareCalls = sync.Pool{New: func() any {
	return &call{delayed: make(chan struct{}, 1), done: make(chan struct{}, 1)}
}}

func newCall(step codec.Step) *call {
	c := spareCalls.Get().(*call)
	c.step = step
	c.lane = arrivals
	if step.Urgent {
		c.lane = urgent
	}
	return c
}

func (c *call) weight() int { return max(c.step.Weight, 1) }

func (c *call) take() bool { return c.state.CompareAndSwap(queued, taken) }

// putBack undoes take, unless the caller has given up meanwhile and is waiting for an answer.
func (c *call) putBack() bool { return c.state.CompareAndSwap(taken, queued) }

// noteDelay tells the caller that Redis is out of reach. Only whoever may answer the call may use it.
func (c *call) noteDelay() {
	select {
	case c.delayed <- struct{}{}:
	default:
	}
}

// answer is the batcher's last use of c.
func (c *call) answer(r result) {
	c.result = r
	c.done <- struct{}{}
}

// await is the caller's last use of c.
func (c *call) await(ctx context.Context) result {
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
		return c.giveUp(fault.Ended(ctx), errOutlasted)
	}
}

// giveUp ends a wait. 'refusal', if set, is the outcome of a step that was never sent.
func (c *call) giveUp(cause error, refusal *fault.Error) result {
	// In neither of the first two cases is the call recycled, as the queue still points to it.
	neverSent := c.state.Swap(givenUp) == queued
	if neverSent {
		c.step.Args = nil // they can be large, and the batcher reads them only in a call that it has taken
	}
	if neverSent && refusal == nil {
		return result{err: cause}
	}
	if neverSent {
		return result{err: fault.Wrap(refusal, cause)}
	}
	grace := time.NewTimer(cancelGrace)
	defer grace.Stop()
	select {
	case <-c.done:
	case <-grace.C:
		return result{err: fault.Wrap(fault.OutcomeUnknown, cause)}
	}
	r := c.recycle()
	if r.err != nil && cause != nil {
		r.err = errors.Join(r.err, cause)
	}
	return r
}

// recycle returns an answered call's result, and the call to the pool.
func (c *call) recycle() result {
	r := c.result
	if len(c.delayed) > 0 {
		<-c.delayed
	}
	*c = call{delayed: c.delayed, done: c.done}
	spareCalls.Put(c)
	return r
}
