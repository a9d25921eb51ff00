package integration

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/client/outbox"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// deliverOutbox delivers a fixture's outbox file to a Redis that holds the fixture. The file has two refused writes,
// and four pending ones, of which the Redis has already taken two: see testdata/record/outbox.go.
func deliverOutbox(t *testing.T, f fixture.Fixture, redisURL string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	name := "v" + strings.TrimPrefix(f.Name, "format") + "-outbox"
	st := redistest.Open(t, redisURL, store.Config{})
	issuer := must(coupon.New(st, coupon.Config{Namespace: name}))
	tickets := must(ticket.New(st, ticket.Config{}))
	box := openCopy(t, filepath.Join("testdata", f.Name, "writes.outbox"))
	require.Len(t, must(box.Pending(0)), 4)

	_, _, err := issuer.CreateCampaign(ctx, "missing", coupon.CampaignSpec{Stock: 1})
	require.NoError(t, err)
	_, _, err = tickets.CreateSequence(ctx, name+"-missing", ticket.SequenceSpec{})
	require.NoError(t, err)
	refused := must(box.Refused(0))
	require.Len(t, refused, 2)
	for _, entry := range refused {
		assert.EqualValues(t, "not_found", entry.Refusal.Code)
		must(box.Retry(entry))
	}

	server := apitest.Serve(t, nil, "--redis", redisURL)
	c := apitest.Client(t, client.Config{Servers: []string{server.URL}, Namespace: name})
	require.NoError(t, box.Flush(ctx, c, func(report outbox.Report) { assert.NoError(t, report.Err) }))
	assert.Empty(t, must(box.Pending(0)))
	assert.Empty(t, must(box.Refused(0)))

	assert.Equal(t, []string{"sent", "unsent"}, usersOf(t, issuer, "open"))
	assert.Equal(t, []string{"refused"}, usersOf(t, issuer, "missing"))
	assert.Equal(t, []string{`T1 default "refused"`}, summarizeTickets(t, tickets, name+"-missing"))
	assert.Equal(t,
		[]string{`T1 default "delivered"`, `T2 default {"z":1,"a":"sent"}`, `T3 q {"z":2,"a":"김"}`},
		summarizeTickets(t, tickets, name))

	unsent := must(tickets.Create(ctx, ticket.CreateRequest{Sequence: name, Fingerprint: []string{"f"}})).Ticket
	assert.Equal(t, "p", unsent.Parent)
	assert.Equal(t, []string{"l"}, unsent.Labels)
	if f != fixture.Format1 {
		assert.Equal(t, "g", unsent.Group)
		assert.Equal(t, time.Hour, unsent.NotBefore.Sub(unsent.CreatedAt))
	}
}

func openCopy(t *testing.T, original string) *outbox.Outbox {
	path := newPath(t)
	require.NoError(t, os.WriteFile(path, must(os.ReadFile(original)), 0o600))
	box := must(outbox.Open(path))
	t.Cleanup(func() { assert.NoError(t, box.Close()) })
	return box
}

func usersOf(t *testing.T, issuer *coupon.Issuer, campaign string) (users []string) {
	for _, c := range must(issuer.Coupons(t.Context(), coupon.Query{Campaign: campaign})).Items {
		users = append(users, c.User)
	}
	return users
}

func summarizeTickets(t *testing.T, tickets *ticket.Issuer, sequence string) (lines []string) {
	for _, item := range must(tickets.Tickets(t.Context(), ticket.Query{Sequence: sequence})).Items {
		lines = append(lines, fmt.Sprintf("%s %s %s", item.ID, item.Queue, item.Payload))
	}
	return lines
}
