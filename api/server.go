// Package api serves firstcome over HTTP. openapi.yaml describes every route.
package api

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// Config configures a [Server]. The zero value works.
type Config struct {
	// Logger receives failures. The default discards them.
	Logger *slog.Logger
}

// Server is the HTTP API on one store.
type Server struct {
	store   *store.Store
	tickets *ticket.Issuer
	log     *slog.Logger
	router  *gin.Engine
}

// New returns a Server. The caller closes the store once Serve has returned.
func New(st *store.Store, config Config) (*Server, error) {
	tickets, err := ticket.New(st, ticket.Config{})
	if err != nil {
		return nil, err
	}
	s := &Server{store: st, tickets: tickets, log: cmp.Or(config.Logger, slog.New(slog.DiscardHandler))}
	s.router = s.newRouter()
	return s, nil
}

// ServeHTTP implements [http.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Serve answers on a listener until ctx ends.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s, ReadHeaderTimeout: 5 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}
