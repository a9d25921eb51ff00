package integration

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/inprocess"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// expectCoupons checks that a server has these coupons of campaign "a", and that its audit passes.
func expectCoupons(t *testing.T, c *client.Client, acknowledged map[string]wire.Coupon) {
	t.Helper()
	stored := map[string]wire.Coupon{}
	for _, record := range collect(t, c.Coupons(t.Context(), "a", "")) {
		stored[record.User] = record
	}
	for user, coupon := range acknowledged {
		require.Equal(t, coupon, stored[user])
	}
	require.Equal(t, wire.Audit{OK: true, Checked: int64(len(stored)), Problems: []string{}},
		must(c.AuditCampaign(t.Context(), "a")))
}

// dropUntilKilled has a crowd ask for coupons, and kills the server once it has acknowledged so many in all.
func dropUntilKilled(t *testing.T, server *apitest.Server, won *winners, users *atomic.Int64, total int) {
	c := clientOf(t, server)
	var crowd sync.WaitGroup
	for range 32 {
		crowd.Go(func() {
			for {
				result, err := c.Issue(t.Context(), ask(fmt.Sprint(users.Add(1)), "a"), client.WithKey("k"))
				if err != nil {
					return
				}
				if won.add(t, result.Value.Coupons[0]) == total {
					server.Kill()
				}
			}
		})
	}
	crowd.Wait()
	require.GreaterOrEqual(t, won.count(), total, server.Output())
}

func TestWithNoRedisInstalledTwentyKillsLoseNothingAndRedisOpensTheData(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	dir := newPath(t)
	server := apitest.Serve(t, noRedis, "--data-dir", dir)
	createCampaign(t, clientOf(t, server), "a", 1_000_000)
	var won winners
	var users atomic.Int64
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		dropUntilKilled(t, server, &won, &users, won.count()+1+random.IntN(200))
		server.Restart()
		expectCoupons(t, clientOf(t, server), won.coupons)
	}
	server.Kill()

	server = apitest.Serve(t, onPath(t, map[string]string{"redis-server": realRedis}), "--data-dir", dir)
	require.Contains(t, server.Output(), "running a private Redis")
	c := clientOf(t, server)
	expectCoupons(t, c, won.coupons)
	inParallel(int(users.Load()), 32, func(i int) {
		result, err := c.Issue(t.Context(), ask(fmt.Sprint(i+1), "a"), client.WithKey("k"))
		if assert.NoError(t, err) {
			won.add(t, result.Value.Coupons[0])
		}
	})
	agree(t, c, "a", int(users.Load()), won.coupons)
	stop(t, server)

	agree(t, clientOf(t, apitest.Serve(t, noRedis, "--data-dir", dir)), "a", int(users.Load()), won.coupons)
}

// issueSome issues coupons of a new campaign "a".
func issueSome(t *testing.T, server *apitest.Server, count int) map[string]wire.Coupon {
	c := clientOf(t, server)
	createCampaign(t, c, "a", 1_000_000)
	var won winners
	for user := range count {
		won.add(t, must(c.Issue(t.Context(), ask(fmt.Sprint(user), "a"))).Value.Coupons[0])
	}
	return won.coupons
}

func lastIncrement(t *testing.T, dir string) string {
	paths := must(filepath.Glob(filepath.Join(dir, "appendonlydir", "*.incr.aof")))
	require.Len(t, paths, 1)
	return paths[0]
}

func TestWithNoRedisInstalledTheDataIsPrivateAndIsBackedUpAndRestored(t *testing.T) {
	t.Parallel()
	dir, file := newPath(t), newPath(t)
	server := apitest.Serve(t, noRedis, "--data-dir", dir)
	assert.Contains(t, server.Output(), "in-process engine that syncs every write")
	assert.NotContains(t, server.Output(), "WARN")
	won := issueSome(t, server, 5)
	expectPrivate(t, dir)
	assert.Contains(t, serveOnce(t, noRedis, "--data-dir", dir), "another server is using the data directory")

	output, status := apitest.Run(t, noRedis, "backup", file, "--data-dir", dir)
	require.Zero(t, status, output)
	other := redistest.StartDurable(t, "--appendonly", "yes", "--appendfsync", "always")
	for _, args := range [][]string{
		{"--data-dir", newPath(t)}, {"--data-dir", newPath(t), "--namespace", "default"}, {"--redis", other.URL()},
	} {
		output, status = apitest.Run(t, noRedis, append([]string{"restore", file}, args...)...)
		require.Zero(t, status, output)
		c := clientOf(t, apitest.Serve(t, noRedis, args[:2]...))
		assert.True(t, must(c.AcceptLoss(t.Context(), wire.AcceptLossRequest{})).Accepted)
		expectCoupons(t, c, won)
	}
}

