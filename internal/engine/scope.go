package engine

import (
	"context"
	"net/url"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// Scope is a program on one set of keys, all in one Cluster slot. It is a
// plain value: scopes of the same name share their batches.
type Scope struct {
	engine  *Engine
	program *Program
	name    string
	sender  sender
}

// sender names one of a process's independent series of batches in a scope. It ends the key of their record.
type sender string

const (
	callSender sender = ""
	// Heartbeats and ticks have series of their own, so that no batch of calls can hold them up.
	beatSender sender = ":beat"
	tickSender sender = ":tick"
)

func (s Scope) by(other sender) Scope {
	s.sender = other
	return s
}

// Scope returns the program's scope of that name.
func (e *Engine) Scope(program *Program, name string) Scope {
	return Scope{engine: e, program: program, name: name}
}

// Engine returns the engine that the scope belongs to.
func (s Scope) Engine() *Engine { return s.engine }

// Name returns the namespace or sequence.
func (s Scope) Name() string { return s.name }

// KeyStem returns what a scope's keys start with. The name is escaped, as a
// brace in it would cut the hash tag short.
func KeyStem(prefix, kind, name string) string {
	return prefix + ":{" + kind + ":" + url.PathEscape(name) + "}:"
}

func (s Scope) keys() []string {
	stem := KeyStem(s.engine.options.Prefix, s.program.kind, s.name)
	keys := make([]string, 0, len(s.program.keys)+1)
	keys = append(keys, stem+"batch:"+s.engine.id+string(s.sender))
	for _, key := range s.program.keys {
		keys = append(keys, stem+key)
	}
	return keys
}

// Do runs a step after every step queued before it in this scope, unless it is urgent and those
// are not. A refusal comes back as an error. Unless that error is [fault.OutcomeUnknown], the
// step has changed nothing.
func (s Scope) Do(ctx context.Context, step codec.Step) (codec.Reply, error) {
	return s.ask(ctx, newCall(step)).reply()
}

// DoBy is [Scope.Do] for a step that waits out an outage until a deadline. The
// deadline does not apply while Redis answers.
func (s Scope) DoBy(ctx context.Context, deadline time.Time, step codec.Step) (codec.Reply, error) {
	bounded, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	c := newCall(step)
	c.patience = patient
	c.duringOutage = func() context.Context { return bounded }
	return s.ask(ctx, c).reply()
}

func (s Scope) ask(ctx context.Context, c *call) result {
	if ctx.Err() != nil {
		return result{err: fault.Ended(ctx)}
	}
	// A round trip cannot be interrupted, so only a caller that has nothing else to wait for may make its own.
	if err := s.enqueue(c, ctx.Done() == nil && c.patience == impatient); err != nil {
		return result{err: err}
	}
	return c.await(ctx)
}

// owedTime is for how long a step that nobody waits for is tried.
const owedTime = time.Hour

// DoInBackground queues a step that gives something back and is safe to run twice. It is
// tried until it has run, through any outage, or until the engine closes.
func (s Scope) DoInBackground(step codec.Step) {
	c := newCall(step)
	c.lane = min(c.lane, turns)
	c.patience = repeatable
	c.owedUntil = time.Now().Add(owedTime)
	_ = s.enqueue(c, false) // fails only once the engine has stopped
}
