// Package work is the worker loop that the ticket library and the HTTP client share.
package work

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/telemetry"
)

const (
	maxConcurrency = 10_000
	// defaultGrace leaves time to release within the 30 s after which orchestrators kill.
	defaultGrace = 20 * time.Second
	// claimWait is the length of one wait for a ticket. A worker that has had none by then joins the line again.
	claimWait = 50 * time.Second
	// lastCallTime bounds a call that must go on although the loop is stopping.
	lastCallTime = 5 * time.Second
	// ResendWindow is how long the loop's idempotency keys are to be remembered.
	ResendWindow = time.Minute
)

// Config is what both callers' configurations have.
type Config struct {
	Concurrency int
	Grace       time.Duration
	OnError     func(error)
}

// Queue takes claims.
type Queue interface {
	// Claim returns nil if no ticket came within the wait. The idempotency key may be empty.
	Claim(ctx context.Context, wait time.Duration, key string) (Job, error)
}

// Job is a claimed ticket.
type Job interface {
	// ID names the ticket in errors.
	ID() string
	// TTL is the time that the claim had left when it was granted.
	TTL() time.Duration
	// Trace returns the trace context of the ticket's creator, or "", and what to tell of the ticket in a span.
	Trace() (traceParent string, _ telemetry.Subject)
	// Renew extends the claim by at least TTL.
	Renew(ctx context.Context) error
	// Handle runs the caller's handler.
	Handle(ctx context.Context) (json.RawMessage, error)
	// End completes, fails or releases the ticket. It is safe to repeat.
	End(ctx context.Context, ending Ending) error
}

type loop struct {
	Config
	queue Queue
	// claiming ends when the loop is told to stop, and working when the grace time has passed too.
	claiming, working context.Context
	// hearing lasts lastCallTime longer than working, for the reply to a claim that is on its way.
	hearing context.Context
	abort   context.CancelCauseFunc
}

// Run works until ctx ends, and then returns nil once every job has ended or been released.
// It stops in the same way, and returns the error, if claiming is refused for good.
func Run(ctx context.Context, config Config, queue Queue) error {
	config.Concurrency = cmp.Or(config.Concurrency, 1)
	config.Grace = cmp.Or(config.Grace, defaultGrace)
	err := cmp.Or(
		check.Range("concurrency", config.Concurrency, 1, maxConcurrency),
		check.Range("grace", config.Grace, 0, check.MaxWait))
	if err != nil {
		return err
	}
	l := &loop{Config: config, queue: queue}
	l.claiming, l.abort = context.WithCancelCause(ctx)
	defer l.abort(nil)
	working, stopWorking := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stopWorking(nil)
	l.working = working
	hearing, stopHearing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopHearing()
	l.hearing = hearing

	var workers sync.WaitGroup
	for range config.Concurrency {
		workers.Go(l.work)
	}
	<-l.claiming.Done()
	defer time.AfterFunc(config.Grace, func() { stopWorking(ErrGraceOver) }).Stop()
	defer time.AfterFunc(config.Grace+lastCallTime, stopHearing).Stop()
	workers.Wait()
	if cause := context.Cause(l.claiming); !errors.Is(context.Cause(ctx), cause) {
		return cause
	}
	return nil
}

func (l *loop) report(err error) {
	if l.OnError != nil {
		l.OnError(err)
	}
}

func newPauses() backoff.Backoff {
	return backoff.Backoff{First: 50 * time.Millisecond, Max: 2 * time.Second}
}

// isPassing reports whether the same call may succeed later.
func isPassing(err error) bool {
	for _, lasting := range []error{
		fault.Invalid, fault.TooLarge, fault.NotFound, fault.Unauthenticated, fault.Forbidden, fault.LeaseLost,
	} {
		if errors.Is(err, lasting) {
			return false
		}
	}
	// A closed store has the code of an outage, which is all that errors.Is compares.
	known, _ := errors.AsType[*fault.Error](err)
	return known != fault.StoreClosed
}

func (l *loop) work() {
	pauses := newPauses()
	for l.claiming.Err() == nil {
		asked := time.Now()
		job, err := l.claim()
		switch {
		case job != nil && l.claiming.Err() != nil:
			_ = l.end(telemetry.Mute(l.working), job, Ending{Verb: Release})
		case job != nil:
			pauses.Reset()
			l.run(job, asked)
		case err == nil:
		case isPassing(err):
			l.report(err)
			backoff.Sleep(l.claiming, pauses.Next())
		default:
			l.abort(err)
		}
	}
}

// withReceipt has a call's idempotency key remembered only for [ResendWindow].
func withReceipt(ctx context.Context) context.Context {
	return context.WithValue(ctx, digest.ResendWindowKey{}, ResendWindow)
}

// claim must not abandon a call that may have been granted: its ticket would be
// out of reach until the claim lapsed, and would have spent an attempt.
func (l *loop) claim() (Job, error) {
	// Under load there is a ticket at once. This call has no receipt, so a shutdown waits for its reply.
	job, err := l.queue.Claim(l.hearing, 0, "")
	if job != nil || err != nil {
		return job, err
	}
	key := rand.Text()
	job, err = l.queue.Claim(withReceipt(l.claiming), claimWait, key)
	if err != nil && isPassing(err) {
		// The key finds the claim if there was one. Otherwise this may take a ticket, which is as good.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(l.claiming), lastCallTime)
		defer cancel()
		refusal := err
		job, err = l.queue.Claim(withReceipt(ctx), 0, key)
		if job == nil && err == nil && l.claiming.Err() == nil {
			return nil, refusal // so that the loop pauses before it asks to wait again
		}
	}
	if errors.Is(err, fault.LeaseLost) {
		return nil, nil // there was one, and it has lapsed
	}
	return job, err
}
