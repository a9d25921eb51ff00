package engine

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
)

const MaxQueued = maxQueued

// MoveClock makes the engine's idea of Redis's clock wrong by d, for scopes that it has not used yet.
func (e *Engine) MoveClock(d time.Duration) { e.skew.Add(d.Milliseconds()) }

// AssumeRoundTrip fixes the engine's idea of the distance to Redis, whatever it measures.
func (e *Engine) AssumeRoundTrip(d time.Duration) {
	e.roundTrip.Store(int64(d))
}

// LimitWaiters lowers the limit on waiting calls.
func (e *Engine) LimitWaiters(limit int) { e.maxWaiters = limit }

// FeignCrowd makes the engine count n more callers, until the result is called.
func (e *Engine) FeignCrowd(n int) (disperse func()) {
	boxes := make([]*mailbox, n)
	for i := range boxes {
		boxes[i], _, _ = e.subscriber.open(codec.Int(i))
	}
	return func() {
		for i, box := range boxes {
			e.subscriber.close(codec.Int(i), box)
		}
	}
}

// FeignWatches makes the engine count n more watches, until the result is called.
func (e *Engine) FeignWatches(n int) (disperse func()) {
	e.reads.mu.Lock()
	defer e.reads.mu.Unlock()
	for i := range n {
		e.reads.watches[readKey{args: codec.Int(i)}] = nil
	}
	return func() {
		e.reads.mu.Lock()
		defer e.reads.mu.Unlock()
		for i := range n {
			delete(e.reads.watches, readKey{args: codec.Int(i)})
		}
	}
}

// ReadSlots returns how many reads can be with one node at once.
func (e *Engine) ReadSlots() int { return e.reads.perNode }

// Batchers counts the scopes that have a goroutine.
func (e *Engine) Batchers() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.batchers)
}

// QueueLength counts the calls that wait for a batch.
func (s Scope) QueueLength() int {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	b := s.engine.batchers[s]
	if b == nil {
		return 0
	}
	return b.queue.length()
}

// QueueCancelled queues a call whose caller has given up, which fills a place but is never sent.
func (s Scope) QueueCancelled() error {
	c := newCall(codec.Step{})
	c.take()
	return s.enqueue(c, false)
}
