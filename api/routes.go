package api

import (
	"net/http"
	"os"
	"runtime/debug"

	"github.com/gin-gonic/gin"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/ticket"
)

type route struct {
	method, path string
	handle       func(*exchange) error
}

var routes = []route{
	{http.MethodGet, "/v1/campaigns", listCampaigns},
	{http.MethodPut, "/v1/campaigns/:id", createCampaign},
	{http.MethodGet, "/v1/campaigns/:id", getCampaign},
	{http.MethodPatch, "/v1/campaigns/:id", updateCampaign},
	{http.MethodDelete, "/v1/campaigns/:id", deleteCampaign},
	{http.MethodPost, "/v1/campaigns/:id/stock", topUp},
	{http.MethodPost, "/v1/campaigns/:id/codes", importCodes},
	{http.MethodGet, "/v1/campaigns/:id/codes", exportCodes},
	{http.MethodDelete, "/v1/campaigns/:id/codes", withdrawCodes},
	{http.MethodPost, "/v1/campaigns/:id/lock", lockCampaign},
	{http.MethodGet, "/v1/campaigns/:id/coupons", listCoupons},
	{http.MethodGet, "/v1/campaigns/:id/audit", auditCampaign},
	{http.MethodPost, "/v1/coupons", issue},
	{http.MethodGet, "/v1/coupons", listUserCoupons},
	{http.MethodGet, "/v1/coupons/:code", getCoupon},
	{http.MethodPost, "/v1/coupons/:code/redeem", redeem((*coupon.Issuer).Redeem)},
	{http.MethodPost, "/v1/coupons/:code/unredeem", redeem((*coupon.Issuer).Unredeem)},
	{http.MethodPost, "/v1/coupons/:code/revoke", revoke},
	{http.MethodGet, "/v1/events", listEvents},
	{http.MethodPost, "/v1/events/trim", trimEvents},
	{http.MethodGet, "/v1/locks", getLock},
	{http.MethodGet, "/v1/locks/held", listLocks},
	{http.MethodPost, "/v1/leases", acquireLease},
	{http.MethodPost, "/v1/leases/:id/renew", renewLease},
	{http.MethodDelete, "/v1/leases/:id", releaseLease},
	{http.MethodPut, "/v1/sequences/:seq", createSequence},
	{http.MethodGet, "/v1/sequences/:seq", getSequence},
	{http.MethodPost, "/v1/sequences/:seq/tickets", createTicket},
	{http.MethodGet, "/v1/sequences/:seq/tickets", listTickets},
	{http.MethodGet, "/v1/sequences/:seq/tickets/:id", getTicket},
	{http.MethodPost, "/v1/sequences/:seq/tickets/:id/complete", act((*ticket.Issuer).Complete)},
	{http.MethodPost, "/v1/sequences/:seq/tickets/:id/fail", act((*ticket.Issuer).Fail)},
	{http.MethodPost, "/v1/sequences/:seq/tickets/:id/release", act((*ticket.Issuer).Release)},
	{http.MethodPost, "/v1/sequences/:seq/tickets/:id/extend", act((*ticket.Issuer).Extend)},
	{http.MethodPost, "/v1/sequences/:seq/tickets/:id/cancel", act((*ticket.Issuer).Cancel)},
	{http.MethodPost, "/v1/sequences/:seq/claims", claimTicket},
	{http.MethodPost, "/v1/sequences/:seq/import", importTickets},
	{http.MethodPost, "/v1/sequences/:seq/purge", purgeTickets},
	{http.MethodGet, "/v1/sequences/:seq/audit", auditSequence},
	{http.MethodGet, "/healthz", health},
	{http.MethodGet, "/readyz", ready},
	{http.MethodGet, "/openapi.yaml", specification},
}

func init() {
	// gin's mode is global, and its default prints every route.
	if os.Getenv(gin.EnvGinMode) == "" {
		gin.SetMode(gin.ReleaseMode)
	}
}

func (s *Server) newRouter() *gin.Engine {
	router := gin.New()
	// Names and codes may hold an escaped slash, and gin's own unescaping turns + into a space.
	router.UseEscapedPath, router.UnescapePathValues = true, false
	router.RedirectTrailingSlash, router.HandleMethodNotAllowed = false, true
	for _, r := range routes {
		router.Handle(r.method, r.path, s.adapt(r))
	}
	router.NoRoute(s.adapt(route{handle: func(*exchange) error {
		return fault.New(fault.NotFound, "no such route; see /openapi.yaml")
	}}))
	router.NoMethod(s.adapt(route{handle: func(*exchange) error { return fault.MethodNotAllowed }}))
	return router
}

// adapt turns a route into a gin handler that reports errors and panics as problems.
func (s *Server) adapt(r route) gin.HandlerFunc {
	return func(c *gin.Context) {
		x := &exchange{server: s, route: &r, gin: c, ctx: c.Request.Context()}
		defer func() {
			if cause := recover(); cause == http.ErrAbortHandler { //nolint:errorlint // the very value that net/http looks for
				panic(cause)
			} else if cause != nil {
				s.log.Error("a handler panicked", "route", r.path, "cause", cause, "stack", string(debug.Stack()))
				x.refuse(fault.Internal)
			}
		}()
		if err := r.handle(x); err != nil {
			x.refuse(err)
		}
	}
}
