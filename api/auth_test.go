package api_test

import (
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
)

const asAdmin, asService = "Authorization: Bearer new-admin", "Authorization: bearer service"

func secured() api.Config {
	return api.Config{AdminKeys: []string{"old-admin", "new-admin"}, ServiceKeys: []string{"service"}, JWTSecrets: []string{"old-secret", "secret"}}
}

func signed(method jwt.SigningMethod, key any, user string, life time.Duration) string {
	claims := jwt.RegisteredClaims{Subject: user}
	if life != 0 {
		claims.ExpiresAt = jwt.NewNumericDate(time.Now().Add(life))
	}
	token, _ := jwt.NewWithClaims(method, claims).SignedString(key)
	return "Authorization: Bearer " + token
}

func asShopper(user string) string {
	return signed(jwt.SigningMethodHS256, []byte("secret"), user, time.Hour)
}

func TestEveryRouteAgainstEveryCredential(t *testing.T) {
	least := map[string]int{}
	for level, operations := range []string{
		"health ready specification console consoleFile",
		"listCampaigns getCampaign issue listUserCoupons getCoupon getPosition",
		"redeem unredeem listEvents getLock listLocks acquireLease renewLease releaseLease listSequences createSequence getSequence createTicket " +
			"listTickets getTicket claimTicket completeTicket failTicket releaseTicket extendTicket cancelTicket",
		"createCampaign updateCampaign deleteCampaign topUp lockCampaign importCodes exportCodes withdrawCodes listCoupons auditCampaign " +
			"revoke trimEvents importTickets purgeTickets auditSequence metrics",
	} {
		for _, operation := range strings.Fields(operations) {
			least[operation] = level
		}
	}
	hs256 := jwt.SigningMethodHS256
	credentials := map[string]int{
		"X-None: 1": 0, "Authorization: Bearer wrong": 0, "Authorization: Bearer ": 0, "Authorization: Basic new-admin": 0, "Authorization: Bearer secret": 0,
		signed(hs256, []byte("secret"), "u", -time.Minute): 0, signed(hs256, []byte("secret"), "u", 0): 0, signed(hs256, []byte("secret"), "", time.Hour): 0,
		signed(hs256, []byte("other"), "u", time.Hour): 0, signed(jwt.SigningMethodHS512, []byte("secret"), "u", time.Hour): 0,
		signed(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "u", time.Hour): 0,
		asShopper("u"): 1, signed(hs256, []byte("old-secret"), "u", time.Hour): 1, asService: 2, asAdmin: 3, "Authorization: Bearer old-admin": 3,
	}
	config := secured()
	config.Limits.UserRate = api.Unlimited
	s, documented := newSite(t, config), 0
	for path, item := range apitest.Specification().Paths.Map() {
		for method, operation := range item.Operations() {
			documented++
			needed, listed := least[operation.OperationID]
			require.True(t, listed, "%s is missing from this table", operation.OperationID)
			for header, level := range credentials {
				status := s.do(method+" "+strings.NewReplacer("{", "", "}", "").Replace(path), "", header).status
				switch {
				case level >= needed:
					assert.NotContains(t, []int{401, 403, 405, 500}, status, "%s %s %s", method, path, header)
				case level == 0:
					assert.Equal(t, 401, status, "%s %s %s", method, path, header)
				default:
					assert.Equal(t, 403, status, "%s %s %s", method, path, header)
				}
			}
		}
	}
	assert.Equal(t, api.RouteCount(), documented, "a route is missing from openapi.yaml")
}

func TestAShopperHasOnlyItsOwnUserAndPublicCampaigns(t *testing.T) {
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/hidden", `{"stock":9}`, asAdmin).is(201)
	s.do("PUT /v1/campaigns/open", `{"stock":9,"public":true}`, asAdmin).is(201)
	u, v := asShopper("u"), asShopper("v")
	own := as[wire.Grant](s.do("POST /v1/coupons?campaign=open", "", u).is(201)).Coupons[0]
	private := as[wire.Grant](s.do("POST /v1/coupons?campaign=hidden", `{"user":"u"}`, asService).is(201)).Coupons[0]
	s.do("POST /v1/coupons?campaign=open", `{"user":"w"}`, v).refused(403, "forbidden")
	s.do("POST /v1/coupons?campaign=open&campaign=hidden", "", v).refused(403, "forbidden")
	s.do("GET /v1/coupons?user=u", "", v).refused(403, "forbidden")
	s.do("GET /v1/campaigns/hidden", "", v).refused(403, "forbidden")
	assert.Equal(t, s.do("GET /v1/coupons/NONE", "", v).is(404).text, s.do("GET /v1/coupons/"+own.Code, "", v).text)
	s.do("GET /v1/coupons/"+private.Code, "", u).is(404)
	s.do("GET /v1/coupons/"+own.Code, "", u).is(200)
	assert.Equal(t, []wire.Coupon{own}, as[wire.CouponPage](s.do("GET /v1/coupons", "", u).is(200)).Items)
	assert.NotContains(t, s.do("GET /v1/campaigns?limit=1", "", u).is(200).text, "hidden")
}

func TestAnOpenServerIsForLoopbackOnly(t *testing.T) {
	s := newSite(t, api.Config{CORSOrigins: []string{"https://shop.example"}})
	s.do("GET /v1/campaigns", "", "Host: localhost:1", "Origin: http://localhost:1").is(200)
	for _, header := range []string{"Host: rebound.example", "Origin: https://other.example", "Origin: null", "Origin: http://localhost:1"} {
		s.do("PUT /v1/campaigns/a", `{"stock":1}`, header).refused(403, "forbidden")
	}
	preflight := s.do("OPTIONS /v1/coupons", "", "Origin: https://shop.example").is(204)
	assert.Equal(t, "https://shop.example", preflight.header.Get("Access-Control-Allow-Origin"))
	assert.Contains(t, preflight.header.Get("Access-Control-Allow-Methods"), "POST")
	assert.Contains(t, preflight.header.Get("Access-Control-Allow-Headers"), "Idempotency-Key")

	server, err := api.New(s.redis.Store(), api.Config{})
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.ErrorContains(t, server.Serve(t.Context(), everywhere{listener}, nil), "binds only to loopback")
	_, err = api.New(s.redis.Store(), api.Config{CORSOrigins: []string{"*"}})
	assert.Error(t, err)
}

// everywhere claims to be bound to all addresses.
type everywhere struct{ net.Listener }

func (everywhere) Addr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort("0.0.0.0:8080"))
}
