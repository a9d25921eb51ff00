package enginetest

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// Pending is a call on a goroutine of its own.
type Pending struct {
	t     *testing.T
	Done  chan struct{}
	Reply codec.Reply
	err   error
}

// Start starts any call.
func (f *Fixture) Start(call func() (codec.Reply, error)) *Pending {
	p := &Pending{t: f.T, Done: make(chan struct{})}
	go func() {
		defer close(p.Done)
		p.Reply, p.err = call()
	}()
	return p
}

// StartStep starts a step.
func (f *Fixture) StartStep(ctx context.Context, s engine.Scope, step codec.Step) *Pending {
	return f.Start(func() (codec.Reply, error) { return s.Do(ctx, step) })
}

// Queue starts a step behind a batch that is held, and returns once it is last in the queue.
func (f *Fixture) Queue(ctx context.Context, s engine.Scope, step codec.Step) *Pending {
	f.T.Helper()
	before := f.Batchers.Queued(s.ID())
	p := f.StartStep(ctx, s, step)
	isQueued := func() bool { return f.Batchers.Queued(s.ID()) > before || p.Ended() }
	redistest.Eventually(f.T, "the step to be queued", isQueued)
	return p
}

// Ended reports whether the call has returned.
func (p *Pending) Ended() bool {
	select {
	case <-p.Done:
		return true
	default:
		return false
	}
}

// Wait returns the call's error.
func (p *Pending) Wait() error {
	p.t.Helper()
	Receive(p.t, "the call to end", p.Done)
	return p.err
}

// Number waits for a create step that must succeed.
func (p *Pending) Number() int {
	p.t.Helper()
	require.NoError(p.t, p.Wait())
	return int(TicketNumber(p.Reply))
}

// Receive fails the test if nothing comes for a minute.
func Receive[T any](t *testing.T, what string, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		t.Fatalf("gave up waiting for %s", what)
	}
	return value
}

// ErrGaveUp is a cause to cancel with.
var ErrGaveUp = errors.New("the caller gave up")
