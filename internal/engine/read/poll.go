package read

import (
	"context"
	"math"
	"time"

	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// Forever is the [Poll.Wait] of a poll that only its context ends.
const Forever time.Duration = math.MaxInt64

// Poll says for how long a long poll waits, and how it learns of a change.
type Poll struct {
	// Wait may be zero, to look only once.
	Wait  time.Duration
	Probe Probe
	// Subject is the id under which a [ChangesAfter] or a [ChangedAmong] names the thing that is waited for.
	Subject string
}

// Look is a poller's own read, which keeps its result for the poller.
type Look func() (Seen, error)

// Seen is what a [Look] has found.
type Seen struct {
	// Done says that the poll need wait no longer.
	Done bool
	// Through is the point in the scope's history at which it looked. Only a [ChangesAfter] needs it.
	Through int64
}

// Poll looks, and looks again whenever its probe finds a change, until a look is done or fails, or the wait ends.
// Unless ctx ends, the last thing that it does is look, so its answer is never older than the wait.
//
// beginWait is called before it first waits. That may refuse, or return a context whose end cuts the wait short.
func (r *Reader) Poll(
	ctx context.Context, scope link.Scope, poll Poll, look Look, beginWait func() (context.Context, error),
) error {
	start := time.Now()
	seen, err := look()
	left := poll.Wait - time.Since(start)
	if err != nil || seen.Done || left <= 0 {
		return err
	}
	allowed, err := beginWait()
	if err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(allowed, left)
	defer cancel()
	for {
		// A change between the look and this is not missed: a probe reads either
		// how things stand, or all that has happened since seen.Through.
		changed, leave := r.watch(scope, poll, seen.Through)
		select {
		case <-changed:
		case <-waiting.Done():
		case <-ctx.Done():
		}
		leave()
		if ctx.Err() != nil {
			return fault.Ended(ctx)
		}
		isLast := waiting.Err() != nil
		seen, err = look()
		if err != nil || seen.Done || isLast {
			return err
		}
	}
}
