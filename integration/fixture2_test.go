package integration

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/ticket"
)

const fixture2 = "testdata/format2.txt"

func startOf(year int) time.Time { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC) }

// fixturePromotion has a wave that is over, one that is open for every reader, and one to come.
var fixturePromotion = coupon.CampaignSpec{
	Name: "봄", Metadata: `{"off":10}`, ValidFor: 99 * 365 * 24 * time.Hour, OwnerVisible: true,
	CarryOver: true, PerUserWaveLimit: 2,
	Waves: &coupon.Waves{
		{OpensAt: startOf(2000), ClosesAt: startOf(2001), Stock: 1},
		{OpensAt: startOf(2001), ClosesAt: startOf(8000), Stock: 3},
		{OpensAt: startOf(9000), ClosesAt: startOf(9001), Stock: 5},
	},
}

var fixtureQueue = ticket.SequenceSpec{Digits: 3, Backoff: ticket.Backoff{Initial: time.Minute}}

func askFor(user, key, campaign string) coupon.Request {
	return coupon.Request{User: user, Campaigns: []string{campaign}, IdempotencyKey: key}
}

func joining(user string) coupon.ReserveRequest {
	return coupon.ReserveRequest{User: user, Campaigns: []string{"listed"}, Waitlist: true, IdempotencyKey: "k"}
}

func recordFixture2(t *testing.T) {
	server, ctx := redistest.Start(t), coupon.WithActor(t.Context(), "ops", "why")
	issuer := must(coupon.New(server.Store(), coupon.Config{}))
	_, _, err := issuer.CreateCampaign(ctx, "waves", fixturePromotion)
	require.NoError(t, err)
	must(issuer.Issue(ctx, askFor("u", "1", "waves")))
	must(issuer.Issue(ctx, askFor("u", "2", "waves")))
	code := must(issuer.Issue(ctx, askFor("v", "1", "waves"))).Coupons[0].Code
	must(issuer.Revoke(ctx, coupon.RevokeRequest{Code: code, Restock: true}))

	_, _, err = issuer.CreateCampaign(ctx, "listed", coupon.CampaignSpec{Stock: 2, ReservationTTL: time.Second})
	require.NoError(t, err)
	paid := must(issuer.Reserve(ctx, joining("paid"))).Reservation
	must(issuer.Confirm(ctx, coupon.ConfirmRequest{ID: paid.ID}))
	must(issuer.Reserve(ctx, joining("lapsing")))
	for _, user := range []string{"head", "next"} {
		waiting := joining(user)
		waiting.TTL = time.Hour
		must(issuer.Reserve(ctx, waiting))
	}

	tickets := must(ticket.New(server.Store(), ticket.Config{}))
	_, _, err = tickets.CreateSequence(ctx, "s", fixtureQueue)
	require.NoError(t, err)
	for _, req := range []ticket.CreateRequest{
		{Group: "g"}, {Group: "g"}, {NotBefore: startOf(9000)}, {Delay: time.Second},
	} {
		req.Sequence = "s"
		must(tickets.Create(ctx, req))
	}
	claim, _, err := tickets.Claim(ctx, ticket.ClaimRequest{Sequence: "s"})
	require.NoError(t, err)
	must(tickets.Fail(ctx, ticket.Action{Sequence: "s", ID: "T001", Claim: claim.Secret, Error: "down", Final: true}))

	locker := must(lock.New(server.Store(), lock.Config{}))
	must(locker.Lock(ctx, lock.HoldRequest{Shared: []string{"k"}, TTL: time.Second}))
	require.NoError(t, os.WriteFile(fixture2, []byte(dump(ctx, server)), 0o600))
	time.Sleep(2 * time.Second) // until the lease, the reservation and the delay have ended, as for every later reader
}

func TestTheFixtureOfFormat2Opens(t *testing.T) {
	if *writeFixture {
		recordFixture2(t)
	}
	st, ctx := startWith(t, fixture2).Store(), t.Context()
	issuer := must(coupon.New(st, coupon.Config{}))
	c, created, err := issuer.CreateCampaign(ctx, "waves", fixturePromotion)
	require.NoError(t, err)
	assert.False(t, created)
	assert.Equal(t, []int64{9, 2, 2}, []int64{c.Stock, int64(c.Wave.Number), c.Wave.Remaining})

	replay := must(issuer.Issue(ctx, askFor("u", "1", "waves")))
	assert.True(t, replay.Replayed)
	first := must(issuer.Coupon(ctx, replay.Coupons[0].Code))
	assert.Equal(t, first.IssuedAt.Add(fixturePromotion.ValidFor), first.ExpiresAt)
	assert.Equal(t, `봄{"off":10}`, first.Name+string(first.Metadata))
	_, err = issuer.Issue(ctx, askFor("u", "3", "waves"))
	assert.ErrorIs(t, err, coupon.ErrLimitReached)
	assert.Equal(t, 2, must(issuer.Issue(ctx, askFor("v", "2", "waves"))).Coupons[0].Wave)
	events := must(issuer.Events(ctx, coupon.EventQuery{}))
	assert.Equal(t, "ops", events[0].Actor)
	assert.Equal(t, replay.Coupons[0], *events[1].Coupon)
	history := must(issuer.History(ctx, coupon.HistoryQuery{Campaign: "waves"})).Items
	assert.Equal(t, []coupon.Event{events[4], events[0]}, history)
	assert.Empty(t, must(issuer.Audit(ctx, "waves")).Problems)

	listed := must(issuer.Campaign(ctx, "listed"))
	assert.Equal(t, []int64{1, 1, 1}, []int64{listed.Issued, listed.Reserved, listed.Waitlisted})
	assert.Equal(t, coupon.ReservationHeld, must(issuer.Reserve(ctx, joining("head"))).Reservation.State)
	assert.EqualValues(t, 1, must(issuer.Reserve(ctx, joining("next"))).Reservation.Position)
	assert.Empty(t, must(issuer.Audit(ctx, "listed")).Problems)

	tickets := must(ticket.New(st, ticket.Config{}))
	_, created, err = tickets.CreateSequence(ctx, "s", fixtureQueue)
	require.NoError(t, err)
	assert.False(t, created)
	assert.Equal(t, "down", must(tickets.Cancel(ctx, ticket.Action{Sequence: "s", ID: "T1"})).Ticket.Error)
	for _, id := range []string{"T002", "T004", ""} {
		claim, _, err := tickets.Claim(ctx, ticket.ClaimRequest{Sequence: "s"})
		require.NoError(t, err)
		assert.Equal(t, id, claim.Ticket.ID)
	}
	assert.Empty(t, must(tickets.Audit(ctx, "s")).Problems)

	lease := must(must(lock.New(st, lock.Config{})).TryAcquire(ctx, "k"))
	require.NoError(t, lease.Release(ctx))
}
