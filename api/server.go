// Package api serves firstcome over HTTP. openapi.yaml describes every route.
package api

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/firstcome-go/firstcome/api/internal/admission"
	"github.com/firstcome-go/firstcome/api/internal/shoppers"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

const (
	headerTimeout  = 10 * time.Second
	requestTimeout = 20 * time.Second // for the headers and a JSON body together
	idleTimeout    = 75 * time.Second // past the minute for which load balancers keep connections
	maxHeaderBytes = 16 << 10
	// shutdownTimeout is under the 30 s after which orchestrators kill.
	shutdownTimeout = 25 * time.Second
	lingerTimeout   = time.Second
)

var errShuttingDown = fault.New(fault.Unavailable, "the server is shutting down; nothing was done")

// Server is the HTTP API on one store.
type Server struct {
	config        Config
	room          descriptors
	store         *store.Store
	tickets       *ticket.Issuer
	keys          func() keyTable
	shoppers      *shoppers.Verifier
	clients       clientLimits
	statuses      *statusCache
	metrics       *metrics
	alarms        *alarms
	public, admin *endpoint
	serving       context.Context // ends, with errShuttingDown, when the server stops accepting
	stopServing   context.CancelCauseFunc
	logLimit      *rate.Limiter
	refusalPace   *rate.Limiter
	draining      atomic.Bool
	readiness     readiness
}

// New returns a Server. The caller closes the store once Serve has returned.
func New(st *store.Store, config Config) (*Server, error) {
	if err := (*engine.Engine)(st).Check(); err != nil {
		return nil, err
	}
	room, err := config.complete()
	tickets, ticketsErr := ticket.New(st, ticket.Config{})
	if err := cmp.Or(err, ticketsErr); err != nil {
		return nil, err
	}
	keys, err := newKeyring(&config)
	if err != nil {
		return nil, err
	}
	verifier, err := shoppers.New(shoppers.Config{
		Secrets:  config.JWTSecrets,
		JWKSURL:  config.JWKSURL,
		Issuer:   config.JWTIssuer,
		Audience: config.JWTAudience,
		Logger:   config.Logger,
	})
	if err != nil {
		return nil, err
	}
	s := &Server{
		config:      config,
		room:        room,
		store:       st,
		tickets:     tickets,
		keys:        keys,
		shoppers:    verifier,
		clients:     newClientLimits(config.Limits),
		statuses:    newStatusCache(),
		alarms:      newAlarms(st, config.Logger),
		logLimit:    rate.NewLimiter(2, 20),
		refusalPace: rate.NewLimiter(rate.Limit(promptRefusals), 5*promptRefusals),
	}
	s.serving, s.stopServing = context.WithCancelCause(context.Background())
	s.public = s.newEndpoint("public", cmp.Or(config.Limits.MaxInflight, 1024), config.Limits.MaxConns)
	s.admin = s.newEndpoint("admin", room.admin, room.admin)
	s.metrics = newMetrics(s)
	return s, nil
}

// ServeHTTP implements [http.Handler]. Connection limits, timeouts and the
// settling of idle namespaces come only with [Server.Serve]. A server that mounts this
// handler needs its own limit on connections, as queued and waiting requests each hold one.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.public.router.ServeHTTP(w, r) }

