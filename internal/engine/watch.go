package engine

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/line"
)

// This file serves the two long polls of the coupon package, which still have loops of their own.

// WaitGateKey is the context key of a [Gate].
type WaitGateKey struct{}

// BeginWait announces a wait to the context's [Gate], if it has one.
func BeginWait(ctx context.Context) (allowed context.Context, err error) {
	gate, _ := ctx.Value(WaitGateKey{}).(Gate)
	return line.BeginWait(gate)
}

// Watch is the wait of a poll with a [Reread].
func (s Scope) Watch(step codec.Step, isNews func(codec.Reply) bool) (_ <-chan struct{}, leave func()) {
	return s.engine.layers.Reader.Watch(s.id, LongPoll{Probe: Reread{Step: step, IsNews: isNews}}, 0)
}

// Follow is the wait of a poll with a [ChangesAfter].
func (s Scope) Follow(id string, after int64, changes ChangesAfter) (_ <-chan struct{}, leave func()) {
	return s.engine.layers.Reader.Watch(s.id, LongPoll{Probe: changes, Subject: id}, after)
}
