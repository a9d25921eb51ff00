package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
)

func TestOpenAPIHasEveryRouteWithItsRoles(t *testing.T) {
	asRouted := strings.NewReplacer("{", ":", "}", "")
	documented := map[string][]string{}
	for _, operation := range apitest.Operations() {
		documented[asRouted.Replace(operation.Route())] = operation.Roles
	}
	assert.Equal(t, api.RouteRoles(), documented)
}

func TestOpenAPIRequiresABodyWhereTheServerDoes(t *testing.T) {
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":9,"per_user_limit":0}`).is(201)
	s.do("PUT /v1/campaigns/locked", `{"stock":9}`).is(201) // apart, so that nothing waits for its lock
	s.do("PUT /v1/sequences/s", "").is(201)
	s.do("POST /v1/sequences/s/tickets", "").is(201)
	reservation := as[wire.Reservation](s.do("POST /v1/reservations", `{"user":"u","campaigns":["a"]}`).is(201))
	existing := strings.NewReplacer(
		"campaigns/{id}", "campaigns/locked",
		"reservations/{id}", "reservations/"+reservation.ID,
		"tickets/{id}", "tickets/T1",
		"{code}", s.win("u", "a").Code,
		"{seq}", "s",
	)
	for _, operation := range apitest.Operations() {
		// A shopper may leave out the body of issue, and this caller is an admin.
		if !operation.TakesBody || operation.ID == "issue" {
			continue
		}
		got := s.do(existing.Replace(operation.Route()), "")
		isRefused := got.status == http.StatusBadRequest
		assert.Equal(t, operation.RequiresBody, isRefused, "%s gave %s", operation.Route(), got.text)
	}
}
