package integration

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// ample is a TTL or a wait that does not end while a test runs.
const ample = wire.Duration(time.Minute)

const (
	day = 24 * time.Hour
	// defaultWindow covers three attempts of 15 s, two pauses of a minute, and a minute for delivery.
	defaultWindow = 225 * time.Second
	ticketScope   = "firstcome:{ticket:s}:"
)

// requireLives checks that, in every scope, some work leaves just the expiring receipts that have these lives.
func requireLives(t *testing.T, server *redistest.Server, work func(), lives ...time.Duration) {
	t.Helper()
	receipts := func() map[redis.Z]bool {
		found := map[redis.Z]bool{}
		for _, key := range must(server.Client.Keys(t.Context(), "*:sweep").Result()) {
			for _, entry := range must(server.Client.ZRangeWithScores(t.Context(), key, 0, -1).Result()) {
				found[entry] = strings.HasPrefix(entry.Member.(string), "r")
			}
		}
		return found
	}
	earlier := receipts()
	start := must(server.Client.Time(t.Context()).Result()).Truncate(time.Millisecond)
	work()
	end := must(server.Client.Time(t.Context()).Result())
	var expiries []time.Time
	for entry, isReceipt := range receipts() {
		if isReceipt && !earlier[entry] {
			expiries = append(expiries, time.UnixMilli(int64(entry.Score)))
		}
	}
	slices.SortFunc(expiries, time.Time.Compare)
	slices.Sort(lives)
	require.Len(t, expiries, len(lives))
	for n, life := range lives {
		require.WithinRange(t, expiries[n], start.Add(life), end.Add(life))
	}
}

func TestAMadeUpKeyLastsOnlyAsLongAsItCouldBeResent(t *testing.T) {
	t.Parallel()
	server, ctx := redistest.StartDurable(t), t.Context()
	servers, _ := fleet(t, 1, server.URL())
	c := apitest.Client(t, client.Config{Servers: []string{servers[0].URL}})
	createCampaign(t, c, "a", 9)
	must(c.CreateSequence(ctx, "s", wire.SequenceSpec{}))
	const ttl = time.Hour
	hour := new(wire.Duration(ttl))
	useAll := func(key string) {
		option := client.WithKey(key)
		lease := must(c.AcquireLease(ctx, wire.LeaseRequest{Keys: []string{"k"}, TTL: hour}, option))
		require.NoError(t, c.ReleaseLease(ctx, lease.Value.ID))
		lease = must(c.LockCampaign(ctx, "a", wire.CampaignLockRequest{TTL: hour}, option))
		require.NoError(t, c.ReleaseLease(ctx, lease.Value.ID))
		same := wire.TicketRequest{Fingerprint: []string{"f" + key}}
		must(c.CreateTicket(ctx, "s", same))
		must(c.CreateTicket(ctx, "s", same, option))
		claim := must(c.Claim(ctx, "s", wire.ClaimRequest{TTL: hour}, option)).Value
		must(c.CompleteTicket(ctx, "s", claim.Ticket.ID, wire.TicketAction{Claim: claim.Claim}, option))
	}
	granted := defaultWindow + ttl
	requireLives(t, server, func() { useAll("") }, granted, granted, granted, defaultWindow, defaultWindow)
	requireLives(t, server, func() { useAll("given") }, day, day, day, day, day)

	waitFor := func(c *client.Client, key string) func() {
		return func() { must(c.AcquireLease(ctx, wire.LeaseRequest{Keys: []string{key}, TTL: hour, Wait: *hour})) }
	}
	requireLives(t, server, waitFor(c, "waits"), granted+3*time.Hour)
	dogged := apitest.Client(t, client.Config{Servers: []string{servers[0].URL}, Retries: 1000})
	requireLives(t, server, waitFor(dogged, "retries"), day)
	// The key in an error may be used much later, and only its receipt keeps this from adding twice.
	requireLives(t, server, func() { must(c.TopUp(ctx, "a", 1)) }, day)
}

func TestAReceiptWithAResendWindowIsReplayedAndThenSweptAway(t *testing.T) {
	t.Parallel()
	server, ctx := redistest.StartDurable(t), t.Context()
	servers, clients := fleet(t, 1, server.URL())
	must(clients[0].CreateSequence(ctx, "s", wire.SequenceSpec{}))
	cancel := func(id, window string) (status int, replayed bool) {
		url := servers[0].URL + "/v1/sequences/s/tickets/" + id + "/cancel"
		request := must(http.NewRequestWithContext(ctx, http.MethodPost, url, nil))
		request.Header.Set("Idempotency-Key", "k")
		request.Header.Set("Firstcome-Resend-Window", window)
		response, err := apitest.HTTPClient(t).Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode, response.Header.Get("Idempotent-Replayed") == "true"
	}
	id := must(clients[0].CreateTicket(ctx, "s", wire.TicketRequest{})).Value.ID
	for _, bad := range []string{"soon", "0s", "-1m", "25h"} {
		status, _ := cancel(id, bad)
		assert.Equal(t, http.StatusBadRequest, status, bad)
	}
	status, _ := cancel(id, "100ms")
	require.Equal(t, http.StatusOK, status)
	redistest.Eventually(t, "the sweep", func() bool {
		return server.Client.Exists(ctx, ticketScope+"temporary", ticketScope+"sweep").Val() == 0
	})
	_, replayed := cancel(id, "1h")
	assert.False(t, replayed)
	_, replayed = cancel(id, "")
	assert.True(t, replayed)
}