// Serve answers on a listener, and on an admin listener unless that is nil,
// until ctx ends. The admin listener has limits of its own, so it stays
// reachable under overload. It takes only admin keys, and none for /metrics.
//
// Serve also settles what falls due in the store while nobody is calling, and logs alarms.
//
// When ctx ends, Serve reports that it is not ready for [Config.Drain]. It then stops accepting, sends
// waiting requests out of their lines with a 503, and gives the rest 25 s to finish. It closes the listeners.
func (s *Server) Serve(ctx context.Context, listener, admin net.Listener) error {
	if listener == nil && admin == nil {
		return fault.Field("listener", "must not be nil")
	}
	var servers []*http.Server
	failed := make(chan error, 2)
	publicEnded := make(chan struct{})
	for e, l := range map[*endpoint]net.Listener{s.public: listener, s.admin: admin} {
		if l == nil {
			continue
		}
		defer func() { _ = l.Close() }()
		if address, ok := l.Addr().(*net.TCPAddr); ok && s.config.open() && !address.IP.IsLoopback() {
			failed <- errors.New("with no credentials the server binds only to loopback; " +
				"set FIRSTCOME_ADMIN_KEY to serve on " + address.String())
			continue
		}
		server := s.newHTTPServer(e)
		servers = append(servers, server)
		guarded := s.guard(e, l)
		go func() {
			failed <- server.Serve(guarded)
			if e == s.public {
				close(publicEnded)
			}
		}()
	}
	defer s.tickets.MeasureQueues()()
	var ticking sync.WaitGroup
	ticking.Go(func() { (*engine.Engine)(s.store).Tick(s.serving) })
	ticking.Go(func() { s.alarms.watch(s.serving) })
	defer ticking.Wait()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
		s.drain(publicEnded)
	}
	s.stopServing(errShuttingDown)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	var group sync.WaitGroup
	for _, server := range servers {
		group.Go(func() {
			if errors.Is(server.Shutdown(ctx), context.DeadlineExceeded) {
				s.config.Logger.Warn("some requests did not finish in time and were cut off")
				_ = server.Close()
			}
		})
	}
	group.Wait()
	return err
}

// drain gives a load balancer time to send requests elsewhere. ended is closed when the public listener's loop is.
func (s *Server) drain(ended <-chan struct{}) {
	s.draining.Store(true)
	if s.config.Drain == 0 {
		return
	}
	s.config.Logger.Info("draining", "for", s.config.Drain.String())
	time.Sleep(s.config.Drain)
	listener := s.public.listener.Load()
	if listener == nil {
		return
	}
	if err := listener.EmptyBacklog(); err != nil {
		s.config.Logger.Warn("connections that arrive as the server stops may be reset", "cause", err.Error())
	}
	_ = listener.Close()
	<-ended // so that the last connection accepted is counted
	// net/http's shutdown drops a connection whose request has not been read yet, without an answer.
	// So those just accepted first get time to send theirs.
	s.stopServing(errShuttingDown)
	for end := time.Now().Add(lingerTimeout); listener.Open() > 0 && time.Now().Before(end); {
		time.Sleep(10 * time.Millisecond)
	}
}

func (s *Server) newHTTPServer(e *endpoint) *http.Server {
	return &http.Server{
		Handler:           e.router,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		// These are failed handshakes, which anyone can cause.
		ErrorLog: slog.NewLogLogger(s.config.Logger.Handler(), slog.LevelDebug),
		ConnState: func(conn net.Conn, state http.ConnState) {
			if secure, ok := conn.(*tls.Conn); ok {
				conn = secure.NetConn()
			}
			conn.(*admission.Conn).SetIdle(state != http.StateActive)
		},
	}
}

func (s *Server) guard(e *endpoint, inner net.Listener) net.Listener {
	config := admission.ListenerConfig{
		Max: s.config.Limits.MaxConns, MaxPerIP: s.config.Limits.MaxConnsPerIP, Refusers: s.room.refusers,
		Proxies: s.config.TrustedProxies, Refusal: s.refuseConnection, Logger: s.config.Logger,
	}
	if e == s.admin {
		config.Max, config.MaxPerIP, config.Refusers = s.room.admin, Unlimited, 0
	}
	listener := admission.NewListener(inner, config)
	e.listener.Store(listener)
	if s.config.TLS != nil {
		return tls.NewListener(listener, s.config.TLS)
	}
	return listener
}

// logFailure drops lines rather than flood the log in an outage. It logs a
// route's pattern and never its path: paths hold codes and lease ids.
func (s *Server) logFailure(message string, r *route, cause string) {
	if s.logLimit.Allow() {
		s.config.Logger.Error(message, "route", r.name(), "cause", cause)
	}
}
