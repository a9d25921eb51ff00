package lock_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

type panel struct {
	t     *testing.T
	nodes []*redistest.Server
}

func newPanel(t *testing.T, size int) *panel {
	p := &panel{t: t}
	for range size {
		p.nodes = append(p.nodes, redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always"))
	}
	return p
}

// locker returns a quorum on clients with go-redis's defaults.
func (p *panel) locker(ttl time.Duration) *lock.Locker {
	locker, err := lock.NewQuorum(p.clients(), lock.QuorumConfig{TTL: ttl})
	require.NoError(p.t, err)
	return locker
}

func (p *panel) clients() (clients []*redis.Client) {
	for _, node := range p.nodes {
		client := redis.NewClient(&redis.Options{Addr: node.Addr()})
		p.t.Cleanup(func() { _ = client.Close() })
		clients = append(clients, client)
	}
	return clients
}

// insist takes keys through a locker with a short TTL, which gives each node too little time for a busy machine.
func (p *panel) insist(locker *lock.Locker, keys ...string) (lease *lock.Lease) {
	var err error
	redistest.Eventually(p.t, "a majority", func() bool {
		lease, err = locker.Acquire(p.t.Context(), keys...)
		return !errors.Is(err, store.ErrUnavailable)
	})
	require.NoError(p.t, err)
	return lease
}

func TestAQuorumExcludesWithAMinorityKilledAndHung(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	p := newPanel(t, 5)
	var group sync.WaitGroup
	var inside, last, entries atomic.Int64
	for worker := range 4 {
		locker := p.locker(0)
		group.Go(func() {
			for range 10 {
				keys := [][]string{{"a", "b"}, {"b", "a"}}[worker%2]
				assert.NoError(t, locker.Do(t.Context(), keys, func(_ context.Context, lease *lock.Lease) error {
					assert.EqualValues(t, 1, inside.Add(1))
					assert.Greater(t, lease.Token("a"), last.Swap(lease.Token("a")))
					if entries.Add(1) == 10 {
						p.nodes[0].Kill()
						p.nodes[1].Signal(syscall.SIGSTOP)
					}
					inside.Add(-1)
					return nil
				}))
			}
		})
	}
	group.Wait()
}

func TestQuorumTokensRiseWhenMajoritiesDiffer(t *testing.T) {
	t.Parallel()
	p := newPanel(t, 3)
	const ahead = int64(1) << 52 // as if this node's clock were far ahead
	p.nodes[0].Do("set", "firstcome:{quorum:default}:token", ahead)
	last := ahead
	for _, down := range []int{2, 0, 1} {
		p.nodes[down].Kill()
		lease := take(t.Context(), t, p.locker(0), "k")
		require.Greater(t, lease.Token("k"), last)
		last = lease.Token("k")
		require.NoError(t, lease.Release(t.Context()))
		p.nodes[down].Restart()
	}
}

func TestWithoutAMajorityAQuorumSaysSo(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	p := newPanel(t, 3)
	locker := p.locker(3 * time.Second)
	lease := p.insist(locker, "held")
	time.Sleep(3500 * time.Millisecond) // past the TTL
	require.NoError(t, lease.Context().Err())
	assert.False(t, free(t, p.locker(time.Minute), "held"))

	p.nodes[0].Kill()
	p.nodes[1].Signal(syscall.SIGSTOP)
	_, err := locker.Acquire(t.Context(), "k")
	require.ErrorIs(t, err, store.ErrUnavailable)
	require.ErrorContains(t, err, "no majority")
	lost(t, lease)
	require.ErrorIs(t, lease.Release(t.Context()), lock.ErrLost)

	for _, clients := range [][]*redis.Client{
		nil, {p.nodes[0].Client, p.nodes[1].Client}, {p.nodes[0].Client, p.nodes[1].Client, p.nodes[0].Client},
	} {
		_, err = lock.NewQuorum(clients, lock.QuorumConfig{})
		assert.ErrorIs(t, err, store.ErrInvalid)
	}
}

func TestALostQuorumLeaseStopsRenewingItsOtherKeys(t *testing.T) {
	t.Parallel()
	p := newPanel(t, 3)
	lease, patient := p.insist(p.locker(2*time.Second), "a", "b"), p.locker(time.Minute)
	for _, node := range p.nodes {
		node.Do("del", "firstcome:{quorum:default}:key:a")
	}
	lost(t, lease)
	redistest.Eventually(t, "b to expire", func() bool { return free(t, patient, "b") })
}

func TestAQuorumRefusesWhatAMajorityCannotKeep(t *testing.T) {
	locker := newPanel(t, 3).locker(time.Minute)
	for _, req := range []lock.Request{reader, permits(1, 2), {Keys: writer.Keys, MinHold: time.Second}} {
		_, err := locker.AcquireWith(t.Context(), req)
		require.ErrorContains(t, err, "only exclusive keys")
	}
	require.NoError(t, locker.Lead(t.Context(), "k", "me", func(ctx context.Context, _ int64) error {
		_, err := locker.TryAcquire(lock.Detach(ctx), "k")
		assert.ErrorContains(t, err, `"k" is held`)
		return nil
	}))
}
