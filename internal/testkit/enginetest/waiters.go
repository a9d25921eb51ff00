package enginetest

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
)

// LockWaiter waits for the suite's one key.
func LockWaiter(secret string, maxWait time.Duration) engine.Waiter {
	return engine.Waiter{ID: secret, MaxWait: maxWait, Step: func(ask engine.Ask) codec.Step {
		return AcquireStep(ask.Phase, secret, ask.Wait)
	}}
}

// StartAwait starts a wait in the namespace of locks.
func (f *Fixture) StartAwait(ctx context.Context, w engine.Waiter) *Pending {
	return f.startAwaitIn(ctx, f.Locks, w)
}

// StartPatient creates a ticket in a call that would wait for its turn.
func (f *Fixture) StartPatient(ctx context.Context, id string, maxWait time.Duration) *Pending {
	waiter := engine.Waiter{ID: id, MaxWait: maxWait, Step: func(engine.Ask) codec.Step { return CreateStep() }}
	return f.startAwaitIn(ctx, f.Tickets, waiter)
}

func (f *Fixture) startAwaitIn(ctx context.Context, s engine.Scope, w engine.Waiter) *Pending {
	return f.Start(func() (codec.Reply, error) {
		reply, _, err := s.Await(ctx, w)
		return reply, err
	})
}

// WithGate returns the same fixture, but one whose calls pass a gate.
func (f *Fixture) WithGate(gate engine.Gate) *Fixture {
	gated := *f
	gated.Engine = new(f.Engine.WithGate(gate))
	gated.Tickets = gated.Engine.Scope(TicketProgram, f.Tickets.Name())
	gated.Locks = gated.Engine.Scope(LockProgram, f.Locks.Name())
	return &gated
}

// NoticingWait returns the fixture for one call, and a channel that is closed when that call begins to wait.
func (f *Fixture) NoticingWait() (*Fixture, <-chan struct{}) {
	begun := make(signalGate)
	return f.WithGate(begun), begun
}

type signalGate chan struct{}

func (g signalGate) BeginWait() (context.Context, error) {
	close(g)
	return context.Background(), nil
}
