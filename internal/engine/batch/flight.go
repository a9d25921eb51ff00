package batch

import (
	"context"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/engine/link"
)

// manyCalls is the weight from which a flight is answered while the next one is sent.
const manyCalls = 16

// batch is a [link.Batch], and the callers of its steps.
type batch struct {
	link.Batch
	number int64
	// calls has nil for one that has been answered during an outage.
	calls []*call
}

// flight is the batches that leave together, on one connection.
type flight struct {
	batches []*batch
	weight  int
	skew    int64
	// A chained flight's batches each name the one before, and later flights can follow it.
	// See lua/core/batch/chain.lua.
	chained bool
	// follows is the number of the batch before its first, or 0 if it left with no other on its way.
	follows int64
	// oldest is the lowest number that was then without a reply.
	oldest int64

	// Guarded by batcher.mu. Until it has landed, its batches belong to the goroutine that sends it.
	landed bool
	// whole says that every call had a reply on landing. That goroutine then answers them.
	whole bool
	// leadSince is when it became the scope's first flight.
	leadSince time.Time
}

// addFlight numbers some batches, and puts them behind those on their way. The caller holds mu.
func (b *batcher) addFlight(batches []*batch, weight int) *flight {
	for _, batch := range batches {
		batch.number = b.all.lastNumber.Add(1)
	}
	f := &flight{batches: batches, weight: weight, skew: b.skew, oldest: batches[0].number}
	if len(b.flights) > 0 {
		before := b.flights[len(b.flights)-1].batches
		f.follows = before[len(before)-1].number
		f.oldest = b.flights[0].batches[0].number
	} else {
		f.leadSince = time.Now()
	}
	mayBeFollowed := b.key.series == Calls && (weight >= crowdWeight || b.isDistant())
	f.chained = mayBeFollowed || f.follows != 0 || len(batches) > 1
	b.flights = append(b.flights, f)
	b.weight += weight
	return f
}

// fly makes a flight's first attempt. If that leaves a call without a reply, recoverFlight carries on.
func (b *batcher) fly(f *flight) {
	trip := b.trip
	trip.After = f.follows
	b.encode(f)
	trip.Attempt(context.Background(), toSend(f.batches))
	whole := f.hasAllReplies()
	b.crowded.Store(f.weight > 1 || f.follows != 0)
	b.land(f, whole)
	switch {
	case !whole:
	case f.weight < manyCalls || f.isLone():
		// A lone call's goroutine may be its caller's. Close need not wait for that one
		// now that the flight has landed, so it must not start a worker.
		f.answer()
	default:
		b.all.workers.Go(f.answer) // waking a crowd takes long enough that Redis would idle meanwhile
	}
}

func (f *flight) isLone() bool { return len(f.batches) == 1 && len(f.batches[0].calls) == 1 }

func (f *flight) hasAllReplies() bool {
	return !slices.ContainsFunc(f.batches, func(b *batch) bool { return !b.IsWhole() })
}

func toSend(batches []*batch) []*link.Batch {
	sent := make([]*link.Batch, len(batches))
	for i, batch := range batches {
		sent[i] = &batch.Batch
	}
	return sent
}

func (b *batcher) encode(f *flight) {
	trip := b.trip
	if !f.chained {
		trip.Keys = trip.Keys[:len(trip.Keys)-1]
	}
	follows := f.follows
	for _, batch := range f.batches {
		if observe := b.all.observer.Load(); observe != nil && b.key.series == Calls {
			(*observe)(len(batch.calls))
		}
		size := 0
		for _, c := range batch.calls {
			size += len(c.step.Args) + 1
		}
		trip.BeginWrite(&batch.Batch, size)
		batch.addSteps()
		batch.Number(batch.number, f.skew)
		if f.chained {
			batch.Chain(follows, f.oldest)
		}
		follows = batch.number
	}
}

func (b *batcher) land(f *flight, whole bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f.landed = true
	f.whole = whole
	if f.follows != 0 {
		b.all.followers.Add(-1)
	}
	if !whole {
		b.incomplete = true
	}
	if b.recovering {
		b.landing.Signal()
	} else {
		b.advance()
	}
}

// advance forgets the first flights that have landed whole, and has the next one
// recovered if it has landed too. The caller holds mu, and nobody is recovering.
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
		b.incomplete = false
	} else if first := b.flights[0]; first.landed {
		b.recovering = true
		b.all.workers.Go(func() { b.recoverFlight(first) })
	}
}

func (f *flight) answer() {
	for _, batch := range f.batches {
		batch.answer()
	}
}

// answer answers the calls that have a reply, and returns the others.
func (b *batch) answer() (rest []*call) {
	answered := 0
	for i, result := range b.Results {
		answered++
		if c := b.calls[i]; c != nil {
			c.answer(result)
		}
	}
	return b.calls[answered:]
}
