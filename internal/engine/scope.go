package engine

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/batch"
	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/lua"
)

// Program is a [lua.Program] ready to be called.
type Program = link.Program

// Compile prepares a program.
func Compile(source lua.Program) *Program { return link.Compile(source) }

// KeyStem returns what a scope's keys start with.
func KeyStem(prefix, kind, name string) string { return link.KeyStem(prefix, kind, name) }

// Scope is a program on one set of keys, all in one Cluster slot. It is a
// plain value: scopes of the same name share their batches.
type Scope struct {
	engine *Engine
	id     link.Scope
}

// Scope returns the program's scope of that name.
func (e *Engine) Scope(program *Program, name string) Scope {
	return Scope{engine: e, id: link.Scope{Program: program, Name: name}}
}

// Engine returns the engine that the scope belongs to.
func (s Scope) Engine() *Engine { return s.engine }

// Name returns the namespace or sequence.
func (s Scope) Name() string { return s.id.Name }

// ID returns the scope as the layers know it.
func (s Scope) ID() link.Scope { return s.id }

// Do runs a step after every step queued before it in this scope, unless it is urgent and those
// are not. A refusal comes back as an error. Unless that error is [fault.OutcomeUnknown], the
// step has changed nothing.
func (s Scope) Do(ctx context.Context, step codec.Step) (codec.Reply, error) {
	return s.engine.layers.Batchers.Do(ctx, s.id, &batch.Request{Step: step}).Reply()
}

// DoBy is [Scope.Do] for a step that waits out an outage until a deadline. The
// deadline does not apply while Redis answers.
func (s Scope) DoBy(ctx context.Context, deadline time.Time, step codec.Step) (codec.Reply, error) {
	bounded, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	request := batch.Request{Step: step, Outage: batch.Wait, DuringOutage: func() context.Context { return bounded }}
	return s.engine.layers.Batchers.Do(ctx, s.id, &request).Reply()
}

// DoInBackground queues a step that gives something back and is safe to run twice. It is
// tried until it has run, through any outage, or until the engine closes.
func (s Scope) DoInBackground(step codec.Step) { s.engine.layers.Batchers.DoInBackground(s.id, step) }
