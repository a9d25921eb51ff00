package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
)

func unthrottled() api.Config {
	config := secured()
	config.Limits.IPRate = api.Unlimited
	config.Limits.UserRate = api.Unlimited
	config.Limits.MaxInflightPerUser = api.Unlimited
	return config
}

// offering is one mix of the settings that bear on what a shopper can get.
type offering struct {
	public, ownerVisible, sold, pool, waves bool
}

func everyOffering() (all []offering) {
	for bits := range 1 << 5 {
		has := func(bit int) bool { return bits>>bit&1 == 1 }
		all = append(all, offering{public: has(0), ownerVisible: has(1), sold: has(2), pool: has(3), waves: has(4)})
	}
	return all
}

func (o offering) create(s *site, id string) {
	const stock = 100
	spec := wire.CampaignSpec{Public: o.public, OwnerVisible: o.ownerVisible, PerUserLimit: new(0)}
	if o.sold {
		spec.ReservationTTL = wire.Duration(time.Hour)
	}
	if o.waves {
		now := time.Now()
		spec.Waves = &wire.Waves{{OpensAt: now.Add(-time.Hour), ClosesAt: now.Add(time.Hour), Stock: stock}}
	}
	if o.pool {
		spec.Codes = "pool"
	} else {
		spec.Stock = new(int64(stock))
	}
	text, err := json.Marshal(spec)
	require.NoError(s.t, err)
	s.do("PUT /v1/campaigns/"+id, string(text), asAdmin).is(201)
	if o.pool {
		codes := "code\n"
		for n := range stock {
			codes += fmt.Sprintf("%s-QX%04d\n", strings.ToUpper(id), n)
		}
		s.do("POST /v1/campaigns/"+id+"/codes", codes, asAdmin, "Content-Type: text/csv").is(200)
	}
}

// statuses returns what a shopper must get for issuing and for reserving.
func (o offering) statuses() (issuing, reserving int) {
	switch {
	case !o.public:
		return http.StatusNotFound, http.StatusNotFound
	case o.sold:
		return http.StatusForbidden, http.StatusCreated
	}
	return http.StatusCreated, http.StatusForbidden
}

// askInEveryWay has a shopper ask a campaign for coupons, and returns each status.
func askInEveryWay(s *site, id string, shopper string) (statuses []int) {
	ask := func(query, body string, headers ...string) {
		statuses = append(statuses, s.do("POST /v1/coupons"+query, body, append(headers, shopper)...).status)
	}
	ask("?campaign="+id, "")
	ask("", `{"campaigns":["`+id+`"],"wait":"0s"}`, "Idempotency-Key: mine-"+id)
	ask("?campaign=free&campaign="+id, "")

	// A crowd is decided in batches.
	crowd := make([]int, 24)
	var group sync.WaitGroup
	for n := range crowd {
		group.Go(func() { crowd[n] = s.do("POST /v1/coupons?campaign="+id, "", shopper).status })
	}
	group.Wait()
	return append(statuses, crowd...)
}

func TestWhatAShopperCanObtain(t *testing.T) {
	t.Parallel()
	s := newSite(t, unthrottled())
	s.do("PUT /v1/campaigns/free", `{"stock":100000,"public":true,"per_user_limit":0}`, asAdmin).is(201)
	for n, o := range everyOffering() {
		id, user := fmt.Sprint("c", n), fmt.Sprint("u", n)
		shopper, about := asShopper(user), fmt.Sprintf("%+v", o)
		o.create(s, id)
		issuing, reserving := o.statuses()

		var won int64
		for _, status := range askInEveryWay(s, id, shopper) {
			assert.Equal(t, issuing, status, about)
			if status == http.StatusCreated {
				won++
			}
		}
		own := s.do("POST /v1/reservations", `{"campaigns":["`+id+`"]}`, shopper)
		assert.Equal(t, reserving, own.status, about)

		// Nor does a wait in line, or what the backend has begun for them, give them anything.
		backends := `{"user":"` + user + `","campaigns":["` + id + `"]}`
		held := as[wire.Reservation](s.do("POST /v1/reservations", backends, asService, backendsKey).is(201))
		if issuing != http.StatusCreated {
			s.do("POST /v1/coupons?campaign="+id, "", shopper, backendsKey).is(issuing)
			lease := as[wire.Lease](s.do("POST /v1/campaigns/"+id+"/lock", "", asAdmin).is(201))
			s.do("POST /v1/coupons?campaign="+id, `{"wait":"1s"}`, shopper).is(issuing)
			s.do("DELETE /v1/leases/"+lease.ID, "", asAdmin).is(204)
		}
		tryEveryOtherWrite(s, id, held.ID, shopper)
		assert.Equal(t, won, as[wire.Campaign](s.do("GET /v1/campaigns/"+id, "", asAdmin)).Issued, about)

		// They see what the backend then confirms only where the campaign shows it.
		bought := as[wire.Grant](s.do("POST /v1/reservations/"+held.ID+"/confirm", "", asService).is(200)).Coupons[0]
		lookUp := s.do("GET /v1/coupons/"+bought.Code, "", shopper)
		assert.Equal(t, o.public || o.ownerVisible, lookUp.status == http.StatusOK, about)
		wallet := s.do("GET /v1/coupons", "", shopper).is(200)
		assert.Equal(t, o.public || o.ownerVisible, strings.Contains(wallet.text, bought.Code), about)
		s.do("GET /v1/coupons/"+bought.Code, "", asShopper("stranger")).is(404)
	}
}

