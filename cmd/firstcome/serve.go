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
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/internal/textfile"
)

const defaultDataDir = "firstcome-data"

type serveCommand struct {
	Listen      string `default:"127.0.0.1:8080" help:"The address to serve on."`
	AdminListen string `placeholder:"ADDR" help:"A private address for health, metrics, the console and admin calls."`
	Redis       string `placeholder:"URL" help:"The Redis to use. Without it, a private one runs on --data-dir."`
	DataDir     string `default:"${dataDir}" help:"Where the private Redis keeps its data."`
	storeFlags
	RequireRedis bool `help:"Beyond loopback, fail rather than run on the slower, in-process engine."`

	KeysFile    string `placeholder:"FILE" help:"Named keys with roles, as JSON; read again when it changes."`
	JWKSURL     string `name:"jwks-url" placeholder:"URL" help:"Where an identity provider publishes its keys."`
	JWTIssuer   string `placeholder:"ISS" help:"The iss that shoppers' tokens must have."`
	JWTAudience string `placeholder:"AUD" help:"The aud that shoppers' tokens must have (default: none)."`

	PublicStatus bool `help:"Let anyone read a public campaign's status, with no credential."`

	Drain time.Duration `placeholder:"5s" help:"How long to report not-ready on SIGTERM before stopping."`

	limitFlags `group:"Limits; 0 means none"`

	TrustedProxies []string `placeholder:"CIDR" help:"Addresses or networks whose X-Forwarded-For is believed."`
	CORSOrigins    []string `placeholder:"ORIGIN" help:"Origins that may call from a browser."`

	TLSCert string `and:"tls" placeholder:"FILE" help:"A PEM certificate chain for HTTPS; read again when it changes."`
	TLSKey  string `and:"tls" placeholder:"FILE" help:"Its private key."`

	LogFormat string `enum:"text,json" default:"text" help:"text or json."`
}

type limitFlags struct {
	MaxConns      *int `placeholder:"N" help:"Connections (default: what ulimit -n allows, up to 50000)."`
	MaxConnsPerIP *int `placeholder:"N" help:"Connections from one address (default: half of them all)."`

	MaxInflight        *int `placeholder:"N" help:"Requests at work (default: 1024)."`
	MaxInflightPerUser *int `placeholder:"N" help:"Requests in progress for one user (default: 8, for shoppers only)."`

	IPRate   *float64 `placeholder:"N" help:"Requests a second per address (default: 2000, for callers with no key)."`
	UserRate *float64 `placeholder:"N" help:"Requests a second for one user (default: 10, for shoppers only)."`

	BodyBudget  *int `placeholder:"MIB" help:"Large bodies being held (default: 128)."`
	ReplyBudget *int `placeholder:"MIB" help:"Large replies not yet read (default: 128)."`
}

func (*serveCommand) Help() string {
	return `Credentials come from FIRSTCOME_ADMIN_KEY, FIRSTCOME_SERVICE_KEY and FIRSTCOME_JWT_SECRET,
each of which may list several, separated by commas, and from --keys-file and --jwks-url.
A key has at least 16 bytes, and a secret 32. --jwks-url needs --jwt-audience or --jwt-issuer.
With no credentials the server is open, and serves only its own machine.

Example:

	FIRSTCOME_ADMIN_KEY=... firstcome serve --listen :8080 --redis redis://127.0.0.1:6379`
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
		AdminKeys:    secrets(adminKeyVariable),
		ServiceKeys:  secrets(serviceKeyVariable),
		JWTSecrets:   secrets(jwtSecretVariable),
		KeysFile:     s.KeysFile,
		JWKSURL:      s.JWKSURL,
		JWTIssuer:    s.JWTIssuer,
		JWTAudience:  s.JWTAudience,
		CORSOrigins:  s.CORSOrigins,
		PublicStatus: s.PublicStatus,
		Drain:        s.Drain,
		Logger:       slog.New(slog.NewTextHandler(os.Stderr, nil)),
		Limits: api.Limits{
			MaxConns: limit(s.MaxConns), MaxConnsPerIP: limit(s.MaxConnsPerIP), MaxInflight: limit(s.MaxInflight),
			MaxInflightPerUser: limit(s.MaxInflightPerUser), IPRate: limit(s.IPRate), UserRate: limit(s.UserRate),
			BodyBudgetMiB: limit(s.BodyBudget), ReplyBudgetMiB: limit(s.ReplyBudget),
		},
	}
	if s.LogFormat == "json" {
		config.Logger = slog.New(slog.NewJSONHandler(jsonStderr, nil))
	}
	for _, text := range s.TrustedProxies {
		if strings.TrimSpace(text) == "" {
			continue
		}
		network, err := netip.ParsePrefix(strings.TrimSpace(text))
		if address, addressErr := netip.ParseAddr(strings.TrimSpace(text)); addressErr == nil {
			network = netip.PrefixFrom(address, address.BitLen())
		} else if err != nil {
			return config, fmt.Errorf("--trusted-proxies: %q is not an address or a network", text)
		}
		config.TrustedProxies = append(config.TrustedProxies, network)
	}
	var err error
	if s.TLSCert != "" {
		config.TLS, err = s.followCertificate(config.Logger)
	}
	return config, cmp.Or(err, checkSecrets())
}

// followCertificate serves the last good pair, as a renewal replaces its two files one after the other.
func (s *serveCommand) followCertificate(log *slog.Logger) (*tls.Config, error) {
	load := func() (*tls.Certificate, error) { return textfile.KeyPair(s.TLSCert, s.TLSKey) }
	pair, err := textfile.Follow(load, func(err error) {
		log.Error("the new certificate cannot be used, so the old one stays", "cause", err.Error())
	})
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	current := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return pair.Get(), nil }
	return &tls.Config{GetCertificate: current}, nil
}

func (s *serveCommand) Run(ctx context.Context) error {
	config, err := s.config()
	if err != nil {
		return err
	}
	stopExporting, err := startExporting(ctx, config.Logger)
	if err != nil {
		return err
	}
	defer stopExporting()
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
	stopStandIn := standIn(config.TLS, listener, admin)
	st, closeStore, err := s.openStore(ctx, listener.Addr(), log)
	stopStandIn()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closeStore()) }()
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
