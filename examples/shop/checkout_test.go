package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
)

// scriptedCheckout calls a firstcome that shows Ann's reservation as held, and gives each confirmation
// the next answer.
func scriptedCheckout(t *testing.T, answers ...http.HandlerFunc) *checkout {
	script := make(chan http.HandlerFunc, len(answers))
	for _, answer := range answers {
		script <- answer
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1/reservations/R", func(w http.ResponseWriter, _ *http.Request) {
		held := wire.Reservation{ID: "R", State: "held", User: "ann", Campaigns: []string{"pass"}}
		_ = json.NewEncoder(w).Encode(held)
	})
	routes.HandleFunc("POST /v1/reservations/R/extend", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(wire.Reservation{ID: "R", State: "held", ExpiresAt: time.Now().Add(time.Hour)})
	})
	routes.HandleFunc("POST /v1/reservations/R/confirm", func(w http.ResponseWriter, r *http.Request) {
		select {
		case answer := <-script:
			answer(w, r)
		default:
			t.Error("one confirmation too many")
			answerConfirmed(w, r)
		}
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	t.Cleanup(func() { assert.Empty(t, script, "too few confirmations") })
	firstcome, err := client.New(client.Config{Servers: []string{server.URL}, Retries: client.NoRetries})
	require.NoError(t, err)
	t.Cleanup(firstcome.Close)
	return &checkout{campaign: "pass", firstcome: firstcome, processor: newProcessor()}
}

func answerConfirmed(w http.ResponseWriter, _ *http.Request) {
	_ = json.NewEncoder(w).Encode(wire.Grant{})
}

func answerExpired(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusConflict)
	_ = json.NewEncoder(w).Encode(wire.Problem{Type: "urn:firstcome:problem:expired", Code: "expired"})
}

func answerBadGateway(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusBadGateway)
}

func TestAChargeForALapsedReservationIsRefundedAndNotTakenAgain(t *testing.T) {
	c := scriptedCheckout(t, answerExpired)
	assert.Equal(t, outcomeRefunded, c.pay(t.Context(), "ann", "R", false))
	assert.Equal(t, outcomeRefunded, c.pay(t.Context(), "ann", "R", false))
	assert.Equal(t, refunded, c.processor.state("R"))
}

func TestAnUnknownOutcomeIsConfirmedAgainAndNotRefunded(t *testing.T) {
	c := scriptedCheckout(t, answerBadGateway, answerConfirmed)
	assert.Equal(t, outcomePaid, c.pay(t.Context(), "ann", "R", false))
	assert.Equal(t, charged, c.processor.state("R"))
}

func TestAReservationOfAnotherUserOrCampaignIsNotCharged(t *testing.T) {
	c := scriptedCheckout(t)
	assert.Equal(t, outcomeNotFound, c.pay(t.Context(), "bob", "R", false))
	c.campaign = "another"
	assert.Equal(t, outcomeNotFound, c.pay(t.Context(), "ann", "R", false))
	assert.Equal(t, notCharged, c.processor.state("R"))
}
