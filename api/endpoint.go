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
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// queueFactor is how many requests for each slot may queue, even when connections are short.
	queueFactor = 8
	// maxBulk bounds exports and audits, and half of it imports: each takes time and memory.
	maxBulk     = 8
	maxBulkWait = 15 * time.Second
)

// maxQueueWait bounds the wait for a slot, and is how long a refusal is held back.
var maxQueueWait = 2 * time.Second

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

// endpoint is a listener's share of the server.
type endpoint struct {
	name     string
	router   *gin.Engine
	routes   []route // that the router serves
	gates    [probe]*admission.Gate
	bodies   *admission.Budget
	replies  *admission.Budget
	listener atomic.Pointer[admission.Listener]
	// assuredQueue is how much of the queue for work does not depend on connections being free.
	assuredQueue int64
}

func (s *Server) newEndpoint(name string, inflight, conns int) *endpoint {
	e := &endpoint{name: name, gates: [probe]*admission.Gate{
		work:    admission.NewGate(inflight, max(queueFactor*inflight, idleShare(conns)), maxQueueWait),
		upkeep:  admission.NewGate(inflight, conns, maxQueueWait),
		bulk:    admission.NewGate(maxBulk, queueFactor*maxBulk, maxBulkWait),
		upload:  admission.NewGate(maxBulk/2, queueFactor*maxBulk, maxBulkWait),
		waiting: admission.NewGate(idleShare(conns), 0, 0),
		refused: admission.NewGate(idleShare(conns), 0, 0),
	}}
	e.assuredQueue = int64(queueFactor * inflight)
	e.bodies = admission.NewBudget(cmp.Or(s.config.Limits.BodyBudgetMiB, defaultBudgetMiB))
	e.replies = admission.NewBudget(cmp.Or(s.config.Limits.ReplyBudgetMiB, defaultBudgetMiB))
	e.router = s.newRouter(e)
	return e
}

// idleShare is how many connections may be kept waiting. The rest are left for the releases that they wait for.
func idleShare(conns int) int { return max(conns*3/4, 1) }

// clientRates are the limits on one client's reads, or on its writes.
type clientRates struct {
	byAddress *admission.Buckets[netip.Addr]
	byUser    *admission.Buckets[string]
	inflight  *admission.Tally // by user
}

type clientLimits struct {
	// These are counted apart, so that a page which polls cannot spend what its shopper needs to ask for a coupon.
	reads, writes clientRates
	waiting       *admission.Tally // by address
}

func newClientLimits(l Limits) clientLimits {
	newRates := func() clientRates {
		return clientRates{
			byAddress: admission.NewBuckets[netip.Addr](cmp.Or(l.IPRate, 2000)),
			byUser:    admission.NewBuckets[string](cmp.Or(l.UserRate, 10)),
			inflight:  &admission.Tally{Max: cmp.Or(l.MaxInflightPerUser, 8)},
		}
	}
	waiting := &admission.Tally{Max: idleShare(l.MaxConnsPerIP)}
	return clientLimits{reads: newRates(), writes: newRates(), waiting: waiting}
}

// refuseConnection returns a whole response for a connection that is over a limit.
func (s *Server) refuseConnection(reason string) []byte {
	s.metrics.refusals.WithLabelValues(reason).Inc()
	if s.config.TLS != nil {
		return nil // a handshake is too expensive to spend on a refusal
	}
	refusal := fault.New(fault.Overloaded, "too many connections")
	if reason == admission.ConnectionsPerIP {
		refusal = fault.New(fault.Throttled, "too many connections from this address")
	}
	body, _ := json.Marshal(problemOf(refusal))
	response := http.Response{
		ProtoMajor:    1,
		ProtoMinor:    1,
		StatusCode:    fault.Status(refusal),
		Close:         true,
		ContentLength: int64(len(body)),
		Body:          io.NopCloser(bytes.NewReader(body)),
		Header: http.Header{
			"Content-Type":                  problemType,
			"Retry-After":                   {retryAfter()},
			"Access-Control-Allow-Origin":   {"*"},
			"Access-Control-Expose-Headers": {"Retry-After"},
		},
	}
	var raw bytes.Buffer
	_ = response.Write(&raw) // a buffer cannot fail
	return raw.Bytes()
}
