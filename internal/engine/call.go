package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// call is a step on its way through a lane.
type call struct {
	step codec.Step
	// taken is won by either the lane, which then answers on done, or by a
	// caller that gives up first.
	taken atomic.Bool
	done  chan struct{}
	text  string
	err   error
}

var calls = sync.Pool{New: func() any { return &call{done: make(chan struct{}, 1)} }}

func newCall(step codec.Step) *call {
	c := calls.Get().(*call)
	c.step = step
	return c
}

func (c *call) take() bool { return c.taken.CompareAndSwap(false, true) }

// answer is the lane's last use of c.
func (c *call) answer(text string, err error) {
	c.text, c.err = text, err
	c.done <- struct{}{}
}

// collect is the caller's last use of an answered call.
func (c *call) collect() (codec.Reply, error) {
	text, err := c.text, c.err
	c.step, c.text, c.err = codec.Step{}, "", nil
	c.taken.Store(false)
	calls.Put(c)
	if err != nil {
		return codec.Reply{}, err
	}
	return codec.ParseReply(text)
}

// interrupt handles the end of the caller's context.
func (c *call) interrupt(ctx context.Context) (codec.Reply, error) {
	if c.take() {
		return codec.Reply{}, context.Cause(ctx)
	}
	grace := time.NewTimer(cancelGrace)
	defer grace.Stop()
	select {
	case <-c.done:
		return c.collect()
	case <-grace.C:
		return codec.Reply{}, fault.Wrap(fault.OutcomeUnknown, context.Cause(ctx))
	}
}
