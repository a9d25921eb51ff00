package integration

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

func inspect(t *testing.T, b build, key string) wire.Lock {
	t.Helper()
	state, err := b.InspectLock(t.Context(), key)
	require.NoError(t, err)
	return state
}

// fence is a resource that fails the test if a key has two holders, or if its token does not rise.
type fence struct {
	t      *testing.T
	mu     sync.Mutex
	held   map[string]bool
	tokens map[string]int64
}

func (f *fence) enter(lease wire.Lease, keys ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, key := range keys {
		assert.False(f.t, f.held[key], "%s has two holders", key)
		assert.Greater(f.t, lease.Tokens[key], f.tokens[key], "the token of %s", key)
		f.held[key] = true
		f.tokens[key] = lease.Tokens[key]
	}
}

func (f *fence) leave(keys ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, key := range keys {
		f.held[key] = false
	}
}

func mixedKeyHasOneHolder(t *testing.T, both builds) {
	const rounds, innerKey = 300, "z"
	keySets := [][]string{{"a"}, {"b"}, {"a", "b"}, {"c", "a"}, {"b", "c", innerKey}}
	ctx := t.Context()
	resource := &fence{t: t, held: map[string]bool{}, tokens: map[string]int64{}}
	var granted, nested shares

	// nest re-enters a key of the outer lease, and adds one.
	nest := func(n int, outer wire.Lease, held string) {
		own, other := both.pick(n)
		request := wire.LeaseRequest{Keys: []string{held, innerKey}, Parent: outer.ID, TTL: new(ample), Wait: ample}
		inner, err := own.AcquireLease(ctx, request)
		if !assert.NoError(t, err) {
			return
		}
		nested.add(n)
		resource.enter(inner.Value, innerKey)
		assert.Equal(t, outer.Tokens[held], inner.Value.Tokens[held])
		_, err = other.RenewLease(ctx, inner.Value.ID)
		assert.NoError(t, err)
		resource.leave(innerKey)
		assert.NoError(t, other.ReleaseLease(ctx, inner.Value.ID))
	}
	inParallel(rounds, 12, func(n int) {
		if t.Failed() {
			return // a key that was left held would make every later round wait
		}
		own, other := both.pick(n)
		keys := keySets[n%len(keySets)]
		lease, err := own.AcquireLease(ctx, wire.LeaseRequest{Keys: keys, TTL: new(ample), Wait: ample})
		if !assert.NoError(t, err) {
			return
		}
		granted.add(n)
		resource.enter(lease.Value, keys...)
		renewed, err := other.RenewLease(ctx, lease.Value.ID)
		assert.NoError(t, err)
		assert.Equal(t, lease.Value.Tokens, renewed.Tokens)
		if n%3 == 0 && !slices.Contains(keys, innerKey) {
			nest(n+1, lease.Value, keys[0])
		}
		resource.leave(keys...)
		releaser, _ := both.pick(n / 2)
		assert.NoError(t, releaser.ReleaseLease(ctx, lease.Value.ID))
	})
	granted.assertFair(t, "grants")
	nested.assertFair(t, "nested grants")
	for _, b := range both {
		assert.Empty(t, collect(t, b.HeldLocks(ctx)))
	}
}

