package shoppers_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/internal/shoppers"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func in(d time.Duration) int64 { return time.Now().Add(d).Unix() }

// claims are good ones with some changes. A nil removes a claim.
func claims(changes jwt.MapClaims) jwt.MapClaims {
	all := jwt.MapClaims{"sub": "u", "iss": "idp", "aud": []string{"other", "shop"}, "exp": in(time.Hour)}
	for name, value := range changes {
		all[name] = value
	}
	maps.DeleteFunc(all, func(name string, _ any) bool { return all[name] == nil })
	return all
}

type verifier struct {
	*shoppers.Verifier
	t *testing.T
}

func config(url string) shoppers.Config {
	return shoppers.Config{JWKSURL: url, Issuer: "idp", Audience: "shop", Logger: slog.New(slog.DiscardHandler)}
}

func newVerifier(t *testing.T, provider *apitest.Provider) verifier {
	v, err := shoppers.New(config(provider.URL))
	require.NoError(t, err)
	return verifier{v, t}
}

// judge returns the user, or else the error's text.
func (v verifier) judge(token string) string {
	user, err := v.User(v.t.Context(), token, sha256.Sum256([]byte(token)))
	if err != nil {
		assert.ErrorIs(v.t, err, fault.Unauthenticated)
		return err.Error()
	}
	return user
}

var noCause = fault.Unauthenticated.Error()

func TestARefusalNamesItsCauseOnlyIfTheSignatureIsGood(t *testing.T) {
	for _, newKey := range []func(testing.TB, string) apitest.SigningKey{apitest.RS256, apitest.ES256} {
		key, forged := newKey(t, "1"), newKey(t, "1")
		v := newVerifier(t, apitest.NewProvider(t, key))
		for _, c := range []struct {
			changes jwt.MapClaims
			want    string
		}{
			{nil, "^u$"},
			{jwt.MapClaims{"aud": "shop", "nbf": in(20 * time.Second), "iat": in(20 * time.Second)}, "^u$"},
			{jwt.MapClaims{"exp": in(-time.Second)}, "^u$"},
			{jwt.MapClaims{"exp": in(-31 * time.Second)}, "has expired"},
			{jwt.MapClaims{"nbf": in(time.Hour)}, "not valid yet"},
			{jwt.MapClaims{"iss": "idp/"}, "iss is not"},
			{jwt.MapClaims{"aud": "other"}, "aud does not"},
			{jwt.MapClaims{"exp": nil}, "has no exp"},
			{jwt.MapClaims{"aud": nil}, "has no aud"},
			{jwt.MapClaims{"iss": nil}, "has no iss"},
			{jwt.MapClaims{"exp": "tomorrow"}, "must be numbers"},
			{jwt.MapClaims{"sub": uint64(1<<64 - 1)}, "^18446744073709551615$"},
			{jwt.MapClaims{"sub": 4.2}, "sub must be"},
			{jwt.MapClaims{"sub": nil}, "sub must be"},
		} {
			assert.Regexp(t, c.want, v.judge(key.Sign(t, claims(c.changes))), c.changes)
			assert.Equal(t, noCause, v.judge(forged.Sign(t, claims(c.changes))), c.changes)
		}
	}
}

func TestAPublicKeyIsNoSharedSecret(t *testing.T) {
	key := apitest.RS256(t, "1")
	v := newVerifier(t, apitest.NewProvider(t, key))
	der, err := x509.MarshalPKIXPublicKey(key.Private.Public())
	require.NoError(t, err)
	for _, secret := range [][]byte{der, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})} {
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims(nil)).SignedString(secret)
		require.NoError(t, err)
		assert.Equal(t, noCause, v.judge(token))
	}
}

func TestARememberedTokenStillExpires(t *testing.T) {
	t.Parallel()
	key := apitest.ES256(t, "1")
	v := newVerifier(t, apitest.NewProvider(t, key))
	var token string
	redistest.Eventually(t, "a token to be accepted in its last second", func() bool {
		token = key.Sign(t, claims(jwt.MapClaims{"exp": in(-29 * time.Second)}))
		return v.judge(token) == "u"
	})
	redistest.Eventually(t, "its expiry", func() bool { return strings.Contains(v.judge(token), "has expired") })
}

