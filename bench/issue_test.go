package bench

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

const plenty = 1_000_000_000

var (
	//go:embed single.lua
	singleSource string
	single       = redis.NewScript(singleSource)
	singleKeys   = []string{"campaign", "receipts", "users", "coupons", "ranks", "events"}
	background   = context.Background()
	drop         = []string{"drop"}
)

func resetSingle(server *redistest.Server) {
	server.Do("flushall")
	server.Do("hset", "campaign", "stock", plenty, "issued", 0, "limit", 1, "opens", 0, "closes", 0, "paused", 0)
}

func issueSingle(ctx context.Context, rdb redis.Scripter, user, key string) ([]string, error) {
	reply, err := single.Run(ctx, rdb, singleKeys, user, key, rand.Text()[:14]).StringSlice()
	if err == nil && reply[0] != "ok" {
		err = errors.New(reply[0])
	}
	return reply, err
}

// singleRival runs the baseline script, inside whatever guard puts around it.
func singleRival(
	b *testing.B, name string, server *redistest.Server, rdb redis.Scripter, crowd int, guard func(func() error) error,
) rival {
	return rival{name, func() float64 {
		resetSingle(server)
		rate, count := saturate(b, crowd, func(_ int, n int64) error {
			return guard(func() error {
				_, err := issueSingle(background, rdb, uuidOf(n), numbered("key-", n))
				return err
			})
		})
		require.Equal(b, count, server.Client.LLen(background, "ranks").Val())
		return rate
	}}
}

func unguarded(work func() error) error { return work() }

func underRedsync(rdb *redis.Client, options ...redsync.Option) func(func() error) error {
	locks := redsync.New(goredis.NewPool(rdb))
	return func(work func() error) error {
		mutex := locks.NewMutex("lock", append(options, redsync.WithTries(1<<30))...)
		if err := mutex.Lock(); err != nil {
			return err
		}
		err := work()
		_, unlockErr := mutex.Unlock()
		return errors.Join(err, unlockErr)
	}
}

// newDrop empties Redis and makes the campaign.
func newDrop(b *testing.B, server *redistest.Server, st *store.Store, spec coupon.CampaignSpec) *coupon.Issuer {
	server.Do("flushall")
	issuer, err := coupon.New(st, coupon.Config{})
	require.NoError(b, err)
	_, _, err = issuer.CreateCampaign(background, drop[0], spec)
	require.NoError(b, err)
	return issuer
}

func issueTo(issuer *coupon.Issuer) func(int, int64) error {
	return func(_ int, n int64) error {
		return issueAs(issuer, uuidOf(n), n)
	}
}

func issueAs(issuer *coupon.Issuer, user string, n int64) error {
	_, err := issuer.Issue(background, coupon.Request{User: user, Campaigns: drop, IdempotencyKey: numbered("key-", n)})
	return err
}

func audited(b *testing.B, issuer *coupon.Issuer, issued int64) {
	audit, err := issuer.Audit(background, drop[0])
	require.NoError(b, err)
	require.Empty(b, audit.Problems)
	c, err := issuer.Campaign(background, drop[0])
	require.NoError(b, err)
	require.Equal(b, issued, c.Issued)
}

func issueRival(b *testing.B, name string, server *redistest.Server, st *store.Store, crowd int) rival {
	return specRival(b, name, server, st, crowd, coupon.CampaignSpec{Stock: plenty})
}

func BenchmarkIssueUnderLock(b *testing.B) {
	server := redistest.Start(b)
	usual, wide := connect(b, server, 0), connect(b, server, callers)
	quick := underRedsync(wide, redsync.WithRetryDelay(50*time.Millisecond))
	rates := race("Issuing through the library, 256 callers",
		issueRival(b, "firstcome", server, server.Store(), callers),
		singleRival(b, "one script under redsync, default delay", server, usual, callers, underRedsync(usual)),
		singleRival(b, "one script under redsync, 50 ms delay", server, wide, callers, quick))
	atLeast("against redsync", rates[0]/slices.Max(rates[1:]), 25)
}

func BenchmarkDropSize(b *testing.B) {
	server := redistest.Start(b)
	st := server.Store()
	short := func(n int64) string { return numbered("user-", n) }
	fmt.Println("\nA drop of each size, then a million refusals")
	for _, c := range []struct {
		stock  int64
		userOf func(int64) string
		target float64
	}{{100_000, short, 350}, {1_000_000, short, 350}, {1_000_000, uuidOf, 443}} {
		issuer := newDrop(b, server, st, coupon.CampaignSpec{Stock: c.stock})
		empty := usedMemory(b, server)
		issue := func(_ int, n int64) error { return issueAs(issuer, c.userOf(n), n) }
		rate := repeat(b, callers, c.stock, issue)
		filled := usedMemory(b, server)
		refusals := repeat(b, callers, 1_000_000, func(worker int, n int64) error {
			if err := issue(worker, c.stock+n); !errors.Is(err, coupon.ErrSoldOut) {
				return fmt.Errorf("not sold out: %w", err)
			}
			return nil
		})
		fmt.Printf("  stock %9d, user ids of up to %d bytes: %7.0f issued/s, %7.0f refused/s\n",
			c.stock, len(c.userOf(c.stock)), rate, refusals)
		atMost("bytes a coupon", (filled-empty)/float64(c.stock), c.target)
		atMost("bytes a refusal", max(usedMemory(b, server)-filled, 0)/1e6, 0.1)
		audited(b, issuer, c.stock)
	}
}

func BenchmarkDrain(b *testing.B) {
	server := redistest.Start(b)
	fmt.Println("\nAfter a 1 s hold, with every caller asking again as soon as it is answered")
	for _, crowd := range []int{callers, 15_000} {
		issuer := newDrop(b, server, server.Store(), coupon.CampaignSpec{Stock: plenty})
		var drained atomic.Int64
		go func() {
			time.Sleep(100 * time.Millisecond)
			hold, err := issuer.Lock(background, coupon.LockRequest{Campaign: drop[0]})
			time.Sleep(time.Second)
			start := time.Now()
			for err = errors.Join(err, issuer.Release(background, hold.ID)); err == nil; time.Sleep(time.Millisecond) {
				var c coupon.Campaign
				if c, err = issuer.Campaign(background, drop[0]); err == nil && c.Waiting == 0 {
					break
				}
			}
			if err != nil {
				b.Error(err)
			}
			drained.Store(int64(time.Since(start)))
		}()
		_, count := drive(b, crowd, func(int64) bool { return drained.Load() == 0 }, issueTo(issuer))
		audited(b, issuer, count)
		atMost(fmt.Sprintf("seconds to drain, %d callers", crowd), time.Duration(drained.Load()).Seconds(), 2)
	}
}
