package admission

import (
	"math"
	"sync/atomic"
)

// Budget bounds the bytes that requests hold between them. Nobody waits for it.
type Budget struct {
	size int64
	held atomic.Int64
}

// NewBudget returns a budget of a size in MiB, or an unbounded one if that is not positive.
func NewBudget(mebibytes int) *Budget {
	if mebibytes <= 0 || mebibytes > math.MaxInt32 {
		mebibytes = math.MaxInt32
	}
	return &Budget{size: int64(mebibytes) << 20}
}

// Take reports whether it got some bytes, which must then be given back by Return. The last
// quarter is kept for the favoured. An empty budget refuses nothing, so that no size is refused forever.
func (b *Budget) Take(bytes int64, favoured bool) bool {
	limit := b.size
	if !favoured {
		limit -= b.size / 4
	}
	// Adding first and undoing it would let a large request that is refused push out a small one that fits.
	for {
		held := b.held.Load()
		if held > 0 && held+bytes > limit {
			return false
		}
		if b.held.CompareAndSwap(held, held+bytes) {
			return true
		}
	}
}

// Return gives bytes back.
func (b *Budget) Return(bytes int64) { b.held.Add(-bytes) }

// Held returns how many bytes are taken.
func (b *Budget) Held() int64 { return b.held.Load() }
