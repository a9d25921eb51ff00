package losses_test

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/client/outbox"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/ticket"
)

func TestWorkersAndOutboxesWaitForAnAcceptance(t *testing.T) {
	s := newSite(t)
	ctx, cancel := context.WithCancel(t.Context())
	s.makeSequence()
	s.stop()
	c := s.connect()
	box := must(outbox.Open(filepath.Join(t.TempDir(), "outbox")))
	defer func() { _ = box.Close() }()
	must(box.AddTicket("s", wire.TicketRequest{}, "k"))

	var refused, running sync.WaitGroup
	defer running.Wait()
	defer cancel()
	awaitRefusal := func() func(error) {
		refused.Add(1)
		done := sync.OnceFunc(refused.Done)
		return func(err error) {
			if errors.Is(err, client.ErrRewound) {
				done()
			}
		}
	}
	succeed := func(context.Context, ticket.Ticket) (json.RawMessage, error) { return nil, nil }
	local := ticket.WorkConfig{Sequence: "s", Queue: "local", OnError: awaitRefusal()}
	remote := client.WorkConfig{Sequence: "s", OnError: awaitRefusal()}
	report := awaitRefusal()
	running.Go(func() { assert.NoError(t, s.tickets.Work(ctx, local, succeed)) })
	running.Go(func() { assert.NoError(t, c.Work(ctx, remote, succeed)) })
	running.Go(func() { _ = box.Run(ctx, c, func(r outbox.Report) { report(r.Err) }) })
	refused.Wait()

	s.accept()
	redistest.Eventually(t, "the delivery", func() bool { return must(s.tickets.Sequence(ctx, "s")).Next == 2 })
	must(s.tickets.Create(ctx, ticket.CreateRequest{Sequence: "s", Queue: "local"}))
	for _, id := range []string{"T1", "T2"} {
		assert.Equal(t, ticket.Done, must(s.tickets.Await(ctx, "s", id, time.Minute)).State)
	}
}

func TestAnAdminImportsPurgesAndDeletesWhileStoppedAndServesNobody(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	s.makeSequence()
	c := s.connect()
	claimed := make(chan error, 1)
	go func() {
		_, _, err := s.tickets.Claim(ctx, ticket.ClaimRequest{Sequence: "s", Wait: time.Minute})
		claimed <- err
	}()
	redistest.Eventually(t, "the waiter", func() bool { return s.redis.Client.Exists(ctx, temporary).Val() == 1 })
	s.stop()
	ledger := strings.NewReader("id,state\nT1,waiting\nT2,done\n")
	assert.EqualValues(t, 2, must(c.ImportTickets(ctx, "s", ledger, client.TicketImport{})).Value.Added)
	assert.Equal(t, ticket.Waiting, must(s.tickets.Await(ctx, "s", "T1", 10*time.Millisecond)).State)
	require.ErrorIs(t, <-claimed, client.ErrRewound)
	purge := wire.PurgeRequest{Before: time.Now().Add(time.Hour)}
	assert.EqualValues(t, 1, must(c.PurgeTickets(ctx, "s", purge)).Value.Purged)
	require.NoError(t, c.DeleteSequence(ctx, "s"))
}

const temporary = "firstcome:{ticket:s}:temporary"

func TestAnAdminChangesAPoolWhileStoppedAndNothingIsOffered(t *testing.T) {
	s := newSite(t)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second) // which ends a call that spins
	defer cancel()
	c := s.connect()
	must(c.CreateCampaign(ctx, "a", wire.CampaignSpec{Codes: "pool"}))
	must(c.ImportCodes(ctx, "a", strings.NewReader("QX71KD20\n"), client.CodeImport{}))
	reserve := func(user string) wire.Reservation {
		return must(c.Reserve(ctx, wire.ReserveRequest{User: user, Campaigns: []string{"a"}, Waitlist: true})).Value
	}
	reserve("first")
	second := reserve("second")
	s.stop()
	must(c.ImportCodes(ctx, "a", strings.NewReader("ZP82LE31\n"), client.CodeImport{}))
	assert.EqualValues(t, "waiting", must(c.AwaitReservation(ctx, second.ID, "waiting", 10*time.Millisecond)).State)
	withdrawn := must(s.coupons.WithdrawCodes(ctx, coupon.WithdrawRequest{Campaign: "a"}))
	assert.Equal(t, []string{"ZP82LE31"}, withdrawn.Codes)
	must(s.coupons.DeleteCampaign(ctx, coupon.DeleteRequest{Campaign: "a"}))
	assert.NoError(t, ctx.Err())
}

func TestWorkThatAStopInterruptsIsFinishedByARetry(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	s.makeCampaign("a", coupon.CampaignSpec{Stock: 1})
	issuer := must(coupon.New(s.store, coupon.Config{TTL: time.Second}))
	req := coupon.Request{User: "u", Campaigns: []string{"a"}, IdempotencyKey: "k"}
	var code string
	_, err := issuer.IssueWith(ctx, req, func(_ context.Context, pending coupon.Grant) error {
		code = pending.Coupons[0].Code
		s.stop()
		return nil
	})
	require.ErrorIs(t, err, client.ErrRewound)
	must(issuer.AcceptLoss(ctx))
	grant := must(issuer.IssueWith(ctx, req, func(context.Context, coupon.Grant) error { return nil }))
	assert.Equal(t, code, grant.Coupons[0].Code)
	assert.True(t, must(issuer.Audit(ctx, "a")).OK)
}
