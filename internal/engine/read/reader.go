package read

import (
	"context"
	"sync"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/batch"
	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// maxReadWait bounds a read's wait for a connection.
	maxReadWait = link.ResendTime + link.AttemptTimeout
	// A process has minReads on their way to a node, and one more for each readTime of the round trip.
	// More would only queue in Redis, ahead of the batches.
	minReads = 16
	readTime = 40 * time.Microsecond
)

// Reader sends a process's reads.
type Reader struct {
	link     *link.Link
	batchers *batch.Batchers
	watches  watches
	// perNode is how many reads may be with one node. Each has its own slots, so one that stalls keeps out no other's.
	perNode int

	mu    sync.Mutex
	slots map[string]chan struct{} // by the node's address
	// next has an entry for each read that is on its way: the like ones that were asked for since, or nil.
	next map[readKey]*sharedRead
}

// readKey is equal for like reads.
type readKey struct {
	scope        link.Scope
	step, args   string
	acknowledged bool
}

// sharedRead is one read for several callers. Its result is set before done is closed.
type sharedRead struct {
	done   chan struct{}
	result link.Result
}

// New returns a reader that leaves a quarter of the client's connections to the batches.
// Its long polls use batchers to settle what they find due.
func New(l *link.Link, batchers *batch.Batchers) *Reader {
	useful := minReads + int(l.RoundTrip()/readTime)
	return &Reader{
		link:     l,
		batchers: batchers,
		watches:  watches{byKey: map[readKey]*watch{}},
		perNode:  max(min(l.PoolSize()*3/4, useful), 1),
		slots:    map[string]chan struct{}{},
		next:     map[readKey]*sharedRead{},
	}
}

func keyOf(scope link.Scope, step codec.Step, acknowledged bool) readKey {
	return readKey{scope: scope, step: step.Name, args: codec.JoinWords(step.Args), acknowledged: acknowledged}
}

// Read runs a step of the reading script.
func (r *Reader) Read(ctx context.Context, scope link.Scope, step codec.Step) (codec.Reply, error) {
	return r.read(ctx, keyOf(scope, step, false), step)
}

// ReadAcknowledged is [Reader.Read] for a result that must survive a failover:
// it waits until the replicas have everything that it saw.
func (r *Reader) ReadAcknowledged(ctx context.Context, scope link.Scope, step codec.Step) (codec.Reply, error) {
	return r.read(ctx, keyOf(scope, step, true), step)
}

// read waits out a pause, for a while. Each caller does that for itself, and holds no slot meanwhile.
func (r *Reader) read(ctx context.Context, key readKey, step codec.Step) (codec.Reply, error) {
	result := r.share(ctx, key, step)
	if result.Pause == nil {
		return result.Reply()
	}
	heldSince := time.Now()
	for result.Pause != nil {
		p := result.Pause
		left := time.Until(p.Deadline(heldSince))
		if left <= 0 {
			return codec.Reply{}, p.Refusal()
		}
		select {
		case <-p.Done():
		case <-time.After(left):
			return codec.Reply{}, p.Refusal()
		case <-ctx.Done():
			return codec.Reply{}, fault.Wrap(p.Refusal(), fault.Ended(ctx))
		case <-r.link.Closing().Done():
			return codec.Reply{}, fault.StoreClosed
		}
		if p.HasFailed() {
			return codec.Reply{}, p.Refusal()
		}
		result = r.share(ctx, key, step)
	}
	return result.Reply()
}

// share sends a read, or waits for the next like one if one is on its way.
func (r *Reader) share(ctx context.Context, key readKey, step codec.Step) link.Result {
	shared := r.join(key)
	if shared == nil {
		result := r.send(ctx, key, step)
		r.passOn(key, step)
		return result
	}
	select {
	case <-shared.done:
		return shared.result
	case <-ctx.Done():
		return link.Result{Err: fault.Ended(ctx)}
	}
}

// join returns nil if the caller is to send the read itself. A caller never shares a read
// that has already left, as that one may not see what the caller has just written.
func (r *Reader) join(key readKey) *sharedRead {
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
func (r *Reader) takeNext(key readKey) *sharedRead {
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
func (r *Reader) passOn(key readKey, step codec.Step) {
	first := r.takeNext(key)
	if first == nil {
		return
	}
	r.link.Go(func() {
		for shared := first; shared != nil; shared = r.takeNext(key) {
			shared.result = r.send(context.Background(), key, step)
			close(shared.done)
		}
	})
}

func (r *Reader) send(ctx context.Context, key readKey, step codec.Step) link.Result {
	if r.link.IsClosing() {
		return link.Result{Err: fault.StoreClosed}
	}
	keys := r.link.Keys(key.scope, string(batch.Calls))
	slots := r.slotsOf(r.link.ShardOf(ctx, keys[0]))
	if err := takeSlot(ctx, slots); err != nil {
		return link.Result{Err: err}
	}
	defer func() { <-slots }()
	trip := link.Trip{Link: r.link, Scope: key.scope, Keys: keys, Acknowledged: key.acknowledged}
	read := trip.NewRead(&step)
	trip.Send(ctx, []*link.Batch{read})
	if read.Failure != nil && ctx.Err() != nil {
		return link.Result{Err: fault.Ended(ctx)}
	}
	return read.ReadResult()
}

func (r *Reader) slotsOf(address string) chan struct{} {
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
