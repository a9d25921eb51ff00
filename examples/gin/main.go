// Command gin is a gin app that has routes of its own, and firstcome's whole API under /firstcome.
//
//	FIRSTCOME_ADMIN_KEY=... go run ./examples/gin -redis redis://127.0.0.1:6379
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gin-gonic/gin" //nolint:depguard // this example is a gin app

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/store"
)

// shutdownTimeout outlasts the 30 s that a request for coupons may wait by default.
const shutdownTimeout = 35 * time.Second

func main() {
	url := flag.String("redis", "redis://127.0.0.1:6379", "the Redis to use")
	address := flag.String("listen", "127.0.0.1:8081", "the address to serve on")
	flag.Parse()
	if err := run(*url, *address); err != nil {
		log.Fatal(err)
	}
}

func run(url, address string) error {
	// Without a key, a mounted API would answer only callers on this machine.
	adminKey := os.Getenv("FIRSTCOME_ADMIN_KEY")
	if adminKey == "" {
		return errors.New("set FIRSTCOME_ADMIN_KEY")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	st, err := store.Open(ctx, url, store.Config{})
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()

	gin.SetMode(gin.ReleaseMode) // before api.New, which would otherwise print its routes
	firstcome, err := api.New(st, api.Config{AdminKeys: []string{adminKey}, Logger: slog.Default()})
	if err != nil {
		return err
	}
	return serve(ctx, address, newRouter(firstcome))
}

// newRouter keeps gin's middleware off firstcome's routes. Logger would print paths, which hold codes and user ids.
func newRouter(firstcome http.Handler) *gin.Engine {
	router := gin.New()
	router.Any("/firstcome/*path", gin.WrapH(http.StripPrefix("/firstcome", firstcome)))

	own := router.Group("/", gin.Logger(), gin.Recovery())
	own.GET("/hello", func(c *gin.Context) { c.String(http.StatusOK, "hello\n") })
	return router
}

func serve(ctx context.Context, address string, handler http.Handler) error {
	// A WriteTimeout would cut off long polls and exports.
	server := &http.Server{Addr: address, Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	return server.Shutdown(ctx)
}
