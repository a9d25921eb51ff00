package api

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"

	"github.com/firstcome-go/firstcome/api/internal/admission"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	queueFactor   = 8
	queuePatience = 2 * time.Second
	// maxBulk bounds exports and audits, and half of it imports: each takes time and memory.
	maxBulk      = 8
	bulkPatience = 15 * time.Second
)

// class is the kind of work that a request is. Each has its own slots, so that none can crowd out another.
type class int

const (
	work   class = iota
	upkeep       // renewing and giving back; never throttled
	bulk
	upload  // bulk work whose body is a file
	waiting // in a line or a long poll, having started as work
	refused // turned away, and waiting to be told
	probe   // needs no slot
)

var classNames = [probe]string{"work", "upkeep", "bulk", "upload", "waiting", "refused"}

// door is a listener's share of the server.
type door struct {
	name     string
	router   *gin.Engine
	gates    [probe]*admission.Gate
	listener atomic.Pointer[admission.Listener]
}

func (s *Server) newDoor(name string, inflight, conns int) *door {
	d := &door{name: name, gates: [probe]*admission.Gate{
		work:    admission.NewGate(inflight, queueFactor*inflight, queuePatience),
		upkeep:  admission.NewGate(inflight, conns, queuePatience),
		bulk:    admission.NewGate(maxBulk, queueFactor*maxBulk, bulkPatience),
		upload:  admission.NewGate(maxBulk/2, queueFactor*maxBulk, bulkPatience),
		waiting: admission.NewGate(idleShare(conns), 0, 0),
		refused: admission.NewGate(idleShare(conns), 0, 0),
	}}
	d.router = s.newRouter(d)
	return d
}

// idleShare is how many connections may be kept waiting. The rest are left for the releases that they wait for.
func idleShare(conns int) int { return max(conns*3/4, 1) }

type clientLimits struct {
	byAddress *admission.Buckets[netip.Addr]
	byUser    *admission.Buckets[string]
	inflight  *admission.Tally
}

func newClientLimits(l Limits) clientLimits {
	return clientLimits{
		admission.NewBuckets[netip.Addr](cmp.Or(l.IPRate, 2000)), admission.NewBuckets[string](cmp.Or(l.UserRate, 10)),
		&admission.Tally{Max: cmp.Or(l.MaxInflightPerUser, 8)},
	}
}

// limited reports whether a limit on clients applies to this request.
func (x *exchange) limited(set bool) bool {
	if x.door == x.server.admin || x.route.class == upkeep || x.route.class == probe {
		return false
	}
	return x.role <= shopper || set && (x.role == service || x.server.config.open())
}

func (x *exchange) turnAway(kind *fault.Error, reason, message string) error {
	x.server.metrics.refusals.WithLabelValues(reason).Inc()
	x.turnedAway = true
	return &fault.Error{Code: kind.Code, Message: message}
}

// promptRefusals is how many requests a second are turned away at once, with bursts of five times that.
var promptRefusals = 1000

// paceRefusal holds back the refusals beyond that rate. A refusal costs nearly as much as an
// answer, so clients that ignore Retry-After would otherwise take all of the server's time.
func (x *exchange) paceRefusal() {
	s := x.server
	if x.door != s.public || x.route.class == upkeep || s.refusalPace.Allow() || x.shortOfConnections() {
		return
	}
	if x.leave(); x.door.gates[refused].Enter(x.Context) {
		x.gate = x.door.gates[refused]
		select {
		case <-time.After(queuePatience):
		case <-x.Done():
		case <-s.draining:
		}
	}
}

// shortOfConnections reports whether keeping this one idle could keep out a renewal, which only a key can send.
func (x *exchange) shortOfConnections() bool {
	listener, limits := x.door.listener.Load(), &x.server.config.Limits
	return listener != nil && (listener.Open() > idleShare(limits.MaxConns) ||
		x.role >= service && listener.OpenFrom(x.gin.Request.RemoteAddr) > idleShare(limits.MaxConnsPerIP))
}

func (x *exchange) origin() netip.Addr {
	return admission.Proxies(x.server.config.TrustedProxies).Origin(x.gin.Request)
}

