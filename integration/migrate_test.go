package integration

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

func startMigrate(t *testing.T, redisURL string) *apitest.Process {
	return apitest.Start(t, apitest.Command(nil, apitest.Binary(t), "migrate", "--redis", redisURL))
}

// killMigrateAfter kills `firstcome migrate` once Redis has run so many of its steps.
func killMigrateAfter(t *testing.T, server *redistest.Server, steps int64) {
	proxy := redistest.NewProxy(t, server.Addr())
	var seen atomic.Int64
	proxy.Inject(func(call []byte) redistest.Fault {
		if strings.Contains(string(call), "}:migrating:") && seen.Add(1) > steps {
			return redistest.DropCall
		}
		return redistest.Pass
	})
	process := startMigrate(t, proxy.URL())
	redistest.Eventually(t, "the steps", func() bool { return seen.Load() > steps })
	process.Kill()
}

func asideKeys(t *testing.T, server *redistest.Server) []string {
	return server.Client.Keys(t.Context(), "*}:migrating:*").Val()
}

func TestAFixtureOpensWholeAfterItsMigrationIsKilled(t *testing.T) {
	for _, f := range fixture.All {
		t.Run(f.Name, func(t *testing.T) {
			server := startWith(t, f)
			for _, steps := range []int64{4, 3, 5, 2} {
				killMigrateAfter(t, server, steps)
			}
			for len(asideKeys(t, server)) == 0 {
				killMigrateAfter(t, server, 1)
			}
			output := tool(t, 1, "backup", newPath(t), "--redis", server.URL())
			assert.Contains(t, output, "its migration has not finished; finish it with: firstcome migrate")
			useFixture(t, f, server.URL())
		})
	}
}

func TestAFixtureOpensWholeWhileTwoCommandsMigrateIt(t *testing.T) {
	server := startWith(t, fixture.Format2)
	first := startMigrate(t, server.URL())
	second := startMigrate(t, server.URL())
	useFixture(t, fixture.Format2, server.URL())
	assert.Zero(t, first.Wait(), first.Output())
	assert.Zero(t, second.Wait(), second.Output())
	assert.Empty(t, asideKeys(t, server))
	assert.Contains(t, tool(t, 0, "migrate", "--redis", server.URL()), ": 0 migrated,")
}

func TestAFixtureOpensWholeOnACluster(t *testing.T) {
	redistest.SkipIfShort(t)
	d := newCluster(t, redistest.Options{}, 0)
	cluster := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{d.nodes[0].Addr()}})
	defer func() { _ = cluster.Close() }()
	fixture.Format2.Load(t, cluster)
	assert.Contains(t, tool(t, 0, "migrate", "--redis", d.url, "--namespace", "v1-shop"), ": 1 migrated,")
	useFixture(t, fixture.Format2, d.url)
}

func TestAMigrationGoesOnThroughAFailover(t *testing.T) {
	redistest.SkipIfShort(t)
	const stem, records = "firstcome:{coupon:v1-shop}:", 300_000
	d := newSentinel(t, redistest.Options{})
	primary := d.nodes[0]
	fixture.Format2.Load(t, primary.Client)
	// One long script would have the Sentinels fail over too soon.
	const fill = "for n = ARGV[1], ARGV[1] + 999 do redis.call('HSET', KEYS[1], 'x' .. n, '1') end return 1"
	for first := 0; first < records; first += 1000 {
		primary.Do("eval", fill, 1, stem+"temporary", first)
	}
	d.settle()

	issuer := must(coupon.New(redistest.Open(t, d.url, store.Config{}), coupon.Config{Namespace: "v1-shop"}))
	isReadable := func() bool {
		_, err := issuer.Campaigns(t.Context(), coupon.CampaignQuery{})
		return err == nil
	}
	go isReadable()
	redistest.Eventually(t, "some pages", func() bool {
		left := primary.Client.HLen(t.Context(), stem+"migrating:temporary").Val()
		return left > 0 && left < records
	})
	d.failOver(primary)
	redistest.Eventually(t, "the migration", isReadable)
	d.settle() // the old primary restarts as one
	converted := d.primary(stem+"main").Client.HLen(t.Context(), stem+"temporary").Val()
	assert.Greater(t, converted, int64(records))
	useFixture(t, fixture.Format2, d.url)
}

