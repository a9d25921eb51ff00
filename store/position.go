package store

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/engine"
)

// WithPosition returns a context under which a call that waits, for a lock, a campaign or a ticket, tells
// report its place in line. The first place is 1. Outside locks, a place can be too high by those ahead who have left.
//
// report is called on the waiting goroutine when the call joins a line, and then about once a second,
// or once in 50 s in a process that has 50,000 waiters. It must return quickly.
func WithPosition(ctx context.Context, report func(position int64)) context.Context {
	return engine.WithPosition(ctx, report)
}