// admit applies the layers from the cheapest to the dearest. What it takes, leave returns.
func (x *exchange) admit() error {
	if err := x.checkBrowser(); err != nil {
		return err
	}
	config, unidentified := &x.server.config, x.authenticate()
	if x.limited(config.Limits.IPRate != 0) || x.door != x.server.admin && x.role < x.route.access {
		if origin := x.origin(); !admission.Proxies(config.TrustedProxies).Trusts(origin) && !x.server.clients.byAddress.Allow(admission.Client(origin)) {
			return x.turnAway(fault.Throttled, "ip_rate", "too many requests from this address")
		}
	}
	if err := x.authorise(unidentified); err != nil {
		return err
	}
	if x.role == shopper {
		if err := x.admitUser(x.subject); err != nil {
			return err
		}
	}
	if x.route.class == probe {
		return nil
	}
	// The body comes first, so that a slow client holds no slot.
	if x.route.class != upload {
		x.readBody()
	}
	return x.enter(x.route.class)
}

func (x *exchange) admitUser(user string) error {
	limits, clients := &x.server.config.Limits, &x.server.clients
	if x.limited(limits.UserRate != 0) && !clients.byUser.Allow(user) {
		return x.turnAway(fault.Throttled, "user_rate", "too many requests for this user")
	}
	if x.limited(limits.MaxInflightPerUser != 0) {
		if !clients.inflight.Enter(user) {
			return x.turnAway(fault.Throttled, "inflight_per_user", "too many requests in progress for this user")
		}
		x.counted = user
	}
	return nil
}

// enter trades the slot that the request holds, if any, for one of another class.
func (x *exchange) enter(c class) error {
	x.leaveGate()
	if !x.door.gates[c].Enter(x.Context) {
		return x.turnAway(fault.Overloaded, classNames[c]+"_full", fault.Overloaded.Message)
	}
	x.gate = x.door.gates[c]
	return nil
}

func (x *exchange) leaveGate() {
	if x.gate != nil {
		x.gate.Leave()
		x.gate = nil
	}
}

// leave returns whatever the request holds. It runs for every request, however that ends.
func (x *exchange) leave() {
	if x.leaveGate(); x.counted != "" {
		x.server.clients.inflight.Leave(x.counted)
		x.counted = ""
	}
	if x.route.class == upload && x.outcome != "ok" {
		_ = x.control().SetReadDeadline(time.Now().Add(transferStall)) // net/http drains what is left of the file
	}
	if x.content != nil {
		recycle(x.content)
		x.content = nil
	}
}

// Value makes the exchange the [engine.WaitGate] of the calls made under it.
func (x *exchange) Value(key any) any {
	if key == (engine.WaitGateKey{}) {
		return engine.WaitGate(x)
	}
	return x.Context.Value(key)
}

// BeginWait implements [engine.WaitGate].
func (x *exchange) BeginWait() (<-chan struct{}, error) {
	x.parked = time.Now()
	return x.server.draining, x.enter(waiting)
}

// refuseConnection returns a whole response for a connection that is over a limit.
func (s *Server) refuseConnection(reason string) []byte {
	if s.metrics.refusals.WithLabelValues(reason).Inc(); s.config.TLS != nil {
		return nil // a handshake is too dear to spend on a refusal
	}
	refusal := fault.New(fault.Overloaded, "too many connections")
	if reason == admission.ConnectionsPerIP {
		refusal = fault.New(fault.Throttled, "too many connections from this address")
	}
	body, _ := json.Marshal(problemOf(refusal))
	var raw bytes.Buffer
	_ = (&http.Response{
		ProtoMajor: 1, ProtoMinor: 1, StatusCode: fault.Status(refusal), Close: true, ContentLength: int64(len(body)), Body: io.NopCloser(bytes.NewReader(body)),
		Header: http.Header{"Content-Type": problemType, "Retry-After": {retryAfter()}, "Access-Control-Allow-Origin": {"*"}, "Access-Control-Expose-Headers": {"Retry-After"}},
	}).Write(&raw)
	return raw.Bytes()
}
