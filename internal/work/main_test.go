package work_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func TestMain(m *testing.M) {
	gin.SetMode(gin.TestMode)
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// site has the sequence "s". Its own issuer goes straight to Redis, and its workers go through the proxy.
type site struct {
	*ticket.Issuer
	t        *testing.T
	redis    *redistest.Server
	proxy    *redistest.Proxy
	overHTTP bool
	// requests counts those that its workers have sent over HTTP.
	requests atomic.Int64
	// blocksCheckIns stands for a gateway that does not let them through.
	blocksCheckIns bool
}

func newSite(t *testing.T, spec ticket.SequenceSpec, overHTTP bool) *site {
	s := &site{t: t, redis: redistest.Start(t), overHTTP: overHTTP}
	s.proxy = redistest.NewProxy(t, s.redis.Addr())
	s.Issuer = must(ticket.New(s.redis.Store(), ticket.Config{}))
	_, _, err := s.CreateSequence(t.Context(), "s", spec)
	require.NoError(t, err)
	return s
}

// inBothWays runs a test with the library's Work, and with the client's.
func inBothWays(t *testing.T, spec ticket.SequenceSpec, test func(*testing.T, *site)) {
	t.Parallel()
	for name, overHTTP := range map[string]bool{"library": false, "client": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newSite(t, spec, overHTTP))
		})
	}
}

// handler is given the ticket's id.
type handler func(ctx context.Context, id string) error

func succeed(context.Context, string) error { return nil }

// connect returns a worker loop with connections of its own, which has not begun.
func (s *site) connect(config ticket.WorkConfig, handle handler) func(context.Context) error {
	config.Sequence = "s"
	st := redistest.Open(s.t, s.proxy.URL(), store.Config{})
	if !s.overHTTP {
		issuer := must(ticket.New(st, ticket.Config{}))
		return func(ctx context.Context) error {
			return issuer.Work(ctx, config, func(ctx context.Context, t ticket.Ticket) (json.RawMessage, error) {
				return nil, handle(ctx, t.ID)
			})
		}
	}
	server := must(api.New(st, api.Config{}))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if s.blocksCheckIns && strings.HasSuffix(r.URL.Path, "/check-in") {
			panic(http.ErrAbortHandler)
		}
		server.ServeHTTP(w, r)
	}))
	s.t.Cleanup(front.Close)
	// Without retries of its own, the client leaves each repeat to the loop.
	c := apitest.Client(s.t, client.Config{Servers: []string{front.URL}, Retries: client.NoRetries})
	remote := client.WorkConfig{
		Sequence: "s", Concurrency: config.Concurrency, Grace: config.Grace,
		Worker: config.Worker, TTL: config.TTL, OnError: config.OnError,
	}
	return func(ctx context.Context) error {
		return c.Work(ctx, remote, func(ctx context.Context, t wire.Ticket) (json.RawMessage, error) {
			return nil, handle(ctx, t.ID)
		})
	}
}

// work starts a worker. stop tells it to stop, and wait returns once it has.
func (s *site) work(config ticket.WorkConfig, handle handler) (stop, wait func()) {
	loop := s.connect(config, handle)
	ctx, stop := context.WithCancel(s.t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		assert.NoError(s.t, loop(ctx))
	}()
	wait = func() { <-done }
	s.t.Cleanup(wait)
	return stop, wait
}

func (s *site) add(group string) string {
	return must(s.Create(s.t.Context(), ticket.CreateRequest{Sequence: "s", Group: group})).Ticket.ID
}

func (s *site) get(id string) ticket.Ticket { return must(s.Ticket(s.t.Context(), "s", id)) }

// await is shorter than the default TTL, so it does not sit out a claim that nobody has.
func (s *site) await(id string) ticket.Ticket {
	return must(s.Await(s.t.Context(), "s", id, 25*time.Second))
}

func (s *site) awaitLapse(id string) ticket.Ticket {
	redistest.Eventually(s.t, "the lapse", func() bool { return s.get(id).State != ticket.Claimed })
	return s.get(id)
}

func (s *site) audited() {
	s.t.Helper()
	assert.Empty(s.t, must(s.Audit(s.t.Context(), "s")).Problems)
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(20 * time.Second):
		require.FailNow(t, "nothing came")
		panic("unreachable")
	}
}