func mixedQueueKeepsItsOrder(t *testing.T, both builds) {
	const waiters = 8
	both.bothWays(t, func(t *testing.T, holder, other build) {
		key := "queue-" + holder.name
		lease, err := holder.AcquireLease(t.Context(), wire.LeaseRequest{Keys: []string{key}, TTL: new(ample)})
		require.NoError(t, err)
		_, err = other.AcquireLease(t.Context(), wire.LeaseRequest{Keys: []string{key}})
		require.ErrorIs(t, err, client.ErrBusy)

		var tokens [waiters]int64
		group := waitingGroup(t)
		for n := range waiters {
			// Two in a row use each build, so that a key passes both within a build and across.
			waiter, watcher := builds{other, holder}.pick((n + 1) / 2)
			group.Go(func() {
				request := wire.LeaseRequest{Keys: []string{key}, Owner: fmt.Sprint(n), TTL: new(ample), Wait: ample}
				result, err := waiter.AcquireLease(t.Context(), request)
				if assert.NoError(t, err) {
					tokens[n] = result.Value.Tokens[key]
					assert.NoError(t, waiter.ReleaseLease(t.Context(), result.Value.ID))
				}
			})
			redistest.Eventually(t, "the queue", func() bool { return inspect(t, watcher, key).Waiting == int64(n+1) })
			assert.Equal(t, fmt.Sprint(n), inspect(t, watcher, key).Queue[n].Owner)
		}
		require.NoError(t, holder.ReleaseLease(t.Context(), lease.Value.ID))
		group.Wait()
		assert.Greater(t, tokens[0], lease.Value.Tokens[key])
		assert.IsIncreasing(t, tokens[:])
	})
}

func mixedLeasesNest(t *testing.T, both builds) {
	both.bothWays(t, func(t *testing.T, first, second build) {
		ctx := t.Context()
		early, middle, late := first.name+"-1", first.name+"-2", first.name+"-3"
		outer, err := first.AcquireLease(ctx, wire.LeaseRequest{Keys: []string{middle}, TTL: new(ample)})
		require.NoError(t, err)
		parent := outer.Value.ID
		_, err = second.AcquireLease(ctx, wire.LeaseRequest{Keys: []string{early}, Parent: parent})
		require.ErrorIs(t, err, client.ErrOrder)
		request := wire.LeaseRequest{Keys: []string{middle, late}, Parent: parent, TTL: new(ample)}
		inner, err := second.AcquireLease(ctx, request)
		require.NoError(t, err)
		assert.Equal(t, outer.Value.Tokens[middle], inner.Value.Tokens[middle])
		assert.Equal(t, inner.Value.Tokens[late], inspect(t, first, late).Token)

		require.NoError(t, first.ReleaseLease(ctx, inner.Value.ID))
		assert.True(t, inspect(t, second, middle).Held)
		assert.False(t, inspect(t, second, late).Held)
		require.NoError(t, second.ReleaseLease(ctx, parent))
		assert.False(t, inspect(t, first, middle).Held)
		_, err = first.RenewLease(ctx, parent)
		assert.ErrorIs(t, err, client.ErrLost)
	})
}

// The release knows nothing of how this build keeps many leases, or any waiter, alive.
func releaseRespectsWhatItCannotRead(t *testing.T, server *redistest.Server, release *client.Client) {
	const ttl = 3 * time.Second
	ctx, locks := t.Context(), must(lock.New(server.Store(), lock.Config{TTL: ttl}))
	leases := make([]*lock.Lease, 400)
	for n := range leases {
		leases[n] = must(locks.Acquire(ctx, fmt.Sprint("bundled", n)))
	}
	held := must(release.AcquireLease(ctx, wire.LeaseRequest{Keys: []string{"awaited"}, TTL: new(ample)})).Value
	group := waitingGroup(t)
	group.Go(func() {
		assert.NoError(t, locks.Do(ctx, []string{"awaited"}, func(context.Context, *lock.Lease) error { return nil }))
	})
	time.Sleep(2*ttl + time.Second) // past every deadline that the release itself would have given

	for n := range leases {
		_, err := release.AcquireLease(ctx, wire.LeaseRequest{Keys: []string{fmt.Sprint("bundled", n)}})
		require.ErrorIs(t, err, client.ErrBusy)
	}
	assert.EqualValues(t, 1, must(release.InspectLock(ctx, "awaited")).Waiting)
	require.NoError(t, release.ReleaseLease(ctx, held.ID))
	group.Wait()
	for _, lease := range leases {
		require.NoError(t, lease.Release(ctx))
	}
}
