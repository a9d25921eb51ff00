package engine

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// How much of a scope's work may be on its way to Redis. Too little leaves Redis idle for each round
// trip. Too much makes batches small, and makes an urgent call wait behind what has already left.
const (
	// distant is the round trip from which waiting for one costs a call more than a batch of its own.
	distant = 300 * time.Microsecond
	// The window is minWindow batches, and one more for each batchTime of the round trip.
	minWindow = 8
	maxWindow = 32
	batchTime = 400 * time.Microsecond
	// maxFlights bounds the connections of one scope.
	maxFlights = 6
	// crowdWeight is the weight from which a flight shows that others are coming, and from which one is sent
	// after it. It applies to a Redis nearby.
	crowdWeight = codec.BatchWeight / 2
)

// noteRoundTrip keeps the shortest round trip seen, which is the distance without any queueing.
// If two race, one may be lost, and a later one makes up for it.
func (e *Engine) noteRoundTrip(took time.Duration) {
	if int64(took) < e.roundTrip.Load() {
		e.roundTrip.Store(int64(took))
	}
}

func (e *Engine) isDistant() bool { return time.Duration(e.roundTrip.Load()) >= distant }

// window returns the most weight that a scope has on its way.
func (e *Engine) window() int {
	batches := minWindow + int(time.Duration(e.roundTrip.Load())/batchTime)
	return min(batches, maxWindow) * codec.BatchWeight
}

// mayLaunch reports whether the queue's next flight should leave now. The caller holds Engine.mu.
func (b *batcher) mayLaunch() bool {
	e, queued := b.scope.engine, b.queue.weight
	if queued == 0 || len(b.flights) == 0 {
		return queued > 0
	}
	if b.troubled || b.down || !b.flights[len(b.flights)-1].chained {
		return false
	}
	// A follower keeps its connection while it waits for its turn, so followers must never have them all.
	if len(b.flights) >= maxFlights || e.followers >= e.maxFollowers || b.weight >= e.window() {
		return false
	}
	if e.isDistant() {
		// Each flight is a whole batch, or as large as all before it. So small ones cannot use up the connections.
		return queued >= min(b.weight, codec.BatchWeight)
	}
	return queued >= crowdWeight
}
