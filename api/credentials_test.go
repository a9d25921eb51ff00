package api_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func TestAGuessableKeyOrSecretIsRefusedAndNotShown(t *testing.T) {
	t.Parallel()
	st := redistest.Start(t).Store()
	key, secret := strings.Repeat("k", 16), strings.Repeat("s", 32)
	for name, config := range map[string]api.Config{
		"an admin key":          {AdminKeys: []string{key[1:]}},
		"the second admin key":  {AdminKeys: []string{adminKey, key[1:]}},
		"a padded key":          {AdminKeys: []string{key[1:] + "  "}},
		"a service key":         {AdminKeys: []string{adminKey}, ServiceKeys: []string{key[1:]}},
		"a secret":              {JWTSecrets: []string{secret[1:]}},
		"the second secret":     {JWTSecrets: []string{jwtSecret, secret[1:]}},
		"a padded secret":       {JWTSecrets: []string{secret[1:] + "\n"}},
		"a key in the key file": {KeysFile: keysFile(t, `{"name": "a", "role": "reader", "key": "`+key[1:]+`"}`)},
	} {
		_, err := api.New(st, config)
		if assert.ErrorIs(t, err, store.ErrInvalid, name) {
			assert.NotRegexp(t, "kkk|sss", err.Error(), name)
		}
	}
	_, err := api.New(st, api.Config{AdminKeys: []string{key}, JWTSecrets: []string{secret}})
	assert.NoError(t, err)
}

func TestASecretOfRandomBytesIsTakenWhateverItsEnds(t *testing.T) {
	t.Parallel()
	secret := "\t" + strings.Repeat("\xf1\x07\x9c", 10) + " "
	_, err := api.New(redistest.Start(t).Store(), api.Config{JWTSecrets: []string{secret}})
	assert.NoError(t, err)
}

func TestAGuessableKeyIsNotTakenWhenTheFileChanges(t *testing.T) {
	t.Parallel()
	var log lines
	path := keysFile(t, entry("reader", ""))
	s := newSite(t, api.Config{KeysFile: path, Logger: log.logger()})
	require.NoError(t, os.WriteFile(path, []byte(list(`{"name": "a", "role": "admin", "key": "hunter2"}`)), 0o600))
	redistest.Eventually(t, "the complaint", func() bool {
		s.do("GET /v1/campaigns", "", bearer("hunter2")).is(401)
		return strings.Contains(log.String(), "key must be 16 to")
	})
	assert.NotContains(t, log.String(), "hunter2")
}

func TestATokenForAnotherApplicationIsRefused(t *testing.T) {
	t.Parallel()
	key := apitest.ES256(t, "1")
	config := secured()
	config.JWKSURL, config.JWTIssuer = apitest.NewProvider(t, key).URL, "idp"
	config.Limits.UserRate = api.Unlimited
	noAudience := newSite(t, config)
	config.JWTAudience = "shop"
	shop := noAudience.another(config)

	for _, c := range []struct {
		server *site
		aud    any
		status int
	}{
		{noAudience, nil, 200},
		{noAudience, "payroll", 401},
		{noAudience, []string{"payroll", "wiki"}, 401},
		{noAudience, 7, 401},
		{shop, "shop", 200},
		{shop, []string{"payroll", "shop"}, 200},
		{shop, "payroll", 401},
		{shop, nil, 401},
	} {
		claims := jwt.MapClaims{"sub": "u", "iss": "idp", "exp": time.Now().Add(time.Hour).Unix()}
		if c.aud != nil {
			claims["aud"] = c.aud
		}
		shared, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(jwtSecret))
		require.NoError(t, err)
		for _, token := range []string{shared, key.Sign(t, claims)} {
			assert.Equal(t, c.status, c.server.do("GET /v1/campaigns", "", bearer(token)).status, "aud %v", c.aud)
		}
	}
}

func TestAProviderNeedsAnAudienceOrAnIssuer(t *testing.T) {
	t.Parallel()
	st := redistest.Start(t).Store()
	url := apitest.NewProvider(t, apitest.ES256(t, "1")).URL
	_, err := api.New(st, api.Config{JWKSURL: url})
	require.ErrorIs(t, err, store.ErrInvalid)
	assert.ErrorContains(t, err, "jwt-audience")
	for _, config := range []api.Config{{JWKSURL: url, JWTAudience: "shop"}, {JWKSURL: url, JWTIssuer: "idp"}} {
		_, err := api.New(st, config)
		assert.NoError(t, err)
	}
}
