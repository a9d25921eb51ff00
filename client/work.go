package client

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/telemetry"
	"github.com/firstcome-go/firstcome/internal/work"
)

// checkInPatience is the TTL whose renewal a check-in is timed as: a server that hangs is given a quarter of it.
const checkInPatience = 12 * time.Second

// WorkConfig configures [Client.Work]. Its fields are those of ticket.WorkConfig.
type WorkConfig struct {
	Sequence, Queue string
	Concurrency     int
	Grace           time.Duration
	Worker          string
	TTL             time.Duration
	OnError         func(error)
}

// Handler does a ticket's work, as a ticket.Handler does.
type Handler func(ctx context.Context, t wire.Ticket) (result json.RawMessage, err error)

// ErrCancelled is the cause with which a handler's context ends when its ticket is cancelled.
var ErrCancelled = work.ErrCancelled

// Final marks a handler's error as one that no further attempt would help. Even Final(nil) fails the ticket.
func Final(err error) error { return work.Final(err) }

// RetryAfter gives a handler's error its own delay, in place of the sequence's backoff.
// A negative delay leaves the backoff. Even with a nil error, the attempt has failed.
func RetryAfter(delay time.Duration, err error) error { return work.RetryAfter(delay, err) }

// Work is ticket.Issuer.Work over HTTP: it claims tickets, keeps their claims alive, and completes or fails each
// by the handler's result. When ctx ends it gives running jobs the grace time, releases the rest, and returns nil.
// It returns an error if the configuration is wrong, the sequence does not exist or the credential is refused.
func (c *Client) Work(ctx context.Context, config WorkConfig, handler Handler) error {
	if handler == nil {
		return fault.Field("handler", "must not be nil")
	}
	config.Worker = cmp.Or(config.Worker, work.DefaultWorker())
	loop := work.Config{
		Concurrency: config.Concurrency, Grace: config.Grace, OnError: config.OnError, KeyEveryClaim: true,
	}
	return work.Run(ctx, loop, &workQueue{c, config, handler})
}

type workQueue struct {
	client  *Client
	config  WorkConfig
	handler Handler
}

// withLoopKey leaves the key to the call unless the loop gives one, so that a call's own resends are always safe.
func withLoopKey(key string) []Option {
	if key == "" {
		return nil
	}
	return []Option{WithKey(key), func(c *call) { c.resendWindow = work.ResendWindow }}
}

func (q *workQueue) Claim(ctx context.Context, wait time.Duration, key string) (work.Job, error) {
	req := wire.ClaimRequest{Queue: q.config.Queue, Worker: q.config.Worker, Wait: wire.Duration(wait)}
	req.Provisional = true
	if q.config.TTL != 0 {
		req.TTL = new(wire.Duration(q.config.TTL))
	}
	request := withJSON(newCall(http.MethodPost, "/v1/sequences/%s/claims", q.config.Sequence).repeatable(), req)
	untraced := telemetry.Mute(telemetry.LeaveTrace(ctx))
	result, err := write[*wire.Claim](untraced, q.client, request.waiting(wait), withLoopKey(key))
	if err != nil || result.Value == nil {
		return nil, err
	}
	return &job{q, *result.Value}, nil
}

func (q *workQueue) CheckIn(ctx context.Context, jobs []work.Job) ([]int64, error) {
	req := wire.CheckInRequest{Running: make([]wire.RunningClaim, len(jobs))}
	for n, j := range jobs {
		req.Running[n] = wire.RunningClaim{Number: j.Number(), Claim: j.Secret()}
	}
	var answer wire.CheckIn
	err := q.client.attemptRenewal(telemetry.LeaveTrace(ctx), checkInPatience, func(ctx context.Context) (err error) {
		answer, err = q.client.CheckIn(ctx, q.config.Sequence, req)
		return err
	})
	return answer.Cancelled, err
}

type job struct {
	queue *workQueue
	claim wire.Claim
}

func (j *job) ID() string { return j.claim.Ticket.ID }

func (j *job) Number() int64 { return j.claim.Ticket.Number }

func (j *job) Secret() string { return j.claim.Claim }

func (j *job) CheckInFirst() bool { return j.claim.CheckInFirst }

func (j *job) TTL() time.Duration { return cmp.Or(j.queue.config.TTL, time.Duration(j.claim.TTL)) }

func (j *job) Trace() (traceParent string, _ telemetry.Subject) {
	t := &j.claim.Ticket
	return t.TraceParent, telemetry.Subject{Sequence: j.queue.config.Sequence, Queue: t.Queue, Ticket: t.ID}
}

func (j *job) Renew(ctx context.Context) error {
	return j.queue.client.attemptRenewal(ctx, j.TTL(), func(ctx context.Context) error {
		return j.act(ctx, "extend", wire.TicketAction{})
	})
}

func (j *job) Handle(ctx context.Context) (json.RawMessage, error) {
	return j.queue.handler(ctx, j.claim.Ticket)
}

func (j *job) End(ctx context.Context, e work.Ending) error {
	action := wire.TicketAction{Result: e.Result, Error: e.Error, Delay: wire.Duration(e.Delay), Final: e.Final}
	return j.act(ctx, e.Verb, action, withLoopKey(e.Key)...)
}

func (j *job) act(ctx context.Context, verb string, action wire.TicketAction, options ...Option) error {
	action.Claim = j.claim.Claim
	_, err := j.queue.client.act(ctx, verb, j.queue.config.Sequence, j.ID(), action, options)
	return err
}
