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

// shop is the backend. It serves the page and says who a visitor is; claims go straight to firstcome.
type shop struct {
	apiURL   string
	campaign string
	// secret signs shoppers' tokens. Whoever has it can claim as anyone, so it stays in this process.
	secret string
}

func (s *shop) serve(ctx context.Context, listener net.Listener) error {
	page, err := fs.Sub(files, "page")
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	routes.HandleFunc("POST /visitor", s.admitVisitor)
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

// protect keeps other sites from replacing a visitor's cookie, and other scripts away from the token.
func (s *shop) protect(next http.Handler) http.Handler {
	policy := "default-src 'self'; img-src data:; frame-ancestors 'none'; connect-src 'self' " + s.apiURL
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		next.ServeHTTP(w, r)
	})
}
