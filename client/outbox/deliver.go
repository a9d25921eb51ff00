package outbox

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"go.etcd.io/bbolt"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/callback"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const minPause, maxPause = 200 * time.Millisecond, 15 * time.Second

// Report tells of one attempt at a write. After a crash, a write may be reported twice.
type Report struct {
	Entry Entry
	// Ticket or Grant is the result of a delivered write.
	Ticket wire.Ticket
	Grant  wire.Grant
	// Err is why it was not delivered. It will be sent again unless Entry.Refusal is set.
	Err error
}

// Run delivers writes as they are added, until ctx ends or the file fails. report may be nil.
// A panic in it is logged, and delivery goes on.
func (o *Outbox) Run(ctx context.Context, c *client.Client, report func(Report)) error {
	for {
		if err := o.Flush(ctx, c, report); err != nil {
			return err
		}
		select {
		case <-o.added:
		case <-ctx.Done():
			return fault.Ended(ctx)
		}
	}
}

// Flush is [Outbox.Run], but returns once nothing is pending.
func (o *Outbox) Flush(ctx context.Context, c *client.Client, report func(Report)) error {
	if c == nil {
		return fault.Field("client", "must not be nil")
	}
	select {
	case o.delivering <- struct{}{}:
		defer func() { <-o.delivering }()
	case <-ctx.Done():
	}
	pauses := backoff.Backoff{First: minPause, Max: maxPause}
	for ctx.Err() == nil {
		next, err := o.list(pendingBucket, 0, 1)
		if err != nil || len(next) == 0 {
			return err
		}
		r := send(ctx, c, next[0])
		callback.Tell("the outbox's report", report, r)
		if r.Err == nil || r.Entry.Refusal != nil {
			pauses.Reset()
			if err := o.settle(r.Entry); err != nil {
				return err
			}
			continue
		}
		backoff.Sleep(ctx, pauses.Jittered())
	}
	return fault.Ended(ctx)
}

// refuses reports whether an error is about the write itself. A bad credential or a stopped
// sequence is not, or it would empty the whole outbox into the refusals.
func refuses(e *client.Error) bool {
	if e.Status < http.StatusBadRequest || e.Status >= http.StatusInternalServerError ||
		e.Status == http.StatusTooManyRequests {
		return false
	}
	passing := []error{
		client.ErrUnauthenticated, client.ErrForbidden, client.ErrBusy, client.ErrRewound,
		client.ErrUnavailable, client.ErrOutcomeUnknown,
	}
	return !slices.ContainsFunc(passing, func(kind error) bool { return errors.Is(e, kind) })
}

func send(ctx context.Context, c *client.Client, e Entry) Report {
	r := Report{Entry: e}
	if e.Ticket != nil {
		result, err := c.CreateTicket(ctx, e.Sequence, *e.Ticket, client.WithKey(e.Key))
		r.Ticket, r.Err = result.Value, err
	} else {
		result, err := c.Issue(ctx, *e.Issue, client.WithKey(e.Key))
		r.Grant, r.Err = result.Value, err
	}
	if refusal, ok := errors.AsType[*client.Error](r.Err); ok && refuses(refusal) {
		r.Entry.Refusal = &refusal.Problem
	}
	return r
}

func (o *Outbox) settle(e Entry) error {
	return o.db.Update(func(tx *bbolt.Tx) error {
		if err := tx.Bucket(pendingBucket).Delete(keyOf(e.ID)); err != nil || e.Refusal == nil {
			return err
		}
		return put(tx.Bucket(refusedBucket), e)
	})
}
