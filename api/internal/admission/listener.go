// Package admission decides which connections and requests a server takes on.
package admission

import (
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/time/rate"

	"github.com/firstcome-go/firstcome/internal/backoff"
)

const (
	minBackoff, maxBackoff = 5 * time.Millisecond, time.Second
	// refusalTime is the longest that a refused connection is kept, and
	// refusalRest the pause after it, which bounds what refusing can cost.
	refusalTime, refusalRest = time.Second, 50 * time.Millisecond
	// idleGrace is how long a connection may send no request before a full server closes it.
	idleGrace = time.Second
	// writeStall is how long a client may leave a response unread.
	writeStall = 30 * time.Second
)

// Reasons for refusing a connection.
const (
	Connections      = "connections"
	ConnectionsPerIP = "connections_per_ip"
)

// ListenerConfig configures a [Listener].
type ListenerConfig struct {
	// MaxPerIP is no limit if it is not positive. Refusers is how many connections may be in the middle of a refusal.
	Max, MaxPerIP, Refusers int
	Proxies                 Proxies
	// Refusal notes a refusal, and returns the bytes to answer with, if any.
	Refusal func(reason string) []byte
	Logger  *slog.Logger
}

// Listener caps connections. Its Accept does nothing that waits on a client,
// and when it can neither take nor refuse one it sleeps, leaving the rest to
// the kernel's backlog.
type Listener struct {
	net.Listener
	config                        ListenerConfig
	freed                         chan struct{}
	closed                        chan struct{}
	close                         sync.Once
	complain                      rate.Sometimes
	evictedAt, evictedByAddressAt time.Time
	refusing                      atomic.Int64

	mu    sync.Mutex
	conns map[*Conn]struct{}
	perIP map[netip.Addr]int
}

// NewListener wraps a listener.
func NewListener(inner net.Listener, config ListenerConfig) *Listener {
	return &Listener{
		Listener: inner, config: config, freed: make(chan struct{}, 1), closed: make(chan struct{}),
		complain: rate.Sometimes{Interval: 10 * time.Second}, conns: map[*Conn]struct{}{}, perIP: map[netip.Addr]int{},
	}
}

// Open returns how many connections are admitted.
func (l *Listener) Open() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.conns)
}

// OpenFrom returns how many connections count against the limit of a peer's address.
func (l *Listener) OpenFrom(remote string) int {
	client, limited := l.LimitedAddress(remote)
	if !limited {
		return 0
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.perIP[client]
}

// LimitedAddress returns the address under which a peer's connections are counted, if they are limited.
func (l *Listener) LimitedAddress(remote string) (client netip.Addr, limited bool) {
	peer := parseAddress(remote)
	return Client(peer), l.config.MaxPerIP > 0 && !l.config.Proxies.Trusts(peer)
}

// Close implements [net.Listener].
func (l *Listener) Close() error {
	l.close.Do(func() { close(l.closed) })
	return l.Listener.Close()
}

// Accept implements [net.Listener]. It fails only when the listener is closed.
func (l *Listener) Accept() (net.Conn, error) {
	pauses := backoff.Backoff{First: minBackoff, Max: maxBackoff}
	for l.awaitRoom() {
		raw, err := l.Listener.Accept()
		switch {
		case err == nil:
			if conn := l.admit(raw); conn != nil {
				return conn, nil
			}
			pauses.Reset()
		case errors.Is(err, net.ErrClosed):
			return nil, err
		case errors.Is(err, syscall.ECONNABORTED), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPROTO):
			// That client has gone; the next may be waiting.
		default:
			// Descriptors or buffers have run out. Trying again at once would spin.
			l.complain.Do(func() { l.config.Logger.Warn("cannot accept connections; backing off", "error", err) })
			l.sleep(pauses.Next(), nil)
		}
	}
	return nil, net.ErrClosed
}

func (l *Listener) sleep(d time.Duration, wake <-chan struct{}) {
	select {
	case <-time.After(d):
	case <-wake:
	case <-l.closed:
	}
}

func (l *Listener) awaitRoom() (open bool) {
	for {
		select {
		case <-l.closed:
			return false
		default:
		}
		if l.refusing.Load() < int64(l.config.Refusers) || !l.full() {
			return true
		}
		l.sleep(idleGrace/4, l.freed)
	}
}

