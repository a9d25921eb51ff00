package integration

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/ticket"
)

// The fixture is Redis commands, one a line, each argument quoted. Once its format is released it never changes.
const fixture = "testdata/format1.txt"

var writeFixture = flag.Bool("write-fixture", false, "record from this build the fixtures whose tests run")

var (
	fixtureWin    = coupon.Request{User: "김", Campaigns: []string{"made", "pool"}, IdempotencyKey: "k"}
	fixtureTopUp  = coupon.TopUpRequest{Campaign: "made", Add: 2, IdempotencyKey: "k"}
	fixtureTicket = ticket.CreateRequest{Sequence: "s", Payload: []byte(`{"n":1}`), Parent: "p", Labels: []string{"l"}, Fingerprint: []string{"f"}, IdempotencyKey: "k"}
)

const fixtureLedger = "id,state\nT7,done\nT8,cancelled\nT9,failed"

func recordFixture(t *testing.T) {
	server, ctx := redistest.Start(t), t.Context()
	st := server.Store()
	issuer, tickets, locker := must(coupon.New(st, coupon.Config{})), must(ticket.New(st, ticket.Config{})), must(lock.New(st, lock.Config{}))
	_, _, _ = issuer.CreateCampaign(ctx, "made", coupon.CampaignSpec{Stock: 3, Public: true, ExpiresAt: time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC)})
	_, _, _ = issuer.CreateCampaign(ctx, "pool", coupon.CampaignSpec{Codes: coupon.Pool, PerUserLimit: 2})
	must(issuer.ImportCodes(ctx, strings.NewReader("Aa\nBb\nCc\nDd"), coupon.ImportRequest{Campaign: "pool"}))
	must(issuer.Issue(ctx, fixtureWin))
	must(issuer.TopUp(ctx, fixtureTopUp))
	must(issuer.Redeem(ctx, coupon.RedeemRequest{Code: "aa", Order: "O1"}))
	must(issuer.Unredeem(ctx, coupon.RedeemRequest{Code: "aa", Order: "O1"}))
	must(issuer.Redeem(ctx, coupon.RedeemRequest{Code: "aa", Order: "O2"}))
	code := must(issuer.Issue(ctx, coupon.Request{User: "v", Campaigns: []string{"made"}})).Coupons[0].Code
	must(issuer.Revoke(ctx, coupon.RevokeRequest{Code: code, Restock: true, RestoreLimit: true}))
	must(issuer.TrimEvents(ctx, coupon.TrimRequest{Through: "1"}))

	_, _, _ = tickets.CreateSequence(ctx, "s", ticket.SequenceSpec{})
	must(tickets.Create(ctx, fixtureTicket))
	must(tickets.Create(ctx, ticket.CreateRequest{Sequence: "s", State: ticket.Done}))
	must(tickets.Purge(ctx, ticket.PurgeRequest{Sequence: "s", Before: time.Now().Add(time.Hour)}))
	must(tickets.Import(ctx, strings.NewReader(fixtureLedger), ticket.ImportRequest{Sequence: "s"}))
	_, _, _ = tickets.Claim(ctx, ticket.ClaimRequest{Sequence: "s", TTL: 2 * time.Second, IdempotencyKey: "k"})

	// A holder, a nested lease, a pending coupon and a waiter of each kind are caught in the act.
	outer := must(locker.Lock(ctx, lock.HoldRequest{Keys: []string{"k"}, TTL: 2 * time.Second}))
	must(locker.Lock(ctx, lock.HoldRequest{Keys: []string{"k", "l"}, TTL: 2 * time.Second, Parent: outer.ID}))
	go func() { _, _ = locker.Acquire(ctx, "k") }()
	go func() { _, _, _ = tickets.Claim(ctx, ticket.ClaimRequest{Sequence: "s", Wait: time.Second}) }()
	brief := must(coupon.New(st, coupon.Config{TTL: 2 * time.Second}))
	must(brief.IssueWith(ctx, coupon.Request{User: "w", Campaigns: []string{"pool"}, IdempotencyKey: "k"}, func(context.Context, coupon.Grant) error {
		go func() {
			_, _ = issuer.Issue(ctx, coupon.Request{User: "x", Campaigns: []string{"pool"}, Wait: time.Second})
		}()
		time.Sleep(200 * time.Millisecond)
		return os.WriteFile(fixture, []byte(dump(ctx, server)), 0o600)
	}))
	time.Sleep(3 * time.Second) // until all of those have lapsed, as they will have for every later reader
}

