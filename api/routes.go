package api

import (
	"cmp"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/telemetry"
	"github.com/firstcome-go/firstcome/ticket"
)

type route struct {
	method, path string
	access       role // those accepted, besides admin
	class        class
	handle       func(*exchange) error
}

func (r *route) name() string { return cmp.Or(strings.TrimSpace(r.method+" "+r.path), "unknown") }

var routes = []route{
	{http.MethodGet, "/v1/campaigns", shopper | staff, work, listCampaigns},
	{http.MethodPut, "/v1/campaigns/:id", admin, work, createCampaign},
	{http.MethodGet, "/v1/campaigns/:id", shopper | staff, work, getCampaign},
	{http.MethodPatch, "/v1/campaigns/:id", admin, work, updateCampaign},
	{http.MethodDelete, "/v1/campaigns/:id", admin, bulk, deleteCampaign},
	{http.MethodGet, statusPath, shopper | staff, work, getStatus},
	{http.MethodPost, "/v1/campaigns/:id/stock", admin, work, topUp},
	{http.MethodPost, "/v1/campaigns/:id/codes", admin, upload, importCodes},
	{http.MethodGet, "/v1/campaigns/:id/codes", reader, bulk, exportCodes},
	{http.MethodDelete, "/v1/campaigns/:id/codes", admin, bulk, withdrawCodes},
	{http.MethodDelete, "/v1/campaigns/:id/codes/:code", admin, work, withdrawCode},
	{http.MethodPost, "/v1/campaigns/:id/lock", admin, work, grantsSecret(lockCampaign)},
	{http.MethodGet, "/v1/campaigns/:id/coupons", reader, work, listCoupons},
	{http.MethodGet, "/v1/campaigns/:id/audit", reader, bulk, auditCampaign},
	{http.MethodGet, "/v1/campaigns/:id/history", reader | service, work, listCampaignHistory},
	{http.MethodPost, "/v1/coupons", shopper | service, work, issue},
	{http.MethodGet, "/v1/coupons", shopper | staff, work, listUserCoupons},
	{http.MethodGet, "/v1/coupons/:code", shopper | staff, work, getCoupon},
	{http.MethodPost, "/v1/coupons/:code/redeem", service, work, redeem((*coupon.Issuer).Redeem)},
	{http.MethodPost, "/v1/coupons/:code/unredeem", support | service, work, redeem((*coupon.Issuer).Unredeem)},
	{http.MethodPost, "/v1/coupons/:code/revoke", support, work, revoke},
	{http.MethodPost, "/v1/reservations", shopper | service, work, reserve},
	{http.MethodGet, "/v1/reservations", shopper | staff, work, listReservations},
	{http.MethodGet, "/v1/reservations/:id", shopper | staff, work, getReservation},
	{http.MethodDelete, "/v1/reservations/:id", shopper | support | service, work, releaseReservation},
	{http.MethodPost, "/v1/reservations/:id/confirm", service, upkeep, confirmReservation},
	{http.MethodPost, "/v1/reservations/:id/extend", service, upkeep, extendReservation},
	{http.MethodGet, "/v1/position", shopper | staff, work, getPosition},
	{http.MethodGet, "/v1/events", reader | service, work, listEvents},
	{http.MethodPost, "/v1/events/trim", admin, bulk, trimEvents},
	{http.MethodGet, "/v1/locks", staff, work, getLock},
	{http.MethodGet, "/v1/locks/held", staff, work, listLocks},
	{http.MethodPost, "/v1/locks/break", admin, upkeep, breakLock},
	{http.MethodPost, "/v1/leases", service, work, grantsSecret(acquireLease)},
	{http.MethodPost, "/v1/leases/:id/renew", service, upkeep, renewLease},
	{http.MethodDelete, "/v1/leases/:id", service, upkeep, releaseLease},
	{http.MethodGet, "/v1/sequences", staff, work, listSequences},
	{http.MethodPut, "/v1/sequences/:seq", service, work, createSequence},
	{http.MethodGet, "/v1/sequences/:seq", staff, work, getSequence},
	{http.MethodPatch, "/v1/sequences/:seq", service, work, updateSequence},
	{http.MethodDelete, "/v1/sequences/:seq", admin, work, deleteSequence},
	{http.MethodPost, "/v1/sequences/:seq/retry", service, bulk, retryTickets},
	{http.MethodPost, "/v1/sequences/:seq/tickets/:id/retry", service, work, act((*ticket.Issuer).Retry)},
	{http.MethodPost, "/v1/sequences/:seq/tickets", service, work, createTicket},
	{http.MethodGet, "/v1/sequences/:seq/tickets", reader | service, work, listTickets},
	{http.MethodGet, "/v1/sequences/:seq/tickets/:id", staff, work, getTicket},
	{http.MethodPost, "/v1/sequences/:seq/tickets/:id/complete", service, upkeep, act((*ticket.Issuer).Complete)},
	{http.MethodPost, "/v1/sequences/:seq/tickets/:id/fail", service, upkeep, failTicket},
	{http.MethodPost, "/v1/sequences/:seq/tickets/:id/release", service, upkeep, act((*ticket.Issuer).Release)},
	{http.MethodPost, "/v1/sequences/:seq/tickets/:id/extend", service, upkeep, act((*ticket.Issuer).Extend)},
	{http.MethodPost, "/v1/sequences/:seq/tickets/:id/cancel", service, upkeep, act((*ticket.Issuer).Cancel)},
	{http.MethodPost, "/v1/sequences/:seq/claims", service, work, grantsSecret(claimTicket)},
	{http.MethodPost, "/v1/sequences/:seq/claims/check-in", service, upkeep, checkIn},
	{http.MethodPost, "/v1/sequences/:seq/import", admin, upload, importTickets},
	{http.MethodPost, "/v1/sequences/:seq/purge", admin, bulk, purgeTickets},
	{http.MethodGet, "/v1/sequences/:seq/audit", reader, bulk, auditSequence},
	{http.MethodGet, lossesPath, reader, bulk, listLosses},
	{http.MethodPost, acceptLossPath, admin, upkeep, acceptLoss},
	{http.MethodPost, forgetReplicasPath, admin, upkeep, forgetReplicas},
	{http.MethodGet, callerPath, staff, probe, getCaller},
	{http.MethodGet, admissionPath, reader, probe, getAdmission},
	{http.MethodGet, alarmsPath, staff, probe, listAlarms},
	{http.MethodGet, "/healthz", anyone, probe, health},
	{http.MethodHead, "/healthz", anyone, probe, health},
	{http.MethodGet, "/readyz", anyone, probe, ready},
	{http.MethodHead, "/readyz", anyone, probe, ready},
	{http.MethodGet, metricsPath, reader, probe, serveMetrics},
	{http.MethodGet, "/console", anyone, probe, console},
	{http.MethodGet, "/console/:file", anyone, probe, console},
	{http.MethodGet, "/openapi.yaml", anyone, probe, specification},
}