func TestOnlyWhatIsMeantToStartsAMigration(t *testing.T) {
	server := startWith(t, fixture.Format2)
	server.Do("hset", "firstcome:{lock:old}:main", "meta", "1\x1f5")
	before := server.Data()

	output, _ := apitest.Run(t, nil, "doctor", "--redis", server.URL())
	assert.Contains(t, output, "firstcome migrate")
	assert.Contains(t, tool(t, 0, "backup", newPath(t), "--redis", server.URL()), "firstcome migrate")
	for _, command := range [][]string{{"show", "k"}, {"run", "k", "--", "true"}} {
		args := append([]string{"lock", command[0], "--redis", server.URL(), "--namespace", "old"}, command[1:]...)
		assert.Contains(t, tool(t, 69, args...), "firstcome migrate")
	}
	manual := redistest.Open(t, server.URL(), store.Config{ManualMigration: true})
	_, err := must(coupon.New(manual, coupon.Config{})).Campaigns(t.Context(), coupon.CampaignQuery{})
	require.ErrorIs(t, err, store.ErrUnsupported)
	assert.ErrorContains(t, err, "firstcome migrate")
	assert.Equal(t, before, server.Data())

	tool(t, 0, "migrate", "--redis", server.URL())
	output, _ = apitest.Run(t, nil, "doctor", "--redis", server.URL())
	assert.Contains(t, output, "no data needs a migration")
}

func TestARestoreMigratesOnlyWhatItRestores(t *testing.T) {
	const main = "firstcome:{lock:v1-leases}:main"
	from, file := redistest.StartDurable(t), newPath(t)
	from.Do("hset", main, "meta", "1\x1f5")
	tool(t, 0, "backup", file, "--redis", from.URL())

	// Locks with no lease are left out where the destination has that namespace, which may be in use.
	to := startWith(t, fixture.Format1)
	before := to.Data()
	require.Contains(t, before, main)
	tool(t, 0, "restore", file, "--redis", to.URL())
	assert.Equal(t, before[main], to.Data()[main])
}

func TestAMigrationThatCannotRunSaysWhyAndChangesNothing(t *testing.T) {
	server := startWith(t, fixture.Format1)
	issuer := must(coupon.New(server.Store(), coupon.Config{Namespace: "v1-shop"}))
	before := server.Data()

	server.Do("config", "set", "maxmemory", server.Info("Memory", "used_memory"))
	assert.Contains(t, tool(t, 69, "migrate", "--redis", server.URL()), "nothing was changed; raise maxmemory by")
	_, err := issuer.Campaigns(t.Context(), coupon.CampaignQuery{})
	require.ErrorIs(t, err, store.ErrUnsupported)
	assert.ErrorContains(t, err, "raise maxmemory by")
	assert.Equal(t, before, server.Data())

	server.Do("config", "set", "maxmemory", 0)
	server.Do("hset", "firstcome:{ticket:zebra}:main", "meta", "4\x1f")
	before = server.Data()
	assert.Contains(t, tool(t, 69, "migrate", "--redis", server.URL()),
		`a later release has stored the sequence "zebra"`)
	assert.Equal(t, before, server.Data())

	redistest.Eventually(t, "the same store to try again", func() bool {
		_, err := issuer.Campaigns(t.Context(), coupon.CampaignQuery{})
		return err == nil
	})
}

func TestCallsWaitForAMigrationAndADeadlineGoesOnRunning(t *testing.T) {
	server := redistest.StartDurable(t)
	server.Do("hset", "firstcome:{lock:default}:main", "meta", "1\x1f5")
	proxy := redistest.NewProxy(t, server.Addr())
	var held atomic.Bool
	held.Store(true)
	proxy.Inject(func(call []byte) redistest.Fault {
		if held.Load() && strings.Contains(string(call), "}:migrating:") {
			return redistest.DropCall
		}
		return redistest.Pass
	})
	locker := must(lock.New(redistest.Open(t, proxy.URL(), store.Config{}), lock.Config{}))

	acquired := make(chan struct{})
	go func() {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		inParallel(200, 200, func(n int) {
			lease, err := locker.Acquire(ctx, fmt.Sprint("key", n%20))
			if assert.NoError(t, err) {
				assert.NoError(t, lease.Release(ctx))
			}
		})
		close(acquired)
	}()
	hurried, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err := locker.Acquire(hurried, "other")
	require.Error(t, err)
	require.NotErrorIs(t, err, store.ErrOutcomeUnknown)
	held.Store(false)
	<-acquired
}

func TestADataDirectoryIsMigrated(t *testing.T) {
	old := startWith(t, fixture.Format1)
	dir := t.TempDir()
	assert.Contains(t, tool(t, 1, "migrate", "--data-dir", dir), "holds no data")

	old.Do("save")
	saved := filepath.Join(old.Client.ConfigGet(t.Context(), "dir").Val()["dir"], "dump.rdb")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "dump.rdb"), must(os.ReadFile(saved)), 0o600))
	assert.Contains(t, tool(t, 0, "migrate", "--data-dir", dir), " migrated, 0 up to date")
	assert.Contains(t, tool(t, 0, "migrate", "--data-dir", dir), ": 0 migrated,")
}
