package integration

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/fixture"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

var noRedis = []string{"PATH=/nonexistent"}

// private starts a server on its own Redis, in a directory short enough to hold the socket.
func private(t *testing.T) (server *apitest.Server, dir string) {
	t.Helper()
	bin := t.TempDir()
	require.NoError(t, os.Symlink(redistest.Binary(t), filepath.Join(bin, "redis-server")))
	dir, err := os.MkdirTemp("/tmp", "firstcome")
	require.NoError(t, err)
	t.Cleanup(func() {
		awaitNoRedis(t, dir)
		_ = os.RemoveAll(dir)
	})
	return apitest.Serve(t, []string{"PATH=" + bin}, "--data-dir", dir), dir
}

func awaitNoRedis(t *testing.T, dir string) {
	redistest.Eventually(t, "the private Redis to stop", func() bool {
		conn, err := net.Dial("unix", filepath.Join(dir, "redis.sock"))
		return err != nil || conn.Close() != nil
	})
}

func privatePID(t *testing.T, dir string) int {
	rdb := redis.NewClient(&redis.Options{Network: "unix", Addr: filepath.Join(dir, "redis.sock")})
	defer func() { _ = rdb.Close() }()
	pid, err := strconv.Atoi(rdb.InfoMap(t.Context(), "server").Item("Server", "process_id"))
	require.NoError(t, err)
	return pid
}

func TestKillingServerAndRedisLosesNothingAcknowledged(t *testing.T) {
	redistest.SkipIfShort(t)
	server, dir := private(t)
	c, pid := clientOf(t, server), privatePID(t, dir)
	createCampaign(t, c, "a", 1_000_000)
	const users = 3000
	var won winners
	var crash sync.Once
	inParallel(users, 64, func(i int) {
		result, err := c.Issue(t.Context(), ask(fmt.Sprint(i), "a"), client.WithKey("k"))
		if err == nil && won.add(t, result.Value.Coupons[0]) > users/3 {
			crash.Do(func() {
				server.Signal(syscall.SIGSTOP)
				assert.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
				server.Kill()
			})
		}
	})
	require.Less(t, won.count(), users)

	server.Restart()
	for _, acknowledged := range won.coupons {
		found, err := c.Coupon(t.Context(), acknowledged.Code)
		require.NoError(t, err)
		require.Equal(t, acknowledged, found)
	}
	inParallel(users, 64, func(i int) {
		if result, err := c.Issue(t.Context(), ask(fmt.Sprint(i), "a"), client.WithKey("k")); assert.NoError(t, err) {
			won.add(t, result.Value.Coupons[0])
		}
	})
	agree(t, c, "a", users, won.coupons)
}

func TestThePrivateRedisBelongsToOneServer(t *testing.T) {
	server, dir := private(t)
	c := clientOf(t, server)
	createCampaign(t, c, "a", 1)
	output, status := apitest.Run(t, nil, "serve", "--listen", "127.0.0.1:0", "--data-dir", dir)
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "another server is using the data directory")

	require.NoError(t, syscall.Kill(privatePID(t, dir), syscall.SIGKILL))
	server.Await("starting it again")
	awaitLine(t, c, "a", 0)

	server.Kill()
	awaitNoRedis(t, dir)
	output, status = apitest.Run(t, noRedis, "serve", "--listen", "127.0.0.1:0", "--data-dir", dir)
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "holds data")
}

func TestAWriteCutShortSurvivesTwoRestarts(t *testing.T) {
	server, dir := private(t)
	c := clientOf(t, server)
	createCampaign(t, c, "a", 9)
	for n, tail := range []string{
		"*3\r\n$3\r\nSET\r\n$1", "*1\r\n$5\r\nMULTI\r\n*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\nv\r\n", "",
	} {
		server.Signal(syscall.SIGTERM)
		require.Zero(t, server.Wait())
		logs, _ := filepath.Glob(filepath.Join(dir, "appendonlydir", "*.incr.aof"))
		content, err := os.ReadFile(logs[0])
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(logs[0], append(content, tail...), 0o600))
		server.Restart()
		result, err := c.Issue(t.Context(), ask("u", "a"))
		require.NoError(t, err)
		assert.EqualValues(t, n+1, result.Value.Coupons[0].Rank)
	}
}

func TestWithNoRedisInstalledARehearsalPasses(t *testing.T) {
	output, status := apitest.Run(t, noRedis, "rehearse", "--stock", "50", "--users", "200")
	assert.Zero(t, status, output)
	assert.Contains(t, output, "issued 50")
}

func TestOnThePrivateRedisAMigrationIsLoggedAndOurOwnSettingsAreNot(t *testing.T) {
	server, dir := private(t)
	assert.NotContains(t, server.Output(), "WARN")
	rdb := redis.NewClient(&redis.Options{Network: "unix", Addr: filepath.Join(dir, "redis.sock")})
	defer func() { _ = rdb.Close() }()
	fixture.All[0].Load(t, rdb)
	createCampaign(t, clientOf(t, server), "after the migration", 1)
	server.Await("migrated data of an earlier format")
	stop(t, server)
}

func TestAnEmptyRedisURLIsRefused(t *testing.T) {
	dir := newPath(t)
	env := []string{"FIRSTCOME_DATA_DIR=" + dir, "FIRSTCOME_LISTEN=127.0.0.1:0"}
	output, status := apitest.Run(t, env, "serve", "--redis", "")
	assert.Equal(t, 2, status)
	assert.Regexp(t, "--redis is empty; give it a URL.* or leave it out", output)

	env = append(env, "FIRSTCOME_REDIS=")
	for _, args := range [][]string{{"serve"}, {"serve", "--data-dir", dir}, {"backup", newPath(t)}, {"migrate"}} {
		output, status = apitest.Run(t, env, args...)
		assert.Equal(t, 2, status, args)
		assert.Regexp(t, "FIRSTCOME_REDIS is set, but empty; give it a URL.* or unset it", output)
	}
	assert.NoDirExists(t, dir)
	output, _ = apitest.Run(t, env, "migrate", "--data-dir", dir)
	assert.Contains(t, output, "holds no data", "a flag outranks the variable")
}

func TestADataDirectoryTooLongForASocketStillWorks(t *testing.T) {
	redistest.Binary(t)
	server := apitest.Serve(t, nil, "--data-dir", filepath.Join(t.TempDir(), strings.Repeat("long name ", 12)))
	createCampaign(t, clientOf(t, server), "a", 1)
	server.Signal(syscall.SIGINT)
	assert.Zero(t, server.Wait(), server.Output())
}