func TestKeysRotate(t *testing.T) {
	old, next := apitest.RS256(t, "old"), apitest.ES256(t, "next")
	provider := apitest.NewProvider(t, old)
	v := newVerifier(t, provider)
	oldToken, nextToken := old.Sign(t, claims(nil)), next.Sign(t, claims(nil))
	assert.Equal(t, "u", v.judge(oldToken))

	provider.Publish(old, next)
	v.Age(10 * time.Second)
	assert.Equal(t, "u", v.judge(nextToken), "an unknown key is fetched at once")
	assert.Equal(t, "u", v.judge(oldToken))

	provider.Answer("<html>down</html>")
	v.Age(time.Hour)
	assert.Equal(t, "u", v.judge(oldToken), "an outage keeps the keys")

	provider.Publish(next)
	v.Age(5 * time.Minute)
	redistest.Eventually(t, "the withdrawal", func() bool { return v.judge(oldToken) == noCause })
	assert.Equal(t, "u", v.judge(nextToken))

	provider.Publish(old)
	v.Age(time.Hour)
	assert.Equal(t, noCause, v.judge(nextToken), "after a quiet spell, even the first caller meets the new keys")

	assert.Equal(t, "u", v.judge(oldToken))
	provider.Answer(`{"keys":[]}`)
	v.Age(time.Hour)
	assert.Equal(t, noCause, v.judge(oldToken), "the last key can be withdrawn")
}

func TestMadeUpKeyIDsShareOneFetch(t *testing.T) {
	key := apitest.ES256(t, "1")
	provider := apitest.NewProvider(t, key)
	v := newVerifier(t, provider)
	var tokens []string
	for n := range 200 {
		key.ID = fmt.Sprint("made up ", n)
		tokens = append(tokens, key.Sign(t, claims(nil)))
	}
	v.Age(10 * time.Second)
	var callers sync.WaitGroup
	for _, token := range tokens {
		callers.Go(func() { assert.Equal(t, noCause, v.judge(token)) })
	}
	callers.Wait()
	assert.EqualValues(t, 2, provider.Fetches.Load())
}

func TestKeysThatCannotBeUsedAreSkipped(t *testing.T) {
	key := apitest.RS256(t, "1")
	provider := apitest.NewProvider(t, key)
	others := `{"keys":[{"kty":"AKP","pub":7},{"kty":"RSA","n":"!"},{"kty":"oct","k":"c2VjcmV0"},{"x5t":"padded=",`
	provider.Answer(strings.Replace(provider.Text(), `{"keys":[{`, others, 1))
	assert.Equal(t, "u", newVerifier(t, provider).judge(key.Sign(t, claims(nil))))
}

func TestAURLThatCannotWorkIsRefusedAtStart(t *testing.T) {
	small, err := rsa.GenerateKey(rand.Reader, 1024)
	require.NoError(t, err)
	provider := apitest.NewProvider(t, apitest.SigningKey{ID: "1", Private: small})
	weak := provider.Text()
	provider.Publish(apitest.ES256(t, "1"))
	for answer, want := range map[string]string{
		weak: "no signing key",
		strings.Replace(provider.Text(), `"kty"`, `"use":"enc","kty"`, 1): "no signing key",
		`{"issuer":"idp","jwks_uri":"/keys"}`:                             "give the jwks_uri",
		strings.Repeat(" ", 1<<20+1):                                      "over the limit",
	} {
		provider.Answer(answer)
		_, err := shoppers.New(config(provider.URL))
		require.ErrorContains(t, err, want)
	}
	missing := httptest.NewServer(http.NotFoundHandler())
	defer missing.Close()
	for url, want := range map[string]string{
		missing.URL:            "status 404",
		"keys.json":            "https",
		"http://idp.invalid/k": "https",
		"http://" + redistest.Loopback(redistest.FreePort(t)) + "/?token=hunter2": "refused",
	} {
		_, err := shoppers.New(config(url))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
