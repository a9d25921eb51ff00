// Command shop is a coupon drop and a checkout as a shopper sees them: one page and a tiny backend.
//
//	go run ./examples/shop
package main

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gin-gonic/gin" //nolint:depguard // gin's global mode is for a program to set, and this is one
	"golang.org/x/sync/errgroup"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/store"
)

// keyPrefix keeps the demo apart from any real campaigns on the same Redis.
const keyPrefix = "shop-example"

type options struct {
	redisURL      string
	port          int
	apiPort       int
	opensIn       time.Duration
	checkoutStock int64
}

func main() {
	var o options
	flag.StringVar(&o.redisURL, "redis", "", "the `URL` of a Redis; without it, everything is kept in memory")
	flag.IntVar(&o.port, "port", 8090, "the page's port on 127.0.0.1; 0 takes a free one")
	flag.IntVar(&o.apiPort, "api-port", 8091, "firstcome's port on 127.0.0.1; 0 takes a free one")
	flag.DurationVar(&o.opensIn, "opens-in", 15*time.Second, "how long until the first wave opens")
	flag.Int64Var(&o.checkoutStock, "checkout-stock", 2, "how many units the checkout has")
	flag.Parse()
	gin.SetMode(gin.ReleaseMode)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, o options) error {
	pageListener, err := listenOnLoopback(o.port)
	if err != nil {
		return fmt.Errorf("--port: %w", err)
	}
	defer func() { _ = pageListener.Close() }()
	apiListener, err := listenOnLoopback(o.apiPort)
	if err != nil {
		return fmt.Errorf("--api-port: %w", err)
	}
	defer func() { _ = apiListener.Close() }()

	config := store.Config{Prefix: keyPrefix}
	if o.redisURL == "" {
		url, stop, err := startMemoryRedis()
		if err != nil {
			return err
		}
		defer stop()
		o.redisURL = url
		// The store's advice on Redis's settings does not apply to a stand-in.
		config.Logger = slog.New(slog.DiscardHandler)
		fmt.Println("Memory only: coupons are lost at exit. Pass --redis URL to keep them.")
	}
	st, err := store.Open(ctx, o.redisURL, config)
	if err != nil {
		return err
	}
	defer func() { _ = st.Close() }()
	campaign, err := createCampaign(ctx, st, o.opensIn)
	if err != nil {
		return err
	}
	checkoutCampaign, err := createCheckoutCampaign(ctx, st, o.checkoutStock)
	if err != nil {
		return err
	}

	s := &shop{
		apiURL:     "http://" + apiListener.Addr().String(),
		campaign:   campaign,
		secret:     rand.Text() + rand.Text(), // one has 128 bits, and HS256 wants 256
		serviceKey: rand.Text(),
	}
	service, err := client.New(client.Config{Servers: []string{s.apiURL}, Credential: s.serviceKey})
	if err != nil {
		return err
	}
	defer service.Close()
	s.checkout = &checkout{campaign: checkoutCampaign, firstcome: service, processor: newProcessor()}
	return serve(ctx, st, s, pageListener, apiListener)
}

func listenOnLoopback(port int) (*net.TCPListener, error) {
	return net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
}

// serve runs the shop and firstcome until ctx ends or either fails.
func serve(ctx context.Context, st *store.Store, s *shop, pageListener, apiListener *net.TCPListener) error {
	port := pageListener.Addr().(*net.TCPAddr).Port
	pageURL := fmt.Sprintf("http://127.0.0.1:%d", port)
	firstcome, err := api.New(st, api.Config{
		JWTSecrets:   []string{s.secret},
		ServiceKeys:  []string{s.serviceKey},
		PublicStatus: true,
		CORSOrigins:  []string{pageURL, fmt.Sprintf("http://localhost:%d", port)},
		Logger:       slog.Default(),
	})
	if err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	// Serve, unlike a mounted handler, limits connections and settles what falls due while nobody is calling.
	group.Go(func() error { return firstcome.Serve(ctx, apiListener, nil) })
	group.Go(func() error { return s.serve(ctx, pageListener) })
	fmt.Printf("The checkout sells campaign %s\n", s.checkout.campaign)
	fmt.Printf("Campaign %s is on sale at %s\n", s.campaign, pageURL)
	return group.Wait()
}
