package link

import (
	"context"
	"slices"
	"time"
)

const (
	// downRetryTime is for how long a batch is retried while Redis is plainly down.
	downRetryTime = 300 * time.Millisecond
	// ResendTime is for how long a batch is resent to learn its outcome, or while its slot moves.
	ResendTime = 3 * time.Second
	retryPause = 25 * time.Millisecond
)

// Send makes a first attempt, and then resends.
func (t Trip) Send(ctx context.Context, batches []*Batch) {
	start := time.Now()
	t.Attempt(ctx, batches)
	t.Resend(ctx, batches, start)
}

// Resend makes further attempts at batches that have been tried since start, until they have their replies or
// another is not worthwhile. Every attempt has the same batch numbers, which is what makes resending safe.
// Whatever comes before the batches must have run whole.
func (t Trip) Resend(ctx context.Context, batches []*Batch, start time.Time) {
	for attempts := 1; ; attempts++ {
		done := slices.IndexFunc(batches, func(b *Batch) bool { return !b.IsWhole() })
		if done < 0 || batches[done].Failure == nil {
			return // nothing runs after a batch that has left steps out
		}
		if done > 0 {
			batches = batches[done:]
			start = time.Now()
			attempts = 1
		}
		first := batches[0]
		retryTime := t.prepareRetry(first)
		if time.Since(start) >= retryTime || ctx.Err() != nil {
			return
		}
		if attempts > 1 && first.Failure.kind != scriptUnknown {
			time.Sleep(retryPause)
		}
		first.Lead()
		t.Attempt(ctx, withoutReplies(batches))
	}
}

func withoutReplies(batches []*Batch) []*Batch {
	return slices.DeleteFunc(slices.Clone(batches), func(b *Batch) bool { return b.Failure == nil })
}

// prepareRetry gets ready for another attempt, and returns for how long after the first one is worthwhile.
func (t Trip) prepareRetry(b *Batch) time.Duration {
	switch b.Failure.kind {
	case scriptUnknown:
		b.includeSource()
		return ResendTime + AttemptTimeout
	case early:
		return ResendTime
	case epochChanged, unacknowledged:
		// The next attempt learns what the primary now needs, and may be held.
		t.Link.Reconnect(t.Keys[0], b.Failure.cause)
		return ResendTime + AttemptTimeout
	case earlierFormat:
		// An earlier copy that is still on its way can run once the migration has ended, so
		// only this batch's number can tell its outcome. The steps of any other wait unsent.
		if b.MayHaveRun && b.Failure.IsOutage() {
			return ResendTime
		}
	case slotMoving:
		// Following ASK would not help: some of a scope's keys are always
		// absent, so both nodes refuse the script until the slot has moved.
		t.Link.ReloadSlots()
		return ResendTime
	case unreachable, replyLost, notReady:
		t.Link.Reconnect(t.Keys[0], b.Failure.cause)
		if b.MayHaveRun {
			return ResendTime
		}
		return downRetryTime
	}
	return 0
}
