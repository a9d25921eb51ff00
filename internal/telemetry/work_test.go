package telemetry_test

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/codes"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// worker works on a site's sequence, with job as its handler.
type worker func(ctx context.Context, s *site, st *store.Store, job func() error) error

func workLocally(ctx context.Context, s *site, st *store.Store, job func() error) error {
	config := ticket.WorkConfig{Sequence: s.name, TTL: time.Minute}
	handler := func(context.Context, ticket.Ticket) (json.RawMessage, error) { return nil, job() }
	return must(ticket.New(st, ticket.Config{})).Work(ctx, config, handler)
}

func workRemotely(ctx context.Context, s *site, _ *store.Store, job func() error) error {
	config := client.WorkConfig{Sequence: s.name, TTL: time.Minute}
	handler := func(context.Context, wire.Ticket) (json.RawMessage, error) { return nil, job() }
	// Without retries of its own, the client leaves each repeat to the worker's loop.
	remote := must(client.New(client.Config{Servers: []string{s.url}, Credential: adminKey, Retries: client.NoRetries}))
	return remote.Work(ctx, config, handler)
}

func TestAJobWhoseFailLosesItsReplyIsNoLostClaim(t *testing.T) {
	redistest.SkipIfShort(t)
	for name, work := range map[string]worker{"local": workLocally, "remote": workRemotely} {
		t.Run(name, func(t *testing.T) { requireFailedThoughTheReplyIsLost(t, work) })
	}
}

func requireFailedThoughTheReplyIsLost(t *testing.T, work worker) {
	s, ctx := newSite(t), t.Context()
	proxy := redistest.NewProxy(t, s.redis.Addr())
	proxied := redistest.Open(t, proxy.URL(), store.Config{})
	s.serve(proxied)
	must(s.tickets.Create(ctx, ticket.CreateRequest{Sequence: s.name}))
	var dropping atomic.Bool
	proxy.Inject(func(call []byte) redistest.Fault {
		if dropping.Load() && redistest.HasStep(call, "finish") {
			return redistest.DropReply
		}
		return redistest.Pass
	})
	working, stop := context.WithCancel(ctx)
	stopped := make(chan error, 1)
	go func() {
		stopped <- work(working, s, proxied, func() error {
			dropping.Store(true)
			return errors.New("the handler failed")
		})
	}()

	require.Equal(t, "outcome_unknown", valueOf(s.span("ticket.Fail"), "firstcome.outcome"))
	_, found, err := s.tickets.Claim(ctx, ticket.ClaimRequest{Sequence: s.name})
	require.NoError(t, err)
	require.True(t, found, "the Fail has run, so another worker gets the ticket")
	dropping.Store(false)
	job := s.span("ticket.Work")
	stop()
	require.NoError(t, <-stopped)
	assert.Equal(t, "failed", valueOf(job, "firstcome.outcome"))
	assert.Equal(t, codes.Error, job.Status.Code)
	assert.Zero(t, s.read("firstcome.lease.lost").count)
}
