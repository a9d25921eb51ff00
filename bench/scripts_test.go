package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

const (
	wideLeases    = 128
	keysInALease  = 256
	manyCampaigns = 5000
	fullBatch     = 128
	// targetScriptMillis is the longest that one script should keep Redis from its other clients.
	targetScriptMillis = 10
)

// BenchmarkScripts shows the longest script that the largest leases, users and lists cause.
func BenchmarkScripts(b *testing.B) {
	server := redistest.Start(b, "--slowlog-log-slower-than", "20", "--slowlog-max-len", "100000")
	fmt.Printf("\n%d leases of %d keys each\n", wideLeases, keysInALease)
	scriptsOfWideHolds(b, server)
	scriptsOfWideLeases(b, server)
	fmt.Printf("\nOne user with a coupon in each of %d private campaigns\n", manyCampaigns)
	scriptsOfManyCampaigns(b, server)
}

// longestScript runs a scenario, and prints its longest script. SLOWLOG goes by the clock, so on a busy
// machine that includes time in which Redis did not run. The median shows whether it stands alone.
func longestScript(b *testing.B, server *redistest.Server, name string, scenario func()) {
	server.Do("slowlog", "reset")
	scenario()
	entries, err := server.Client.SlowLogGet(background, -1).Result()
	require.NoError(b, err)
	var millis []float64
	longest := 0.0
	for _, entry := range entries {
		if strings.HasPrefix(strings.ToLower(entry.Args[0]), "eval") {
			took := entry.Duration.Seconds() * 1000
			millis = append(millis, took)
			longest = max(longest, took)
		}
	}
	require.NotEmpty(b, millis, name)
	fmt.Printf("  %s: %d scripts, median %.1f ms\n", name, len(millis), median(millis))
	atMost("longest script in ms", longest, targetScriptMillis)
}

// allAtOnce returns a scenario that makes that many calls together, with 0, 1, 2...
func allAtOnce(b *testing.B, calls int, call func(n int64) error) func() {
	return func() {
		repeat(b, calls, int64(calls), func(_ int, n int64) error { return call(n - 1) })
	}
}

func keysOfWideLease(lease int64) []string {
	keys := make([]string, keysInALease)
	for n := range keys {
		keys[n] = fmt.Sprintf("lease-%d-key-%d", lease, n)
	}
	return keys
}

func scriptsOfWideHolds(b *testing.B, server *redistest.Server) {
	locks, err := lock.New(server.Store(), lock.Config{TTL: time.Minute})
	require.NoError(b, err)
	holds := make([]lock.Hold, wideLeases)
	longestScript(b, server, "taking holds", allAtOnce(b, wideLeases, func(n int64) (err error) {
		holds[n], err = locks.Lock(background, lock.HoldRequest{Keys: keysOfWideLease(n)})
		return err
	}))
	longestScript(b, server, "renewing holds", allAtOnce(b, wideLeases, func(n int64) error {
		_, err := locks.Renew(background, holds[n].ID)
		return err
	}))
	longestScript(b, server, "listing held keys", func() {
		_, err := locks.Held(background, lock.HeldQuery{Limit: 1000})
		require.NoError(b, err)
	})
	longestScript(b, server, "releasing holds", allAtOnce(b, wideLeases, func(n int64) error {
		return locks.Release(background, holds[n].ID)
	}))
}

func scriptsOfWideLeases(b *testing.B, server *redistest.Server) {
	const ttl = 6 * time.Second
	locks, err := lock.New(server.Store(), lock.Config{TTL: ttl})
	require.NoError(b, err)
	leases := make([]*lock.Lease, wideLeases)
	longestScript(b, server, "acquiring leases", allAtOnce(b, wideLeases, func(n int64) (err error) {
		leases[n], err = locks.Acquire(background, keysOfWideLease(n)...)
		return err
	}))
	longestScript(b, server, "leases renewing themselves", func() { time.Sleep(ttl / 2) })
	// Past 256 leases, each joins a bundle at its next renewal.
	for n := range int64(256) {
		narrow, err := locks.Acquire(background, numbered("narrow-", n))
		require.NoError(b, err)
		leases = append(leases, narrow)
	}
	longestScript(b, server, "leases joining bundles", func() { time.Sleep(ttl * 3 / 4) })
	longestScript(b, server, "releasing leases", allAtOnce(b, len(leases), func(n int64) error {
		return leases[n].Release(background)
	}))
}

func scriptsOfManyCampaigns(b *testing.B, server *redistest.Server) {
	issuer, err := coupon.New(server.Store(), coupon.Config{})
	require.NoError(b, err)
	issue := func(n int64) (coupon.Grant, error) {
		return issuer.Issue(background, coupon.Request{User: "regular", Campaigns: []string{numbered("sale-", n)}})
	}
	codes := make([]string, manyCampaigns)
	repeat(b, callers, manyCampaigns, func(_ int, n int64) error {
		spec := coupon.CampaignSpec{Stock: 10, PerUserLimit: 10}
		if _, _, err := issuer.CreateCampaign(background, numbered("sale-", n-1), spec); err != nil {
			return err
		}
		grant, err := issue(n - 1)
		if err == nil {
			codes[n-1] = grant.Coupons[0].Code
		}
		return err
	})
	const stride = manyCampaigns / fullBatch
	longestScript(b, server, "issuing", allAtOnce(b, fullBatch, func(n int64) error {
		_, err := issue(n * stride)
		return err
	}))
	longestScript(b, server, "revoking", allAtOnce(b, fullBatch, func(n int64) error {
		_, err := issuer.Revoke(background, coupon.RevokeRequest{Code: codes[n*stride], RestoreLimit: true})
		return err
	}))
	longestScript(b, server, "listing the user's coupons", func() {
		_, err := issuer.UserCoupons(background, coupon.UserQuery{User: "regular", Limit: 1000})
		require.NoError(b, err)
	})
	longestScript(b, server, "listing them as a shopper", func() {
		_, err := issuer.UserCoupons(background, coupon.UserQuery{User: "regular", PublicOnly: true})
		require.NoError(b, err)
	})
	longestScript(b, server, "listing campaigns", func() {
		_, err := issuer.Campaigns(background, coupon.CampaignQuery{Limit: 1000})
		require.NoError(b, err)
	})
	longestScript(b, server, "listing one public campaign", func() {
		_, err := issuer.PublicCampaigns(background, coupon.CampaignQuery{Limit: 1})
		require.NoError(b, err)
	})
}
