package backoff

import (
	"math/rand/v2"
	"time"
)

// Backoff is a pause that doubles from First up to Max.
type Backoff struct {
	First, Max time.Duration
	last       time.Duration
}

// Next returns the next pause.
func (b *Backoff) Next() time.Duration {
	b.last = min(max(2*b.last, b.First), b.Max)
	return b.last
}

// Jittered returns from half to all of the next pause, so that callers who failed together do not return together.
func (b *Backoff) Jittered() time.Duration {
	half := b.Next() / 2
	return half + rand.N(half)
}

// Reset has the next pause be the first again.
func (b *Backoff) Reset() { b.last = 0 }
