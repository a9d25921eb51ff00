package api

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// role is what a credential allows. Each includes those below it.
type role int

const (
	anyone role = iota
	shopper
	service
	admin
)

type hashedKey struct {
	sum  [sha256.Size]byte
	role role
}

type keyring struct {
	keys    []hashedKey
	secrets jwt.VerificationKeySet
}

var tokens = jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired())

func newKeyring(config Config) (k keyring) {
	for r, keys := range map[role][]string{admin: config.AdminKeys, service: config.ServiceKeys} {
		for _, key := range keys {
			k.keys = append(k.keys, hashedKey{sha256.Sum256([]byte(key)), r})
		}
	}
	for _, secret := range config.JWTSecrets {
		k.secrets.Keys = append(k.secrets.Keys, []byte(secret))
	}
	return k
}

// identify returns a header's role and, for a shopper, the user.
func (k *keyring) identify(header string) (role, string, error) {
	scheme, credential, _ := strings.Cut(header, " ")
	if credential = strings.TrimSpace(credential); !strings.EqualFold(scheme, "Bearer") {
		return anyone, "", fault.Unauthenticated
	}
	// Comparing digests, and all of them, shows neither a key's length nor which one matched.
	sum, found := sha256.Sum256([]byte(credential)), int(anyone)
	for _, key := range k.keys {
		found = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(sum[:], key.sum[:]), int(key.role), found)
	}
	if role(found) != anyone {
		return role(found), "", nil
	}
	var claims jwt.RegisteredClaims
	switch _, err := tokens.ParseWithClaims(credential, &claims, func(*jwt.Token) (any, error) { return k.secrets, nil }); {
	case errors.Is(err, jwt.ErrTokenExpired):
		return anyone, "", fault.New(fault.Unauthenticated, "the token has expired")
	case err != nil || len(k.secrets.Keys) == 0 || check.Text("sub", claims.Subject, check.MaxTextBytes) != nil:
		return anyone, "", fault.Unauthenticated
	}
	return shopper, claims.Subject, nil
}

// authenticate sets the caller's role. Its error matters only if the route needs one.
func (x *exchange) authenticate() (err error) {
	if x.server.config.open() {
		x.role = admin
		return nil
	}
	x.role, x.subject, err = x.server.keys.identify(x.header("Authorization"))
	return err
}

func (x *exchange) authorise(unidentified error) error {
	needed := x.route.access
	if x.pass.onAdminEndpoint() && needed != anyone {
		if needed = admin; x.route.path == metricsPath {
			needed = anyone
		}
	}
	switch {
	case x.role >= needed:
		return nil
	case unidentified != nil:
		x.gin.Header("WWW-Authenticate", "Bearer")
		return unidentified
	}
	return fault.Forbidden
}

// ownUser returns the user that a request is for. A shopper may name only itself.
func (x *exchange) ownUser(named string) string {
	if x.role != shopper {
		return named
	}
	if named != "" && named != x.subject {
		x.note(fault.New(fault.Forbidden, "a shopper's token is only for its own user"))
	}
	return x.subject
}

// checkBrowser applies CORS. For an open server it also keeps out web pages,
// which could otherwise reach loopback directly or by rebinding their own name.
func (x *exchange) checkBrowser() error {
	config, origin, host := &x.server.config, x.header("Origin"), x.gin.Request.Host
	listed := origin != "" && (slices.Contains(config.CORSOrigins, origin) || slices.Contains(config.CORSOrigins, "*"))
	if config.open() && (!isLoopback(host) || origin != "" && !listed && origin != "http://"+host && origin != "https://"+host) {
		return fault.New(fault.Forbidden, "with no credentials configured, the server refuses foreign Host and Origin headers")
	}
	if len(config.CORSOrigins) > 0 {
		x.gin.Header("Vary", "Origin")
	}
	if listed {
		x.gin.Header("Access-Control-Allow-Origin", origin)
		x.gin.Header("Access-Control-Expose-Headers", "Retry-After, Idempotent-Replayed")
	}
	return nil
}

func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// otherMethod answers a method that a path does not have, which may be a browser's preflight.
func otherMethod(x *exchange) error {
	if x.gin.Request.Method != http.MethodOptions {
		return fault.MethodNotAllowed
	}
	if header := x.gin.Writer.Header(); header.Get("Access-Control-Allow-Origin") != "" {
		header.Set("Access-Control-Allow-Methods", header.Get("Allow"))
		const allowed = "Authorization, Content-Type, Idempotency-Key, Firstcome-Resend-Window"
		header.Set("Access-Control-Allow-Headers", allowed)
		header.Set("Access-Control-Max-Age", "7200")
	}
	return x.noContent(nil)
}