func TestNeitherEngineOpensAJournalThatIsDamagedInTheMiddle(t *testing.T) {
	t.Parallel()
	dir := newPath(t)
	server := apitest.Serve(t, noRedis, "--data-dir", dir)
	code := issueSome(t, server, 5)["2"].Code
	server.Kill()
	path := lastIncrement(t, dir)
	damaged := strings.Replace(string(must(os.ReadFile(path))), code, strings.ToLower(code), 1)
	check(os.WriteFile(path, []byte(damaged), 0o600))
	for _, env := range [][]string{noRedis, onPath(t, map[string]string{"redis-server": realRedis})} {
		assert.Regexp(t, `incr.aof is damaged after byte \d+ .*restore a backup`, serveOnce(t, env, "--data-dir", dir))
	}
	assert.Equal(t, damaged, string(must(os.ReadFile(path))))
}

func TestATornWriteAfterALineThatStartsWithFileIsCutOffAndItsBackupRestores(t *testing.T) {
	t.Parallel()
	const stored = "*3\r\n$3\r\nSET\r\n$4\r\nfile\r\n$8\r\nfile.txt\r\n"
	const torn = "*1\r\n$5\r\nMULTI\r\n*1\r\n$8\r\nFLUSHALL\r\n*3\r\n$3\r\nSET\r\n$1"
	for _, env := range [][]string{noRedis, onPath(t, map[string]string{"redis-server": realRedis})} {
		dir, file, restored := newPath(t), newPath(t), newPath(t)
		server := apitest.Serve(t, env, "--data-dir", dir)
		won := issueSome(t, server, 3)
		stop(t, server)
		path := lastIncrement(t, dir)
		check(os.WriteFile(path, slices.Concat(must(os.ReadFile(path)), []byte(stored+torn)), 0o600))

		for _, args := range [][]string{
			{"backup", file, "--data-dir", dir}, {"restore", file, "--data-dir", restored},
			{"accept-loss", "--data-dir", restored},
		} {
			output, status := apitest.Run(t, env, args...)
			require.Zero(t, status, output)
		}
		copied := apitest.Serve(t, env, "--data-dir", restored)
		expectCoupons(t, clientOf(t, copied), won)
		stop(t, copied)

		for _, user := range []string{"after one restart", "after two"} {
			server.Restart()
			c := clientOf(t, server)
			won[user] = must(c.Issue(t.Context(), ask(user, "a"))).Value.Coupons[0]
			expectCoupons(t, c, won)
			stop(t, server)
		}
	}
}

func TestWithNoRedisInstalledAFullDiskStopsTheAnswersAndLosesNone(t *testing.T) {
	t.Parallel()
	dir := newPath(t)
	address := redistest.Loopback(redistest.FreePort(t))
	const limited = `ulimit -f 64; exec "$0" serve --listen "$1" --data-dir "$2"`
	process := apitest.Start(t, apitest.Command(noRedis, "/bin/sh", "-c", limited, apitest.Binary(t), address, dir))
	process.Await("serving")
	server := &apitest.Server{Process: process, URL: "http://" + address}
	won := issueSome(t, server, 1)
	c := clientOf(t, server)
	var asking sync.WaitGroup
	asking.Go(func() {
		for user := 1; user < 10_000; user++ {
			result, err := c.Issue(t.Context(), ask(fmt.Sprint(user), "a"))
			if err != nil {
				return
			}
			won[fmt.Sprint(user)] = result.Value.Coupons[0]
		}
	})
	server.Await("check the disk and its free space")
	assert.Contains(t, server.Output(), "file too large")
	assert.Equal(t, http.StatusOK, statusOf("GET", server.URL+"/healthz", ""))
	server.Kill()
	asking.Wait()
	expectCoupons(t, clientOf(t, apitest.Serve(t, noRedis, "--data-dir", dir)), won)
}

func TestWithNoRedisInstalledASnapshotIsRefused(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "dump.rdb"), []byte("REDIS0010"), 0o600))
	assert.Regexp(t, "holds data that Redis wrote.*install one", serveOnce(t, noRedis, "--data-dir", dir))
	assert.NoDirExists(t, filepath.Join(dir, "appendonlydir"))
}

func TestAFixtureIsMigratedWithNoRedisInstalledAndThenOpensWholeInRedis(t *testing.T) {
	t.Parallel()
	dir, f := t.TempDir(), fixture.All[0]
	engine := must(inprocess.Start(t.Context(), filepath.Join(dir, "appendonlydir"), slog.Default()))
	rdb := redis.NewClient(must(redis.ParseURL(engine.URL)))
	f.Load(t, rdb)
	check(errors.Join(rdb.Close(), engine.Close()))

	output, status := apitest.Run(t, noRedis, "migrate", "--data-dir", dir)
	require.Zero(t, status, output)
	require.Contains(t, output, "migrated")
	useFixture(t, f, redistest.Start(t, "--dir", dir, "--appendonly", "yes", "--appendfsync", "always").URL())
}
