package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/oapi-codegen/nullable"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/internal/testkit/spec"
	"github.com/firstcome-go/firstcome/model"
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

func all[T any](items iter.Seq2[T, error]) (list []T) {
	for item, err := range items {
		list = append(list, must(item, err))
	}
	return list
}

// observedServer serves the operations of openapi.yaml, and first shows each request to observe.
func observedServer(t *testing.T, observe func(spec.Operation, *http.Request)) *httptest.Server {
	server := must(api.New(redistest.Start(t).Store(), api.Config{}))
	mux := http.NewServeMux()
	for _, operation := range apitest.Operations() {
		mux.HandleFunc(operation.Route(), func(w http.ResponseWriter, r *http.Request) {
			observe(operation, r)
			server.ServeHTTP(w, r)
		})
	}
	front := httptest.NewServer(mux)
	t.Cleanup(front.Close)
	return front
}

func TestEveryOperationHasACall(t *testing.T) {
	called := make(chan string, 1000)
	front := observedServer(t, func(operation spec.Operation, _ *http.Request) { called <- operation.Route() })
	c := apitest.Client(t, client.Config{Servers: []string{front.URL}})
	useCoupons(t.Context(), t, c)
	usePromotions(t.Context(), t, c)
	useReservations(t.Context(), t, c)
	useLocks(t.Context(), t, c)
	useTickets(t, c)
	useWorkQueue(t, c)
	assert.Equal(t, "admin", must(c.Caller(t.Context())).Role)
	assert.WithinDuration(t, time.Now(), must(c.Admission(t.Context())).Since, time.Hour)
	assert.Empty(t, must(c.Alarms(t.Context())).Items)

	seen := map[string]bool{}
	for len(called) > 0 {
		seen[<-called] = true
	}
	for _, operation := range apitest.Operations() {
		assert.True(t, seen[operation.Route()] || !strings.HasPrefix(operation.Path, "/v1/"), operation.Route())
	}
}

func usePromotions(ctx context.Context, t *testing.T, c *client.Client) {
	daily := wire.Daily{At: "10:00", Zone: "UTC", Days: 7, Stock: 100}
	must(c.CreateCampaign(ctx, "week", wire.CampaignSpec{Daily: &daily, Public: true}))
	assert.EqualValues(t, 699, must(c.RemoveStock(ctx, "week", 1)).Value.Stock)
	assert.EqualValues(t, "campaign.stocked", all(c.CampaignHistory(ctx, "week"))[0].Type)
	assert.EqualValues(t, 99, must(c.CampaignStatus(ctx, "week")).Remaining)
	const metadata wire.Metadata = `{"z":"<&>","a":1.0}`
	update := wire.CampaignUpdate{Metadata: nullable.NewNullableWithValue(metadata)}
	assert.Equal(t, metadata, must(c.UpdateCampaign(ctx, "week", update)).Metadata)
	assert.Equal(t, metadata, must(c.UpdateCampaign(ctx, "week", wire.CampaignUpdate{Paused: new(true)})).Metadata)
	update.Metadata.SetNull()
	assert.Empty(t, must(c.UpdateCampaign(ctx, "week", update)).Metadata)
}

func useReservations(ctx context.Context, t *testing.T, c *client.Client) {
	must(c.CreateCampaign(ctx, "one", wire.CampaignSpec{Stock: new(int64(1))}))
	reserve := func(user string) wire.Reservation {
		return must(c.Reserve(ctx, wire.ReserveRequest{User: user, Campaigns: []string{"one"}, Waitlist: true})).Value
	}
	first, second := reserve("first"), reserve("second")
	assert.Equal(t, second, must(c.Reservation(ctx, second.ID)))
	assert.True(t, must(c.ExtendReservation(ctx, first.ID, time.Hour)).ExpiresAt.After(first.ExpiresAt))
	require.NoError(t, c.ReleaseReservation(ctx, first.ID))
	assert.EqualValues(t, "held", must(c.AwaitReservation(ctx, second.ID, "waiting", time.Minute)).State)
	assert.Equal(t, "second", must(c.Confirm(ctx, second.ID, wire.ConfirmRequest{})).Value.Coupons[0].User)
	assert.Len(t, all(c.Reservations(ctx, client.ReservationsQuery{Campaign: "one"})), 2)
}

