package main

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"time"
)

//go:embed page
var files embed.FS

// shop is the backend. It serves the page, says who a visitor is and takes payments.
// Claims and reservations go straight to firstcome.
type shop struct {
	apiURL   string
	campaign string
	// secret signs shoppers' tokens. Whoever has it can claim as anyone, so it stays in this process.
	secret string
	// serviceKey lets the checkout confirm reservations. It stays in this process too.
	serviceKey string
	checkout   *checkout
}

func (s *shop) serve(ctx context.Context, listener net.Listener) error {
	page, err := fs.Sub(files, "page")
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	routes.HandleFunc("POST /visitor", s.admitVisitor)
	routes.HandleFunc("POST /reservations/{id}/payment", s.checkout.takePayment)
	server := &http.Server{
		Handler:           s.protect(routes),
		ReadHeaderTimeout: 10 * time.Second,
	}

	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()
	err = server.Serve(listener)
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// protect keeps other sites from replacing or using a visitor's cookie, and other scripts away from the token.
func (s *shop) protect(next http.Handler) http.Handler {
	policy := "default-src 'self'; img-src data:; frame-ancestors 'none'; connect-src 'self' " + s.apiURL
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		next.ServeHTTP(w, r)
	})
}
