package store_test

import (
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func requireCount(t *testing.T, primary *redistest.Server, want string) {
	t.Helper()
	redistest.Eventually(t, "a count of "+want, func() bool {
		return primary.Client.HGet(t.Context(), redistest.PrimaryRecord, "acks").Val() == want
	})
}

func TestALoneRedisIsNeverAskedForAcks(t *testing.T) {
	server := redistest.StartDurable(t)
	s := openShop(t, server.URL(), store.Config{}).setUp()
	s.sell(3)
	require.NoError(t, s.lock())
	assert.Empty(t, server.Client.InfoMap(t.Context(), "commandstats").Item("Commandstats", "cmdstat_wait"))
}

func TestOnlyAnAdminLetsCouponsGoOnWithNoReplica(t *testing.T) {
	slowTest(t)
	primary := redistest.StartDurable(t)
	s := openShop(t, primary.URL(), store.Config{}).setUp()
	replica := primary.AddReplicas(t, 1)[0]
	requireCount(t, primary, "1")
	replica.Kill()

	newcomer := openShop(t, primary.URL(), store.Config{})
	assert.NoError(t, newcomer.lock(), "locks go on without")
	err := newcomer.issue()
	require.ErrorIs(t, err, store.ErrUnavailable, "though it has never seen the replica")
	assert.ErrorContains(t, err, "firstcome forget-replicas")
	assert.Error(t, newcomer.store.Ready(t.Context()))
	assert.Zero(t, must(s.coupons.Campaign(t.Context(), "a")).Issued)

	assert.Equal(t, 1, must(newcomer.store.ForgetReplicas(t.Context())))
	newcomer.sell(1)
	redistest.Eventually(t, "the other process to go on", func() bool { return s.issue() == nil })
	assert.Zero(t, must(newcomer.store.ForgetReplicas(t.Context())))
}

func TestOneStalledReplicaOfTwoCostsNoCallAndCountsAgainOnItsReturn(t *testing.T) {
	slowTest(t)
	primary := redistest.StartDurable(t)
	replicas := primary.AddReplicas(t, 2)
	s := openShop(t, primary.URL(), store.Config{}).setUp()
	requireCount(t, primary, "2")
	lease := must(s.locks.Acquire(t.Context(), "held"))

	replicas[0].Signal(syscall.SIGSTOP)
	s.sell(2)
	requireCount(t, primary, "1")
	assert.NoError(t, lease.Release(t.Context()))
	assert.EqualValues(t, 2, must(s.coupons.Campaign(t.Context(), "a")).Issued)

	replicas[0].Signal(syscall.SIGCONT)
	requireCount(t, primary, "2")
}

func TestWithBothReplicasStalledNothingIsReported(t *testing.T) {
	slowTest(t)
	primary := redistest.StartDurable(t)
	replicas := primary.AddReplicas(t, 2)
	s := openShop(t, primary.URL(), store.Config{}).setUp()
	for _, replica := range replicas {
		replica.Signal(syscall.SIGSTOP)
	}
	err := s.issue()
	require.True(t, errors.Is(err, store.ErrOutcomeUnknown) || errors.Is(err, store.ErrUnavailable), err)
	s.requireRefused(store.ErrUnavailable)

	replicas[1].Signal(syscall.SIGCONT)
	redistest.Eventually(t, "writes to go on", func() bool { return s.issue() == nil })
}

func TestMaxReplicasBoundsTheWait(t *testing.T) {
	slowTest(t)
	primary := redistest.StartDurable(t)
	replicas := primary.AddReplicas(t, 2)
	near := openShop(t, primary.URL(), store.Config{MaxReplicas: 1}).setUp()
	none := openShop(t, primary.URL(), store.Config{MaxReplicas: store.NoReplicas})
	replicas[0].Kill()
	near.sell(1)
	replicas[1].Kill()
	none.sell(1)
	requireCount(t, primary, "2")

	_, err := store.Open(t.Context(), primary.URL(), store.Config{Replicas: 2, MaxReplicas: 1})
	assert.ErrorIs(t, err, store.ErrInvalid)
}

func TestAFollowerThatNeverAcknowledgesIsNotCounted(t *testing.T) {
	slowTest(t)
	primary := redistest.StartDurable(t, "--repl-diskless-sync", "no")
	follower := exec.CommandContext(t.Context(), "redis-cli", "-p", strconv.Itoa(primary.Port), "--replica")
	redistest.DieWithParent(follower)
	require.NoError(t, follower.Start())
	t.Cleanup(func() { _ = follower.Wait() })
	redistest.Eventually(t, "it to be online", func() bool {
		return strings.Contains(primary.Info("Replication", "slave0"), "state=online")
	})
	openShop(t, primary.URL(), store.Config{}).setUp().sell(1)
	requireCount(t, primary, "0")
}

func TestTheCountStillFallsOnceEverySentinelHasBeenReplaced(t *testing.T) {
	slowTest(t)
	primary := redistest.StartDurable(t)
	replicas := primary.AddReplicas(t, 2)
	startSentinel := func() *redistest.Server {
		config := "sentinel monitor main 127.0.0.1 " + strconv.Itoa(primary.Port) + " 1\n"
		return redistest.StartWith(t, redistest.Options{Config: config, Args: []string{"--sentinel"}})
	}
	first := startSentinel()
	connections := first.Info("Stats", "total_connections_received")
	openShop(t, primary.URL(), store.Config{})
	redistest.Eventually(t, "the store to find the Sentinel, and ask it", func() bool {
		hasCome := first.Info("Stats", "total_connections_received") != connections
		return hasCome && first.Info("Clients", "connected_clients") == "1"
	})
	requireCount(t, primary, "2")

	first.Kill()
	startSentinel()
	replicas[0].Kill()
	requireCount(t, primary, "1")
}

func TestAReplicaThatHasJustComeDoesNotStandInForACountedOne(t *testing.T) {
	slowTest(t)
	primary := redistest.StartDurable(t)
	counted := primary.AddReplicas(t, 1)[0]
	// The proxy keeps the process from looking at the primary between the two changes.
	proxy := redistest.NewProxy(t, primary.Addr())
	s := openShop(t, proxy.URL(), store.Config{}).setUp()
	proxy.Freeze()
	primary.AddReplicas(t, 1)
	counted.Kill()
	created := make(chan error)
	go func() { created <- s.create() }()
	proxy.Thaw()

	require.NoError(t, <-created)
	// With nobody to ask, the write is reported once the count has fallen, and not on the newcomer's ack alone.
	record := primary.Client.HGetAll(t.Context(), redistest.PrimaryRecord).Val()
	assert.NotContains(t, record["counted"], counted.Addr())
	assert.Equal(t, "1", record["acks"])
}
