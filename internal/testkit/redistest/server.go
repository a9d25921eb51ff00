// Package redistest starts real Redis processes for tests and benchmarks, and
// a proxy that makes the network misbehave. Everything stays on loopback.
package redistest

import (
	"context"
	"crypto/tls"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/store"
)

func init() { logging.Disable() }

// Binary returns the server to test against: $FIRSTCOME_TEST_REDIS, or one
// from PATH. It skips the test if there is none.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("FIRSTCOME_TEST_REDIS"); path != "" {
		return path
	}
	for _, name := range []string{"redis-server", "valkey-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("needs redis-server or valkey-server on PATH; `make test` installs one")
	return ""
}

var portsGiven sync.Map

// FreePort returns an unused loopback port. It comes from below the ephemeral
// range, where no outgoing connection can take it while its server restarts,
// and it leaves room for a Cluster bus 10,000 above. It is the test's own until
// the test ends, against the tests of other packages too.
func FreePort(t testing.TB) int {
	t.Helper()
	for range 100 {
		port := 10_000 + rand.IntN(10_000)
		_, given := portsGiven.LoadOrStore(port, true)
		if !given && reserve(t, port) && unused(port) && unused(port+10_000) {
			return port
		}
	}
	t.Fatal("no free port")
	return 0
}

// reserve takes the UDP port of the same number, which other processes can see and no server needs.
func reserve(t testing.TB, port int) bool {
	marker, err := net.ListenPacket("udp", Loopback(port))
	if err == nil {
		t.Cleanup(func() { _ = marker.Close() })
	}
	return err == nil
}

func unused(port int) bool {
	listener, err := net.Listen("tcp", Loopback(port))
	return err == nil && listener.Close() == nil
}

// Loopback returns the address of a port.
func Loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// Process is a Redis that can be started again after it is killed, with its files intact.
type Process interface {
	Start()
	Kill()
	Signal(syscall.Signal)
}

// Launcher prepares a Process from the text of its configuration file.
type Launcher func(t testing.TB, config string, args []string) Process

// Options says how to run a [Server]. The zero value is a local process with Redis's defaults.
type Options struct {
	Launcher Launcher
	Config   string
	Args     []string
	// TLS, if set, is how to reach the server, which then has no plain port.
	TLS *tls.Config
	// Password is that of the default user, if the server is given one.
	Password string
}

// Server is one Redis on a loopback port.
type Server struct {
	Process
	Port   int
	Client *redis.Client
	t      testing.TB
}

// Start runs a local Redis that persists nothing, unless args say otherwise, until the test ends.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	s := StartWith(t, Options{Args: append([]string{"--save", ""}, args...)})
	s.SkipGrace(check.DefaultPrefix)
	return s
}

// StartDurable is [Start] for a Redis that syncs every write, as coupons and tickets need by default.
func StartDurable(t testing.TB, args ...string) *Server {
	t.Helper()
	return Start(t, append([]string{"--appendonly", "yes", "--appendfsync", "always"}, args...)...)
}

// PrimaryRecord is the key that [Server.SkipGrace] and every store write, under the default prefix.
const PrimaryRecord = "firstcome:{primary:0}"

// SkipGrace spares the stores of a prefix their wait for a Redis that has just started.
// If the server refuses that, as a replica does, they only wait.
func (s *Server) SkipGrace(prefix string) {
	_ = engine.SkipGrace(context.Background(), s.Client, prefix)
}

// StartWith runs a Redis until the test ends.
func StartWith(t testing.TB, o Options) *Server {
	t.Helper()
	s := &Server{t: t, Port: FreePort(t)}
	listen := fmt.Sprintf("bind 127.0.0.1\nport %d\n", s.Port)
	if o.TLS != nil {
		listen = fmt.Sprintf("bind 127.0.0.1\nport 0\ntls-port %d\n", s.Port)
	}
	if o.Launcher == nil {
		o.Launcher = Local
	}
	s.Process = o.Launcher(t, listen+o.Config, o.Args)
	s.Client = redis.NewClient(&redis.Options{
		Addr: s.Addr(), Password: o.Password, TLSConfig: o.TLS, DialerRetries: 1, MinRetryBackoff: time.Millisecond,
	})
	t.Cleanup(func() {
		_ = s.Client.Close()
		s.Kill()
	})
	s.Restart()
	return s
}

// Addr returns host:port.
func (s *Server) Addr() string { return Loopback(s.Port) }

// URL returns the server's URL.
func (s *Server) URL() string { return "redis://" + s.Addr() }

// Restart kills the server if it runs, starts it again, and waits until it has loaded.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	s.Start()
	Eventually(s.t, "Redis to start", func() bool {
		// A plain dial comes first, as go-redis rests for a second after failed ones.
		conn, err := net.Dial("tcp", s.Addr())
		return err == nil && conn.Close() == nil && s.Client.Ping(context.Background()).Err() == nil
	})
}

// Do runs a command that must succeed.
func (s *Server) Do(args ...any) *redis.Cmd {
	s.t.Helper()
	reply := s.Client.Do(context.Background(), args...)
	if reply.Err() != nil {
		s.t.Fatalf("%v: %v", args, reply.Err())
	}
	return reply
}

// Info returns one field of INFO.
func (s *Server) Info(section, field string) string {
	return s.Client.InfoMap(context.Background()).Item(section, field)
}

// Store opens a store on the server until the test ends.
func (s *Server) Store() *store.Store { return Open(s.t, s.URL(), store.Config{}) }

// Open opens a store until the test ends. It allows data loss, as most tests' Redis persists nothing.
func Open(t testing.TB, url string, config store.Config) *store.Store {
	t.Helper()
	config.AllowDataLoss = true
	return OpenAsGiven(t, url, config)
}

// OpenAsGiven is [Open] with no setting added.
func OpenAsGiven(t testing.TB, url string, config store.Config) *store.Store {
	t.Helper()
	st, err := store.Open(context.Background(), url, config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	return st
}

// Eventually waits until done, and fails the test if that takes a minute.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
