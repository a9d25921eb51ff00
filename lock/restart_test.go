package lock_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// newForgetfulPanel has three nodes that persist nothing.
func newForgetfulPanel(t *testing.T) *panel {
	return &panel{t: t, nodes: []*redistest.Server{redistest.Start(t), redistest.Start(t), redistest.Start(t)}}
}

// briefLocker has a MaxTTL that a test can wait out.
func (p *panel) briefLocker(ttl time.Duration) *lock.Locker {
	locker, err := lock.NewQuorum(p.clients(), lock.QuorumConfig{TTL: ttl, MaxTTL: ttl})
	require.NoError(p.t, err)
	return locker
}

func TestARollingRestartOfForgetfulNodesGivesNoSecondHolder(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	const ttl = 3 * time.Second
	p := newForgetfulPanel(t)
	rival := p.briefLocker(ttl)
	require.NoError(t, p.insist(rival, "other").Release(t.Context()), "it has seen these nodes vote")
	first := p.insist(p.briefLocker(ttl), "k")

	for _, node := range p.nodes {
		node.Restart()
	}
	redistest.Eventually(t, "the key to pass on", func() bool {
		second, err := rival.TryAcquire(t.Context(), "k")
		if err != nil {
			return false
		}
		require.Error(t, first.Context().Err(), "two hold the key")
		assert.Greater(t, second.Token("k"), first.Token("k"))
		return assert.NoError(t, second.Release(t.Context()))
	})
}

func TestAQuorumSaysWhyAndHowLongItsNodesHaveNoVote(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{
		"no file":       nil,
		"each second":   {"--appendonly", "yes"},
		"not rewriting": {"--appendonly", "yes", "--appendfsync", "always", "--no-appendfsync-on-rewrite", "yes"},
		"hidden":        {"--appendonly", "yes", "--appendfsync", "always", "--rename-command", "CONFIG", ""},
	} {
		p := newPanel(t, 1)
		p.nodes = append(p.nodes, redistest.Start(t, args...), redistest.Start(t, args...))
		locker, err := lock.NewQuorum(p.clients(), lock.QuorumConfig{TTL: time.Minute, MaxTTL: time.Hour})
		require.NoError(t, err)
		_, err = locker.TryAcquire(t.Context(), "k")
		require.ErrorIs(t, err, store.ErrUnavailable, name)
		assert.Regexp(t, `2 of 3 nodes .* sync every write.* (59m\d+s|1h0m\ds)`, err.Error(), name)
		assert.Empty(t, p.nodes[0].Client.Keys(t.Context(), "*:key:*").Val(), "the attempt leaves no lock")
	}
}

func TestANodeThatRestartsInOrderToSyncStillWaits(t *testing.T) {
	t.Parallel()
	p := newForgetfulPanel(t)
	locker := p.locker(time.Minute)
	_, err := locker.TryAcquire(t.Context(), "k")
	require.ErrorContains(t, err, "no vote")
	for _, node := range p.nodes {
		node.Restart()
		node.Do("config", "set", "appendonly", "yes", "appendfsync", "always")
	}
	_, err = locker.TryAcquire(t.Context(), "k")
	require.ErrorContains(t, err, "no vote")
}

func TestOneNodeWithoutAVoteStopsNothing(t *testing.T) {
	t.Parallel()
	p := newPanel(t, 2)
	p.nodes = append(p.nodes, redistest.Start(t))
	lease := p.insist(p.locker(time.Minute), "k")
	assert.False(t, free(t, p.locker(time.Minute), "k"))
	require.NoError(t, lease.Release(t.Context()))

	p.nodes[0].Restart()
	assert.True(t, free(t, p.locker(time.Minute), "k"), "a node that syncs votes at once")
	p.nodes[0].Kill()
	_, err := p.locker(time.Minute).TryAcquire(t.Context(), "k")
	require.ErrorIs(t, err, store.ErrUnavailable)
	assert.ErrorContains(t, err, "1 of 3 nodes")
}

func TestNodesThatHideTheirUptimeHaveNoVote(t *testing.T) {
	t.Parallel()
	p := newPanel(t, 3)
	locker := p.locker(time.Minute)
	for _, node := range p.nodes {
		node.Do("acl", "setuser", "default", "-info")
	}
	_, err := locker.TryAcquire(t.Context(), "k")
	require.ErrorIs(t, err, store.ErrUnsupported)
	assert.ErrorContains(t, err, "allow INFO")
}

func TestATTLPastMaxTTLIsRefused(t *testing.T) {
	t.Parallel()
	p := newPanel(t, 3)
	for _, config := range []lock.QuorumConfig{{TTL: time.Hour}, {MaxTTL: time.Second}, {MaxTTL: -time.Second}} {
		_, err := lock.NewQuorum(p.clients(), config)
		require.ErrorIs(t, err, store.ErrInvalid)
		assert.ErrorContains(t, err, "MaxTTL")
	}
	_, err := p.locker(0).AcquireWith(t.Context(), lock.Request{Keys: []string{"k"}, TTL: time.Hour})
	assert.ErrorIs(t, err, store.ErrInvalid)
}
