package engine

import (
	"context"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/engine/agenda"
	"github.com/firstcome-go/firstcome/internal/engine/batch"
	"github.com/firstcome-go/firstcome/internal/engine/line"
	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/engine/read"
	"github.com/firstcome-go/firstcome/internal/engine/rewind"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// ErrClosed is the outcome of calls on a closed store.
var ErrClosed = fault.StoreClosed

// Options configures an [Engine].
type Options = link.Options

// Engine is one process's use of a Redis deployment. It exports no field, as a store is an Engine by another name.
type Engine struct {
	layers *Layers
	gate   Gate
}

// Layers is what an engine is made of.
type Layers struct {
	Agenda   *agenda.Agenda
	Lines    *line.Lines
	Reader   *read.Reader
	Batchers *batch.Batchers
	Link     *link.Link

	notDurable atomic.Pointer[fault.Error]
}

// New returns an engine on a node, failover or cluster client.
func New(ctx context.Context, client redis.UniversalClient, options Options) (*Engine, error) {
	l, err := link.New(ctx, client, options)
	if err != nil {
		return nil, err
	}
	batchers := batch.New(l)
	reader := read.New(l, batchers)
	rewind.Watch(l, batchers, reader)
	return &Engine{layers: &Layers{
		Agenda:   agenda.New(l, batchers),
		Lines:    line.New(l, batchers),
		Reader:   reader,
		Batchers: batchers,
		Link:     l,
	}}, nil
}

// Check refuses an engine that [New] did not make, which is what a nil or zero store converts to.
func (e *Engine) Check() error {
	if e == nil || e.layers == nil {
		return fault.Field("store", "must not be nil, and must come from the store package")
	}
	return nil
}

// WithGate returns the same engine, but one whose calls tell gate when they begin to wait.
func (e *Engine) WithGate(gate Gate) Engine { return Engine{layers: e.layers, gate: gate} }

// Layers is for the tests of each layer.
func (e *Engine) Layers() *Layers { return e.layers }

// Client returns the Redis client.
func (e *Engine) Client() redis.UniversalClient { return e.layers.Link.Client() }

// Primary returns the node that owns a key, for work that is not a step.
func (e *Engine) Primary(ctx context.Context, key string) (*redis.Client, error) {
	return e.layers.Link.Primary(ctx, key)
}

// ID is unique to this engine.
func (e *Engine) ID() string { return e.layers.Link.ID() }

// Options returns what the engine was made with.
func (e *Engine) Options() Options { return e.layers.Link.Options() }

// Closing ends when Close is called.
func (e *Engine) Closing() context.Context { return e.layers.Link.Closing() }

// Go runs work that ends with [Engine.Closing] on a goroutine that Close waits for. After Close, it runs it at once.
func (e *Engine) Go(work func()) { e.layers.Link.Go(work) }

// Observe has the size of every later batch reported to observer.
func (e *Engine) Observe(observer func(steps int)) { e.layers.Batchers.Observe(observer) }

// Ping reports whether Redis answers within the time of one attempt.
func (e *Engine) Ping(ctx context.Context) error { return e.layers.Link.Ping(ctx) }

// Tick settles what falls due in the scopes on the agenda, until ctx ends or the engine closes.
func (e *Engine) Tick(ctx context.Context) { e.layers.Agenda.Tick(ctx) }

// List puts a scope on the agenda now. That is for one whose data came by other means than steps.
func (e *Engine) List(kind, name string) error { return e.layers.Agenda.List(kind, name) }

// Close sends waiters out of their lines, finishes the queued calls and stops every goroutine.
func (e *Engine) Close() error {
	e.layers.Lines.Close()    // leaving takes steps
	e.layers.Batchers.Close() // a call has its scope listed
	e.layers.Agenda.Close()
	return e.layers.Link.Close()
}
