package api

import (
	"context"
	"net/http"
	"time"

	"github.com/firstcome-go/firstcome/api/internal/admission"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// pass is one request's standing with admission control: the limits that
// apply to it, and what it holds of them. It reads nothing of the request's content.
type pass struct {
	server   *Server
	endpoint *endpoint
	route    *route
	request  *http.Request
	role     role

	gate            *admission.Gate // whose slot it holds
	countedUser     string          // whose limit on requests in progress it counts against
	countedAddress  string          // whose limit on waiting requests it counts against
	bodyBytes       int64           // what it holds of the budget for bodies
	replyBytes      int64           // and of that for replies
	waitingSince    time.Time
	turnedAway      bool
	closeConnection bool // after the response
}

func (p *pass) onAdminEndpoint() bool { return p.endpoint == p.server.admin }

// subjectTo reports whether a limit on clients applies to this request. One that
// was left at its default applies only to shoppers and strangers.
func (p *pass) subjectTo(limitWasSet bool) bool {
	if p.onAdminEndpoint() || p.route.class == upkeep || p.route.class == probe {
		return false
	}
	if p.role <= shopper {
		return true
	}
	return limitWasSet && (p.role != admin || p.server.config.open())
}

func (p *pass) turnAway(kind *fault.Error, reason, message string) error {
	p.server.metrics.refusals.WithLabelValues(reason).Inc()
	p.turnedAway = true
	return &fault.Error{Code: kind.Code, Message: message}
}

func (p *pass) rates() *clientRates {
	if p.route.method == http.MethodGet {
		return &p.server.clients.reads
	}
	return &p.server.clients.writes
}

func (p *pass) admitAddress() error {
	config := &p.server.config
	unauthorised := !p.onAdminEndpoint() && !p.role.mayUse(p.route.access)
	if !unauthorised && !p.subjectTo(config.Limits.IPRate != 0) {
		return nil
	}
	proxies := admission.Proxies(config.TrustedProxies)
	origin := proxies.Origin(p.request)
	if proxies.Trusts(origin) || p.rates().byAddress.Allow(admission.Client(origin)) {
		return nil
	}
	return p.turnAway(fault.Throttled, "ip_rate", "too many requests from this address")
}

func (p *pass) admitUser(user string) error {
	limits, rates := &p.server.config.Limits, p.rates()
	if p.subjectTo(limits.UserRate != 0) && !rates.byUser.Allow(user) {
		return p.turnAway(fault.Throttled, "user_rate", "too many requests for this user")
	}
	if !p.subjectTo(limits.MaxInflightPerUser != 0) {
		return nil
	}
	if !rates.inflight.Enter(user) {
		return p.turnAway(fault.Throttled, "inflight_per_user", "too many requests in progress for this user")
	}
	p.countedUser = user
	return nil
}

// enter trades the slot that the request holds, if any, for one of another class.
func (p *pass) enter(c class) error {
	p.leaveGate()
	gate := p.endpoint.gates[c]
	if c == work && !p.mayQueueForWork() || !gate.Enter(p.request.Context()) {
		return p.turnAway(fault.Overloaded, classNames[c]+"_full", fault.Overloaded.Message)
	}
	p.gate = gate
	return nil
}

// mayQueueForWork lets the queue grow for as long as connections are to spare. A place in it costs less than a
// refusal and a retry, and keeps the request ahead of later ones. Arrivals that race here can pass
// the assured length together, and the gate's own limit bounds them.
func (p *pass) mayQueueForWork() bool {
	_, queued := p.endpoint.gates[work].Load()
	if queued == 0 || queued < p.endpoint.assuredQueue {
		return true
	}
	// A shopper's address counts too: a backend that passes on shoppers' tokens renews its leases from there.
	return !p.serverIsShort() && !p.addressIsShort()
}

func (p *pass) leaveGate() {
	if p.gate != nil {
		p.gate.Leave()
		p.gate = nil
	}
}

// leave returns whatever the request holds.
func (p *pass) leave() {
	p.leaveGate()
	p.returnBody()
	p.returnReply()
	if p.countedUser != "" {
		p.rates().inflight.Leave(p.countedUser)
		p.countedUser = ""
	}
	if p.countedAddress != "" {
		p.server.clients.waiting.Leave(p.countedAddress)
		p.countedAddress = ""
	}
}

// BeginWait implements engine.Gate. A wait ends when the server stops serving.
func (p *pass) BeginWait() (context.Context, error) {
	p.waitingSince = time.Now()
	err := p.countWaitFromAddress()
	if err == nil {
		err = p.enter(waiting)
	}
	if err != nil {
		// Kept open, this connection would fill the room that was left for renewals.
		p.closeConnection = true
	}
	return p.server.serving, err
}

// countWaitFromAddress keeps one address's waiters from taking all the connections that it is allowed.
func (p *pass) countWaitFromAddress() error {
	listener := p.endpoint.listener.Load()
	if listener == nil || p.countedAddress != "" {
		return nil
	}
	address, limited := listener.LimitedAddress(p.request.RemoteAddr)
	if !limited {
		return nil
	}
	if !p.server.clients.waiting.Enter(address.String()) {
		return p.turnAway(fault.Overloaded, "waiting_per_ip", "too many requests from this address are waiting")
	}
	p.countedAddress = address.String()
	return nil
}

// promptRefusals is how many requests a second are turned away at once, with bursts of five times that.
var promptRefusals = 1000

// mustPaceRefusal reports whether this refusal is beyond that rate, and can be held back.
func (p *pass) mustPaceRefusal() bool {
	if !p.turnedAway || p.closeConnection || p.onAdminEndpoint() || p.route.class == upkeep {
		return false
	}
	return !p.server.refusalPace.Allow() && !p.shortOfConnections()
}

// paceRefusal holds a refusal back. One costs nearly as much as an answer, so clients
// that ignore Retry-After would otherwise take all of the server's time.
func (p *pass) paceRefusal() {
	ctx, gate := p.request.Context(), p.endpoint.gates[refused]
	if !gate.Enter(ctx) {
		return
	}
	p.gate = gate
	select {
	case <-time.After(maxQueueWait):
	case <-ctx.Done():
	case <-p.server.serving.Done():
	}
}

// shortOfConnections reports whether keeping this one idle could keep out a renewal, which only a key can send.
func (p *pass) shortOfConnections() bool {
	return p.serverIsShort() || p.role >= service && p.addressIsShort()
}

func (p *pass) serverIsShort() bool {
	listener := p.endpoint.listener.Load()
	return listener != nil && listener.Open() > idleShare(p.server.config.Limits.MaxConns)
}

func (p *pass) addressIsShort() bool {
	listener := p.endpoint.listener.Load()
	return listener != nil && listener.OpenFrom(p.request.RemoteAddr) > idleShare(p.server.config.Limits.MaxConnsPerIP)
}
