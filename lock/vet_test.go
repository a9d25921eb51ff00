package lock_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

const quorumKey = "firstcome:{quorum:default}:key:k"

func TestAQuorumRefusesANodeThatEvicts(t *testing.T) {
	t.Parallel()
	p := newPanel(t, 2)
	evicting := redistest.Start(t, "--maxmemory", "100mb", "--maxmemory-policy", "volatile-lru")
	p.nodes = append(p.nodes, evicting)
	redistest.Eventually(t, "the node to answer in time", func() bool {
		_, err := lock.NewQuorum(p.clients(), lock.QuorumConfig{})
		return err != nil && assert.ErrorContains(t, err, "volatile-lru")
	})

	evicting.Kill()
	locker := p.locker(0)
	evicting.Restart()
	p.nodes[0].Kill()
	redistest.Eventually(t, "the node to be refused its vote", func() bool {
		_, err := locker.TryAcquire(t.Context(), "k")
		require.ErrorIs(t, err, store.ErrUnavailable, "the dead node may come back")
		return strings.Contains(err.Error(), "volatile-lru")
	})
}

func TestAQuorumWhoseMajorityEvictsIsNoOutage(t *testing.T) {
	t.Parallel()
	p := newPanel(t, 1)
	for range 2 {
		evicting := redistest.Start(t, "--maxmemory", "100mb", "--maxmemory-policy", "volatile-lru")
		evicting.Kill()
		p.nodes = append(p.nodes, evicting)
	}
	locker := p.locker(0)
	p.nodes[1].Restart()
	p.nodes[2].Restart()
	redistest.Eventually(t, "both nodes to be refused", func() bool {
		_, err := locker.TryAcquire(t.Context(), "k")
		return errors.Is(err, store.ErrUnsupported) && !errors.Is(err, store.ErrUnavailable)
	})
}

func TestAQuorumTellsSentinelClientsApart(t *testing.T) {
	t.Parallel()
	p, config := newPanel(t, 3), ""
	for i, node := range p.nodes {
		config += fmt.Sprintf("sentinel monitor n%d 127.0.0.1 %d 1\n", i, node.Port)
	}
	sentinel := redistest.StartWith(t, redistest.Options{Config: config, Args: []string{"--sentinel"}})
	quorumOf := func(names ...string) (*lock.Locker, error) {
		var clients []*redis.Client
		for _, name := range names {
			options := &redis.FailoverOptions{MasterName: name, SentinelAddrs: []string{sentinel.Addr()}}
			client := redis.NewFailoverClient(options)
			t.Cleanup(func() { _ = client.Close() })
			require.NoError(t, client.Ping(t.Context()).Err())
			clients = append(clients, client)
		}
		return lock.NewQuorum(clients, lock.QuorumConfig{TTL: time.Minute})
	}
	locker, err := quorumOf("n0", "n1", "n2")
	require.NoError(t, err)
	lease := p.insist(locker, "k")
	assert.False(t, free(t, p.locker(time.Minute), "k"))
	require.NoError(t, lease.Release(t.Context()))

	redistest.Eventually(t, "the nodes to answer in time", func() bool {
		_, err := quorumOf("n0", "n1", "n0")
		return err != nil && assert.ErrorContains(t, err, "different primaries")
	})
}

func TestALeaseOnABareMajoritySpreadsAndOutlivesAnEmptyRestart(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	p := newPanel(t, 2)
	p.nodes = slices.Insert(p.nodes, 1, redistest.Start(t))
	p.nodes[1].Do("config", "set", "appendonly", "yes", "appendfsync", "always") // until it restarts
	holderOn := func(node int) string { return p.nodes[node].Client.Get(t.Context(), quorumKey).Val() }
	p.nodes[2].Do("set", quorumKey, "a rival that lost the race")
	lease := p.insist(p.locker(6*time.Second), "k")
	assert.Equal(t, "a rival that lost the race", holderOn(2))
	p.nodes[2].Do("del", quorumKey)
	redistest.Eventually(t, "the lease to spread", func() bool { return holderOn(2) == holderOn(0) })

	p.nodes[1].Restart()
	assert.False(t, free(t, p.locker(time.Minute), "k"))
	redistest.Eventually(t, "the lease to spread again", func() bool { return holderOn(1) == holderOn(0) })
	recorded, err := p.nodes[1].Do("get", "firstcome:{quorum:default}:token").Int64()
	require.NoError(t, err)
	assert.Equal(t, lease.Token("k"), recorded)
	require.NoError(t, lease.Release(t.Context()))
	assert.Empty(t, holderOn(0)+holderOn(1)+holderOn(2))
}