func (s *Server) newRouter(e *endpoint) *gin.Engine {
	router := gin.New()
	// Names and codes may hold an escaped slash, and gin's own unescaping turns + into a space.
	router.UseEscapedPath, router.UnescapePathValues = true, false
	router.RedirectTrailingSlash, router.HandleMethodNotAllowed = false, true
	for _, r := range routes {
		if r.path == statusPath && s.config.PublicStatus {
			r.access = anyone
		}
		e.routes = append(e.routes, r)
		router.Handle(r.method, r.path, s.adapt(e, r))
	}
	router.NoRoute(s.adapt(e, route{class: probe, handle: func(*exchange) error {
		return fault.New(fault.NotFound, "no such route; see /openapi.yaml")
	}}))
	router.NoMethod(s.adapt(e, route{class: probe, handle: otherMethod}))
	return router
}

// adapt turns a route into a gin handler that admits it, and reports errors and panics as problems.
func (s *Server) adapt(e *endpoint, r route) gin.HandlerFunc {
	name := r.name()
	known := routeInputs[name] // nil for a path or a method that does not exist
	return func(c *gin.Context) {
		start := time.Now()
		if s.draining.Load() {
			c.Header("Connection", "close") // so that the client's next request goes to another server
		}
		x := &exchange{
			Context: c.Request.Context(),
			request: request{gin: c},
			pass:    pass{server: s, endpoint: e, route: &r, request: c.Request},
			server:  s,
			route:   &r,
			outcome: "ok",
		}
		var span *telemetry.Span
		defer func() {
			x.finish()
			cause := recover()
			aborted := cause == http.ErrAbortHandler //nolint:errorlint // the very value that net/http looks for
			if cause != nil && !aborted {
				s.logFailure("a handler panicked", &r, fmt.Sprint(cause, "\n", string(debug.Stack())))
				x.refuse(fault.Internal)
			}
			s.metrics.record(x, name, start)
			x.endSpan(span, aborted)
			if aborted {
				panic(cause)
			}
		}()
		err := x.admit()
		span = x.startSpan(start)
		if err == nil && known != nil {
			err = x.checkInputs(known)
		}
		if err == nil {
			err = r.handle(x)
		}
		if err == nil {
			return
		}
		if x.pass.mustPaceRefusal() {
			x.finish() // a refusal that is held back keeps no slot and no body
			x.pass.paceRefusal()
		}
		if x.pass.closeConnection {
			c.Header("Connection", "close")
		}
		x.refuse(err)
	}
}
