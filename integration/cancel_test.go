package integration

import (
	"context"
	"errors"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/ticket"
)

// errgroup cancels its context with the first error of any sibling as the cause.
func TestACancelledCallMatchesItsContextAndNoSiblingsOutcome(t *testing.T) {
	t.Parallel()
	st := redistest.StartDurable(t).Store()
	issuer, locks := must(coupon.New(st, coupon.Config{})), must(lock.New(st, lock.Config{}))
	tickets := must(ticket.New(st, ticket.Config{}))
	_, _, err := issuer.CreateCampaign(t.Context(), "a", coupon.CampaignSpec{Stock: 5})
	require.NoError(t, err)
	server := httptest.NewServer(must(api.New(st, api.Config{})))
	defer server.Close()
	remote := must(client.New(client.Config{Servers: []string{server.URL}}))
	request := coupon.Request{User: "u", Campaigns: []string{"a"}}
	must(issuer.Lock(t.Context(), coupon.LockRequest{Campaign: "a", TTL: time.Hour}))

	calls := map[string]func(context.Context) error{
		"Issue":    func(ctx context.Context) error { return errorOf(issuer.Issue(ctx, request)) },
		"Campaign": func(ctx context.Context) error { return errorOf(issuer.Campaign(ctx, "a")) },
		"Acquire":  func(ctx context.Context) error { return errorOf(locks.Acquire(ctx, "k")) },
		"Sequence": func(ctx context.Context) error { return errorOf(tickets.Sequence(ctx, "s")) },
		"client":   func(ctx context.Context) error { return errorOf(remote.Campaign(ctx, "a")) },
	}
	for _, siblings := range []error{coupon.ErrSoldOut, lock.ErrLost} {
		for name, call := range calls {
			ctx, cancel := context.WithCancelCause(t.Context())
			cancel(siblings)
			err := call(ctx)
			assert.ErrorIs(t, err, context.Canceled, name)
			assert.NotErrorIs(t, err, siblings, name)
		}
	}

	// The same holds for a call that is already in a line.
	ctx, cancel := context.WithCancelCause(t.Context())
	waited := make(chan error)
	go func() { waited <- calls["Issue"](ctx) }()
	redistest.Eventually(t, "the line", func() bool { return must(issuer.Campaign(t.Context(), "a")).Waiting == 1 })
	cancel(coupon.ErrSoldOut)
	err = <-waited
	assert.ErrorIs(t, err, context.Canceled)
	assert.NotErrorIs(t, err, coupon.ErrSoldOut)

	// A cause that is no call's outcome still matches.
	own := errors.New("shutting down")
	ctx, cancel = context.WithCancelCause(t.Context())
	cancel(own)
	assert.ErrorIs(t, calls["Campaign"](ctx), own)
}

func TestACallUnderALostLeaseOrClaimMatchesTheLoss(t *testing.T) {
	t.Parallel()
	server := redistest.StartDurable(t)
	closing, st := server.Store(), server.Store()
	tickets := must(ticket.New(st, ticket.Config{}))
	lease := must(must(lock.New(closing, lock.Config{})).Acquire(t.Context(), "k"))
	require.NoError(t, closing.Close())
	<-lease.Context().Done()
	claim, stop := tickets.Keep(t.Context(), ticket.Claim{Sequence: "s", Ticket: ticket.Ticket{ID: "T1"}, Secret: "x"})
	defer stop()

	for _, ctx := range []context.Context{lease.Context(), claim} {
		err := errorOf(tickets.Sequence(ctx, "s"))
		assert.ErrorIs(t, err, lock.ErrLost)
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func errorOf[T any](_ T, err error) error { return err }
