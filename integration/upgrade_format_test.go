package integration

import (
	"testing"
	"time"

	"github.com/oapi-codegen/nullable"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// A feature is a first use of something that the release would erase or get wrong.
type feature func(t *testing.T, current *client.Client)

func updating(update wire.CampaignUpdate) feature {
	return func(t *testing.T, current *client.Client) {
		must(current.UpdateCampaign(t.Context(), "unused", update))
	}
}

func featuresOfFormat2() map[string]feature {
	waves := &wire.Waves{{OpensAt: startOf(2000), ClosesAt: startOf(9000), Stock: 1}}
	return map[string]feature{
		"name":     updating(wire.CampaignUpdate{Name: nullable.NewNullableWithValue("n")}),
		"metadata": updating(wire.CampaignUpdate{Metadata: nullable.NewNullableWithValue[wire.Metadata]("{}")}),
		"valid_for": updating(wire.CampaignUpdate{
			ValidFor: nullable.NewNullableWithValue(wire.Duration(time.Hour)),
		}),
		"owner_visible":   updating(wire.CampaignUpdate{OwnerVisible: new(true)}),
		"waves":           updating(wire.CampaignUpdate{Waves: waves}),
		"reservation_ttl": updating(wire.CampaignUpdate{ReservationTTL: nullable.NewNullableWithValue(ample)}),
		"a reservation": func(t *testing.T, current *client.Client) {
			must(current.Reserve(t.Context(), wire.ReserveRequest{User: "u", Campaigns: []string{"unused"}}))
		},
		"wave rules": func(t *testing.T, current *client.Client) {
			spec := wire.CampaignSpec{Waves: waves, CarryOver: true, PerUserWaveLimit: 1}
			must(current.CreateCampaign(t.Context(), "new", spec))
		},
	}
}

func TestTheReleaseRefusesANamespaceOnlyOnceItUsesFormat2(t *testing.T) {
	redistest.SkipIfShort(t)
	url := redistest.Start(t).URL()
	release, latest := apitest.ServeRelease(t, nil, "--redis", url), apitest.Serve(t, nil, "--redis", url)
	for name, use := range featuresOfFormat2() {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			clientIn := func(server *apitest.Server) *client.Client {
				config := client.Config{Servers: []string{server.URL}, Namespace: name, Retries: client.NoRetries}
				return apitest.Client(t, config)
			}
			old, current := clientIn(release), clientIn(latest)
			createCampaign(t, old, "unused", 5)
			createCampaign(t, old, "a", 5)
			first := must(old.Issue(ctx, ask("u", "a"))).Value.Coupons[0]

			// None of these needs the new format.
			must(current.RemoveStock(ctx, "a", 1))
			expiry := nullable.NewNullableWithValue(startOf(9000))
			must(current.UpdateCampaign(ctx, "a", wire.CampaignUpdate{ExpiresAt: expiry, OwnerVisible: new(false)}))
			must(current.Issue(ctx, ask("u", "a")))
			must(old.Issue(ctx, ask("u", "a")))
			assert.True(t, must(old.AuditCampaign(ctx, "a")).OK)

			use(t, current)
			_, err := old.Issue(ctx, ask("u", "a"))
			require.ErrorContains(t, err, "format 2")
			_, err = old.UpdateCampaign(ctx, "unused", wire.CampaignUpdate{Paused: new(true)})
			require.ErrorContains(t, err, "format 2")

			must(current.Redeem(ctx, first.Code, wire.RedeemRequest{Order: "o"}))
			assert.EqualValues(t, 4, must(current.Issue(ctx, ask("u", "a"))).Value.Coupons[0].Rank)
			assert.Empty(t, must(current.AuditCampaign(ctx, "a")).Problems)
		})
	}
}

func TestTheReleaseRefusesASequenceOnlyOnceItUsesFormat2(t *testing.T) {
	redistest.SkipIfShort(t)
	url, ctx := redistest.Start(t).URL(), t.Context()
	old := clientOf(t, apitest.ServeRelease(t, nil, "--redis", url))
	current := clientOf(t, apitest.Serve(t, nil, "--redis", url))
	fail := func(sequence string, action wire.TicketAction) {
		claim := must(current.Claim(ctx, sequence, wire.ClaimRequest{})).Value
		action.Claim = claim.Claim
		must(current.FailTicket(ctx, sequence, claim.Ticket.ID, action))
	}
	backoff := wire.SequenceUpdate{Backoff: nullable.NewNullableWithValue(wire.Backoff{Initial: ample})}
	for sequence, use := range map[string]func(string){
		"backoff":     func(s string) { must(current.UpdateSequence(ctx, s, backoff)) },
		"group":       func(s string) { must(current.CreateTicket(ctx, s, wire.TicketRequest{Group: "g"})) },
		"delay":       func(s string) { must(current.CreateTicket(ctx, s, wire.TicketRequest{Delay: ample})) },
		"error":       func(s string) { fail(s, wire.TicketAction{Error: "e"}) },
		"retry delay": func(s string) { fail(s, wire.TicketAction{Delay: ample}) },
	} {
		must(old.CreateSequence(ctx, sequence, wire.SequenceSpec{}))
		must(old.CreateTicket(ctx, sequence, wire.TicketRequest{}))

		// None of these needs the new format.
		must(current.UpdateSequence(ctx, sequence, wire.SequenceUpdate{MaxAttempts: new(5)}))
		fail(sequence, wire.TicketAction{Final: true})
		must(current.RetryTickets(ctx, sequence, wire.RetryRequest{}))
		assert.Equal(t, "waiting", must(old.Ticket(ctx, sequence, "T1")).State)
		assert.True(t, must(old.AuditSequence(ctx, sequence)).OK)

		use(sequence)
		_, err := old.Claim(ctx, sequence, wire.ClaimRequest{})
		assert.ErrorContains(t, err, "format 2", sequence)
		assert.Empty(t, must(current.AuditSequence(ctx, sequence)).Problems)
	}
}
