package client_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// flaky is a real server whose next answers can be lost or replaced.
type flaky struct {
	url    string
	mu     sync.Mutex
	script []string
	keys   []string
	times  []time.Time
}

func newFlaky(t *testing.T) (*flaky, *client.Client) {
	server, err := api.New(redistest.Start(t).Store(), api.Config{})
	require.NoError(t, err)
	f := &flaky{}
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		step := append(f.script, "")[0]
		f.script = f.script[min(1, len(f.script)):]
		f.keys = append(f.keys, r.Header.Get("Idempotency-Key"))
		f.times = append(f.times, time.Now())
		f.mu.Unlock()
		switch step {
		case "lose":
			server.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case "redirect":
			http.Redirect(w, r, r.URL.Path, http.StatusMovedPermanently)
		case "gateway":
			http.Error(w, `{"code":"gateway_timeout"}`, http.StatusGatewayTimeout)
		case "throttle":
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			server.ServeHTTP(w, r)
		}
	}))
	front.Config.SetKeepAlivesEnabled(false) // or net/http would resend by itself
	front.Start()
	t.Cleanup(front.Close)
	f.url = front.URL
	c, err := client.New(client.Config{Servers: []string{f.url}})
	require.NoError(t, err)
	_, err = c.CreateSequence(t.Context(), "s/1", wire.SequenceSpec{})
	require.NoError(t, err)
	return f, c
}

func (f *flaky) play(script ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.script, f.keys, f.times = script, nil, nil
}

func TestRetriesShareAKeyAndHonourRetryAfter(t *testing.T) {
	t.Parallel()
	f, c := newFlaky(t)
	f.play("lose", "throttle")
	result, err := c.CreateTicket(t.Context(), "s/1", wire.TicketRequest{})
	require.NoError(t, err)
	assert.Equal(t, "T1 true", fmt.Sprint(result.Value.ID, " ", result.Replayed))
	assert.Equal(t, []string{f.keys[0], f.keys[0], f.keys[0]}, f.keys)
	assert.GreaterOrEqual(t, f.times[2].Sub(f.times[1]), time.Second)
}

func TestAnUnknownOutcomeCarriesTheKeyThatSettlesIt(t *testing.T) {
	f, c := newFlaky(t)
	f.play("lose", "lose", "throttle")
	_, err := c.CreateTicket(t.Context(), "s/1", wire.TicketRequest{})
	require.ErrorIs(t, err, client.ErrOutcomeUnknown)
	var unknown *client.Error
	require.ErrorAs(t, err, &unknown)
	result, err := c.CreateTicket(t.Context(), "s/1", wire.TicketRequest{}, client.WithKey(unknown.Key))
	require.NoError(t, err)
	assert.Equal(t, "T1", result.Value.ID)

	f.play("lose")
	report, err := c.ImportTickets(t.Context(), "s/1", strings.NewReader("id\nT5"), client.TicketImport{})
	require.NoError(t, err)
	assert.EqualValues(t, 1, report.Value.Added, "the file is sent again whole, and its first result replayed")
}

func TestADeadServerIsSkippedAndIsNoDoubt(t *testing.T) {
	f, _ := newFlaky(t)
	dead := "http://" + redistest.Loopback(redistest.FreePort(t))
	for servers, want := range map[string]error{dead: client.ErrUnavailable, dead + " " + f.url: client.ErrNotFound} {
		c, err := client.New(client.Config{Servers: strings.Fields(servers)})
		require.NoError(t, err)
		_, err = c.Redeem(t.Context(), "SECRET", wire.RedeemRequest{Order: "o"})
		require.ErrorIs(t, err, want)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}

func TestKeepersRenewAndTellOfLoss(t *testing.T) {
	t.Parallel()
	_, c := newFlaky(t)
	ttl, ctx := new(wire.Duration(2*time.Second)), t.Context()
	lease, err := c.AcquireLease(ctx, wire.LeaseRequest{Keys: []string{"k"}, TTL: ttl})
	require.NoError(t, err)
	_, err = c.CreateTicket(ctx, "s/1", wire.TicketRequest{})
	require.NoError(t, err)
	claim, err := c.Claim(ctx, "s/1", wire.ClaimRequest{TTL: ttl})
	require.NoError(t, err)
	held, stopLease := c.KeepLease(ctx, lease.Value)
	defer stopLease()
	claimed, stopClaim := c.KeepClaim(ctx, "s/1", *claim.Value)
	defer stopClaim()

	none, err := c.Claim(ctx, "s/1", wire.ClaimRequest{Wait: *ttl * 3 / 2})
	require.NoError(t, err)
	assert.Nil(t, none.Value)
	require.NoError(t, c.ReleaseLease(ctx, lease.Value.ID))
	_, err = c.CancelTicket(ctx, "s/1", "T1", wire.TicketAction{})
	require.NoError(t, err)
	for _, kept := range []context.Context{held, claimed} {
		<-kept.Done()
		assert.ErrorIs(t, context.Cause(kept), client.ErrLost)
	}
}

func TestAProxysAnswerIsNeverTakenForTheServers(t *testing.T) {
	f, c := newFlaky(t)
	for step, want := range map[string]error{"redirect": client.ErrUnavailable, "gateway": client.ErrOutcomeUnknown} {
		f.play(step, step, step)
		_, err := c.CreateTicket(t.Context(), "s/1", wire.TicketRequest{})
		assert.ErrorIs(t, err, want)
	}
}
