// Package work is the worker loop that the ticket library and the HTTP client share.
package work

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/callback"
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
	// KeyEveryClaim is for a queue that cannot give back a claim whose reply was lost. The key then finds it.
	KeyEveryClaim bool
}

// Queue takes provisional claims.
type Queue interface {
	// Claim returns nil if no ticket came within the wait. The idempotency key may be empty.
	Claim(ctx context.Context, wait time.Duration, key string) (Job, error)
	// CheckIn says that the handlers of some of its jobs are running, at most [check.MaxCheckIn]. It returns the
	// numbers of cancelled tickets that still have claims, and extends the claims of any that it was given.
	CheckIn(ctx context.Context, running []Job) (cancelled []int64, _ error)
}

// Job is a claimed ticket.
type Job interface {
	// ID names the ticket in errors.
	ID() string
	Number() int64
	Secret() string
	// CheckInFirst reports whether the handler must not begin before a check-in.
	CheckInFirst() bool
	// TTL is the least that the claim lasts from when it was first asked for.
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
	queue   Queue
	workers []worker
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
	l.workers = make([]worker, config.Concurrency)
	for n := range l.workers {
		l.workers[n].loop = l
		workers.Go(l.workers[n].work)
	}
	var watcher sync.WaitGroup
	watcher.Go(l.watch)
	<-l.claiming.Done()
	defer time.AfterFunc(config.Grace, func() { stopWorking(ErrGraceOver) }).Stop()
	defer time.AfterFunc(config.Grace+lastCallTime, stopHearing).Stop()
	workers.Wait()
	stopHearing()
	watcher.Wait()
	if cause := context.Cause(l.claiming); !errors.Is(context.Cause(ctx), cause) {
		return cause
	}
	return nil
}

func (l *loop) report(err error) { callback.Tell("OnError", l.OnError, err) }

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
	return !fault.IsStoreUnusable(err)
}

// withReceipt has a call's idempotency key remembered only for [ResendWindow].
func withReceipt(ctx context.Context) context.Context {
	return context.WithValue(ctx, digest.ResendWindowKey{}, ResendWindow)
}

// DefaultWorker is the label of a worker that is given none: its host and process.
func DefaultWorker() string {
	host, err := os.Hostname()
	if err != nil || check.Name("host", host) != nil {
		host = "unknown"
	}
	return host + ":" + strconv.Itoa(os.Getpid())
}