func TestAPurgeFreesEveryCopyOfAResult(t *testing.T) {
	t.Parallel()
	const tickets = 120
	server, ctx := redistest.StartDurable(t), t.Context()
	_, clients := fleet(t, 1, server.URL())
	c := clients[0]
	must(c.CreateSequence(ctx, "s", wire.SequenceSpec{}))
	result := []byte(`"` + strings.Repeat("x", 10_000) + `"`)
	var action wire.TicketAction
	claim := func(key string) string {
		claimed := must(c.Claim(ctx, "s", wire.ClaimRequest{TTL: new(ample)}, client.WithKey(key))).Value
		action = wire.TicketAction{Claim: claimed.Claim, Result: result}
		return claimed.Ticket.ID
	}
	for n := range tickets {
		must(c.CreateTicket(ctx, "s", wire.TicketRequest{}))
		id := claim(fmt.Sprint("claim", n))
		must(c.FailTicket(ctx, "s", id, action, client.WithKey("given")))
		id = claim("")
		must(c.CompleteTicket(ctx, "s", id, action))
	}
	must(c.CreateTicket(ctx, "s", wire.TicketRequest{}))
	live := claim("")
	must(c.ReleaseTicket(ctx, "s", live, action, client.WithKey("kept")))

	everything := wire.PurgeRequest{Before: time.Now().Add(time.Hour)}
	require.EqualValues(t, tickets, must(c.PurgeTickets(ctx, "s", everything)).Value.Purged)
	copies := 0
	fields := must(server.Client.HGetAll(ctx, ticketScope+"temporary").Result())
	for _, value := range fields {
		copies += strings.Count(value, string(result))
	}
	assert.Equal(t, 1, copies, "only the live ticket's receipt has one")
	const claims, others = 2*tickets + 1, 3 // the purge's receipt, and the live ticket's with its list
	assert.Equal(t, claims+others, len(fields))
	assert.EqualValues(t, len(fields), server.Client.ZCard(ctx, ticketScope+"sweep").Val())
	assert.True(t, must(c.ReleaseTicket(ctx, "s", live, action, client.WithKey("kept"))).Replayed)
	_, err := c.Claim(ctx, "s", wire.ClaimRequest{TTL: new(ample)}, client.WithKey("claim0"))
	assert.ErrorIs(t, err, client.ErrLost, "a claim's key must not take a second ticket")
}

func TestAnotherServerReplaysAKeyThatTheClientMadeUp(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	ctx := t.Context()
	servers, clients := fleet(t, 2, redistest.StartDurable(t).URL())
	tap := &keyTap{}
	tapped := client.Config{Servers: []string{servers[0].URL}, HTTPClient: &http.Client{Transport: tap}}
	first, second := must(client.New(tapped)), clients[1]

	request := wire.LeaseRequest{Keys: []string{"k"}, TTL: new(ample)}
	lease := must(first.AcquireLease(ctx, request))
	assert.Equal(t, lease.Value.ID, must(second.AcquireLease(ctx, request, client.WithKey(tap.key))).Value.ID)

	must(first.CreateSequence(ctx, "s", wire.SequenceSpec{}))
	id := must(first.CreateTicket(ctx, "s", wire.TicketRequest{})).Value.ID
	action := wire.TicketAction{Result: []byte("1")}
	cancelled := must(first.CancelTicket(ctx, "s", id, action))
	again := must(second.CancelTicket(ctx, "s", id, action, client.WithKey(tap.key)))
	assert.True(t, again.Replayed)
	assert.Equal(t, cancelled.Value, again.Value)
	everything := wire.PurgeRequest{Before: time.Now().Add(time.Hour)}
	assert.EqualValues(t, 1, must(second.PurgeTickets(ctx, "s", everything)).Value.Purged)
}

// keyTap notes the latest idempotency key that was sent.
type keyTap struct{ key string }

func (k *keyTap) RoundTrip(request *http.Request) (*http.Response, error) {
	k.key = strings.Trim(request.Header.Get("Idempotency-Key"), `"`)
	return http.DefaultTransport.RoundTrip(request)
}
