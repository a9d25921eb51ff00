package migrate_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/migrate"
	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// The stems of the scopes that addCrowd makes.
const (
	crowdedCoupons = "firstcome:{coupon:crowded}:"
	crowdedLocks   = "firstcome:{lock:crowded}:"
)

// crowd is enough records for several pages.
const crowd = 1700

func record(fields ...string) string { return strings.Join(fields, "\x1f") }

// addCrowd stores, as format 2 does, receipts of redemptions, users' reservation keys, and leases in bundles.
func addCrowd(t testing.TB, client *redis.Client, size int) {
	ctx := t.Context()
	pipe := client.Pipeline()
	pipe.HSet(ctx, crowdedCoupons+"main", "meta", record("2", "", "", "7", "0", "0"), "g7", "sale")
	pipe.HSet(ctx, crowdedLocks+"main", "meta", record("2", "5"))
	for n := range size {
		id := fmt.Sprint("ID", n)
		receipt := "r7" + digest.Of(id)
		pipe.HSet(ctx, crowdedCoupons+"temporary", receipt, digest.Of("request"))
		pipe.ZAdd(ctx, crowdedCoupons+"sweep", redis.Z{Score: float64(5e12 + n), Member: receipt})
		pipe.HSet(ctx, crowdedCoupons+"reservations", " user"+id, digest.Of(id)+id+":,")

		bundle := fmt.Sprint("X", n%40)
		pipe.HSet(ctx, crowdedLocks+"main",
			"B"+bundle, record(fmt.Sprint(int64(4e12)+int64(n%40)), "1", "1"),
			"l"+id, record("key"+id, "5", "", "ab"+bundle, "channel", "owner", "", "10000", "5000000000000"))
	}
	pipe.PExpire(ctx, crowdedCoupons+"temporary", 48*time.Hour)
	_, err := pipe.Exec(ctx)
	require.NoError(t, err)
}

func startWith(t *testing.T, f fixture.Fixture, args ...string) *redistest.Server {
	server := redistest.Start(t, args...)
	f.Load(t, server.Client)
	addCrowd(t, server.Client, crowd)
	return server
}

// scopesOf returns the scopes that a server has, as reached through a client.
func scopesOf(t testing.TB, server *redistest.Server, client *redis.Client) (scopes []migrate.Scope) {
	keys := server.Client.Keys(t.Context(), "*}:main").Val()
	slices.Sort(keys)
	for _, key := range keys {
		kind, _, _ := strings.Cut(strings.TrimPrefix(key, "firstcome:{"), ":")
		scopes = append(scopes, migrate.Scope{Node: client, Kind: kind, Stem: strings.TrimSuffix(key, "main")})
	}
	require.NotEmpty(t, scopes)
	return scopes
}

func migrateAll(t testing.TB, server *redistest.Server) error {
	return migrate.Run(t.Context(), scopesOf(t, server, server.Client), nil)
}

// contents returns what each key holds, and whether it expires, in a form that does not depend on how it was written.
func contents(t *testing.T, server *redistest.Server) map[string]string {
	ctx, client := t.Context(), server.Client
	data := map[string]string{}
	for _, key := range client.Keys(ctx, "*").Val() {
		if strings.Contains(key, "}:batch:") {
			continue // these expire within the test
		}
		if key == redistest.PrimaryRecord {
			continue
		}
		data[key] = fmt.Sprint("expires: ", client.PTTL(ctx, key).Val() > 0, "\n")
		switch client.Type(ctx, key).Val() {
		case "hash":
			data[key] += fmt.Sprintf("%q", client.HGetAll(ctx, key).Val())
		case "zset":
			data[key] += fmt.Sprint(client.ZRangeWithScores(ctx, key, 0, -1).Val())
		case "stream":
			data[key] += fmt.Sprint(client.XRange(ctx, key, "-", "+").Val())
		default:
			data[key] += client.Get(ctx, key).Val()
		}
	}
	return data
}

// migratedContents is what an undisturbed migration makes of a fixture. The integration tests use such data.
func migratedContents(t *testing.T, f fixture.Fixture) map[string]string {
	server := startWith(t, f)
	require.NoError(t, migrateAll(t, server))
	return contents(t, server)
}

// requireContents names the first key that differs, as the whole is too long to read.
func requireContents(t *testing.T, want map[string]string, server *redistest.Server) {
	t.Helper()
	got := contents(t, server)
	require.ElementsMatch(t, slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got)))
	for key := range want {
		require.True(t, want[key] == got[key], "%s differs", key)
	}
}

var errKilled = errors.New("the process was killed")

// aroundScripts is a hook that has a function make each script call.
type aroundScripts func(call func() error) error

func (aroundScripts) DialHook(next redis.DialHook) redis.DialHook { return next }

func (aroundScripts) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (around aroundScripts) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if !strings.HasPrefix(cmd.Name(), "eval") {
			return next(ctx, cmd)
		}
		return around(func() error { return next(ctx, cmd) })
	}
}

// clientWith returns a new client, as another process has, whose script calls a function makes.
func clientWith(t *testing.T, server *redistest.Server, around aroundScripts) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: server.Addr(), ReadTimeout: time.Minute})
	t.Cleanup(func() { _ = client.Close() })
	client.AddHook(around)
	return client
}

// dieAfterwards lets a script run, and ends its process before the reply is read.
func dieAfterwards(call func() error) error {
	if err := call(); err != nil {
		return err
	}
	return errKilled
}