func dump(ctx context.Context, server *redistest.Server) string {
	var text strings.Builder
	line := func(args ...string) { fmt.Fprintln(&text, strings.Trim(fmt.Sprintf("%+q", args), "[]")) }
	for _, key := range slices.Sorted(slices.Values(server.Client.Keys(ctx, "*").Val())) {
		fields := server.Client.HGetAll(ctx, key).Val()
		for _, field := range slices.Sorted(maps.Keys(fields)) {
			line("HSET", key, field, fields[field])
		}
		for _, z := range server.Client.ZRangeWithScores(ctx, key, 0, -1).Val() {
			if strings.HasSuffix(key, ":sweep") {
				z.Score = 1e14 // so that 24-hour receipts can be tested at any date
			}
			line("ZADD", key, strconv.FormatFloat(z.Score, 'f', 0, 64), z.Member.(string))
		}
		for _, entry := range server.Client.XRange(ctx, key, "-", "+").Val() {
			args := []string{"XADD", key, entry.ID}
			for _, name := range []string{"at", "events", "authors", "terms", "changed"} {
				if value, has := entry.Values[name].(string); has {
					args = append(args, name, value)
				}
			}
			line(args...)
		}
	}
	return text.String()
}

// startWith returns a Redis that holds a fixture.
func startWith(t *testing.T, path string) *redistest.Server {
	server := redistest.Start(t)
	for line := range strings.Lines(string(must(os.ReadFile(path)))) {
		var command []any
		for line = strings.TrimSpace(line); line != ""; {
			quoted := must(strconv.QuotedPrefix(line))
			command, line = append(command, must(strconv.Unquote(quoted))), strings.TrimSpace(line[len(quoted):])
		}
		server.Do(command...)
	}
	return server
}

func TestTheFixtureOfFormat1Opens(t *testing.T) {
	if *writeFixture {
		recordFixture(t)
	}
	server, ctx := startWith(t, fixture), t.Context()
	st := server.Store()
	issuer, tickets := must(coupon.New(st, coupon.Config{})), must(ticket.New(st, ticket.Config{}))

	won := must(issuer.Issue(ctx, fixtureWin))
	assert.Equal(t, "true Aa redeemed O2", fmt.Sprintf("%t %s %s %s", won.Replayed, won.Coupons[1].Code, won.Coupons[1].State, won.Coupons[1].Order))
	assert.True(t, must(issuer.TopUp(ctx, fixtureTopUp)).Replayed)
	must(issuer.Unredeem(ctx, coupon.RedeemRequest{Code: "AA", Order: "O1"}))
	made := must(issuer.Campaign(ctx, "made"))
	assert.Equal(t, []int64{5, 2, 4, 1, 1, 9000}, []int64{made.Stock, made.Issued, made.Remaining, made.Revoked, made.Restocked, int64(made.ExpiresAt.Year())})
	assert.Len(t, must(issuer.UserCoupons(ctx, coupon.UserQuery{User: "김"})).Items, 2)
	assert.Equal(t, "Bb", must(issuer.Coupons(ctx, coupon.Query{Campaign: "pool", State: coupon.Pending})).Items[0].Code)
	assert.Equal(t, "Cc", must(issuer.Issue(ctx, coupon.Request{User: "v", Campaigns: []string{"made", "pool"}})).Coupons[1].Code)
	events := must(issuer.Events(ctx, coupon.EventQuery{}))
	assert.Equal(t, "2 13", events[0].ID+" "+events[len(events)-1].ID)
	for _, id := range []string{"made", "pool"} {
		assert.Empty(t, must(issuer.Audit(ctx, id)).Problems)
	}

	first := must(tickets.Create(ctx, fixtureTicket))
	assert.Equal(t, `true T1 waiting 1 {"n":1}`, fmt.Sprintf("%t %s %s %d %s", first.Replayed, first.Ticket.ID, first.Ticket.State, first.Ticket.Attempts, first.Ticket.Payload))
	assert.Equal(t, "T1", must(tickets.Create(ctx, ticket.CreateRequest{Sequence: "s", Fingerprint: []string{"f"}})).Ticket.ID)
	assert.Len(t, must(tickets.Tickets(ctx, ticket.Query{Sequence: "s", Filter: ticket.Filter{Parent: "p", Label: "l"}})).Items, 1)
	again := must(tickets.Import(ctx, strings.NewReader(fixtureLedger+"\nT2,done"), ticket.ImportRequest{Sequence: "s"}))
	assert.Equal(t, []int64{0, 3, 1, 10}, []int64{again.Added, again.Unchanged, again.Purged, again.Next})
	assert.Empty(t, must(tickets.Audit(ctx, "s")).Problems)
	assert.Equal(t, "s", must(tickets.Sequences(ctx, ticket.SequenceQuery{})).Items[0].ID)

	lease := must(must(lock.New(st, lock.Config{})).TryAcquire(ctx, "k", "l"))
	require.NoError(t, lease.Release(ctx))
	assert.Equal(t, []string{"meta"}, server.Client.HKeys(ctx, mainKeys[2]).Val())
}
