// Package shoppers verifies shoppers' tokens.
package shoppers

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	hs256 = "HS256"
	rs256 = "RS256"
	es256 = "ES256"

	// leeway is how far our clock and the issuer's may differ.
	leeway = 30 * time.Second
	// remembered is twice the connections that a server takes by default. Each token costs about 250 bytes.
	remembered = 100_000
)

// Config says whose tokens are good. With no secret and no URL, nobody's are.
type Config struct {
	Secrets          []string
	JWKSURL          string
	Issuer, Audience string
	Logger           *slog.Logger
}

// Verifier is safe for concurrent use.
type Verifier struct {
	parser      *jwt.Parser
	needsIssuer bool
	hasAudience bool
	secrets     []jwt.VerificationKey
	provider    *provider // nil without a URL
	// verified spares a shopper who asks again the cost of a signature, which is more than that of an issue.
	verified *lru.Cache[[sha256.Size]byte, verdict]
}

// verdict is what a good token said. It holds only while the provider's keys are those that it was checked with.
type verdict struct {
	user    string
	expires time.Time
	keys    *keySet // nil if a secret signed it
}

// New fetches the provider's keys, if there is one.
func New(config Config) (*Verifier, error) {
	options := []jwt.ParserOption{
		jwt.WithValidMethods([]string{hs256, rs256, es256}),
		jwt.WithExpirationRequired(),
		jwt.WithLeeway(leeway),
		jwt.WithJSONNumber(),
		jwt.WithIssuer(config.Issuer),
	}
	if config.Audience != "" {
		options = append(options, jwt.WithAudience(config.Audience))
	}
	verified, err := lru.New[[sha256.Size]byte, verdict](remembered)
	v := &Verifier{
		parser:      jwt.NewParser(options...),
		needsIssuer: config.Issuer != "",
		hasAudience: config.Audience != "",
		verified:    verified,
	}
	for _, secret := range config.Secrets {
		v.secrets = append(v.secrets, []byte(secret))
	}
	if err != nil || config.JWKSURL == "" {
		return v, err
	}
	if v.provider, err = newProvider(config.JWKSURL, config.Logger); err != nil {
		return nil, fault.Field("jwks-url", "cannot be used: %v", err)
	}
	return v, nil
}

// User returns the user of a token, whose SHA-256 is sum. The error names its cause only if the signature is good.
func (v *Verifier) User(ctx context.Context, token string, sum [sha256.Size]byte) (string, error) {
	if known, found := v.verified.Get(sum); found && v.stillHolds(ctx, known) {
		return known.user, nil
	}
	fresh, err := v.verify(ctx, token)
	if err != nil {
		return "", err
	}
	v.verified.Add(sum, fresh)
	return fresh.user, nil
}

func (v *Verifier) stillHolds(ctx context.Context, known verdict) bool {
	sameKeys := known.keys == nil || known.keys == v.provider.current(ctx)
	return sameKeys && time.Now().Before(known.expires.Add(leeway))
}

func (v *Verifier) verify(ctx context.Context, token string) (verdict, error) {
	var found verdict
	// A struct would fail on a claim of the wrong type before the signature was checked,
	// and the cause could not be told.
	claims := jwt.MapClaims{}
	_, err := v.parser.ParseWithClaims(token, claims, func(parsed *jwt.Token) (any, error) {
		var candidates jwt.VerificationKeySet
		candidates.Keys, found.keys = v.keysFor(ctx, parsed)
		if len(candidates.Keys) == 0 {
			return nil, jwt.ErrTokenUnverifiable
		}
		return candidates, nil
	})
	if errors.Is(err, jwt.ErrTokenInvalidClaims) {
		return verdict{}, fault.New(fault.Unauthenticated, "%s", v.causeOf(err, claims))
	}
	if err != nil {
		return verdict{}, fault.Unauthenticated
	}
	// The parser reads aud only if it was given one to expect. RFC 7519 has us refuse any that does not name us.
	if claims["aud"] != nil && !v.hasAudience {
		return verdict{}, fault.New(fault.Unauthenticated,
			"the token has an aud, and this server was given no jwt-audience to compare it with")
	}
	found.user = userOf(claims)
	if check.Text("sub", found.user, check.MaxTextBytes) != nil {
		return verdict{}, fault.New(fault.Unauthenticated,
			"the token's sub must be a whole number, or 1 to %d bytes of text on one line", check.MaxTextBytes)
	}
	expires, _ := claims.GetExpirationTime() // the parser required it
	found.expires = expires.Time
	return found, nil
}

// userOf takes a number as its digits, as some providers write a user's id so.
func userOf(claims jwt.MapClaims) string {
	if number, isNumber := claims["sub"].(json.Number); isNumber && strings.Trim(number.String(), "0123456789") == "" {
		return number.String()
	}
	user, _ := claims.GetSubject()
	return user
}

// keysFor chooses by algorithm, so that a public key is never taken for a shared secret.
func (v *Verifier) keysFor(ctx context.Context, token *jwt.Token) ([]jwt.VerificationKey, *keySet) {
	algorithm := token.Method.Alg()
	if algorithm == hs256 {
		return v.secrets, nil
	}
	if v.provider == nil {
		return nil, nil
	}
	id, _ := token.Header["kid"].(string)
	set := v.provider.current(ctx)
	if len(set.matching(id, algorithm)) == 0 {
		set = v.provider.renewed(ctx)
	}
	return set.matching(id, algorithm), set
}

func (v *Verifier) causeOf(err error, claims jwt.MapClaims) string {
	switch {
	case errors.Is(err, jwt.ErrTokenExpired):
		return "the token has expired"
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return "the token is not valid yet"
	case errors.Is(err, jwt.ErrTokenInvalidIssuer):
		return "the token's iss is not the issuer that this server trusts"
	case errors.Is(err, jwt.ErrTokenInvalidAudience):
		return "the token's aud does not name this server's audience"
	case errors.Is(err, jwt.ErrInvalidType):
		return "the token's exp and nbf must be numbers, and its iss and aud strings"
	case claims["exp"] == nil:
		return "the token has no exp"
	case claims["iss"] == nil && v.needsIssuer:
		return "the token has no iss"
	case claims["aud"] == nil:
		return "the token has no aud"
	}
	return "the token's exp, iss or aud is empty"
}
