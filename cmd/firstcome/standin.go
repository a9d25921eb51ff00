//go:build unix

package main

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/net/netutil"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// standInAfter is how long connections are left waiting for the real server, which is usually enough.
	standInAfter   = time.Second
	standInConns   = 32
	standInTimeout = 2 * time.Second
)

// standIn answers on the listeners while a start takes long, as it does when Redis loads a large file.
// The server is then alive but not ready, and an orchestrator does not kill it. stop gives the listeners back.
func standIn(secure *tls.Config, listeners ...net.Listener) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	for _, listener := range listeners {
		if listener == nil {
			continue
		}
		group.Go(func() {
			select {
			case <-ctx.Done():
			case <-time.After(standInAfter):
				standInOn(ctx, listener.(*net.TCPListener), secure)
			}
		})
	}
	return func() {
		cancel()
		group.Wait()
	}
}

// lentListener's Close ends an Accept, and leaves the socket listening.
type lentListener struct{ *net.TCPListener }

func (l lentListener) Close() error { return l.SetDeadline(time.Now()) }

// Accept reports that Close has been called. net/http would take the timeout for a passing error, and try again.
func (l lentListener) Accept() (net.Conn, error) {
	conn, err := l.TCPListener.Accept()
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, net.ErrClosed
	}
	return conn, err
}

func standInOn(ctx context.Context, socket *net.TCPListener, secure *tls.Config) {
	listener := netutil.LimitListener(lentListener{socket}, standInConns)
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	var conns sync.WaitGroup
	server := &http.Server{
		Handler:      http.HandlerFunc(answerWhileStarting),
		ReadTimeout:  standInTimeout,
		WriteTimeout: standInTimeout,
		ErrorLog:     slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug),
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				conns.Add(1)
			case http.StateClosed:
				conns.Done()
			}
		},
	}
	server.SetKeepAlivesEnabled(false)
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	<-ctx.Done()
	// Shutdown would drop a connection that has been accepted, but whose request has not been read yet.
	_ = listener.Close()
	serving.Wait()
	conns.Wait() // the timeouts bound it
	_ = socket.SetDeadline(time.Time{})
}

func answerWhileStarting(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/healthz" {
		w.Header().Set("Content-Type", "application/json")
		_ = json.MarshalWrite(w, wire.Health{Status: "ok"})
		return
	}
	const status = http.StatusServiceUnavailable
	w.Header().Set("Content-Type", "application/problem+json")
	w.Header().Set("Retry-After", "2")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, wire.Problem{
		Type:   fault.TypePrefix + fault.Unavailable.Code,
		Title:  http.StatusText(status),
		Status: status,
		Code:   fault.Unavailable.Code,
		Detail: "the server is starting, and waits for Redis; nothing was done",
	})
}
