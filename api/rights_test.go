package api_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
)

const backendsKey = "Idempotency-Key: order-7"

var errDeclined = errors.New("the card was declined")

// backend returns an issuer on the site's Redis.
func (s *site) backend() *coupon.Issuer {
	issuer, err := coupon.New(s.redis.Store(), coupon.Config{})
	require.NoError(s.t, err)
	return issuer
}

func TestAShopperCannotReplayTheBackendsKeyForAPrivateCampaign(t *testing.T) {
	t.Parallel()
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/private", `{"stock":5}`, asAdmin).is(201)
	s.do("PUT /v1/campaigns/gone", `{"stock":5,"public":true}`, asAdmin).is(201)
	const both = "POST /v1/coupons?campaign=gone&campaign=private"
	s.do(both, `{"user":"u"}`, asService, backendsKey).is(201)
	s.do(both, "", asShopper("u"), backendsKey).refused(404, "not_found")
	s.do("DELETE /v1/campaigns/gone", "", asAdmin).is(204)
	s.do(both, "", asShopper("u"), backendsKey).refused(404, "not_found")
}

func TestAShopperCannotTakeOrCancelTheBackendsPlaceInAPrivateLine(t *testing.T) {
	t.Parallel()
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/private", `{"stock":5}`, asAdmin).is(201)
	lease := as[wire.Lease](s.do("POST /v1/campaigns/private/lock", `{"ttl":"1m"}`, asAdmin).is(201))
	const ask = "POST /v1/coupons?campaign=private"
	backend := s.later(ask, `{"user":"u"}`, asService, backendsKey)
	s.awaitLine("private", 1, asAdmin)
	for _, body := range []string{`{"wait":"0s"}`, `{"wait":"1s"}`} {
		s.do(ask, body, asShopper("u"), backendsKey).refused(404, "not_found")
	}
	s.do("DELETE /v1/leases/"+lease.ID, "", asAdmin).is(204)
	assert.False(t, (<-backend).is(201).replayed())
}

func TestAShopperCannotSkipTheWorkOfIssueWithByTakingItsPlace(t *testing.T) {
	t.Parallel()
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/open", `{"stock":5,"public":true}`, asAdmin).is(201)
	lease := as[wire.Lease](s.do("POST /v1/campaigns/open/lock", `{"ttl":"1m"}`, asAdmin).is(201))
	issuer, result := s.backend(), make(chan error)
	go func() {
		request := coupon.Request{User: "u", Campaigns: []string{"open"}, IdempotencyKey: "order-7"}
		_, err := issuer.IssueWith(t.Context(), request, func(context.Context, coupon.Grant) error {
			return errDeclined
		})
		result <- err
	}()
	s.awaitLine("open", 1, asAdmin)
	s.do("POST /v1/coupons?campaign=open", `{"wait":"1s"}`, asShopper("u"), backendsKey).refused(409, "conflict")
	s.do("DELETE /v1/leases/"+lease.ID, "", asAdmin).is(204)
	require.ErrorIs(t, <-result, errDeclined)
	assert.Zero(t, as[wire.Campaign](s.do("GET /v1/campaigns/open", "", asAdmin)).Issued)
}

func TestAShopperDoesNotSeeAPendingCoupon(t *testing.T) {
	t.Parallel()
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/open", `{"stock":5,"public":true,"per_user_limit":2}`, asAdmin).is(201)
	earlier := as[wire.Grant](s.do("POST /v1/coupons?campaign=open", "", asShopper("u")).is(201)).Coupons
	request := coupon.Request{User: "u", Campaigns: []string{"open"}}
	grant, err := s.backend().IssueWith(t.Context(), request, func(_ context.Context, pending coupon.Grant) error {
		shown := as[wire.CouponPage](s.do("GET /v1/coupons?limit=1", "", asShopper("u")))
		assert.Equal(t, wire.CouponPage{Items: earlier}, shown)
		s.do("GET /v1/coupons/"+pending.Coupons[0].Code, "", asShopper("u")).refused(404, "not_found")
		assert.Len(t, as[wire.CouponPage](s.do("GET /v1/coupons?user=u", "", asService)).Items, 2)
		return nil
	})
	require.NoError(t, err)
	s.do("GET /v1/coupons/"+grant.Coupons[0].Code, "", asShopper("u")).is(200)
}

func TestOnlyAnAdminRenewsOrReleasesACampaignsLock(t *testing.T) {
	t.Parallel()
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/a", `{"stock":5}`, asAdmin).is(201)
	path := "/v1/leases/" + as[wire.Lease](s.do("POST /v1/campaigns/a/lock", `{"ttl":"1m"}`, asAdmin).is(201)).ID
	s.do("POST "+path+"/renew", "", asService).refused(403, "forbidden")
	s.do("DELETE "+path, "", asService).refused(403, "forbidden")
	s.do("POST "+path+"/renew", "", asAdmin).is(200)
	s.do("DELETE "+path, "", asAdmin).is(204)
}

func TestAShopperSeesOnlyItsOwnPositionInAPublicLine(t *testing.T) {
	t.Parallel()
	s := newSite(t, secured())
	var leases []wire.Lease
	for id, spec := range map[string]string{"open": `{"stock":5,"public":true}`, "private": `{"stock":5}`} {
		s.do("PUT /v1/campaigns/"+id, spec, asAdmin).is(201)
		leases = append(leases, as[wire.Lease](s.do("POST /v1/campaigns/"+id+"/lock", `{"ttl":"1m"}`, asAdmin).is(201)))
	}
	const ownKey = "Idempotency-Key: mine"
	ahead := s.later("POST /v1/coupons?campaign=open", "", asShopper("v"), ownKey)
	s.awaitLine("open", 1, asAdmin)
	own := s.later("POST /v1/coupons?campaign=open", "", asShopper("u"), ownKey)
	backend := s.later("POST /v1/coupons?campaign=private", `{"user":"u"}`, asService, backendsKey)
	s.awaitLine("open", 2, asAdmin)
	s.awaitLine("private", 1, asAdmin)

	assert.EqualValues(t, 2, as[wire.Position](s.do("GET /v1/position", "", asShopper("u"), ownKey).is(200)).Position)
	s.do("GET /v1/position?user=v", "", asShopper("u"), ownKey).refused(403, "forbidden")
	s.do("GET /v1/position", "", asShopper("u"), backendsKey).refused(404, "not_found")
	s.do("GET /v1/position?user=u", "", asService, backendsKey).is(200)
	assert.Equal(t, "Idempotency-Key", s.do("GET /v1/position", "", asShopper("u")).refused(400, "invalid").Field)

	for _, lease := range leases {
		s.do("DELETE /v1/leases/"+lease.ID, "", asAdmin).is(204)
	}
	for _, done := range []<-chan answer{ahead, own, backend} {
		(<-done).is(201)
	}
	s.do("GET /v1/position", "", asShopper("u"), ownKey).refused(404, "not_found")
}
