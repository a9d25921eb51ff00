//go:build unix

package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/embedded"
)

type serveCommand struct {
	Listen      string `default:"127.0.0.1:8080" help:"The address to serve on."`
	AdminListen string `placeholder:"ADDR" help:"A private address for health, metrics, the console and admin calls, with limits of its own."`
	Redis       string `placeholder:"URL" help:"The Redis to use. Without it, a private one runs on --data-dir."`
	DataDir     string `default:"firstcome-data" help:"Where the private Redis keeps its data."`
	storeFlags

	MaxConns           *int     `group:"Limits; 0 means none" placeholder:"N" help:"Connections (default: what ulimit -n allows, up to 50000)."`
	MaxConnsPerIP      *int     `group:"Limits; 0 means none" placeholder:"N" help:"Connections from one address (default: half of them all)."`
	MaxInflight        *int     `group:"Limits; 0 means none" placeholder:"N" help:"Requests at work (default: 1024)."`
	MaxInflightPerUser *int     `group:"Limits; 0 means none" placeholder:"N" help:"Requests in progress for one user (default: 8, for shoppers only)."`
	IPRate             *float64 `group:"Limits; 0 means none" placeholder:"N" help:"Requests a second from one address (default: 2000, for callers with no key)."`
	UserRate           *float64 `group:"Limits; 0 means none" placeholder:"N" help:"Requests a second for one user (default: 10, for shoppers only)."`

	BodyBudget  *int `group:"Limits; 0 means none" placeholder:"MIB" help:"Large bodies being held (default: 128)."`
	ReplyBudget *int `group:"Limits; 0 means none" placeholder:"MIB" help:"Large replies not yet read (default: 128)."`

	TrustedProxies []string `placeholder:"CIDR" help:"Addresses or networks whose X-Forwarded-For is believed."`
	CORSOrigins    []string `placeholder:"ORIGIN" help:"Origins that may call from a browser."`
	TLSCert        string   `and:"tls" placeholder:"FILE" help:"A PEM certificate chain, to serve HTTPS."`
	TLSKey         string   `and:"tls" placeholder:"FILE" help:"Its private key."`
	LogFormat      string   `enum:"text,json" default:"text" help:"text or json."`
}

func (*serveCommand) Help() string {
	return `Credentials come from FIRSTCOME_ADMIN_KEY, FIRSTCOME_SERVICE_KEY and FIRSTCOME_JWT_SECRET. Each may list several, separated by commas. With none, the server is open and binds only to loopback.

Example:

	FIRSTCOME_ADMIN_KEY=... firstcome serve --listen :8080 --redis redis://127.0.0.1:6379`
}

func secrets(name string) []string {
	return strings.FieldsFunc(os.Getenv(name), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// credential is what commands that call a server send.
func credential() string {
	return append(slices.Concat(secrets("FIRSTCOME_ADMIN_KEY"), secrets("FIRSTCOME_SERVICE_KEY")), "")[0]
}

func limit[T int | float64](flag *T) T {
	switch {
	case flag == nil:
		return 0
	case *flag < 0:
		return api.Unlimited - 1 // which the server refuses
	}
	return cmp.Or(*flag, api.Unlimited)
}

func (s *serveCommand) config() (api.Config, error) {
	config := api.Config{
		AdminKeys: secrets("FIRSTCOME_ADMIN_KEY"), ServiceKeys: secrets("FIRSTCOME_SERVICE_KEY"), JWTSecrets: secrets("FIRSTCOME_JWT_SECRET"),
		CORSOrigins: s.CORSOrigins, Logger: slog.New(slog.NewTextHandler(os.Stderr, nil)),
		Limits: api.Limits{
			MaxConns: limit(s.MaxConns), MaxConnsPerIP: limit(s.MaxConnsPerIP), MaxInflight: limit(s.MaxInflight),
			MaxInflightPerUser: limit(s.MaxInflightPerUser), IPRate: limit(s.IPRate), UserRate: limit(s.UserRate),
			BodyBudgetMiB: limit(s.BodyBudget), ReplyBudgetMiB: limit(s.ReplyBudget),
		},
	}
	if s.LogFormat == "json" {
		config.Logger = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	}
	for _, text := range s.TrustedProxies {
		network, err := netip.ParsePrefix(strings.TrimSpace(text))
		if address, addressErr := netip.ParseAddr(strings.TrimSpace(text)); addressErr == nil {
			network = netip.PrefixFrom(address, address.BitLen())
		} else if err != nil {
			return config, fmt.Errorf("--trusted-proxies: %q is not an address or a network", text)
		}
		config.TrustedProxies = append(config.TrustedProxies, network)
	}
	if s.TLSCert != "" {
		pair, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
		if err != nil {
			return config, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config.TLS = &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	return config, nil
}

func (s *serveCommand) Run(ctx context.Context) error {
	config, err := s.config()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another --listen", err)
	}
	var admin net.Listener
	if s.AdminListen != "" {
		if admin, err = net.Listen("tcp", s.AdminListen); err != nil {
			return fmt.Errorf("%w; choose another --admin-listen", err)
		}
	}
	paceCollector()
	return s.serve(ctx, listener, admin, config)
}

func (s *serveCommand) serve(ctx context.Context, listener, admin net.Listener, config api.Config) (err error) {
	defer func() { _ = listener.Close() }()
	log := config.Logger
	url, storeLog := s.Redis, log
	if url == "" {
		if s.Replicas > 0 {
			return errors.New("--replicas needs --redis: the private Redis has no replicas")
		}
		private, startErr := embedded.Start(ctx, s.DataDir, log)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, private.Close()) }()
		if url, storeLog = private.URL, nil; private.Durable {
			log.Info("running a private Redis that syncs every write", "data_dir", s.DataDir)
		}
	}
	st, err := s.open(ctx, url, storeLog)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, st.Close()) }()
	server, err := api.New(st, config)
	if err != nil {
		return err
	}
	scheme := "http://"
	if config.TLS != nil {
		scheme = "https://"
	}
	log.Info("serving", "url", scheme+listener.Addr().String())
	return server.Serve(ctx, listener, admin)
}
