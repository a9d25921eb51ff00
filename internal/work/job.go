package work

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/telemetry"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

// stopTime is how long a handler has to return once the grace time is over.
const stopTime = time.Second

// ErrGraceOver is the cause with which a handler's context ends at shutdown.
var ErrGraceOver = errors.New("the worker is stopping, and its grace time is over")

var exited = Ending{Verb: Fail, Error: "the handler ended its goroutine without returning"}

// outcomes are those of a job's span.
var outcomes = map[string]string{Complete: "ok", Fail: "failed", Release: "released"}

// run keeps a job's claim until the job has been ended. asked is when the claim was asked for.
func (l *loop) run(job Job, asked time.Time) {
	traceParent, subject := job.Trace()
	working, span := telemetry.StartJob(l.working, traceParent, subject)
	kept, stop := keep(working, job, asked)
	defer stop()
	ending := l.attempt(kept, job)
	if err := l.end(working, job, ending); err != nil {
		span.End(&err)
		return
	}
	span.EndAs(outcomes[ending.Verb], ending.Verb == Fail)
}

// attempt runs a job's handler, and returns how the job is to end.
func (l *loop) attempt(ctx context.Context, job Job) Ending {
	if ctx.Err() != nil {
		return Ending{Verb: Release} // the claim was lost, or the grace time ran out, before any work
	}
	done := make(chan Ending, 1)
	go l.handle(ctx, job, done)
	var got Ending
	select {
	case got = <-done:
	case <-l.working.Done():
		select {
		case got = <-done:
		case <-time.After(stopTime):
			got = Ending{Verb: Release}
			l.report(fmt.Errorf("ticket %s is released, though its handler is still running", job.ID()))
		}
	}
	// A handler that fails once its context has ended may have been fine but for that.
	if got.Verb == Fail && ctx.Err() != nil && !got.Final {
		return Ending{Verb: Release}
	}
	return got
}

// keep returns a context that ends, with the cause [fault.LeaseLost], before the claim can have lapsed.
func keep(working context.Context, job Job, asked time.Time) (_ context.Context, stop func()) {
	ttl := max(job.TTL(), check.MinTTL)
	if time.Since(asked) > ttl/8 {
		// It may have been granted at any time since, so only an extension tells how long it lasts.
		return upkeep.Context(working, ttl, func(ctx context.Context) (time.Duration, error) {
			return ttl, job.Renew(ctx)
		})
	}
	ctx, cancel := context.WithCancelCause(working)
	keeper := upkeep.Keep(upkeep.Lease{
		TTL: ttl, Until: asked.Add(job.TTL()), Renew: upkeep.Timed(job.Renew),
		Lost: func() { cancel(fault.LeaseLost) },
	})
	return ctx, func() {
		keeper.Stop()
		cancel(nil)
	}
}

func (l *loop) handle(ctx context.Context, job Job, done chan<- Ending) {
	got := exited
	defer func() {
		if cause := recover(); cause != nil {
			err := fmt.Errorf("panic: %v", cause)
			got = endingOf(nil, err)
			l.report(fmt.Errorf("ticket %s: %w\n%s", job.ID(), err, debug.Stack()))
		}
		done <- got
	}()
	got = endingOf(job.Handle(ctx))
}

// end tries through an outage, so that finished work is not done again. It gives up a little after the grace time.
// It reports an error as well as returning it.
func (l *loop) end(ctx context.Context, job Job, ending Ending) error {
	// Another worker may claim a failed or released ticket at once, and then only a key tells a repeat from a loss.
	if ending.Verb != Complete {
		ending.Key = rand.Text()
		ctx = withReceipt(ctx)
	}
	for pauses := newPauses(); ; backoff.Sleep(ctx, pauses.Next()) {
		isLast := ctx.Err() != nil
		if isLast {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), lastCallTime)
			defer cancel()
		}
		err := job.End(ctx, ending)
		if err == nil {
			return nil
		}
		if isLast || !isPassing(err) {
			l.report(fmt.Errorf("could not %s ticket %s: %w", ending.Verb, job.ID(), err))
			return err
		}
	}
}