func useWorkQueue(t *testing.T, c *client.Client) {
	ctx := t.Context()
	must(c.CreateSequence(ctx, "jobs", wire.SequenceSpec{Digits: 3}))
	backoff := wire.Backoff{Initial: wire.Duration(time.Millisecond), Max: wire.Duration(time.Second)}
	update := wire.SequenceUpdate{Backoff: nullable.NewNullableWithValue(backoff)}
	updated := must(c.UpdateSequence(ctx, "jobs", update))
	assert.Equal(t, model.Backoff{Initial: time.Millisecond, Max: time.Second}, updated.Backoff)
	id := must(c.CreateTicket(ctx, "jobs", wire.TicketRequest{Group: "g"})).Value.ID
	assert.Equal(t, "T001", id)

	working, stop := context.WithCancel(ctx)
	var worker sync.WaitGroup
	worker.Go(func() {
		runs := 0
		assert.NoError(t, c.Work(working, client.WorkConfig{Sequence: "jobs"},
			func(context.Context, wire.Ticket) (json.RawMessage, error) {
				runs++
				if runs < 3 {
					return nil, client.Final(errors.New("down"))
				}
				return []byte("1"), nil
			}))
	})
	assert.Equal(t, "down", must(c.AwaitTicket(ctx, "jobs", id, time.Minute)).Error)
	must(c.RetryTicket(ctx, "jobs", id))
	assert.EqualValues(t, "failed", must(c.AwaitTicket(ctx, "jobs", id, time.Minute)).State)
	assert.EqualValues(t, 1, must(c.RetryTickets(ctx, "jobs", wire.RetryRequest{Group: "g"})).Value.Retried)
	assert.EqualValues(t, "done", must(c.AwaitTicket(ctx, "jobs", "T1", time.Minute)).State)
	stop()
	worker.Wait()
	require.NoError(t, c.DeleteSequence(ctx, "jobs"))
}

func useCoupons(ctx context.Context, t *testing.T, c *client.Client) {
	must(c.CreateCampaign(ctx, "a", wire.CampaignSpec{Stock: new(int64(1))}))
	assert.EqualValues(t, 3, must(c.TopUp(ctx, "a", 2)).Value.Stock)
	assert.EqualValues(t, "paused", must(c.UpdateCampaign(ctx, "a", wire.CampaignUpdate{Paused: new(true)})).State)
	must(c.UpdateCampaign(ctx, "a", wire.CampaignUpdate{Paused: new(false)}))
	hold := must(c.LockCampaign(ctx, "a", wire.CampaignLockRequest{TTL: new(wire.Duration(time.Minute))})).Value
	var waiter sync.WaitGroup
	waiter.Go(func() {
		must(c.Issue(ctx, wire.IssueRequest{User: "w", Campaigns: []string{"a"}}, client.WithKey("k")))
	})
	redistest.Eventually(t, "its position", func() bool {
		position, _ := c.Position(ctx, "w", "k")
		return position == 1
	})
	require.NoError(t, c.ReleaseLease(ctx, hold.ID))
	waiter.Wait()
	require.NoError(t, c.DeleteCampaign(ctx, "a"))

	must(c.CreateCampaign(ctx, "p", wire.CampaignSpec{Codes: "pool"}))
	assert.EqualValues(t, 2,
		must(c.ImportCodes(ctx, "p", strings.NewReader("code\nA/1\nB+2\n"), client.CodeImport{})).Value.Added)
	code := must(c.Issue(ctx, wire.IssueRequest{User: "u", Campaigns: []string{"p"}})).Value.Coupons[0].Code
	assert.EqualValues(t, "redeemed", must(c.Redeem(ctx, code, wire.RedeemRequest{Order: "o"})).Value.State)
	assert.EqualValues(t, "issued", must(c.Unredeem(ctx, code, wire.RedeemRequest{Order: "o"})).Value.State)
	revoked := must(c.Revoke(ctx, code, wire.RevokeRequest{})).Value
	assert.Equal(t, revoked, must(c.Coupon(ctx, code)))
	assert.Equal(t, []wire.Coupon{revoked}, all(c.Coupons(ctx, "p", "")))
	assert.Equal(t, []wire.Coupon{revoked}, all(c.UserCoupons(ctx, client.UserQuery{User: "u"})))
	assert.EqualValues(t, 1, must(c.ExportCoupons(ctx, io.Discard, "p", "", "")))
	assert.EqualValues(t, 1, must(c.ExportCodes(ctx, io.Discard, "p", "")))
	must(c.ImportCodes(ctx, "p", strings.NewReader("A/B"), client.CodeImport{}))
	assert.EqualValues(t, 1, must(c.WithdrawCode(ctx, "p", "a/b")).Remaining)
	assert.EqualValues(t, 1, must(c.WithdrawCodes(ctx, "p")).Withdrawn)
	assert.EqualValues(t, 1, must(c.Campaign(ctx, "p")).Revoked)
	assert.Len(t, all(c.Campaigns(ctx)), 1)
	assert.True(t, must(c.AuditCampaign(ctx, "p")).OK)
	assert.EqualValues(t, 1, must(c.TrimEvents(ctx, all(c.Events(ctx, client.EventQuery{}))[0].ID)).Value.Trimmed)
}