// full first makes what room it can, by closing connections that are not asking for anything.
func (l *Listener) full() bool {
	if l.Open() < l.config.Max {
		return false
	}
	l.evictIdle(&l.evictedAt, func(*Conn) bool { return true })
	return l.Open() >= l.config.Max
}

// makeRoomFor does the same for an address that is at its own limit, whose idle connections could keep out a renewal.
func (l *Listener) makeRoomFor(remote string) {
	if l.config.MaxPerIP > 0 && l.OpenFrom(remote) >= l.config.MaxPerIP {
		l.evictIdle(&l.evictedByAddressAt, func(conn *Conn) bool {
			return l.perIP[conn.client] >= l.config.MaxPerIP && !l.config.Proxies.Trusts(conn.peer)
		})
	}
}

// evictIdle closes some eligible connections that have been idle for a while. That means looking at every
// connection, so it does nothing if it last ran a moment ago. eligible is called with mu held.
func (l *Listener) evictIdle(lastRun *time.Time, eligible func(*Conn) bool) {
	now := time.Now()
	if now.Sub(*lastRun) < idleGrace/4 {
		return
	}
	*lastRun = now
	var idle []*Conn
	l.mu.Lock()
	for conn := range l.conns {
		since := conn.idleSince.Load()
		if since != 0 && now.UnixNano()-since > int64(idleGrace) && len(idle) <= l.config.Max/4 && eligible(conn) {
			idle = append(idle, conn)
		}
	}
	l.mu.Unlock()
	for _, conn := range idle {
		_ = conn.Close()
	}
}

func (l *Listener) admit(raw net.Conn) *Conn {
	remote := raw.RemoteAddr().String()
	l.makeRoomFor(remote)
	peer := parseAddress(remote)
	conn, reason := &Conn{Conn: raw, listener: l, peer: peer, client: Client(peer)}, ""
	full := l.full()
	l.mu.Lock()
	switch {
	case l.config.MaxPerIP > 0 && l.perIP[conn.client] >= l.config.MaxPerIP && !l.config.Proxies.Trusts(peer):
		reason = ConnectionsPerIP
	case full:
		reason = Connections
	default:
		l.conns[conn] = struct{}{}
		l.perIP[conn.client]++
	}
	l.mu.Unlock()
	if reason == "" {
		conn.SetIdle(true)
		return conn
	}
	if answer := l.config.Refusal(reason); answer == nil || l.refusing.Load() >= int64(l.config.Refusers) {
		_ = raw.Close()
	} else {
		l.refusing.Add(1)
		go l.refuse(raw, answer)
	}
	return nil
}

// refuse waits for the request before it answers, and for the client to hang
// up before it closes: otherwise a reset could overtake the answer.
func (l *Listener) refuse(conn net.Conn, answer []byte) {
	_ = conn.SetDeadline(time.Now().Add(refusalTime))
	buffer := make([]byte, 4096)
	_, err := conn.Read(buffer)
	if err == nil {
		_, err = conn.Write(answer)
	}
	for reads := 0; err == nil && reads < 256; reads++ {
		_, err = conn.Read(buffer)
	}
	_ = conn.Close()
	l.sleep(refusalRest, nil)
	l.refusing.Add(-1)
	l.nudge()
}

func (l *Listener) nudge() {
	select {
	case l.freed <- struct{}{}:
	default:
	}
}

// Conn is an admitted connection. Closing it returns its slot, once.
type Conn struct {
	net.Conn
	listener  *Listener
	peer      netip.Addr
	client    netip.Addr // under which the peer is counted
	idleSince atomic.Int64
}

// SetIdle says whether the connection is between requests, or has yet to finish its first.
func (c *Conn) SetIdle(idle bool) {
	if idle {
		c.idleSince.Store(time.Now().UnixNano())
	} else {
		c.idleSince.Store(0)
	}
}

func (c *Conn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(writeStall))
	return c.Conn.Write(p)
}

// CloseWrite lets net/http deliver an error to a client that is still sending.
func (c *Conn) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}

// Close implements [net.Conn].
func (c *Conn) Close() error {
	err, l := c.Conn.Close(), c.listener
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, open := l.conns[c]; open {
		delete(l.conns, c)
		if l.perIP[c.client]--; l.perIP[c.client] == 0 {
			delete(l.perIP, c.client)
		}
		l.nudge()
	}
	return err
}
