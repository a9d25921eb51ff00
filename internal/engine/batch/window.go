package batch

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

func (b *batcher) isDistant() bool { return b.link.RoundTrip() >= distant }

// window returns the most weight that a scope has on its way.
func (b *batcher) window() int {
	batches := minWindow + int(b.link.RoundTrip()/batchTime)
	return min(batches, maxWindow) * codec.BatchWeight
}

// mayLaunch reports whether the queue's next flight should leave now. The caller holds mu.
func (b *batcher) mayLaunch() bool {
	queued := b.queue.weight
	if queued == 0 || len(b.flights) == 0 {
		return queued > 0
	}
	if b.incomplete || b.down || !b.flights[len(b.flights)-1].chained {
		return false
	}
	if len(b.flights) >= maxFlights || b.all.followers.Load() >= b.all.maxFollowers || b.weight >= b.window() {
		return false
	}
	if b.isDistant() {
		// Each flight is a whole batch, or as large as all before it. So small ones cannot use up the connections.
		return queued >= min(b.weight, codec.BatchWeight)
	}
	return queued >= crowdWeight
}

// addFollower reports whether one more flight may leave behind another, and if so counts it.
// A follower keeps its connection while it waits for its turn, so followers must never have them all.
func (all *Batchers) addFollower() bool {
	for {
		count := all.followers.Load()
		if count >= all.maxFollowers {
			return false
		}
		if all.followers.CompareAndSwap(count, count+1) {
			return true
		}
	}
}
