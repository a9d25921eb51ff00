package engine

import (
	"context"
	"sync"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// maxReadWait bounds a read's wait for a connection.
	maxReadWait = resendTime + attemptTimeout
	// A process has minReads on their way to a node, and one more for each readTime of the round trip.
	// More would only queue in Redis, ahead of the batches.
	minReads = 16
	readTime = 40 * time.Microsecond
)

// reads is a process's reads that are on their way.
type reads struct {
	// perNode is how many may be with one node. Each has its own slots, so one that stalls keeps out no other's reads.
	perNode int

	mu    sync.Mutex
	slots map[string]chan struct{} // by the node's address
	// next has an entry for each read that is on its way: the like ones that were asked for since, or nil.
	next       map[readKey]*sharedRead
	watches    map[readKey]*watch
	followings map[Scope]*following
}

// readKey is equal for like reads.
type readKey struct {
	scope        Scope
	step, args   string
	acknowledged bool
}

// sharedRead is one read for several callers. Its outcome is set before done is closed.
type sharedRead struct {
	done chan struct{}
	text string
	err  error
}

// start leaves a quarter of the client's connections to the batches.
func (r *reads) start(connections int, roundTrip time.Duration) {
	useful := minReads + int(roundTrip/readTime)
	r.perNode = max(min(connections*3/4, useful), 1)
	r.slots = map[string]chan struct{}{}
	r.next = map[readKey]*sharedRead{}
	r.watches = map[readKey]*watch{}
	r.followings = map[Scope]*following{}
}

func (s Scope) readKey(step codec.Step, acknowledged bool) readKey {
	return readKey{scope: s, step: step.Name, args: codec.JoinWords(step.Args), acknowledged: acknowledged}
}

// Read runs a step of the reading program, outside any batch.
func (s Scope) Read(ctx context.Context, step codec.Step) (codec.Reply, error) {
	return s.read(ctx, step, false)
}

// ReadAcknowledged is [Scope.Read] for a result that must survive a failover: with
// replica acks on, it waits until the replicas have everything that it saw.
func (s Scope) ReadAcknowledged(ctx context.Context, step codec.Step) (codec.Reply, error) {
	return s.read(ctx, step, s.engine.options.Replicas > 0)
}

// ReadPage runs a reading step whose reply is the next cursor and then the items.
func ReadPage[T any](
	ctx context.Context, s Scope, read func(codec.Fields) T, step codec.Step,
) (items []T, next string, err error) {
	reply, err := s.Read(ctx, step)
	next = reply.Text()
	return codec.Items(reply, read), next, err
}

func (s Scope) read(ctx context.Context, step codec.Step, acknowledged bool) (codec.Reply, error) {
	key := s.readKey(step, acknowledged)
	shared := s.engine.reads.join(key)
	if shared == nil {
		text, err := key.send(ctx, step)
		key.passOn(step)
		return result{text: text, err: err}.reply()
	}
	select {
	case <-shared.done:
		return result{text: shared.text, err: shared.err}.reply()
	case <-ctx.Done():
		return codec.Reply{}, fault.Ended(ctx)
	}
}

// join returns nil if the caller is to send the read itself. A caller never shares a read
// that has already left, as that one may not see what the caller has just written.
func (r *reads) join(key readKey) *sharedRead {
	r.mu.Lock()
	defer r.mu.Unlock()
	shared, onItsWay := r.next[key]
	if onItsWay && shared == nil {
		shared = &sharedRead{done: make(chan struct{})}
	}
	r.next[key] = shared
	return shared
}

// takeNext is called when a read has ended. It returns the next like one, which the caller must send, or nil.
func (r *reads) takeNext(key readKey) *sharedRead {
	r.mu.Lock()
	defer r.mu.Unlock()
	shared := r.next[key]
	if shared == nil {
		delete(r.next, key)
	} else {
		r.next[key] = nil
	}
	return shared
}

// passOn serves those who asked during a caller's own read. No one caller's context can end their reads.
func (key readKey) passOn(step codec.Step) {
	e := key.scope.engine
	first := e.reads.takeNext(key)
	if first == nil {
		return
	}
	e.goUnlessStopped(func() {
		for shared := first; shared != nil; shared = e.reads.takeNext(key) {
			shared.text, shared.err = key.send(context.Background(), step)
			close(shared.done)
		}
	})
}

func (key readKey) send(ctx context.Context, step codec.Step) (string, error) {
	s := key.scope
	if s.engine.closing.Err() != nil {
		return "", ErrClosed
	}
	keys := s.keys()
	slots := s.engine.reads.slotsOf(s.engine.shardOf(ctx, keys[0]))
	if err := takeSlot(ctx, slots); err != nil {
		return "", err
	}
	defer func() { <-slots }()
	r := newRequest(s.engine, s.program.read(), keys, len(step.Args)+1)
	r.first.text = "read"
	if key.acknowledged {
		r.first.text = "acknowledged"
	}
	r.notAfter = "0"
	r.add(&step)
	trip{engine: s.engine, slotKey: keys[0], acknowledged: key.acknowledged}.send(ctx, []*request{r})
	switch {
	case r.failed == nil:
		return r.text, r.script.stepError(r.text)
	case ctx.Err() != nil:
		return "", fault.Ended(ctx)
	}
	return "", r.failed.refusal() // a read has no outcome to be unsure of
}

func (r *reads) slotsOf(address string) chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.slots[address] == nil {
		r.slots[address] = make(chan struct{}, r.perNode)
	}
	return r.slots[address]
}

func takeSlot(ctx context.Context, slots chan<- struct{}) error {
	select {
	case slots <- struct{}{}:
		return nil
	default:
	}
	select {
	case slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fault.Ended(ctx)
	case <-time.After(maxReadWait):
		return fault.New(fault.Unavailable, "earlier reads are still waiting for Redis")
	}
}
