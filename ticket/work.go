package ticket

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/telemetry"
	"github.com/firstcome-go/firstcome/internal/work"
)

// WorkConfig configures [Issuer.Work].
type WorkConfig struct {
	Sequence string
	// Queue is [DefaultQueue] by default.
	Queue string
	// Concurrency is how many tickets are worked on at once: 1 by default, and at most 10,000.
	Concurrency int
	// Grace is how long running jobs may go on once the context has ended. The default is 20 s.
	Grace time.Duration
	// Worker and TTL are those of each claim. A job may take longer than TTL, as its claim is kept alive.
	// The default Worker is the host's name and the process's id.
	Worker string
	TTL    time.Duration
	// OnError, if set, is told of panics and of calls that failed, from many goroutines at once.
	// It is not told of a handler's errors, which their tickets show. A panic in it is logged.
	OnError func(error)
}

// Handler does a ticket's work, and may return any JSON as its result. A ticket can be worked on more than once.
// The context ends with the cause [ErrCancelled] if the ticket is cancelled, with
// [ErrLost] if the claim is lost, and with another when the grace time is over.
type Handler func(ctx context.Context, t Ticket) (result json.RawMessage, err error)

// ErrCancelled is the cause with which a handler's context ends when its ticket is cancelled.
var ErrCancelled = work.ErrCancelled

// Final marks a handler's error as one that no further attempt would help. Even Final(nil) fails the ticket.
func Final(err error) error { return work.Final(err) }

// RetryAfter gives a handler's error its own delay, in place of the sequence's backoff.
// A negative delay leaves the backoff. Even with a nil error, the attempt has failed.
func RetryAfter(delay time.Duration, err error) error { return work.RetryAfter(delay, err) }

// Work claims tickets and runs the handler on each. It completes a ticket if the handler returns
// no error, and otherwise fails it with the error's text; a panic counts as an error. It waits out outages,
// and a stopped sequence until its loss is accepted.
//
// When ctx ends, Work stops claiming and gives running jobs the grace time. It then ends their contexts,
// and releases the tickets of those that have not succeeded a second later, which spends no attempt.
// It returns nil then, or an error if the configuration is wrong, the sequence is missing or the store is unusable.
func (i *Issuer) Work(ctx context.Context, config WorkConfig, handler Handler) error {
	if handler == nil {
		return fault.Field("handler", "must not be nil")
	}
	defer i.MeasureQueues(config.Sequence)()
	config.Worker = cmp.Or(config.Worker, work.DefaultWorker())
	loop := work.Config{Concurrency: config.Concurrency, Grace: config.Grace, OnError: config.OnError}
	return work.Run(ctx, loop, &workQueue{i, config, handler})
}

type workQueue struct {
	issuer  *Issuer
	config  WorkConfig
	handler Handler
}

func (q *workQueue) Claim(ctx context.Context, wait time.Duration, key string) (work.Job, error) {
	claim, found, err := q.issuer.claim(ctx, ClaimRequest{
		Sequence: q.config.Sequence, Queue: q.config.Queue, Worker: q.config.Worker, TTL: q.config.TTL,
		Wait: wait, IdempotencyKey: key, Provisional: true,
	})
	if !found {
		return nil, err
	}
	return &job{q, claim}, nil
}

func (q *workQueue) CheckIn(ctx context.Context, jobs []work.Job) ([]int64, error) {
	running := make([]Running, len(jobs))
	for n, j := range jobs {
		running[n] = Running{Number: j.Number(), Claim: j.Secret()}
	}
	return q.issuer.checkIn(ctx, q.config.Sequence, running)
}

type job struct {
	queue *workQueue
	claim Claim
}

func (j *job) ID() string { return j.claim.Ticket.ID }

func (j *job) Number() int64 { return j.claim.Ticket.Number }

func (j *job) Secret() string { return j.claim.Secret }

func (j *job) CheckInFirst() bool { return j.claim.CheckInFirst }

func (j *job) TTL() time.Duration { return j.claim.fullTTL }

func (j *job) Trace() (traceParent string, _ telemetry.Subject) {
	return j.claim.Ticket.TraceParent, subjectOf(j.claim.Sequence, &j.claim.Ticket)
}

func (j *job) Renew(ctx context.Context) error {
	_, err := j.queue.issuer.apply(ctx, "extend", j.claim.Action(nil))
	return err
}

func (j *job) Handle(ctx context.Context) (json.RawMessage, error) {
	return j.queue.handler(ctx, j.claim.Ticket)
}

func (j *job) End(ctx context.Context, ending work.Ending) error {
	action := j.claim.Action(ending.Result)
	action.Error = ending.Error
	action.Delay = ending.Delay
	action.Final = ending.Final
	action.IdempotencyKey = ending.Key
	_, err := j.queue.issuer.act(ctx, ending.Verb, action)
	return err
}
