package batch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

// backgroundTime is for how long a step that nobody waits for is tried.
const backgroundTime = time.Hour

// Series is one of a process's independent series of batches in a scope. It ends the key of their record.
type Series string

// Heartbeats and ticks have series of their own, so that no batch of calls can hold them up.
const (
	Calls      Series = ""
	Heartbeats Series = ":beat"
	Ticks      Series = ":tick"
	// Renewals has those that go ahead of the calls that are waiting out a grace.
	Renewals Series = ":renew"
	// Recovery tells a new primary what the last one had acknowledged. Nothing holds it back, and it waits for no ack.
	Recovery Series = ":recover"
)

// Request is a step to run, and how.
type Request struct {
	Step   codec.Step
	Series Series
	// HasPlace says that the caller already has a place in a line, which puts the step ahead of arrivals.
	HasPlace bool
	Outage   OutagePolicy
	// DuringOutage, if set, is called by a caller that finds itself waiting for
	// Redis to return. It gives the context under which to go on.
	DuringOutage func() context.Context
}

// Batchers has a batcher for each series of each scope that the process is using.
type Batchers struct {
	link *link.Link
	// byKey maps a batcherKey to its *batcher. A call finds its batcher without taking a lock.
	byKey sync.Map

	lastNumber atomic.Int64 // of a batch, rising across all batchers
	// followers counts the flights that left behind another, and have not landed.
	followers    atomic.Int64
	maxFollowers int64

	onUse    func(link.Scope)
	observer atomic.Pointer[func(steps int)]

	// mu is held to add a batcher and to set stopped, so that Close knows of every batcher.
	mu      sync.Mutex
	stopped atomic.Bool
	workers sync.WaitGroup
}

type batcherKey struct {
	scope  link.Scope
	series Series
}

// New returns batchers that send through l.
func New(l *link.Link) *Batchers {
	return &Batchers{link: l, maxFollowers: int64(l.PoolSize() / 2), onUse: func(link.Scope) {}}
}

// Do runs a step after every step that is ahead of it in its scope and series, and waits for its result.
func (all *Batchers) Do(ctx context.Context, scope link.Scope, r *Request) (result link.Result) {
	if ctx.Err() != nil {
		return link.Result{Err: fault.Ended(ctx)}
	}
	// This is one frame, as a crowd's stacks have no room for another: see line.Lines.Await.
	key := batcherKey{scope, r.Series}
	for {
		c := newCall(r)
		// A round trip cannot be interrupted, so only a caller that has nothing else to wait for may make its own.
		maySend := ctx.Done() == nil && r.Outage == Fail
		if result.Err = all.enqueue(key, c, maySend); result.Err == nil {
			result = c.await(ctx)
		}
		if result.Err != error(errGoAhead) { //nolint:errorlint // errors.Is would match any error of its code
			return result
		}
		key.series = Renewals // which meets no grace
	}
}

// DoInBackground queues a step that gives something back and is safe to run twice.
// It is tried until it has run, through any outage, or until the link closes.
func (all *Batchers) DoInBackground(scope link.Scope, step codec.Step) {
	c := newCall(&Request{Step: step, Outage: Repeat})
	c.lane = min(c.lane, turns)
	c.tryUntil = time.Now().Add(backgroundTime)
	_ = all.enqueue(batcherKey{scope, Calls}, c, false) // fails only after Close
}

// Tick has a scope settle what is due in it. The reply says when more will be.
func (all *Batchers) Tick(ctx context.Context, scope link.Scope) (codec.Reply, error) {
	return all.Do(ctx, scope, &Request{Step: corescript.Tick{}.Step(), Series: Ticks}).Reply()
}

// enqueue queues a call. If the caller may send for itself and the batcher is idle, it instead
// makes the call's round trip, which saves two goroutine switches.
func (all *Batchers) enqueue(key batcherKey, c *call, maySend bool) error {
	b := all.lockBatcher(key)
	if b == nil {
		return fault.StoreClosed
	}
	own, err := b.admit(c, maySend)
	b.mu.Unlock()
	if own != nil {
		b.fly(own)
		b.handOver()
	}
	return err
}

// lockBatcher returns a live batcher with its mutex held, or nil after Close.
// If Close begins just after the check, that batcher still finishes the call before it retires.
func (all *Batchers) lockBatcher(key batcherKey) *batcher {
	for !all.stopped.Load() {
		b := all.find(key)
		if b == nil {
			all.add(key)
			continue
		}
		b.mu.Lock()
		if !b.retired {
			return b
		}
		b.mu.Unlock() // it retired after it was found, and has left the map
	}
	return nil
}

func (all *Batchers) find(key batcherKey) *batcher {
	found, _ := all.byKey.Load(key)
	b, _ := found.(*batcher)
	return b
}

func (all *Batchers) add(key batcherKey) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.stopped.Load() || all.find(key) != nil {
		return
	}
	b := newBatcher(all, key)
	all.byKey.Store(key, b)
	all.workers.Go(b.run)
}

// OnUse has report told of a scope's first call, and then of the first after each [Batchers.ReportNextUse].
// It must be set before any call. report must return at once, as the scope's batcher is locked.
func (all *Batchers) OnUse(report func(link.Scope)) { all.onUse = report }

// ReportNextUse has the scope's next call reported: see [Batchers.OnUse].
func (all *Batchers) ReportNextUse(scope link.Scope) {
	if b := all.find(batcherKey{scope, Calls}); b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.useReported = false
	}
}

// Observe has the size of every later batch of [Calls] reported to observer.
func (all *Batchers) Observe(observer func(steps int)) { all.observer.Store(&observer) }

// Queued counts a scope's [Calls] that wait for a batch.
func (all *Batchers) Queued(scope link.Scope) int {
	b := all.find(batcherKey{scope, Calls})
	if b == nil {
		return 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.queue.length()
}

// LatestNumber returns that of the process's latest batch. Every later one has a higher number.
func (all *Batchers) LatestNumber() int64 { return all.lastNumber.Load() }

// AwaitsReply reports whether a batch of a scope's [Calls] with this number, or a lower one, has yet to be answered.
func (all *Batchers) AwaitsReply(scope link.Scope, number int64) bool {
	b := all.find(batcherKey{scope, Calls})
	if b == nil {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.flights) > 0 && b.flights[0].batches[0].number <= number
}

// Close refuses new calls, finishes the queued ones and stops every batcher. The link must have begun to close.
func (all *Batchers) Close() {
	all.mu.Lock()
	all.stopped.Store(true)
	all.mu.Unlock()
	for _, b := range all.byKey.Range {
		b.(*batcher).nudge()
	}
	all.workers.Wait()
}