// tryEveryOtherWrite goes by the server's own routes, so a new one that shoppers may use fails here.
func tryEveryOtherWrite(s *site, campaign, reservation, shopper string) {
	tried := map[string]bool{
		"POST /v1/coupons": true, "POST /v1/reservations": true, "DELETE /v1/reservations/:id": true,
	}
	named := strings.NewReplacer(
		"campaigns/:id", "campaigns/"+campaign, "reservations/:id", "reservations/"+reservation,
		":id", "x", ":code", "x", ":seq", "x",
	)
	for route := range api.RouteRoles() {
		isRead := strings.HasPrefix(route, "GET ") || strings.HasPrefix(route, "HEAD ")
		if !isRead && !tried[route] {
			s.do(named.Replace(route), "", shopper).refused(403, "forbidden")
		}
	}
}

func TestAShopperCannotTellAPrivateCampaignFromNone(t *testing.T) {
	t.Parallel()
	s := newSite(t, unthrottled())
	s.do("PUT /v1/campaigns/free", `{"stock":9,"public":true}`, asAdmin).is(201)
	s.do("PUT /v1/campaigns/sold", `{"stock":9,"public":true,"reservation_ttl":"1m"}`, asAdmin).is(201)
	shopper := asShopper("u")
	s.do("POST /v1/coupons?campaign=free", "", shopper, "Idempotency-Key: used").is(201)
	s.do("POST /v1/reservations", `{"campaigns":["sold"]}`, shopper, "Idempotency-Key: used").is(201)

	probe := func() (answers []string) {
		note := func(a answer) { answers = append(answers, fmt.Sprint(a.status, a.text)) }
		note(s.do("GET /v1/campaigns/x", "", shopper))
		note(s.do("GET /v1/campaigns/x/status", "", shopper))
		note(s.do("GET /v1/reservations?campaign=x", "", shopper))
		for _, campaigns := range []string{`"x"`, `"free","x"`, `"sold","x"`, `"x","y"`} {
			for _, key := range []string{"Idempotency-Key: used", "Idempotency-Key: new"} {
				note(s.do("POST /v1/coupons", `{"campaigns":[`+campaigns+`]}`, shopper, key))
				note(s.do("POST /v1/reservations", `{"campaigns":[`+campaigns+`]}`, shopper, key))
			}
		}
		return answers
	}
	whileMissing := probe()
	s.do("PUT /v1/campaigns/x", `{"stock":9,"owner_visible":true,"reservation_ttl":"1m"}`, asAdmin).is(201)
	assert.Equal(t, whileMissing, probe())
	s.do("GET /v1/campaigns/x", "", shopper).refused(404, "not_found")
}

func TestAShopperAndTheBackendCannotEndEachOthersWait(t *testing.T) {
	t.Parallel()
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/open", `{"stock":5,"public":true}`, asAdmin).is(201)
	lease := as[wire.Lease](s.do("POST /v1/campaigns/open/lock", `{"ttl":"1m"}`, asAdmin).is(201))
	const ask = "POST /v1/coupons?campaign=open"
	backend := s.later(ask, `{"user":"u"}`, asService, backendsKey)
	s.awaitLine("open", 1, asAdmin)
	s.do(ask, `{"wait":"0s"}`, asShopper("u"), backendsKey).refused(409, "conflict")
	s.do("DELETE /v1/leases/"+lease.ID, "", asAdmin).is(204)
	assert.False(t, (<-backend).is(201).replayed())
}
