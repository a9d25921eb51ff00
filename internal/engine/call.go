package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// cancelGrace is how long a caller whose context has ended still waits for a
// step that is already with Redis, so that it learns the true outcome.
const cancelGrace = 500 * time.Millisecond

// call is a step on its way through a batcher.
type call struct {
	step codec.Step
	// The batcher and a caller that gives up race for taken. If the batcher wins, it
	// always answers on done. If the caller wins, the step is never sent.
	taken atomic.Bool
	done  chan struct{}
	text  string
	err   error
}

var spareCalls = sync.Pool{New: func() any { return &call{done: make(chan struct{}, 1)} }}

func newCall(step codec.Step) *call {
	c := spareCalls.Get().(*call)
	c.step = step
	return c
}

func (c *call) take() bool { return c.taken.CompareAndSwap(false, true) }

// answer is the batcher's last use of c.
func (c *call) answer(text string, err error) {
	c.text = text
	c.err = err
	c.done <- struct{}{}
}

// await is the caller's last use of c.
func (c *call) await(ctx context.Context) (string, error) {
	select {
	case <-c.done:
		return c.recycle()
	case <-ctx.Done():
	}
	if c.take() {
		return "", fault.Ended(ctx) // it is not recycled, as the queue still points to it
	}
	grace := time.NewTimer(cancelGrace)
	defer grace.Stop()
	select {
	case <-c.done:
		return c.recycle()
	case <-grace.C:
		return "", fault.Wrap(fault.OutcomeUnknown, fault.Ended(ctx))
	}
}

// recycle returns an answered call's outcome, and the call to the pool.
func (c *call) recycle() (string, error) {
	text, err := c.text, c.err
	c.step = codec.Step{}
	c.text = ""
	c.err = nil
	c.taken.Store(false)
	spareCalls.Put(c)
	return text, err
}
