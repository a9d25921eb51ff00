package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestShoppersReserveOnlyWhereTheyMayAndTouchOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/a", `{"stock":1, "public":true, "reservation_ttl":"5m"}`, asAdmin).is(201)
	s.do("PUT /v1/campaigns/plain", `{"stock":1, "public":true}`, asAdmin).is(201)
	s.do("PUT /v1/campaigns/private", `{"stock":1, "reservation_ttl":"5m"}`, asAdmin).is(201)
	u, v := asShopper("u"), asShopper("v")
	for _, body := range []string{
		`{"campaigns":["plain"]}`,
		`{"campaigns":["a"], "ttl":"1h"}`, `{"campaigns":["a"], "user":"v"}`,
	} {
		s.do("POST /v1/reservations", body, u).refused(403, "forbidden")
	}
	s.do("POST /v1/reservations", `{"campaigns":["private"]}`, u).refused(404, "not_found")
	hidden := as[wire.Reservation](s.do("POST /v1/reservations", `{"user":"u","campaigns":["private"]}`, asService))
	held := as[wire.Reservation](s.do("POST /v1/reservations", `{"campaigns":["a"]}`, u).is(201))
	s.do("POST /v1/reservations", `{"campaigns":["a"]}`, v).refused(409, "sold_out")
	waiting := as[wire.Reservation](s.do("POST /v1/reservations", `{"campaigns":["a"], "waitlist":true}`, v).is(202))
	assert.EqualValues(t, 1, waiting.Position)

	for _, method := range []string{"GET", "DELETE"} {
		s.do(method+" /v1/reservations/"+held.ID, "", v).refused(404, "not_found")
		s.do(method+" /v1/reservations/"+hidden.ID, "", u).refused(404, "not_found")
	}
	s.do("GET /v1/reservations?user=u", "", v).is(403)
	assert.Equal(t, []wire.Reservation{held}, as[wire.ReservationPage](s.do("GET /v1/reservations", "", u)).Items)
	own := as[wire.ReservationPage](s.do("GET /v1/reservations?campaign=a", "", v))
	assert.Equal(t, []wire.Reservation{waiting}, own.Items)

	offer := s.later("GET /v1/reservations/"+waiting.ID+"?wait=1m&seen=waiting", "", v)
	s.do("DELETE /v1/reservations/"+held.ID, "", u).is(204)
	assert.EqualValues(t, "held", as[wire.Reservation](<-offer).State)
	s.do("POST /v1/reservations/"+held.ID+"/confirm", "", asService).refused(409, "expired")
	s.do("POST /v1/reservations/"+waiting.ID+"/confirm", "", asService).is(200)
	assert.True(t, s.do("POST /v1/reservations/"+waiting.ID+"/confirm", "", asService).is(200).replayed())
	s.do("DELETE /v1/reservations/"+waiting.ID, "", v).refused(409, "conflict")
}

func TestABadReservationNamesItsFieldAndTakesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":1}`).is(201)
	s.do("PUT /v1/campaigns/waves", `{`+twoWaves+`}`).is(201)
	for fields, field := range map[string]string{
		`"campaigns":["a"], "ttl":"0s"`:              "ttl",
		`"campaigns":["a"], "ttl":"25h"`:             "ttl",
		`"campaigns":["a","waves"], "waitlist":true`: "waitlist",
		`"campaigns":["waves"], "waitlist":true`:     "waitlist",
	} {
		assert.Equal(t, field, s.do("POST /v1/reservations", `{"user":"u",`+fields+`}`).refused(400, "invalid").Field)
	}
	assert.Len(t, as[wire.EventPage](s.do("GET /v1/events", "")).Items, 2)

	r := as[wire.Reservation](s.do("POST /v1/reservations", `{"user":"u","campaigns":["a"]}`))
	redistest.Eventually(t, "a later millisecond", func() bool {
		return as[wire.Campaign](s.do("GET /v1/campaigns/a", "")).AsOf.After(r.CreatedAt)
	})
	for _, body := range []string{`{}`, `{"ttl":"24h"}`} {
		assert.Equal(t, "ttl", s.do("POST /v1/reservations/"+r.ID+"/extend", body).refused(400, "invalid").Field)
	}
	s.do("GET /v1/reservations/%20u", "").is(404)
	s.do("GET /v1/reservations?campaign=a&cursor=w-1", "").is(400)
	assert.Contains(t, s.do("GET /metrics", "").text,
		`firstcome_campaign_reserved{campaign="a",namespace="default"} 1`)
}

func TestAServerOffersALapsedUnitWithNobodyCalling(t *testing.T) {
	t.Parallel()
	s := newSite(t, api.Config{})
	s.do("PUT /v1/campaigns/a", `{"stock":0}`).is(201)
	for _, body := range []string{`"user":"u", "ttl":"100ms"`, `"user":"v"`} {
		s.do("POST /v1/reservations", `{"campaigns":["a"], "waitlist":true,`+body+`}`).is(202)
	}
	s.do("POST /v1/campaigns/a/stock", `{"add":1}`).is(200)
	// Reading events settles nothing.
	redistest.Eventually(t, "the second offer", func() bool {
		events := as[wire.EventPage](s.do("GET /v1/events", "")).Items
		last := events[len(events)-1]
		return last.Type == "reservation.offered" && last.Reservation.User == "v"
	})
}

func TestADeletedCampaignsReservationsAnswerAsEnded(t *testing.T) {
	t.Parallel()
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/a", `{"stock":2, "public":true, "reservation_ttl":"5m"}`, asAdmin).is(201)
	u := asShopper("u")
	held := "/v1/reservations/" + as[wire.Reservation](s.do("POST /v1/reservations", `{"campaigns":["a"]}`, u)).ID
	paid := as[wire.Reservation](s.do("POST /v1/reservations", `{"user":"v","campaigns":["a"]}`, asService))
	s.do("POST /v1/reservations/"+paid.ID+"/confirm", "", asService).is(200)
	s.do("DELETE /v1/campaigns/a", "", asAdmin).is(204)

	s.do("POST "+held+"/confirm", "", asService).refused(409, "expired")
	s.do("POST "+held+"/extend", `{"ttl":"1m"}`, asService).refused(409, "expired")
	shown := as[wire.Reservation](s.do("GET "+held, "", u).is(200))
	assert.Equal(t, "campaign_deleted", shown.Cause)
	assert.Equal(t, []string{}, shown.Campaigns)
	again := as[wire.Grant](s.do("POST /v1/reservations/"+paid.ID+"/confirm", "", asService).is(200))
	assert.EqualValues(t, "revoked", again.Coupons[0].State)
}
