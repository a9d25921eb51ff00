//go:build unix

package inprocess

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, redistest.DriverGoroutines...) }

func newDirectory(t *testing.T) string { return filepath.Join(t.TempDir(), "appendonlydir") }

func copyOf(t *testing.T, dir string) string {
	copied := newDirectory(t)
	require.NoError(t, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

func configOf(dir string) config {
	return config{
		dir: dir, log: slog.New(slog.DiscardHandler), minGrowth: minGrowth, restartPause: time.Millisecond,
		sync: (*os.File).Sync,
	}
}

// running is an engine, and a client of it that never resends.
type running struct {
	*redis.Client
	server *Server
}

func run(t *testing.T, c config) running {
	server, err := start(t.Context(), c)
	require.NoError(t, err)
	options, err := redis.ParseURL(server.URL)
	require.NoError(t, err)
	options.MaxRetries = -1
	options.ReadTimeout = time.Minute
	r := running{Client: redis.NewClient(options), server: server}
	t.Cleanup(r.stop)
	return r
}

func (r running) stop() {
	_ = r.Close()
	_ = r.server.Close()
}

// inRedis opens a directory in a real Redis, which stops if any command of it fails.
func inRedis(t *testing.T, dir string, args ...string) *redistest.Server {
	return redistest.Start(t, append(args, "--dir", filepath.Dir(dir), "--appendonly", "yes", "--appendfsync", "always",
		"--aof-load-truncated", "no", "--propagation-error-behavior", "panic")...)
}

// contents describes every key, with its expiry time.
func contents(t *testing.T, client *redis.Client) map[string]string {
	ctx := t.Context()
	keys, err := client.Keys(ctx, "*").Result()
	require.NoError(t, err)
	all := map[string]string{}
	for _, key := range keys {
		if key == redistest.PrimaryRecord {
			continue
		}
		kind := client.Type(ctx, key).Val()
		var value string
		switch kind {
		case "string":
			value = client.Get(ctx, key).Val()
		case "hash":
			value = fmt.Sprint(client.HGetAll(ctx, key).Val())
		case "list":
			value = fmt.Sprint(client.LRange(ctx, key, 0, -1).Val())
		case "set":
			value = fmt.Sprint(slices.Sorted(slices.Values(client.SMembers(ctx, key).Val())))
		case "zset":
			value = fmt.Sprint(client.ZRangeWithScores(ctx, key, 0, -1).Val())
		case "stream":
			value = fmt.Sprint(client.Do(ctx, "xrange", key, "-", "+").Val())
		}
		all[key] = fmt.Sprintf("%s %q until %d", kind, value, client.Do(ctx, "pexpiretime", key).Val())
	}
	return all
}
