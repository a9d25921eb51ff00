package engine

import (
	"context"
	"net/url"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/lua"
)

// cancelGrace is how long a caller whose context has ended still waits for a
// step that is already with Redis, so that it learns the true outcome.
const cancelGrace = 500 * time.Millisecond

// Program is a [lua.Program] ready to be called.
type Program struct {
	source      lua.Program
	write, read script
}

type script struct{ source, hash string }

// Compile prepares a program.
func Compile(source lua.Program) *Program {
	prepare := func(text string) script { return script{text, redis.NewScript(text).Hash()} }
	return &Program{source, prepare(source.Write.Source), prepare(source.Read.Source)}
}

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
	stem := KeyStem(s.engine.options.Prefix, s.program.source.Kind, s.name)
	keys := append(make([]string, 0, len(s.program.source.Keys)+1), stem+"batch:"+s.engine.id)
	for _, key := range s.program.source.Keys {
		keys = append(keys, stem+key)
	}
	return keys
}

// Do runs a step after every step queued before it in this scope. A refusal
// comes back as an error. Unless that error is [fault.OutcomeUnknown], the
// step has changed nothing.
func (s Scope) Do(ctx context.Context, step codec.Step) (codec.Reply, error) {
	if ctx.Err() != nil {
		return codec.Reply{}, context.Cause(ctx)
	}
	c := newCall(step)
	done := ctx.Done() // a caller that can be cancelled must not be the one blocked on Redis
	lent, err := s.enqueue(c, done == nil)
	if err != nil {
		return codec.Reply{}, err
	}
	if lent != nil {
		lent.sendAlone(c)
	}
	if done == nil {
		<-c.done
	} else {
		select {
		case <-c.done:
		case <-done:
			return c.interrupt(ctx)
		}
	}
	return c.collect()
}

// post queues a step and does not wait for its outcome.
func (s Scope) post(step codec.Step) { _, _ = s.enqueue(newCall(step), false) }

// Read runs a step of the reading program, outside any batch.
func (s Scope) Read(ctx context.Context, step codec.Step) (codec.Reply, error) {
	return s.read(ctx, false, step)
}

// ReadAcknowledged is [Scope.Read] for a result that must survive a failover: with
// replica acks on, it waits until the replicas have everything that it saw.
func (s Scope) ReadAcknowledged(ctx context.Context, step codec.Step) (codec.Reply, error) {
	return s.read(ctx, s.engine.options.Replicas > 0, step)
}

func (s Scope) read(ctx context.Context, settled bool, step codec.Step) (codec.Reply, error) {
	if s.engine.closing.Err() != nil {
		return codec.Reply{}, ErrClosed
	}
	mode := "read"
	if settled {
		mode = "acknowledged"
	}
	x := newExchange(s.engine, s.program.read, s.keys(), len(step.Args)+1)
	x.acknowledged = settled
	x.add(&step)
	text, err := x.run(ctx, mode, "0")
	switch {
	case err == nil:
		return codec.ParseReply(text)
	case ctx.Err() != nil:
		return codec.Reply{}, context.Cause(ctx)
	case x.doubt:
		return codec.Reply{}, fault.Wrap(fault.Unavailable, err)
	}
	return codec.Reply{}, x.classify(err)
}
