package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
)

const (
	// batchWindow is how long after sending a batch may still run. The script
	// remembers a batch for twice as long.
	batchWindow = 30 * time.Second
	// manyCalls is the weight from which a flight is answered while the next one is sent.
	manyCalls = 16
)

// batch is the calls that share one script call.
type batch struct {
	*request
	number int64
	// calls has nil for one that has been answered during an outage.
	calls []*call
	// sent is when it first left.
	sent time.Time
}

// flight is the batches that leave together, on one connection.
type flight struct {
	batches []*batch
	weight  int
	skew    int64
	// A chained flight's batches each name the one before, and later flights can follow it: see lua/core/batch/chain.lua.
	chained bool
	// follows is the number of the batch before its first, or 0 if it left with no other on its way.
	follows int64
	// oldest is the lowest number that was then without a reply.
	oldest int64

	// Guarded by Engine.mu. Until it has landed, its batches belong to the goroutine that sends it.
	landed bool
	// whole says that every call had a reply on landing. That goroutine then answers them.
	whole bool
	// leadSince is when it became the scope's first flight.
	leadSince time.Time
}

// addFlight numbers some batches, and puts them behind those on their way. The caller holds Engine.mu.
func (b *batcher) addFlight(batches []*batch, weight int) *flight {
	e := b.scope.engine
	for _, batch := range batches {
		batch.number = e.batches.Add(1)
	}
	f := &flight{batches: batches, weight: weight, skew: b.skew, oldest: batches[0].number}
	if len(b.flights) > 0 {
		before := b.flights[len(b.flights)-1].batches
		f.follows = before[len(before)-1].number
		f.oldest = b.flights[0].batches[0].number
		e.followers++
	} else {
		f.leadSince = time.Now()
	}
	mayBeFollowed := b.scope.sender == callSender && (weight >= crowdWeight || e.isDistant())
	f.chained = mayBeFollowed || f.follows != 0 || len(batches) > 1
	b.flights = append(b.flights, f)
	b.weight += weight
	return f
}

// fly makes a flight's first attempt. If that leaves a call without a reply, [batcher.mend] carries on.
func (b *batcher) fly(f *flight) {
	e := b.scope.engine
	requests := b.encode(f)
	t := b.trip
	if f.follows != 0 {
		t.after = codec.Int(f.follows)
	}
	t.attempt(context.Background(), requests)
	whole := allWhole(requests)
	b.crowded.Store(f.weight > 1 || f.follows != 0)
	b.land(f, whole)
	switch {
	case !whole:
	case f.weight < manyCalls || f.isLone():
		// A lone call's goroutine may be its caller's. Close need not wait for that one
		// now that the flight has landed, so it must not start a worker.
		f.answer()
	default:
		e.workers.Go(f.answer) // waking a crowd takes long enough that Redis would idle meanwhile
	}
}

func (f *flight) isLone() bool { return len(f.batches) == 1 && len(f.batches[0].calls) == 1 }

func allWhole(requests []*request) bool {
	return !slices.ContainsFunc(requests, func(r *request) bool { return !r.isWhole() })
}

func (b *batcher) encode(f *flight) []*request {
	e, keys := b.scope.engine, b.keys
	if !f.chained {
		keys = keys[:len(keys)-1]
	}
	requests := make([]*request, len(f.batches))
	follows := f.follows
	for i, batch := range f.batches {
		if observe := e.observer.Load(); observe != nil && b.scope.sender == callSender {
			(*observe)(len(batch.calls))
		}
		size := 0
		for _, c := range batch.calls {
			size += len(c.step.Args) + 1
		}
		r := newRequest(e, b.scope.program.write(), keys, size)
		r.addCalls(batch.calls)
		batch.request = r
		batch.sent = time.Now()
		r.expires = batch.sent.Add(batchWindow)
		r.first.text = codec.Int(batch.number)
		r.notAfter = codec.Int(r.expires.UnixMilli() + f.skew)
		if f.chained {
			r.link = codec.Int(follows) + " " + codec.Int(f.oldest)
		}
		follows = batch.number
		requests[i] = r
	}
	return requests
}

func (b *batcher) land(f *flight, whole bool) {
	e := b.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	f.landed = true
	f.whole = whole
	if f.follows != 0 {
		e.followers--
	}
	if !whole {
		b.troubled = true
	}
	if b.mending {
		b.landing.Signal()
	} else {
		b.advance()
	}
}

// advance forgets the first flights that have landed whole, and has the next one
// mended if it has landed too. The caller holds Engine.mu, and nobody is mending.
func (b *batcher) advance() {
	for len(b.flights) > 0 && b.flights[0].whole {
		b.down = false
		b.clockCorrected = false
		b.weight -= b.flights[0].weight
		b.flights = slices.Delete(b.flights, 0, 1)
		if len(b.flights) > 0 {
			b.flights[0].leadSince = time.Now()
		}
	}
	if len(b.flights) == 0 {
		b.troubled = false
	} else if first := b.flights[0]; first.landed {
		b.mending = true
		b.scope.engine.workers.Go(func() { b.mend(first) })
	}
}

func (f *flight) answer() {
	for _, batch := range f.batches {
		batch.answer()
	}
}

// answer answers the calls that have a reply, and returns the others.
func (b *batch) answer() (rest []*call) {
	text, count := b.text, b.answered()
	for _, c := range b.calls[:count] {
		var own string
		own, text, _ = strings.Cut(text, codec.StepSeparator)
		if c != nil {
			c.answer(result{text: own, sent: b.sent, err: b.script.stepError(own)})
		}
	}
	return b.calls[count:]
}
