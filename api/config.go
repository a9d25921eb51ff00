package api

import (
	"cmp"
	"crypto/tls"
	"log/slog"
	"net/netip"
	"net/url"
	"slices"
	"time"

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

// Config configures a [Server]. The zero value is an open server, which
// serves only on loopback and refuses foreign Host and Origin headers.
type Config struct {
	// Every key or secret in a list is valid, which allows rotation. An admin may
	// do anything. A service may issue, redeem, look up, and use events, tickets
	// and leases. A shopper's token is an HS256 JWT with sub and exp.
	AdminKeys, ServiceKeys, JWTSecrets []string
	// KeysFile holds more keys, each with a name, a role and perhaps its namespaces; see docs/credentials.md.
	// A change to it applies within a second to the requests that arrive.
	KeysFile string
	// JWKSURL is where an identity provider publishes the keys of RS256 and ES256 tokens. [New] fetches them.
	JWKSURL string
	// JWTIssuer and JWTAudience, if set, are required of every token.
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
		c.Logger.Warn("the descriptor limit allows fewer connections than were asked for; raise it with ulimit -n", "allowed", room.public)
	}
	if limits.MaxConns = min(cmp.Or(limits.MaxConns, 50_000), room.public); limits.MaxConns < 0 {
		limits.MaxConns = room.public
	}
	limits.MaxConnsPerIP = cmp.Or(limits.MaxConnsPerIP, (limits.MaxConns+1)/2)

	if err := cmp.Or(check.Range("drain", c.Drain, 0, maxDrain), c.checkCredentials()); err != nil {
		return room, err
	}
	for _, origin := range c.CORSOrigins {
		if u, err := url.Parse(origin); origin == "*" && c.open() || origin != "*" && (err != nil || origin != u.Scheme+"://"+u.Host) {
			return room, fault.Field("cors-origins", "must be origins such as https://shop.example; * needs credentials to be configured")
		}
	}
	return room, nil
}

func (c *Config) checkCredentials() error {
	secrets := slices.Concat(c.AdminKeys, c.ServiceKeys, c.JWTSecrets)
	for n, secret := range secrets {
		if secret == "" || slices.Contains(secrets[:n], secret) {
			return fault.Field("keys", "and secrets must all differ, and none may be empty")
		}
	}
	if (c.JWTIssuer != "" || c.JWTAudience != "") && c.JWKSURL == "" && len(c.JWTSecrets) == 0 {
		return fault.Field("jwt-issuer", "and jwt-audience need a JWKS URL or a JWT secret")
	}
	if anyShorter(slices.Concat(c.AdminKeys, c.ServiceKeys), minKeyBytes) {
		c.Logger.Warn("a key is short, and could be guessed", "advised_bytes", minKeyBytes)
	}
	if anyShorter(c.JWTSecrets, minSecretBytes) {
		c.Logger.Warn("a JWT secret is short, and could be guessed from any token", "advised_bytes", minSecretBytes)
	}
	if c.JWKSURL != "" && c.JWTAudience == "" {
		c.Logger.Warn("with no JWT audience, tokens that the identity provider signs " +
			"for other applications are accepted")
	}
	return nil
}

func anyShorter(secrets []string, bytes int) bool {
	return slices.ContainsFunc(secrets, func(secret string) bool { return len(secret) < bytes })
}
