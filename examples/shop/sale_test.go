package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestMain(m *testing.M) {
	gin.SetMode(gin.TestMode)
	m.Run()
}

// sale is the shop's backend, with a real firstcome behind it.
type sale struct {
	*shop
	t      *testing.T
	issuer *coupon.Issuer
	pass   string
	// beforeConfirming runs between a charge and its confirmation.
	beforeConfirming func()
}

func newSale(t *testing.T) *sale {
	st := redistest.Start(t).Store()
	s := &sale{t: t, shop: &shop{secret: rand.Text() + rand.Text(), serviceKey: rand.Text()}}
	s.beforeConfirming = func() {}
	var err error
	s.issuer, err = coupon.New(st, coupon.Config{})
	require.NoError(t, err)
	s.campaign, err = createCampaign(t.Context(), st, 0)
	require.NoError(t, err)
	s.pass, err = createCheckoutCampaign(t.Context(), st, 1)
	require.NoError(t, err)

	firstcome, err := api.New(st, api.Config{JWTSecrets: []string{s.secret}, ServiceKeys: []string{s.serviceKey}})
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) == "confirm" {
			s.beforeConfirming()
		}
		firstcome.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.apiURL = server.URL
	s.checkout = &checkout{campaign: s.pass, firstcome: s.connect(s.serviceKey), processor: newProcessor()}
	return s
}

func (s *sale) connect(credential string) *client.Client {
	c, err := client.New(client.Config{Servers: []string{s.apiURL}, Credential: credential})
	require.NoError(s.t, err)
	s.t.Cleanup(c.Close)
	return c
}

// shopper has what the page is given: a name, and a token for firstcome.
type shopper struct {
	*client.Client
	user string
}

func (s *sale) admit() shopper {
	response := httptest.NewRecorder()
	s.admitVisitor(response, httptest.NewRequestWithContext(s.t.Context(), http.MethodPost, "/visitor", nil))
	var v visitor
	require.NoError(s.t, json.NewDecoder(response.Body).Decode(&v))
	return shopper{s.connect(v.Token), v.User}
}

func (s *sale) reserve(who shopper) wire.Reservation {
	result, err := who.Reserve(s.t.Context(), wire.ReserveRequest{Campaigns: []string{s.pass}, Waitlist: true})
	require.NoError(s.t, err)
	return result.Value
}

func (s *sale) pay(who shopper, id string) outcome {
	return s.checkout.pay(s.t.Context(), who.user, id, false)
}

// payInTabs pays several times at once, and returns the outcomes that there were.
func (s *sale) payInTabs(who shopper, id string) map[outcome]bool {
	results := make([]outcome, 8)
	var tabs sync.WaitGroup
	for n := range results {
		tabs.Go(func() { results[n] = s.pay(who, id) })
	}
	tabs.Wait()
	seen := map[outcome]bool{}
	for _, result := range results {
		seen[result] = true
	}
	return seen
}

func (s *sale) assertSold(passes int) {
	s.t.Helper()
	c, err := s.issuer.Campaign(s.t.Context(), s.pass)
	require.NoError(s.t, err)
	assert.EqualValues(s.t, passes, c.Issued, "passes")
	assert.Equal(s.t, passes, s.checkout.processor.takings, "payments")
}

func TestAVisitorsTokenGetsNoPass(t *testing.T) {
	t.Parallel()
	s, ctx := newSale(t), t.Context()
	ann := s.admit()
	for _, campaigns := range [][]string{{s.pass}, {s.campaign, s.pass}} {
		_, err := ann.Issue(ctx, wire.IssueRequest{Campaigns: campaigns})
		assert.ErrorIs(t, err, client.ErrForbidden, campaigns)
	}
	_, err := ann.Confirm(ctx, s.reserve(ann).ID, wire.ConfirmRequest{})
	assert.ErrorIs(t, err, client.ErrForbidden)
	s.assertSold(0)
}

func TestEachPassIsPaidForOnceByItsOwner(t *testing.T) {
	t.Parallel()
	s := newSale(t)
	ann, bob := s.admit(), s.admit()
	anns, bobs := s.reserve(ann).ID, s.reserve(bob).ID
	assert.Equal(t, outcomeNotFound, s.pay(bob, anns))
	assert.Equal(t, outcomeNotHeld, s.pay(bob, bobs), "he is on the list")
	assert.Equal(t, outcomeDeclined, s.checkout.pay(t.Context(), ann.user, anns, true))
	assert.Equal(t, outcomeDeclined, s.pay(ann, anns), "her unit has gone to him")
	s.assertSold(0)

	assert.Equal(t, map[outcome]bool{outcomePaid: true}, s.payInTabs(bob, bobs))
	assert.Equal(t, outcomePaid, s.checkout.pay(t.Context(), bob.user, bobs, true))
	assert.ErrorIs(t, bob.ReleaseReservation(t.Context(), bobs), client.ErrConflict)
	assert.Equal(t, outcomeNotFound, s.pay(ann, bobs))
	s.assertSold(1)
}

func TestAReservationIsExtendedBeforeItIsCharged(t *testing.T) {
	t.Parallel()
	s := newSale(t)
	ann := s.admit()
	reserved := s.reserve(ann)
	require.Equal(t, outcomePaid, s.pay(ann, reserved.ID))
	paid, err := ann.Reservation(t.Context(), reserved.ID)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, paid.ExpiresAt.Sub(paid.CreatedAt), settleTimeout)
}

func TestNothingIsChargedJustBeforeTheCampaignExpires(t *testing.T) {
	t.Parallel()
	s := newSale(t)
	ann := s.admit()
	id, soon := s.reserve(ann).ID, time.Now().Add(chargeTime-time.Second)
	update := coupon.UpdateRequest{Campaign: s.pass}
	update.ExpiresAt = &soon
	_, err := s.issuer.UpdateCampaign(t.Context(), update)
	require.NoError(t, err)
	assert.Equal(t, outcomeTooLate, s.pay(ann, id))
	s.assertSold(0)
}

func TestCancellingDuringAPaymentIsRefundedOnceAndGetsNoPass(t *testing.T) {
	t.Parallel()
	s := newSale(t)
	ann := s.admit()
	id := s.reserve(ann).ID
	s.beforeConfirming = func() { assert.NoError(t, ann.ReleaseReservation(t.Context(), id)) }
	assert.Equal(t, map[outcome]bool{outcomeRefunded: true}, s.payInTabs(ann, id))
	s.assertSold(0)
}

func TestACampaignThatIsDeletedDuringAPaymentIsRefunded(t *testing.T) {
	t.Parallel()
	for _, isInterrupted := range []bool{false, true} {
		s := newSale(t)
		ann := s.admit()
		id := s.reserve(ann).ID
		firstTry, interrupt := context.WithTimeout(t.Context(), 20*time.Second)
		s.beforeConfirming = sync.OnceFunc(func() {
			if isInterrupted {
				interrupt()
			}
			_, err := s.issuer.DeleteCampaign(t.Context(), coupon.DeleteRequest{Campaign: s.pass})
			assert.NoError(t, err)
		})
		want := map[bool]outcome{false: outcomeRefunded, true: outcomeUnknown}[isInterrupted]
		assert.Equal(t, want, s.checkout.pay(firstTry, ann.user, id, false))
		interrupt()
		s.beforeConfirming() // returns once the campaign is gone
		assert.Equal(t, outcomeRefunded, s.pay(ann, id))
		assert.Zero(t, s.checkout.processor.takings)
	}
}
