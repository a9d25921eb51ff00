package client_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/spec"
)

func stagingClient(t *testing.T) *client.Client {
	front := observedServer(t, func(operation spec.Operation, r *http.Request) {
		for _, parameter := range []string{"namespace", "reason"} {
			isListed := slices.Contains(operation.QueryParameters, parameter)
			assert.Equal(t, isListed, r.URL.Query().Has(parameter), "%s in %s", parameter, r.URL)
		}
	})
	return apitest.Client(t, client.Config{Servers: []string{front.URL}, Namespace: "staging"})
}

func TestANamespaceAndAReasonGoToEveryRouteThatTakesThemAndNoOther(t *testing.T) {
	t.Parallel()
	c := stagingClient(t)
	ctx := client.WithReason(t.Context(), "a test")
	useCoupons(ctx, t, c)
	usePromotions(ctx, t, c)
	useReservations(ctx, t, c)
	useLocks(ctx, t, c)
	must(c.CreateSequence(ctx, "jobs", wire.SequenceSpec{}))
	must(c.CreateTicket(ctx, "jobs", wire.TicketRequest{}))
	must(c.Caller(ctx))
	must(c.Admission(ctx))
	must(c.Alarms(ctx))
	require.NoError(t, c.Ready(ctx))
}

func TestAClientWithANamespaceDestroysNoTickets(t *testing.T) {
	t.Parallel()
	c, ctx := stagingClient(t), t.Context()
	must(c.CreateSequence(ctx, "jobs", wire.SequenceSpec{}))
	must(c.CreateTicket(ctx, "jobs", wire.TicketRequest{State: "done"}))
	_, err := c.PurgeTickets(ctx, "jobs", wire.PurgeRequest{Before: time.Now().Add(time.Hour)})
	assert.ErrorIs(t, err, client.ErrInvalid)
	require.ErrorIs(t, c.DeleteSequence(ctx, "jobs"), client.ErrInvalid)
	assert.EqualValues(t, "done", must(c.Ticket(ctx, "jobs", "T1")).State)
}

func TestANilArgumentIsInvalid(t *testing.T) {
	t.Parallel()
	c, ctx := stagingClient(t), t.Context()
	errorOf := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"an option":    errorOf(c.Issue(ctx, wire.IssueRequest{User: "u", Campaigns: []string{"a"}}, nil)),
		"codes":        errorOf(c.ImportCodes(ctx, "a", nil, client.CodeImport{})),
		"a ledger":     errorOf(c.ImportTickets(ctx, "a", nil, client.TicketImport{})),
		"a writer":     errorOf(c.ExportCoupons(ctx, nil, "a", "", "")),
		"a handler":    c.Work(ctx, client.WorkConfig{Sequence: "a"}, nil),
		"some servers": errorOf(client.New(client.Config{})),
	} {
		assert.ErrorIs(t, err, client.ErrInvalid, name)
	}
}
