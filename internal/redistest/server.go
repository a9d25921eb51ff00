// Package redistest starts real Redis processes for tests and benchmarks, and
// a proxy that makes the network misbehave. Everything stays on loopback.
package redistest

import (
	"context"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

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

// FreePort returns an unused loopback port. It comes from below the ephemeral
// range, where no outgoing connection can take it while its server restarts,
// and it leaves room for a Cluster bus 10,000 above.
func FreePort(t testing.TB) int {
	t.Helper()
	for range 100 {
		if port := 10_000 + rand.IntN(10_000); unused(port) && unused(port+10_000) {
			return port
		}
	}
	t.Fatal("no free port")
	return 0
}

func unused(port int) bool {
	listener, err := net.Listen("tcp", Loopback(port))
	return err == nil && listener.Close() == nil
}

// Loopback returns the address of a port.
func Loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// Server is one Redis process.
type Server struct {
	Port   int
	Dir    string
	Client *redis.Client

	t       testing.TB
	command []string
	process *exec.Cmd
}

// Start runs a Redis that persists nothing, unless args say otherwise, until the test ends.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	return StartWith(t, "", append([]string{"--save", ""}, args...)...)
}

// StartWith is [Start] with a configuration file and no defaults.
func StartWith(t testing.TB, config string, args ...string) *Server {
	t.Helper()
	s := &Server{t: t, command: []string{Binary(t)}, Port: FreePort(t), Dir: t.TempDir()}
	file := filepath.Join(s.Dir, "redis.conf")
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	s.command = append(s.command, file, "--bind", "127.0.0.1", "--port", strconv.Itoa(s.Port), "--dir", s.Dir, "--logfile", "redis.log")
	s.command = append(s.command, args...)
	s.Client = redis.NewClient(&redis.Options{Addr: s.Addr(), DialerRetries: 1, MinRetryBackoff: time.Millisecond})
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

// Signal sends the process a signal.
func (s *Server) Signal(signal os.Signal) { _ = s.process.Process.Signal(signal) }

// Kill ends the process as kill -9 does.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
		s.process = nil
	}
}

// Restart kills the process if it runs, starts it on the same port and
// directory, and waits until it has loaded.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	s.process = exec.Command(s.command[0], s.command[1:]...)
	DieWithParent(s.process)
	if err := s.process.Start(); err != nil {
		s.t.Fatal(err)
	}
	Eventually(s.t, "Redis to start", func() bool {
		probe := redis.NewClient(&redis.Options{Addr: s.Addr(), DialerRetries: 1, DialerRetryTimeout: time.Millisecond, MaxRetries: -1})
		defer func() { _ = probe.Close() }()
		err := probe.Ping(context.Background()).Err()
		return err == nil || redis.IsAuthError(err)
	})
	Eventually(s.t, "the client to notice", func() bool {
		err := s.Client.Ping(context.Background()).Err()
		return err == nil || redis.IsAuthError(err)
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

// Open opens a store until the test ends.
func Open(t testing.TB, url string, config store.Config) *store.Store {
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
