// Package client calls a firstcome server, and retries without applying a write twice.
//
// A write that takes an [Option] carries an idempotency key, made here unless
// [WithKey] gives one. Updates, deletions and withdrawals get a key that covers
// only the call's own retries. The other writes need none, as they are safe to
// repeat: creating a campaign or a sequence, renewing or releasing a lease, and
// confirming, extending or releasing a reservation.
//
// A call that fails on the way, or is told to come back, is retried with the
// same key on the next server. If the outcome is still in doubt, the error is
// [ErrOutcomeUnknown]. For a write that takes an [Option], repeat the call
// with [Error.Key] to settle it.
//
// Where a late repeat can do no harm, which is for leases, campaign locks, claims
// and actions on tickets, the server keeps a key that was made here only for as
// long as the call could be retried, and its lease or claim could last.
package client

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// NoRetries is the Retries of a client that sends each call once.
const NoRetries = -1

const (
	defaultRetries = 2
	maxRetries     = 1000
	defaultTimeout = 15 * time.Second
)

// Config configures a [Client].
type Config struct {
	// Servers are base URLs, such as http://127.0.0.1:8080, that share one
	// Redis. Calls stay with a server until it fails.
	Servers []string
	// Credential is an admin key, a service key or a shopper's token.
	Credential string
	// Namespace applies to campaigns, coupons, events and locks. Sequences have none,
	// so a client with a namespace refuses to delete or purge one.
	Namespace string
	// Retries is how often a call is sent again. The default is 2; see [NoRetries].
	Retries int
	// Timeout bounds one attempt, beyond any wait that the call asks for. The
	// default is 15 s. Imports, exports, audits and purges have only their context's bound.
	Timeout time.Duration
	// HTTPClient is by default one that keeps up to 256 idle connections a server.
	HTTPClient *http.Client
}

// Client is safe for concurrent use.
type Client struct {
	config  Config
	current atomic.Int64 // counts failures; the server in use is this modulo their number
}

// New returns a Client. It makes no call.
func New(config Config) (*Client, error) {
	if len(config.Servers) == 0 {
		return nil, fault.Field("servers", "must name at least one server")
	}
	servers := make([]string, len(config.Servers))
	for i, server := range config.Servers {
		u, err := url.Parse(server)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" ||
			u.RawQuery != "" || u.User != nil {
			return nil, fault.Field("servers", "must be URLs such as http://127.0.0.1:8080")
		}
		servers[i] = strings.TrimRight(server, "/")
	}
	if err := cmp.Or(check.Range("retries", config.Retries, NoRetries, maxRetries),
		check.Range("timeout", config.Timeout, 0, check.MaxWait),
		check.Optional("credential", config.Credential, 8<<10)); err != nil {
		return nil, err
	}
	config.Servers = servers
	config.Retries = max(cmp.Or(config.Retries, defaultRetries), 0)
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	if config.HTTPClient == nil {
		config.HTTPClient = &http.Client{Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true,
			MaxIdleConnsPerHost: 256, IdleConnTimeout: 20 * time.Second,
		}}
	}
	// A redirected write is sent on as a GET, whose success would pass for the write's.
	config.HTTPClient = new(*config.HTTPClient)
	config.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{config: config}, nil
}

// Close closes idle connections.
func (c *Client) Close() { c.config.HTTPClient.CloseIdleConnections() }

// Result is the outcome of a write.
type Result[T any] struct {
	Value T
	// Created is set when the status was 201.
	Created bool
	// Replayed is set when an earlier request with the same key did the work.
	Replayed bool
}

// Option changes one call.
type Option func(*call)

// WithKey gives a write its idempotency key, so that it can be repeated after
// a restart or after [ErrOutcomeUnknown]. An empty key has no effect.
func WithKey(key string) Option { return func(c *call) { c.key = key } }
