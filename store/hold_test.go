package store_test

import (
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// shopOn is a shop on a client of the caller's own.
func shopOn(t *testing.T, options *redis.Options) (*shop, *redis.Client) {
	t.Helper()
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	st := must(store.New(t.Context(), client, store.Config{}))
	t.Cleanup(func() { _ = st.Close() })
	return &shop{
		t: t, store: st,
		coupons: must(coupon.New(st, coupon.Config{})),
		tickets: must(ticket.New(st, ticket.Config{})),
		locks:   must(lock.New(st, lock.Config{})),
	}, client
}

// When a host vanishes and its name moves, each dead connection would cost a survivor most of the grace.
func TestAnIdleProcessDropsItsSilentConnections(t *testing.T) {
	slowTest(t)
	server := redistest.StartDurable(t)
	proxy := redistest.NewProxy(t, server.Addr())
	s, client := shopOn(t, &redis.Options{Addr: proxy.Addr(), PoolSize: 50})
	s.setUp()
	var users sync.WaitGroup
	for range 50 {
		users.Go(func() { client.Do(t.Context(), "blpop", "none", 0.3) })
	}
	users.Wait()

	proxy.Freeze()
	defer proxy.Thaw()
	redistest.Eventually(t, "the pool to be emptied", func() bool { return client.PoolStats().IdleConns == 0 })
}

func TestOneConnectionAndTheDocumentedRulesAreEnoughOnAFullRedis(t *testing.T) {
	slowTest(t)
	server := redistest.StartDurable(t, "--user", "app", "on", ">secret", "~firstcome:*", "&firstcome:*",
		"+@read", "+@write", "+@scripting", "+@pubsub", "+@connection", "+@transaction", "-@dangerous",
		"+time", "+wait", "+info", "+config|get")
	replicas := server.AddReplicas(t, 2)
	s, _ := shopOn(t, &redis.Options{Addr: server.Addr(), Username: "app", Password: "secret", PoolSize: 1})
	s.setUp().sell(1)
	goBack := server.Snapshot()
	s.sell(1)
	lease := must(s.locks.Acquire(t.Context(), "held"))

	server.Do("config", "set", "maxmemory", 1)
	replicas[0].Kill()
	requireCount(t, server, "1")
	require.NoError(t, lease.Release(t.Context()))

	goBack()
	server.Do("config", "set", "maxmemory", 1, "repl-diskless-sync-delay", 0)
	redistest.Eventually(t, "the loss to be noted", func() bool {
		return server.Client.HExists(t.Context(), "firstcome:{ticket:s}:history", "stopped").Val()
	})
}

func TestCloseRefusesACrowdThatIsHeldAndNoneOfItRuns(t *testing.T) {
	slowTest(t)
	const crowd = 5000
	primary := redistest.StartDurable(t)
	s := openShop(t, primary.URL(), store.Config{}).setUp()
	replica := primary.AddReplicas(t, 1)[0]
	requireCount(t, primary, "1")
	replica.Kill()
	held := openShop(t, primary.URL(), store.Config{})
	var started, callers sync.WaitGroup
	started.Add(crowd)
	for range crowd {
		callers.Go(func() {
			started.Done()
			err := held.issue()
			assert.Error(t, err)
			assert.NotErrorIs(t, err, store.ErrOutcomeUnknown)
		})
	}
	started.Wait()
	require.NoError(t, held.store.Close())
	callers.Wait()
	assert.Zero(t, must(s.coupons.Campaign(t.Context(), "a")).Issued)
}
