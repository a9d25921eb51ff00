package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

const manyCallers = 2048

// uuidOf returns a distinct text in the form of a UUID for each number, at little cost to the measurement.
func uuidOf(n int64) string {
	const digits = "0123456789abcdef"
	id := []byte("00000000-0000-4000-8000-000000000000")
	bits := uint64(n) * 0x9e3779b97f4a7c15
	for _, at := range [...]int{0, 1, 2, 3, 4, 5, 6, 7, 28, 29, 30, 31, 32, 33, 34, 35} {
		id[at] = digits[bits&15]
		bits >>= 4
	}
	return string(id)
}

func addressOf(url string) string { return strings.TrimPrefix(url, "redis://") }

// pipelinedRival runs the baseline script through rueidis, which puts all waiting calls in one write.
func pipelinedRival(b *testing.B, server *redistest.Server, url string, crowd int, flushDelay time.Duration) rival {
	client, err := rueidis.NewClient(rueidis.ClientOption{
		InitAddress: []string{addressOf(url)}, DisableCache: true, MaxFlushDelay: flushDelay,
		RingScaleEachConn: 12, // room for every caller
	})
	require.NoError(b, err)
	b.Cleanup(client.Close)
	script := rueidis.NewLuaScript(singleSource)
	return rival{fmt.Sprint("one script a request, pipelined, flush delay ", flushDelay), func() float64 {
		resetSingle(server)
		rate, count := saturate(b, crowd, func(_ int, n int64) error {
			args := []string{uuidOf(n), numbered("key-", n), rand.Text()[:14]}
			reply, err := script.Exec(background, client, singleKeys, args).AsStrSlice()
			if err == nil && reply[0] != "ok" {
				return errors.New(reply[0])
			}
			return err
		})
		require.Equal(b, count, server.Client.LLen(background, "ranks").Val())
		return rate
	}}
}

func storeAt(b *testing.B, url string) *store.Store { return redistest.Open(b, url, store.Config{}) }

func BenchmarkIssue(b *testing.B) {
	for _, c := range []struct {
		crowd    int
		distance time.Duration
		target   float64
	}{
		{manyCallers, 0, 1.5},
		{manyCallers, time.Millisecond, 1.3},
		{manyCallers, 5 * time.Millisecond, 1.1},
		{callers, time.Millisecond, 1},
		{1, 0, 0.5},
	} {
		b.Run(fmt.Sprint(c.crowd, "at", c.distance), func(b *testing.B) {
			server := redistest.Start(b)
			url := urlAt(b, server, c.distance)
			wide := redis.NewClient(&redis.Options{Addr: addressOf(url), PoolSize: callers})
			defer func() { _ = wide.Close() }()
			rates := race(fmt.Sprintf("Issuing through the library, %d callers, Redis %v away", c.crowd, c.distance),
				issueRival(b, "firstcome", server, storeAt(b, url), c.crowd),
				pipelinedRival(b, server, url, c.crowd, 0),
				pipelinedRival(b, server, url, c.crowd, 20*time.Microsecond),
				singleRival(b, "one script a request, 256 connections", server, wide, c.crowd, unguarded))
			atLeast("against the best baseline", rates[0]/max(rates[1], rates[2], rates[3]), c.target)
		})
	}
}

// mixedRival spreads requests over four campaigns, and gives every caller a deadline of its own.
// If lined is set, someone waits for a fifth campaign meanwhile.
func mixedRival(b *testing.B, name string, server *redistest.Server, st *store.Store, lined bool) rival {
	names := [][]string{drop, {"second"}, {"third"}, {"fourth"}}
	return rival{name, func() float64 {
		issuer := newDrop(b, server, st, coupon.CampaignSpec{Stock: plenty})
		for _, name := range []string{"second", "third", "fourth", "held"} {
			_, _, err := issuer.CreateCampaign(background, name, coupon.CampaignSpec{Stock: plenty})
			require.NoError(b, err)
		}
		if lined {
			defer formLine(b, issuer, "held")()
		}
		contexts := make([]context.Context, manyCallers)
		for i := range contexts {
			ctx, cancel := context.WithTimeout(background, time.Minute+time.Duration(i)*time.Millisecond)
			defer cancel()
			contexts[i] = ctx
		}
		rate, _ := saturate(b, manyCallers, func(worker int, n int64) error {
			request := coupon.Request{User: uuidOf(n), Campaigns: names[n%4], IdempotencyKey: numbered("key-", n)}
			_, err := issuer.Issue(contexts[worker], request)
			return err
		})
		return rate
	}}
}

// formLine has a request wait for a campaign, until the result is called.
func formLine(b *testing.B, issuer *coupon.Issuer, campaign string) (end func()) {
	hold, err := issuer.Lock(background, coupon.LockRequest{Campaign: campaign})
	require.NoError(b, err)
	outcome := make(chan error)
	go func() {
		_, err := issuer.Issue(background, coupon.Request{User: "waiter", Campaigns: []string{campaign}})
		outcome <- err
	}()
	redistest.Eventually(b, "a line", func() bool {
		c, err := issuer.Campaign(background, campaign)
		return err == nil && c.Waiting == 1
	})
	return func() {
		require.NoError(b, issuer.Release(background, hold.ID))
		require.NoError(b, <-outcome)
	}
}

func BenchmarkMixedTraffic(b *testing.B) {
	server := redistest.Start(b)
	st := storeAt(b, urlAt(b, server, time.Millisecond))
	rates := raceOver(2**rounds, "Issuing, 2,048 callers, Redis 1ms away",
		issueRival(b, "one campaign, no deadlines", server, st, manyCallers),
		mixedRival(b, "four campaigns, mixed deadlines", server, st, false),
		mixedRival(b, "the same, with a line on a fifth", server, st, true))
	atLeast("rate kept with mixed traffic", rates[1], 0.9)
	fmt.Printf("  => rate kept with a line too: %.2f\n", rates[2])
}
