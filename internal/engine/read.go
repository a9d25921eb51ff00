package engine

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/line"
	"github.com/firstcome-go/firstcome/internal/engine/read"
)

// What the caller of [Scope.Poll] gives.
type (
	// LongPoll says for how long a poll waits, and how it learns of a change.
	LongPoll = read.Poll
	// Seen is what a poller's own read has found.
	Seen = read.Seen
	// Reread is a probe that repeats one step.
	Reread = read.Reread
	// ChangesAfter is a probe that follows a scope's history.
	ChangesAfter = read.ChangesAfter
	// ChangedAmong is a probe that asks after the pollers' subjects.
	ChangedAmong = read.ChangedAmong
)

// Forever is the wait of a long poll that only its context ends.
const Forever = read.Forever

// Read runs a step of the reading script, outside any batch.
func (s Scope) Read(ctx context.Context, step codec.Step) (codec.Reply, error) {
	return s.engine.layers.Reader.Read(ctx, s.id, step)
}

// ReadAcknowledged is [Scope.Read] for a result that must survive a failover:
// it waits until the replicas have everything that it saw.
func (s Scope) ReadAcknowledged(ctx context.Context, step codec.Step) (codec.Reply, error) {
	return s.engine.layers.Reader.ReadAcknowledged(ctx, s.id, step)
}

// ReadPage runs a reading step whose reply is the next cursor and then the items.
func ReadPage[T any](
	ctx context.Context, s Scope, readItem func(codec.Fields) T, step codec.Step,
) (items []T, next string, err error) {
	reply, err := s.Read(ctx, step)
	next = reply.Text()
	return codec.Items(reply, readItem), next, err
}

// Poll calls look, and again whenever the poll's probe finds a change, until look is done or fails.
// When the wait ends it looks once more, and that is no error.
func (s Scope) Poll(ctx context.Context, poll LongPoll, look func() (Seen, error)) error {
	beginWait := func() (context.Context, error) { return line.BeginWait(s.engine.gate) }
	return s.engine.layers.Reader.Poll(ctx, s.id, poll, look, beginWait)
}
