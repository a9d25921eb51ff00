package engine

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/line"
)

// What the caller of [Scope.Await] gives and is given.
type (
	// Waiter describes a step that can wait in a line.
	Waiter = line.Waiter
	// Ask is what changes from one of a waiter's steps to the next.
	Ask = line.Ask
	// Place is what the latest "queued" reply said.
	Place = line.Place
	// Gate is told when a call stops working and starts waiting: see [Engine.WithGate].
	Gate = line.Gate
)

// The phases of a step that can wait in a line.
const (
	Arrive  = line.Arrive
	Poll    = line.Poll
	Leave   = line.Leave
	Abandon = line.Abandon
)

// Await runs a step until it is no longer queued. It also returns when the
// answered step was sent, which is the earliest that a lease can have begun.
// The reply is zero if Served accepted a message.
func (s Scope) Await(ctx context.Context, waiter Waiter) (codec.Reply, time.Time, error) {
	waiter.Gate = s.engine.gate
	if report, given := ctx.Value(positionKey{}).(func(int64)); given {
		waiter.OnPosition = report
	}
	return s.engine.layers.Lines.Await(ctx, s.id, &waiter)
}

// positionKey carries what the user gave to store.WithPosition, which is public as a context.
// Only [Scope.Await] reads it.
type positionKey struct{}

// WithPosition returns a context under which [Scope.Await] tells report the waiter's position.
func WithPosition(ctx context.Context, report func(position int64)) context.Context {
	return context.WithValue(ctx, positionKey{}, report)
}

// StampTime returns when the heartbeat with this stamp was sent, or a little earlier.
func StampTime(stamp int64) time.Time { return line.StampTime(stamp) }
