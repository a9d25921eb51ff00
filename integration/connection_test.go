package integration

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// saved writes a file in a new directory, and returns its path.
func saved(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestARedisPasswordRotatesWithoutARestart(t *testing.T) {
	t.Parallel()
	node := redistest.StartWith(t, redistest.Options{Config: baseConfig})
	file := saved(t, "password", "\ufeffsecret\r\n")
	server := apitest.Serve(t, nil, "--redis", "redis://app@"+node.Addr(), "--redis-password-file", file)
	c := clientOf(t, server)
	createCampaign(t, c, "a", 9)

	check(os.WriteFile(file, []byte("next/pass word\n"), 0o600))
	node.Do("acl", "setuser", "app", "resetpass", ">next/pass word")
	node.Do("client", "kill", "user", "app")
	assert.EqualValues(t, 1, must(c.Issue(t.Context(), ask("u", "a"))).Value.Coupons[0].Rank)
	assert.NotContains(t, server.Output(), "pass word")
}

func TestAPrivateAuthorityAndAClientCertificate(t *testing.T) {
	t.Parallel()
	cert, key, trust := certificate(t)
	o := redistest.Options{TLS: trust, Config: fmt.Sprintf(
		"appendonly yes\nappendfsync always\n"+
			"tls-cert-file %s\ntls-key-file %s\ntls-ca-cert-file %[1]s\ntls-auth-clients no\n", cert, key)}
	node := redistest.StartWith(t, o)
	node.Do("config", "set", "tls-auth-clients", "yes")
	url := "rediss://" + node.Addr()
	for advice, args := range map[string][]string{
		"--redis-ca":           {"--redis", url},
		"--redis-cert":         {"--redis", url, "--redis-ca", cert},
		"starts with rediss":   {"--redis", node.URL()},
		"holds no PEM certifi": {"--redis", url, "--redis-ca", key},
	} {
		output, status := apitest.Run(t, nil, append([]string{"doctor"}, args...)...)
		assert.NotZero(t, status)
		assert.Contains(t, output, advice)
	}
	env := []string{"FIRSTCOME_REDIS_CA=" + cert, "FIRSTCOME_REDIS_CERT=" + cert, "FIRSTCOME_REDIS_KEY=" + key}
	createCampaign(t, clientOf(t, apitest.Serve(t, env, "--redis", url)), "a", 1)
}

// scriptCounter is a hook that counts scripts.
type scriptCounter struct{ atomic.Int64 }

func (*scriptCounter) DialHook(next redis.DialHook) redis.DialHook { return next }

func (c *scriptCounter) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		c.count(cmd)
		return next(ctx, cmd)
	}
}

func (c *scriptCounter) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		c.count(cmds...)
		return next(ctx, cmds)
	}
}

func (c *scriptCounter) count(cmds ...redis.Cmder) {
	for _, cmd := range cmds {
		if cmd.Name() == "evalsha" {
			c.Add(1)
		}
	}
}

func TestOnACluster(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	d := newCluster(t, redistest.Options{}, 0).expectNoFaults()

	t.Run("a plain URL is told the right one", func(t *testing.T) {
		for _, command := range [][]string{{"doctor"}, {"serve", "--listen", "127.0.0.1:0"}} {
			output, status := apitest.Run(t, nil, append(command, "--redis", d.nodes[1].URL())...)
			assert.NotZero(t, status)
			assert.Contains(t, output, "Use redis+cluster://"+d.nodes[1].Addr())
			assert.NotContains(t, output, "ACL")
		}
	})
	t.Run("hooks see scripts whenever they were added", func(t *testing.T) {
		for _, url := range []string{d.url, redistest.StartDurable(t).URL()} {
			client := must(redisenv.Client(url, redisenv.Files{}))
			var before, after scriptCounter
			client.AddHook(&before)
			st := must(store.New(t.Context(), client, store.Config{}))
			locker := must(lock.New(st, lock.Config{}))
			check(must(locker.TryAcquire(t.Context(), "k")).Release(t.Context()))
			early := before.Load()
			client.AddHook(&after)
			check(must(locker.TryAcquire(t.Context(), "k")).Release(t.Context()))
			check(st.Close())
			check(client.Close())
			assert.GreaterOrEqual(t, early, int64(2), url)
			assert.GreaterOrEqual(t, after.Load(), int64(2), url)
			assert.Equal(t, before.Load()-early, after.Load(), url)
		}
	})
	t.Run("every shard must take writes", func(t *testing.T) {
		st := redistest.Open(t, d.url, store.Config{})
		for _, node := range d.nodes {
			require.NoError(t, st.Ready(t.Context()))
			node.Do("config", "set", "min-replicas-to-write", 1)
			require.ErrorContains(t, st.Ready(t.Context()), "NOREPLICAS")
			node.Do("config", "set", "min-replicas-to-write", 0)
		}
	})
}

func TestOneTimeoutDropsEveryConnectionToAHostThatHasVanished(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	const pooled = 20
	node := redistest.StartDurable(t)
	vanishing := redistest.NewProxy(t, node.Addr())
	var address atomic.Value // what the name resolves to
	address.Store(vanishing.Addr())
	client := redis.NewClient(&redis.Options{
		Addr:     vanishing.Addr(),
		PoolSize: pooled,
		Dialer: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address.Load().(string))
		},
	})
	defer func() { _ = client.Close() }()
	st := must(store.New(t.Context(), client, store.Config{}))
	defer func() { _ = st.Close() }()
	var filling sync.WaitGroup
	for range pooled {
		filling.Go(func() { assert.NoError(t, client.BLPop(t.Context(), 0, "go").Err()) })
	}
	redistest.Eventually(t, "a full pool", func() bool {
		return node.Info("Clients", "blocked_clients") == fmt.Sprint(pooled)
	})
	for range pooled {
		node.Do("rpush", "go", 1)
	}
	filling.Wait()

	vanishing.Freeze()
	defer vanishing.Thaw()
	address.Store(node.Addr())
	locker := must(lock.New(st, lock.Config{}))
	failures := 0
	redistest.Eventually(t, "service to resume", func() bool {
		_, err := locker.Inspect(t.Context(), "k")
		if err != nil {
			failures++
		}
		return err == nil
	})
	assert.LessOrEqual(t, failures, 1)
}
