package integration

import (
	"crypto/tls"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestAPassphraseIsOneCredential(t *testing.T) {
	env := []string{"FIRSTCOME_ADMIN_KEY=our shop admin passphrase, the one that comes next\n",
		"FIRSTCOME_JWT_SECRET=a jwt phrase that is long enough to use"}
	server := apitest.Serve(t, env, "--redis", redistest.StartDurable(t).URL())
	signedWith := func(secret string) string {
		claims := jwt.MapClaims{"sub": "u", "exp": time.Now().Add(time.Hour).Unix()}
		return must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret)))
	}
	for credential, want := range map[string]int{
		"our shop admin passphrase": 200, "the one that comes next": 200,
		signedWith("a jwt phrase that is long enough to use"): 200,
		"admin": 401, "our": 401, signedWith("jwt"): 401,
	} {
		assert.Equal(t, want, statusOf("GET", server.URL+"/v1/campaigns", credential), credential)
	}
	output, status := apitest.Run(t, env, "campaign", "list", "--server", server.URL)
	assert.Zero(t, status, output)
	assert.Contains(t, serveOnce(t, []string{"FIRSTCOME_SERVICE_KEY=one\ntwo"}), "separate secrets with commas")
}

func TestACommaCannotLeaveAGuessableCredential(t *testing.T) {
	t.Parallel()
	const long = "9Zr8-is-long-enough-for-a-key-or-a-secret"
	redis := redistest.StartDurable(t, "--appendonly", "yes", "--appendfsync", "always") // so that there is no warning
	for _, setting := range []string{
		"FIRSTCOME_ADMIN_KEY=k," + long,
		"FIRSTCOME_SERVICE_KEY=" + long + ", k",
		"FIRSTCOME_JWT_SECRET=" + long + ",7",
		"FIRSTCOME_ADMIN_KEY=,",
	} {
		command := apitest.Command([]string{setting}, apitest.Binary(t),
			"serve", "--listen", "127.0.0.1:0", "--redis", redis.URL())
		server := apitest.Start(t, command)
		redistest.Eventually(t, "its first line", func() bool { return server.Output() != "" })
		variable, _, _ := strings.Cut(setting, "=")
		require.Contains(t, server.Output(), variable)
		assert.NotZero(t, server.Wait())
		assert.NotContains(t, server.Output(), "9Zr8")
	}
}

func TestNamedKeysAndAProvidersTokensFromTheCommandLine(t *testing.T) {
	key := apitest.RS256(t, "1")
	keys := saved(t, "keys.json", `[{"name": "night shift", "role": "admin", "key": "0123456789abcdef"}]`)
	server := apitest.Serve(t, nil, "--redis", redistest.StartDurable(t).URL(), "--keys-file", keys,
		"--jwks-url", apitest.NewProvider(t, key).URL, "--jwt-issuer", "idp", "--jwt-audience", "shop")
	run := func(args ...string) string {
		env := []string{"FIRSTCOME_SERVER=" + server.URL, "FIRSTCOME_ADMIN_KEY=0123456789abcdef"}
		output, status := apitest.Run(t, env, args...)
		assert.Zero(t, status, output)
		return output
	}
	run("campaign", "create", "a", "--stock", "1", "--public", "--reason", "spring\u009b sale")
	issue := func(issuer, audience string) error {
		claims := jwt.MapClaims{"sub": "u", "iss": issuer, "aud": audience, "exp": time.Now().Add(time.Hour).Unix()}
		shopper := apitest.Client(t, client.Config{Servers: []string{server.URL}, Credential: key.Sign(t, claims)})
		_, err := shopper.Issue(t.Context(), wire.IssueRequest{Campaigns: []string{"a"}})
		return err
	}
	assert.ErrorContains(t, issue("idp", "other"), "aud does not")
	assert.ErrorContains(t, issue("other", "shop"), "iss is not")
	assert.NoError(t, issue("idp", "shop"))
	assert.Regexp(t, `campaign.created +a  by night shift: spring\x{FFFD} sale\n.*a #1 u\n`, run("events"))
}

func TestTheServersCertificateIsRenewedWithoutARestart(t *testing.T) {
	t.Parallel()
	cert, key, trustsOld := certificate(t)
	nextCert, nextKey, trustsNext := certificate(t)
	server := apitest.Serve(t, nil, "--redis", redistest.StartDurable(t).URL(), "--tls-cert", cert, "--tls-key", key)
	connects := func(trust *tls.Config) bool {
		conn, err := tls.Dial("tcp", strings.TrimPrefix(server.URL, "http://"), trust)
		return err == nil && conn.Close() == nil
	}
	check(os.Rename(nextCert, cert))
	redistest.Eventually(t, "the half-renewed pair to be noticed", func() bool {
		assert.True(t, connects(trustsOld))
		return strings.Contains(server.Output(), "the old one stays")
	})
	check(os.Rename(nextKey, key))
	redistest.Eventually(t, "the new certificate", func() bool { return connects(trustsNext) })
}
