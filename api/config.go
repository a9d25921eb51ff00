package api

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/firstcome-go/firstcome/api/internal/admission"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// Unlimited turns a limit off.
const Unlimited = -1

const (
	maxDrain = 10 * time.Minute
	// minSecretBytes is the size of the hash, as RFC 7518 asks. Anyone with a token can guess at its secret offline.
	minSecretBytes = 32
)

// Config configures a [Server]. The zero value is an open server, which takes every caller for an admin.
// So it serves only a peer on its own machine, and refuses forwarding headers and foreign Host and Origin headers.
type Config struct {
	// Every key or secret in a list is valid, which allows rotation. An admin may
	// do anything. A service may issue, redeem, look up, and use events, tickets
	// and leases. A shopper's token is an HS256 JWT with sub and exp.
	// A key must have at least 16 bytes, and a secret 32.
	AdminKeys, ServiceKeys, JWTSecrets []string
	// KeysFile holds more keys, each with a name, a role and perhaps its namespaces; see docs/credentials.md.
	// A change to it applies within a second to the requests that arrive.
	KeysFile string
	// JWKSURL is where an identity provider publishes the keys of RS256 and ES256 tokens. [New] fetches them.
	// It needs JWTAudience or JWTIssuer.
	JWKSURL string
	// JWTIssuer and JWTAudience, if set, are required of every token.
	// With no JWTAudience, a token that has an aud is refused.
	JWTIssuer, JWTAudience string
	// PublicStatus lets anyone read the status of a public campaign, with no credential.
	PublicStatus bool
	// CORSOrigins may call from a browser. "*" allows all, but not on an open server.
	CORSOrigins []string
	// TrustedProxies are believed about X-Forwarded-For, and exempt from limits by address.
	TrustedProxies []netip.Prefix
	Limits         Limits
	// TLS, if set, applies to both listeners.
	TLS *tls.Config
	// Drain is how long [Server.Serve] goes on accepting, while /readyz fails, once it is told to stop.
	// It is at most 10 minutes.
	Drain time.Duration
	// Logger receives failures. The default discards them.
	Logger *slog.Logger
}

// Limits are for one server. Zero is the default; see [Unlimited].
//
// IPRate, UserRate and MaxInflightPerUser apply by default only to shoppers
// and strangers, so a backend can send everything from one address. Once set,
// they apply to services and to an open server too. Each counts reads and writes apart.
type Limits struct {
	// MaxConns is by default what the descriptor limit allows, up to 50,000, and never more than it allows.
	MaxConns int
	// MaxConnsPerIP is by default half of MaxConns.
	MaxConnsPerIP int
	// MaxInflight bounds requests at work; 1,024 by default. More queue for up to 2 s:
	// eight times as many, and any number while a quarter of the connections are free, overall and for the address.
	MaxInflight int
	// MaxInflightPerUser is 8 by default.
	MaxInflightPerUser int
	// IPRate and UserRate are requests a second: 2,000 and 10 by default.
	IPRate, UserRate float64
	// BodyBudgetMiB bounds the JSON bodies of over 8 KiB that requests in progress have brought; 128 by default.
	BodyBudgetMiB int
	// ReplyBudgetMiB bounds the JSON replies of over 8 KiB that clients have yet to read; 128 by default.
	ReplyBudgetMiB int
}

// descriptors divides the descriptor limit, keeping room for Redis and files.
type descriptors struct{ public, admin, refusers int }

func divideDescriptors(limit int) descriptors {
	d := descriptors{admin: min(max(limit/16, 4), 128), refusers: min(max(limit/32, 2), 64)}
	d.public = max(limit-d.admin-d.refusers-min(max(limit/4, 48), 512), 1)
	return d
}

func (c *Config) open() bool {
	return len(c.AdminKeys)+len(c.ServiceKeys)+len(c.JWTSecrets) == 0 && c.KeysFile == "" && c.JWKSURL == ""
}

// complete checks the configuration and fills in the connection limits.
func (c *Config) complete() (descriptors, error) {
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	room, limits := divideDescriptors(admission.Descriptors()), &c.Limits
	lowest := min(
		limits.MaxConns, limits.MaxConnsPerIP, limits.MaxInflight, limits.MaxInflightPerUser,
		limits.BodyBudgetMiB, limits.ReplyBudgetMiB,
	)
	if lowest < Unlimited || !(min(limits.IPRate, limits.UserRate) >= Unlimited) {
		return room, fault.Field("limits", "must not be negative")
	}
	if limits.MaxConns > room.public {
		c.Logger.Warn("the descriptor limit allows fewer connections than were asked for; raise it with ulimit -n",
			"allowed", room.public)
	}
	if limits.MaxConns = min(cmp.Or(limits.MaxConns, 50_000), room.public); limits.MaxConns < 0 {
		limits.MaxConns = room.public
	}
	limits.MaxConnsPerIP = cmp.Or(limits.MaxConnsPerIP, (limits.MaxConns+1)/2)

	if err := cmp.Or(check.Range("drain", c.Drain, 0, maxDrain), c.checkCredentials()); err != nil {
		return room, err
	}
	for _, origin := range c.CORSOrigins {
		u, err := url.Parse(origin)
		if origin == "*" && c.open() || origin != "*" && (err != nil || origin != u.Scheme+"://"+u.Host) {
			return room, fault.Field("cors-origins",
				"must be origins such as https://shop.example; * needs credentials to be configured")
		}
	}
	return room, nil
}

func (c *Config) checkCredentials() error {
	err := cmp.Or(
		checkEach("FIRSTCOME_ADMIN_KEY", "admin-key", c.AdminKeys, checkKey),
		checkEach("FIRSTCOME_SERVICE_KEY", "service-key", c.ServiceKeys, checkKey),
		checkEach("FIRSTCOME_JWT_SECRET", "jwt-secret", c.JWTSecrets, checkSecret),
	)
	if err != nil {
		return err
	}
	secrets := convert(slices.Concat(c.AdminKeys, c.ServiceKeys, c.JWTSecrets), strings.TrimSpace)
	for n, secret := range secrets {
		if slices.Contains(secrets[:n], secret) {
			return fault.Field("keys", "and secrets must all differ")
		}
	}
	namesWhoseTokens := c.JWTIssuer != "" || c.JWTAudience != ""
	if namesWhoseTokens && c.JWKSURL == "" && len(c.JWTSecrets) == 0 {
		return fault.Field("jwt-issuer", "and jwt-audience need a JWKS URL or a JWT secret")
	}
	if c.JWKSURL != "" && !namesWhoseTokens {
		return fault.Field("jwks-url", "needs jwt-audience or jwt-issuer, "+
			"as a provider signs tokens for other applications with the same keys")
	}
	return nil
}

// checkEach names a bad credential by its place in the list, and never shows it.
func checkEach(variable, field string, credentials []string, check func(string) error) error {
	for n, credential := range credentials {
		if err := check(credential); err != nil {
			const advice = "make one with `openssl rand -hex 24`; in %s, a comma starts another"
			return fault.Field(field, "%d of %d %v: "+advice, n+1, len(credentials), err, variable)
		}
	}
	return nil
}

func checkSecret(secret string) error {
	// Spaces around text are padding. Random bytes can look like spaces, and count all the same.
	if utf8.ValidString(secret) {
		secret = strings.TrimSpace(secret)
	}
	if len(secret) < minSecretBytes {
		return fmt.Errorf("must be at least %d bytes", minSecretBytes)
	}
	return nil
}
