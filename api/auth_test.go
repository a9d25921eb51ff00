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

const (
	adminKey     = "the-new-admin-key"
	oldAdminKey  = "the-old-admin-key"
	serviceKey   = "the-key-of-a-service"
	jwtSecret    = "the-new-secret-that-signs-the-tokens"
	oldJWTSecret = "the-old-secret-that-signs-the-tokens"

	asAdmin   = "Authorization: Bearer " + adminKey
	asService = "Authorization: bearer " + serviceKey
)

func bearer(credential string) string { return "Authorization: Bearer " + credential }

func secured() api.Config {
	return api.Config{
		AdminKeys:   []string{oldAdminKey, adminKey},
		ServiceKeys: []string{serviceKey},
		JWTSecrets:  []string{oldJWTSecret, jwtSecret},
	}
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
	return signed(jwt.SigningMethodHS256, []byte(jwtSecret), user, time.Hour)
}

// acceptedRoles says, for each operation, who besides an admin may use it.
func acceptedRoles() map[string]string {
	accepted := map[string]string{}
	for roles, operations := range map[string]string{
		"nobody shopper reader support service": "health headHealth ready headReady " +
			"specification console consoleFile",
		"shopper reader support service": "listCampaigns getCampaign listUserCoupons getCoupon getPosition " +
			"getCampaignStatus getReservation listReservations",
		"shopper support service": "releaseReservation",
		"shopper service":         "issue reserve",
		"reader support service":  "getLock listLocks listSequences getSequence getTicket getCaller listAlarms",
		"reader service":          "listEvents listTickets listCampaignHistory",
		"support service":         "unredeem",
		"reader": "exportCodes listCoupons auditCampaign auditSequence metrics getAdmission " +
			"listLosses",
		"support": "revoke",
		"service": "redeem acquireLease renewLease releaseLease createSequence createTicket " +
			"checkIn claimTicket completeTicket failTicket releaseTicket extendTicket cancelTicket " +
			"confirmReservation extendReservation updateSequence retryTicket retryTickets",
		"": "createCampaign updateCampaign deleteCampaign topUp lockCampaign importCodes withdrawCodes withdrawCode " +
			"breakLock trimEvents importTickets purgeTickets deleteSequence acceptLoss forgetReplicas",
	} {
		for operation := range strings.FieldsSeq(operations) {
			accepted[operation] = roles + " admin"
		}
	}
	return accepted
}

// eachOperation gives a request line for every operation in the specification.
func eachOperation(visit func(operation, line string)) {
	for _, operation := range apitest.Operations() {
		visit(operation.ID, strings.NewReplacer("{", "", "}", "").Replace(operation.Route()))
	}
}

func TestEveryRouteAgainstEveryCredential(t *testing.T) {
	hs256 := jwt.SigningMethodHS256
	secret := []byte(jwtSecret)
	credentials := map[string][]string{
		"nobody": {
			"X-None: 1", bearer("wrong"), bearer(""), bearer(jwtSecret), "Authorization: Basic " + adminKey,
			signed(hs256, secret, "u", -time.Minute),
			signed(hs256, secret, "u", 0),
			signed(hs256, secret, "", time.Hour),
			signed(hs256, []byte("other"), "u", time.Hour),
			signed(jwt.SigningMethodHS512, secret, "u", time.Hour),
			signed(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "u", time.Hour),
		},
		"shopper": {asShopper("u"), signed(hs256, []byte(oldJWTSecret), "u", time.Hour)},
		"reader":  {asNamed("reader")},
		"support": {asNamed("support")},
		"service": {asService, asNamed("service")},
		"admin":   {asAdmin, bearer(oldAdminKey), asNamed("admin")},
	}
	config := secured()
	config.Limits.UserRate = api.Unlimited
	config.KeysFile = keysFile(t, entry("reader", ""), entry("support", ""), entry("service", ""), entry("admin", ""))
	s := newSite(t, config)
	accepted := acceptedRoles()
	documented := 0
	eachOperation(func(operation, line string) {
		documented++
		require.Contains(t, accepted, operation, "it is missing from the table")
		for role, headers := range credentials {
			for _, header := range headers {
				expectAccess(t, s.do(line, "", header), role, accepted[operation], line+" "+header)
			}
		}
	})
	assert.Equal(t, api.RouteCount(), documented, "a route is missing from openapi.yaml")
}

func expectAccess(t *testing.T, got answer, role, accepted, what string) {
	switch {
	case strings.Contains(accepted, role):
		assert.NotContains(t, []int{401, 403, 405, 500}, got.status, what)
	case role == "nobody":
		assert.Equal(t, 401, got.status, what)
	default:
		assert.Equal(t, 403, got.status, what)
		for needed := range strings.FieldsSeq(strings.TrimPrefix(accepted, "shopper")) {
			assert.Contains(t, got.text, needed, what)
		}
	}
}

func TestAShopperHasOnlyItsOwnUserAndPublicCampaigns(t *testing.T) {
	s := newSite(t, secured())
	s.do("PUT /v1/campaigns/hidden", `{"stock":9}`, asAdmin).is(201)
	s.do("PUT /v1/campaigns/open", `{"stock":9,"public":true}`, asAdmin).is(201)
	u, v := asShopper("u"), asShopper("v")
	own := as[wire.Grant](s.do("POST /v1/coupons?campaign=open", "", u).is(201)).Coupons[0]
	private := as[wire.Grant](s.do("POST /v1/coupons?campaign=hidden", `{"user":"u"}`, asService).is(201)).Coupons[0]
	s.do("POST /v1/coupons?campaign=open", `{"user":"w"}`, v).refused(403, "forbidden")
	s.do("POST /v1/coupons?campaign=open&campaign=hidden", "", v).refused(404, "not_found")
	s.do("GET /v1/coupons?user=u", "", v).refused(403, "forbidden")
	s.do("GET /v1/campaigns/hidden", "", v).refused(404, "not_found")
	assert.Equal(t, s.do("GET /v1/coupons/NONE", "", v).is(404).text, s.do("GET /v1/coupons/"+own.Code, "", v).text)
	s.do("GET /v1/coupons/"+private.Code, "", u).is(404)
	s.do("GET /v1/coupons/"+own.Code, "", u).is(200)
	assert.Equal(t, []wire.Coupon{own}, as[wire.CouponPage](s.do("GET /v1/coupons", "", u).is(200)).Items)
	assert.NotContains(t, s.do("GET /v1/campaigns?limit=1", "", u).is(200).text, "hidden")
}

func TestAnOpenServerIsForLoopbackOnly(t *testing.T) {
	s := newSite(t, api.Config{CORSOrigins: []string{"https://shop.example"}})
	s.do("GET /v1/campaigns", "", "Host: localhost:1", "Origin: http://localhost:1").is(200)
	for _, header := range []string{
		"Host: rebound.example", "Origin: https://other.example", "Origin: null", "Origin: http://localhost:1",
	} {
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
