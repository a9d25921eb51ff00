package engine

import (
	"context"
	"net/url"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// Scope is a program on one set of keys, all in one Cluster slot. It is a
// plain value: scopes of the same name share their batches.
type Scope struct {
	engine  *Engine
	program *Program
	name    string
}

// Scope returns the program's scope of that name.
func (e *Engine) Scope(program *Program, name string) Scope { return Scope{e, program, name} }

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
	keys = append(keys, stem+"batch:"+s.engine.id)
	for _, key := range s.program.keys {
		keys = append(keys, stem+key)
	}
	return keys
}

// Do runs a step after every step queued before it in this scope. A refusal
// comes back as an error. Unless that error is [fault.OutcomeUnknown], the
// step has changed nothing.
func (s Scope) Do(ctx context.Context, step codec.Step) (codec.Reply, error) {
	text, err := s.ask(ctx, step)
	if err != nil {
		return codec.Reply{}, err
	}
	return codec.ParseReply(text)
}

// ask returns the text of a step's reply, which may be a refusal. An error means that the step gave no reply.
func (s Scope) ask(ctx context.Context, step codec.Step) (string, error) {
	if ctx.Err() != nil {
		return "", fault.Ended(ctx)
	}
	c := newCall(step)
	// A round trip cannot be interrupted, so only a caller that cannot be cancelled may make its own.
	borrowed, err := s.enqueue(c, ctx.Done() == nil)
	if err != nil {
		return "", err
	}
	if borrowed != nil {
		borrowed.sendAlone(c)
	}
	return c.await(ctx)
}

// post queues a step and does not wait for its outcome.
func (s Scope) post(step codec.Step) { _, _ = s.enqueue(newCall(step), false) }

// Read runs a step of the reading program, outside any batch.
func (s Scope) Read(ctx context.Context, step codec.Step) (codec.Reply, error) {
	return s.read(ctx, step, false)
}

// ReadAcknowledged is [Scope.Read] for a result that must survive a failover: with
// replica acks on, it waits until the replicas have everything that it saw.
func (s Scope) ReadAcknowledged(ctx context.Context, step codec.Step) (codec.Reply, error) {
	return s.read(ctx, step, s.engine.options.Replicas > 0)
}

func (s Scope) read(ctx context.Context, step codec.Step, acknowledged bool) (codec.Reply, error) {
	if s.engine.closing.Err() != nil {
		return codec.Reply{}, ErrClosed
	}
	mode := "read"
	if acknowledged {
		mode = "acknowledged"
	}
	r := newRequest(s.engine, &s.program.read, s.keys(), len(step.Args)+1)
	r.acknowledged = acknowledged
	r.add(&step)
	text, failed := r.send(ctx, mode, "0")
	switch {
	case failed == nil:
	case ctx.Err() != nil:
		return codec.Reply{}, fault.Ended(ctx)
	case r.mayHaveRun:
		return codec.Reply{}, fault.Wrap(fault.Unavailable, failed.cause) // a read has no outcome to be unsure of
	default:
		return codec.Reply{}, r.outcome(failed)
	}
	if err := s.program.read.stepError(text); err != nil {
		return codec.Reply{}, err
	}
	return codec.ParseReply(text)
}

// ReadPage runs a reading step whose reply is the next cursor and then the items.
func ReadPage[T any](
	ctx context.Context, s Scope, read func(codec.Fields) T, step codec.Step,
) (items []T, next string, err error) {
	reply, err := s.Read(ctx, step)
	next = reply.Text()
	return codec.Items(reply, read), next, err
}