func useLocks(ctx context.Context, t *testing.T, c *client.Client) {
	lease := must(c.AcquireLease(ctx, wire.LeaseRequest{Keys: []string{"k"}})).Value
	assert.Equal(t, lease.Tokens, must(c.RenewLease(ctx, lease.ID)).Tokens)
	assert.Equal(t, lease.Tokens["k"], must(c.InspectLock(ctx, "k")).Token)
	assert.Len(t, all(c.HeldLocks(ctx)), 1)
	require.NoError(t, c.ReleaseLease(ctx, lease.ID))
	assert.Empty(t, all(c.HeldLocks(ctx)))

	bounded := wire.LeaseRequest{Shared: []string{"k"}, MaxHold: wire.Duration(500 * time.Millisecond)}
	kept, stop := c.KeepLease(ctx, must(c.AcquireLease(ctx, bounded)).Value)
	defer stop()
	next := must(c.AcquireLease(ctx, wire.LeaseRequest{Keys: []string{"k"}, Wait: wire.Duration(time.Minute)})).Value
	require.Error(t, kept.Err(), "its holder hears before max_hold is up")
	must(c.BreakLock(ctx, wire.BreakRequest{Key: "k", Token: next.Tokens["k"], Force: true}))
	assert.Empty(t, all(c.HeldLocks(ctx)))
}

func useTickets(t *testing.T, c *client.Client) {
	ctx := t.Context()
	must(c.CreateSequence(ctx, "s", wire.SequenceSpec{}))
	assert.EqualValues(t, 1,
		must(c.ImportTickets(ctx, "s", strings.NewReader("id,state\nT1,waiting\n"), client.TicketImport{})).Value.Added)
	claim := func() wire.TicketAction {
		return wire.TicketAction{Claim: must(c.Claim(ctx, "s", wire.ClaimRequest{})).Value.Claim}
	}
	held := claim()
	running := wire.CheckInRequest{Running: []wire.RunningClaim{{Number: 1, Claim: held.Claim}}}
	assert.Empty(t, must(c.CheckIn(ctx, "s", running)).Cancelled)
	assert.EqualValues(t, "claimed", must(c.ExtendTicket(ctx, "s", "T1", held)).Value.State)
	assert.Zero(t, must(c.ReleaseTicket(ctx, "s", "T1", held)).Value.Attempts)
	assert.EqualValues(t, 1, must(c.FailTicket(ctx, "s", "T1", claim())).Value.Attempts)
	done := must(c.CompleteTicket(ctx, "s", "T1", claim())).Value
	assert.Equal(t, done, must(c.Ticket(ctx, "s", "T1")))
	second := must(c.CreateTicket(ctx, "s", wire.TicketRequest{})).Value
	assert.EqualValues(t, "cancelled", must(c.CancelTicket(ctx, "s", second.ID, wire.TicketAction{})).Value.State)
	assert.Equal(t, []wire.Ticket{done}, all(c.Tickets(ctx, "s", client.Filter{State: "done"})))
	assert.EqualValues(t, 2, must(c.ExportTickets(ctx, io.Discard, "s", "", client.Filter{}, client.Layout{})))
	assert.EqualValues(t, 2,
		must(c.PurgeTickets(ctx, "s", wire.PurgeRequest{Before: time.Now().Add(time.Hour)})).Value.Purged)
	assert.Equal(t, []wire.Sequence{must(c.Sequence(ctx, "s"))}, all(c.Sequences(ctx)))
	assert.True(t, must(c.AuditSequence(ctx, "s")).OK)
	assert.Empty(t, must(c.Losses(ctx)).Items)
	assert.False(t, must(c.AcceptLoss(ctx, wire.AcceptLossRequest{Sequence: new("s")})).Accepted)
	assert.False(t, must(c.AcceptLoss(ctx, wire.AcceptLossRequest{})).Accepted)
	assert.Zero(t, must(c.ForgetReplicas(ctx)).Forgotten)
}
