package engine

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
)

// MaxQueued is maxQueued.
const MaxQueued = maxQueued

// Post queues a step and does not wait for its outcome.
func (s Scope) Post(step codec.Step) { s.post(step) }

// MisjudgeClock has the batchers that start from now on believe that Redis's clock is this far ahead of ours.
func (e *Engine) MisjudgeClock(skew time.Duration) { e.skew.Store(skew.Milliseconds()) }

// Load returns how many batchers are running, and how many calls are queued in them.
func (e *Engine) Load() (batchers, queued int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, b := range e.batchers {
		queued += len(b.queue)
	}
	return len(e.batchers), queued
}
