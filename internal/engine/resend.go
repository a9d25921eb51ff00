package engine

import (
	"context"
	"slices"
	"time"
)

const (
	// downRetryTime is for how long a request is retried while Redis is plainly down.
	downRetryTime = 300 * time.Millisecond
	// resendTime is for how long a request is resent to learn its outcome, or while its slot moves.
	resendTime = 3 * time.Second
	retryPause = 25 * time.Millisecond
)

// send makes a first attempt, and then resends.
func (t trip) send(ctx context.Context, requests []*request) {
	start := time.Now()
	t.attempt(ctx, requests)
	t.resend(ctx, requests, start)
}

// resend makes further attempts at requests that have been tried since start, until they have their replies or
// another is not worthwhile. Every attempt has the same batch numbers, which is what makes resending safe.
// Whatever comes before the requests must have run whole.
func (t trip) resend(ctx context.Context, requests []*request, start time.Time) {
	for attempts := 1; ; attempts++ {
		done := slices.IndexFunc(requests, func(r *request) bool { return !r.isWhole() })
		if done < 0 || requests[done].failed == nil {
			return // nothing runs after a request that has left calls out
		}
		if done > 0 {
			requests = requests[done:]
			start = time.Now()
			attempts = 1
		}
		first := requests[0]
		retryTime := t.prepareRetry(first)
		if time.Since(start) >= retryTime || ctx.Err() != nil {
			return
		}
		if attempts > 1 && first.failed.kind != scriptUnknown {
			time.Sleep(retryPause)
		}
		first.lead()
		t.attempt(ctx, withoutReplies(requests))
	}
}

func withoutReplies(requests []*request) []*request {
	return slices.DeleteFunc(slices.Clone(requests), func(r *request) bool { return r.failed == nil })
}

// prepareRetry gets ready for another attempt, and returns for how long after the first one is worthwhile.
func (t trip) prepareRetry(r *request) time.Duration {
	switch r.failed.kind {
	case scriptUnknown:
		r.includeSource()
		return resendTime + attemptTimeout
	case early:
		return resendTime
	case slotMoving:
		// Following ASK would not help: some of a scope's keys are always
		// absent, so both nodes refuse the script until the slot has moved.
		t.engine.reloadSlots()
		return resendTime
	case unreachable, replyLost, notReady:
		t.engine.reloadSlots()
		t.engine.sweepAfter(r.failed.cause, t.slotKey)
		if r.mayHaveRun {
			return resendTime
		}
		return downRetryTime
	}
	return 0
}
