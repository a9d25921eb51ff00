package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// BenchmarkTokens has the same users ask in turn, with their own tokens or through a backend.
func BenchmarkTokens(b *testing.B) {
	const shoppers = 50_000
	key := apitest.RS256(b, "1")
	tokens := make([]string, shoppers)
	repeat(b, 2, shoppers, func(_ int, n int64) error {
		claims := jwt.MapClaims{"iss": "https://idp.example", "aud": "shop", "exp": time.Now().Add(time.Hour).Unix()}
		claims["sub"] = fmt.Sprintf("user-%09d", n-1)
		tokens[n-1] = key.Sign(b, claims)
		return nil
	})
	redis := redistest.Start(b)
	st := redis.Store()
	// Every request comes from one address, as through a proxy. The limits for each shopper stay on.
	server := serve(b, withKey,
		"--redis", redistest.NewRelay(b, redis.Addr(), time.Millisecond),
		"--jwks-url", apitest.NewProvider(b, key).URL, "--jwt-issuer", "https://idp.example", "--jwt-audience", "shop",
		"--trusted-proxies", "127.0.0.1")
	with := func(credentials []string) func() float64 {
		return func() float64 {
			issuer := newDrop(b, redis, st,
				coupon.CampaignSpec{Stock: plenty, PerUserLimit: coupon.Unlimited, Public: true})
			rate, count := load{connections: callers, shoppers: credentials}.hammer(b, server.URL, 201)
			audited(b, issuer, count)
			return rate
		}
	}
	firstSight := with(tokens)()
	for start := users.Load(); users.Load() < start+shoppers; {
		with(tokens)()
	}
	rates := race("Issuing to 50,000 users over HTTP, with Redis 1 ms away",
		rival{"a service key", with(slices.Repeat([]string{serviceKey}, shoppers))},
		rival{"RS256 tokens that repeat", with(tokens)})
	fmt.Printf("  tokens at first sight, in one run: %.0f/s\n", firstSight)
	atLeast("against a service key", rates[1]/rates[0], 0.8)
}
