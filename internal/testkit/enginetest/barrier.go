package enginetest

import (
	"context"
	"sync"
	"testing"
)

// Barrier stops those who pass it until it is opened, or the test ends.
type Barrier struct {
	t               *testing.T
	reached, opened chan struct{}
	Reach, Open     func()
}

// NewBarrier returns a closed one.
func NewBarrier(t *testing.T) *Barrier {
	b := &Barrier{t: t, reached: make(chan struct{}), opened: make(chan struct{})}
	b.Reach = sync.OnceFunc(func() { close(b.reached) })
	b.Open = sync.OnceFunc(func() { close(b.opened) })
	t.Cleanup(b.Open)
	return b
}

// Pass waits until the barrier is open.
func (b *Barrier) Pass() {
	b.Reach()
	<-b.opened
}

// AwaitArrival waits until someone has reached the barrier.
func (b *Barrier) AwaitArrival() {
	b.t.Helper()
	Receive(b.t, "a batch to be held", b.reached)
}

// HeldBatch is a batch of one create step that has been formed but not sent, so later calls queue behind it.
// No timeout runs meanwhile.
type HeldBatch struct {
	*Barrier
	First *Pending
	Sizes Journal[int] // of this batch and every later one
}

// HoldBatch returns once the batch is held.
func (f *Fixture) HoldBatch(ctx context.Context) *HeldBatch {
	f.T.Helper()
	held := &HeldBatch{Barrier: NewBarrier(f.T)}
	f.Engine.Observe(func(steps int) {
		held.Sizes.Add(steps)
		held.Pass()
	})
	held.First = f.StartStep(ctx, f.Tickets, CreateStep())
	held.AwaitArrival()
	return held
}
