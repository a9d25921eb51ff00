package batch

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// maxQueued bounds the arrivals that wait for a batch in one scope.
	maxQueued = 200_000
	// idleCheck is how often a batcher looks whether it has been used. One that has not, ends.
	idleCheck = time.Second
)

// batcher sends the steps of one scope, in order. A call that finds it idle leaves at once.
// Those that arrive meanwhile are queued, until [batcher.mayLaunch] lets them follow.
type batcher struct {
	all  *Batchers
	link *link.Link
	key  batcherKey
	// The keys of trip end with the stream that only chained batches need.
	trip  link.Trip
	ready chan struct{}
	// landing tells whoever is recovering that a flight has landed.
	landing sync.Cond
	// crowded says that the latest flight to land had company. It is only a hint, so flights may race to set it.
	crowded atomic.Bool

	// mu guards the rest.
	mu      sync.Mutex
	queue   queue
	flights []*flight // in order, from the first that still needs a reply
	weight  int       // of the flights
	skew    int64     // Redis's clock minus ours, in ms
	// pause is set while the queue waits for one.
	pause *link.Pause

	resting    bool // run is waiting for a nudge
	scheduled  bool // a goroutine is about to look at the queue
	incomplete bool // a flight has landed without all its replies
	recovering bool
	down       bool // the latest attempts brought no reply
	used       bool // since the last idle check
	retired    bool // it has left the map, and takes no more calls
	// useReported says that [Batchers.onUse] knows of its latest call.
	useReported bool
	// clockCorrected says that skew has been set since the latest reply or failure.
	clockCorrected bool
}

func newBatcher(all *Batchers, key batcherKey) *batcher {
	l := all.link
	keys := l.Keys(key.scope, string(key.series))
	b := &batcher{all: all, link: l, key: key, skew: l.Skew(), ready: make(chan struct{}, 1)}
	b.trip = link.Trip{Link: l, Scope: key.scope, Keys: append(keys, keys[0]+":chain")}
	// Heartbeats and ticks report no outcome. They wait for acks so that every process learns at once when those are
	// missing, and falls silent. One that went on beating would have the others taken for dead.
	b.trip.Acknowledged = key.series != Recovery
	b.trip.KeepsPosition = key.series == Calls
	b.trip.InGrace = key.series == Renewals || key.series == Recovery
	b.trip.WithoutAcks = key.series == Recovery
	b.landing.L = &b.mu
	b.scheduled = true // run begins by looking
	return b
}

// admit queues a call, or returns a flight of it alone for the caller to send. The caller holds mu.
func (b *batcher) admit(c *call, maySend bool) (*flight, error) {
	if c.lane == arrivals && len(b.queue.lanes[arrivals]) >= maxQueued {
		return nil, fault.New(fault.Overloaded, "%d calls are already waiting for Redis", maxQueued)
	}
	b.used = true
	if !b.useReported && b.key.series == Calls {
		b.useReported = true
		b.all.onUse(b.key.scope)
	}
	if b.pause != nil {
		if refusal := c.meet(b.pause, time.Now()); refusal != nil {
			return nil, refusal
		}
	} else if b.down {
		c.noteOutage()
	}
	if maySend && b.isIdle() && !b.crowded.Load() {
		c.take()
		return b.addFlight([]*batch{{calls: []*call{c}}}, c.weight()), nil
	}
	b.queue.add(c)
	b.schedule()
	return nil, nil
}

func (b *batcher) isIdle() bool { return len(b.flights) == 0 && b.queue.length() == 0 }

// handOver is called by whoever has ended a flight and will not launch the next.
func (b *batcher) handOver() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.schedule()
	if b.all.stopped.Load() {
		b.nudge() // run may have found the flight on its way, and be waiting to retire
	}
}

// schedule has a goroutine launch the next flight, if that may leave. The caller holds mu.
// The flight is formed only when the goroutine runs, so that it takes whoever comes meanwhile.
func (b *batcher) schedule() {
	if b.scheduled || !b.mayLaunch() {
		return
	}
	b.scheduled = true
	if b.resting {
		b.resting = false
		b.nudge()
		return
	}
	b.all.workers.Go(func() {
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
	checkIdle := false
	for {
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
		b.mu.Lock()
		b.resting = false
		b.mu.Unlock()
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
	b.mu.Lock()
	defer b.mu.Unlock()
	b.scheduled = false
	if !b.mayLaunch() {
		return nil
	}
	isFollower := len(b.flights) > 0
	if isFollower && !b.all.addFollower() {
		return nil // another scope has just taken the last place, so this queue waits for a landing
	}
	// A flight's replies come all at once, so it takes only part of the window and leaves Redis work meanwhile.
	room := min(b.window()/(maxFlights-1), b.window()-b.weight)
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
		// Every caller had given up.
		if isFollower {
			b.all.followers.Add(-1)
		}
		return nil
	}
	f := b.addFlight(batches, weight)
	b.schedule()
	return f
}

// retire removes a batcher that has nothing to do, if it has gone unused or Close has begun.
// It looks under the lock that admit takes, so no call can be queued on a batcher that has ended.
func (b *batcher) retire(checkIdle bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	unused := checkIdle && !b.used
	if checkIdle {
		b.used = false
	}
	if b.isIdle() && (unused || b.all.stopped.Load()) {
		b.retired = true
		b.all.byKey.Delete(b.key)
		return true
	}
	b.resting = true
	return false
}
