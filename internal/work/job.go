package work

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/telemetry"
)

// stopTime is how long a handler has to return once the grace time is over.
const stopTime = time.Second

// ErrGraceOver is the cause with which a handler's context ends at shutdown.
var ErrGraceOver = errors.New("the worker is stopping, and its grace time is over")

var exited = Ending{Verb: Fail, Error: "the handler ended its goroutine without returning"}

// outcomes are those of a job's span.
var outcomes = map[string]string{Complete: "ok", Fail: "failed", Release: "released"}

// run keeps a job's claim until the job has been ended. It reports false if the claim could not be kept.
func (w *worker) run(job Job) (wasKept bool) {
	traceParent, subject := job.Trace()
	working, span := telemetry.StartJob(w.working, traceParent, subject)
	handling, cancel := context.WithCancelCause(working)
	defer cancel(nil)
	h := &held{Job: job, queue: w.queue, cancel: cancel}
	ending := Ending{Verb: Release}
	keeper := w.keep(h)
	if keeper != nil {
		defer keeper.Stop()
		h.began = time.Now()
		w.running.Store(h)
		ending = w.attempt(handling, job)
		w.running.Store(nil)
	}
	if err := w.end(working, job, ending); err != nil {
		span.End(&err)
	} else {
		span.EndAs(outcomes[ending.Verb], ending.Verb == Fail)
	}
	return keeper != nil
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
	if errors.Is(context.Cause(ctx), ErrCancelled) {
		return Ending{Verb: Release}
	}
	// A handler that fails once its context has ended may have been fine but for that.
	if got.Verb == Fail && ctx.Err() != nil && !got.Final {
		return Ending{Verb: Release}
	}
	return got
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
