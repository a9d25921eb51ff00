package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// maxQueued bounds the arrivals that wait for a batch in one scope.
	maxQueued = maxWaiters
	// idleCheck is how often a batcher looks whether it has been used. One that has not, ends.
	idleCheck = time.Second
)

// batcher sends the steps of one scope, in order. A call that finds it idle leaves at once.
// Those that arrive meanwhile are queued, until [batcher.mayLaunch] lets them follow.
type batcher struct {
	scope Scope
	// keys ends with the stream that only chained batches need.
	keys  []string
	trip  trip
	ready chan struct{}
	// landing tells whoever is mending that a flight has landed.
	landing sync.Cond
	// crowded says that the latest flight to land had company. It is only a hint, so flights may race to set it.
	crowded atomic.Bool

	// Guarded by Engine.mu.
	queue   queue
	flights []*flight // in order, from the first that still needs a reply
	weight  int       // of the flights
	skew    int64     // Redis's clock minus ours, in ms

	resting  bool // run is waiting for a nudge
	summoned bool // a goroutine is about to look at the queue
	troubled bool // a flight has landed without all its replies
	mending  bool
	down     bool // the latest attempts brought no reply
	used     bool // since the last idle check
	listed   bool // it is among those that the agenda is about to be told of
	// clockCorrected says that skew has been set since the latest reply or failure.
	clockCorrected bool
}

func (s Scope) newBatcher() *batcher {
	e, keys := s.engine, s.keys()
	chain := keys[0] + ":chain"
	b := &batcher{scope: s, keys: append(keys, chain), skew: e.skew.Load(), ready: make(chan struct{}, 1)}
	b.landing.L = &e.mu
	// Heartbeats and ticks report no outcome to anyone, and must go on while replicas are away.
	acknowledged := e.options.Replicas > 0 && s.sender == callSender
	b.trip = trip{engine: e, slotKey: keys[0], acknowledged: acknowledged, chain: chain}
	b.summoned = true // run begins by looking
	return b
}

// enqueue queues a call. If the caller may send for itself and the batcher is idle, it instead
// makes the call's round trip, which saves two goroutine switches.
func (s Scope) enqueue(c *call, maySend bool) error {
	b, own, err := s.admit(c, maySend)
	if own != nil {
		b.fly(own)
		b.handOver()
	}
	return err
}

func (s Scope) admit(c *call, maySend bool) (_ *batcher, own *flight, _ error) {
	e := s.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stopped {
		return nil, nil, ErrClosed
	}
	b := e.batchers[s]
	if b == nil {
		b = s.newBatcher()
		e.batchers[s] = b
		e.workers.Go(b.run)
	}
	if c.lane == arrivals && len(b.queue.lanes[arrivals]) >= maxQueued {
		return nil, nil, fault.New(fault.Overloaded, "%d calls are already waiting for Redis", maxQueued)
	}
	b.used = true
	if !b.listed && s.sender == callSender {
		b.listed = true
		e.listForAgenda(s)
	}
	if b.down {
		c.noteDelay()
	}
	if maySend && b.isIdle() && !b.crowded.Load() {
		c.take()
		return b, b.addFlight([]*batch{{calls: []*call{c}}}, c.weight()), nil
	}
	b.queue.add(c)
	b.summon()
	return b, nil, nil
}

func (b *batcher) isIdle() bool { return len(b.flights) == 0 && b.queue.length() == 0 }

// handOver is called by whoever has ended a flight and will not launch the next.
func (b *batcher) handOver() {
	e := b.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	b.summon()
	if e.stopped {
		b.nudge() // run may have found the flight on its way, and be waiting to retire
	}
}

// summon has a goroutine launch the next flight, if that may leave. The caller holds Engine.mu.
// The flight is formed only when the goroutine runs, so that it takes whoever comes meanwhile.
func (b *batcher) summon() {
	if b.summoned || !b.mayLaunch() {
		return
	}
	b.summoned = true
	if b.resting {
		b.resting = false
		b.nudge()
		return
	}
	b.scope.engine.workers.Go(func() {
		b.work()
		b.handOver()
	})
}

func (b *batcher) nudge() {
	select {
	case b.ready <- struct{}{}:
	default:
	}
}

// run is the batcher's standing goroutine, which spares a lone call the cost of a new one.
func (b *batcher) run() {
	ticker := time.NewTicker(idleCheck)
	defer ticker.Stop()
	for checkIdle := false; ; {
		b.work()
		if b.retire(checkIdle) {
			return
		}
		select {
		case <-b.ready:
			checkIdle = false
		case <-ticker.C:
			checkIdle = true
		}
		b.scope.engine.mu.Lock()
		b.resting = false
		b.scope.engine.mu.Unlock()
	}
}

func (b *batcher) work() {
	for {
		if b.crowded.Load() {
			// Callers who have just been answered are about to ask again. Without
			// this, the first would leave alone, and the rest wait for its round trip.
			runtime.Gosched()
		}
		f := b.launch()
		if f == nil {
			return
		}
		b.fly(f)
	}
}

// launch takes the next flight from the queue, if one may leave.
func (b *batcher) launch() *flight {
	e := b.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	b.summoned = false
	if !b.mayLaunch() {
		return nil
	}
	// A flight's replies come all at once, so it takes only part of the window and leaves Redis work meanwhile.
	room := min(e.window()/(maxFlights-1), e.window()-b.weight)
	var batches []*batch
	weight := 0
	for weight < room && b.queue.length() > 0 {
		calls, own := b.queue.takeBatch()
		if len(calls) > 0 {
			batches = append(batches, &batch{calls: calls})
			weight += own
		}
	}
	if len(batches) == 0 {
		return nil // every caller had given up
	}
	f := b.addFlight(batches, weight)
	b.summon()
	return f
}

// retire removes a batcher that has nothing to do, if it has gone unused or the engine has stopped.
// It looks under the lock that admit takes, so no call can be queued on a batcher that has ended.
func (b *batcher) retire(checkIdle bool) bool {
	e := b.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	unused := checkIdle && !b.used
	if checkIdle {
		b.used = false
	}
	if b.isIdle() && (unused || e.stopped) {
		delete(e.batchers, b.scope)
		return true
	}
	b.resting = true
	return false
}
