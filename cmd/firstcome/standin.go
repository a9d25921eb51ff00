//go:build unix

package main

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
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

func standInOn(ctx context.Context, socket *net.TCPListener, secure *tls.Config) {
	listener := netutil.LimitListener(lentListener{socket}, standInConns)
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	server := &http.Server{
		Handler:      http.HandlerFunc(answerWhileStarting),
		ReadTimeout:  standInTimeout,
		WriteTimeout: standInTimeout,
		ErrorLog:     slog.NewLogLogger(slog.DiscardHandler, slog.LevelDebug),
	}
	server.SetKeepAlivesEnabled(false)
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	<-ctx.Done()
	_ = server.Shutdown(context.WithoutCancel(ctx)) // the timeouts bound it
	serving.Wait()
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
