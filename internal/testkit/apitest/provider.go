package apitest

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"
)

// SigningKey is a key of an identity provider.
type SigningKey struct {
	ID      string
	Method  jwt.SigningMethod
	Private crypto.Signer
}

// RS256 makes a key.
func RS256(t testing.TB, id string) SigningKey {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	return SigningKey{id, jwt.SigningMethodRS256, private}
}

// ES256 makes a key.
func ES256(t testing.TB, id string) SigningKey {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	return SigningKey{id, jwt.SigningMethodES256, private}
}

// Sign returns a token.
func (k SigningKey) Sign(t testing.TB, claims jwt.Claims) string {
	token := jwt.NewWithClaims(k.Method, claims)
	token.Header["kid"] = k.ID
	text, err := token.SignedString(k.Private)
	require.NoError(t, err)
	return text
}

// Provider publishes keys on loopback.
type Provider struct {
	URL     string
	Fetches atomic.Int64

	t      testing.TB
	answer atomic.Pointer[string]
}

// NewProvider starts one that lasts until the test ends.
func NewProvider(t testing.TB, keys ...SigningKey) *Provider {
	p := &Provider{t: t}
	p.Publish(keys...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		p.Fetches.Add(1)
		_, _ = w.Write([]byte(p.Text()))
	}))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// Publish replaces the keys.
func (p *Provider) Publish(keys ...SigningKey) {
	var set jwkset.JWKSMarshal
	for _, key := range keys {
		options := jwkset.JWKOptions{Metadata: jwkset.JWKMetadataOptions{KID: key.ID}}
		public, err := jwkset.NewJWKFromKey(key.Private.Public(), options)
		require.NoError(p.t, err)
		set.Keys = append(set.Keys, public.Marshal())
	}
	text, err := json.Marshal(set)
	require.NoError(p.t, err)
	p.Answer(string(text))
}

// Answer replaces the keys with any text.
func (p *Provider) Answer(text string) { p.answer.Store(&text) }

// Text returns what the provider answers.
func (p *Provider) Text() string { return *p.answer.Load() }
