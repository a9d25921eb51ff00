package integration

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

func TestALeaseOutlivesTheDeathOfAHostThatAloneHadItsGrant(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Run("sentinel", func(t *testing.T) { loseGrantsWithAHost(t, newSentinel(t, redistest.Options{})) })
	t.Run("cluster", func(t *testing.T) { loseGrantsWithAHost(t, newCluster(t, redistest.Options{}, 1)) })
}

func loseGrantsWithAHost(t *testing.T, d *deployment) {
	ctx := t.Context()
	// No renewal comes within this TTL, so the holder must learn of the failover while it is idle.
	lockerAt := func(url string) *lock.Locker {
		st := redistest.OpenAsGiven(t, url, store.Config{MaxReplicas: store.NoReplicas})
		return must(lock.New(st, lock.Config{TTL: time.Hour}))
	}
	holder := lockerAt(d.url)
	require.NoError(t, must(holder.Acquire(ctx, "first")).Release(ctx))
	primary := d.primary("firstcome:{lock:default}:main")
	replicas := d.replicasOf(primary)
	d.awaitReplicas(primary, len(replicas))
	stallReplication(primary)
	lease := must(holder.Acquire(ctx, "lease"))
	hold := must(holder.Lock(ctx, lock.HoldRequest{Keys: []string{"hold"}}))

	neighbour := d.neighbourOf(primary)
	primary.Signal(syscall.SIGSTOP)
	neighbour.Signal(syscall.SIGSTOP)
	d.awaitPromotion(replicas)
	successor := replicas[slices.IndexFunc(replicas, isPrimary)]
	// The rival goes straight to the new primary, and so starts the grace as early as any process could.
	url := "redis+cluster://app:secret@" + successor.Addr()
	if d.sentinels != nil {
		d.awaitNaming(successor, neighbour)
		url = "redis://app:secret@" + successor.Addr()
	}
	rival := lockerAt(url)
	for _, key := range []string{"lease", "hold"} {
		var err error
		d.await("Redis to take new work", func() bool {
			_, err = rival.AcquireWith(ctx, lock.Request{Keys: []string{key}, NoWait: true})
			return !errors.Is(err, store.ErrUnavailable) && !errors.Is(err, store.ErrOutcomeUnknown)
		})
		require.ErrorIs(t, err, lock.ErrBusy, "%q has two holders", key)
	}
	require.NoError(t, context.Cause(lease.Context()))
	require.NoError(t, lease.Release(ctx))
	require.NoError(t, rival.Release(ctx, hold.ID))
}

// neighbourOf returns what may share a primary's host: another shard's
// replica, or the Sentinel from which the only client would hear of a failover.
func (d *deployment) neighbourOf(primary *redistest.Server) *redistest.Server {
	if d.sentinels == nil {
		return slices.DeleteFunc(d.nodesBut(d.replicasOf(primary)...), isPrimary)[0]
	}
	var found int
	d.await("a subscriber", func() bool {
		found = slices.IndexFunc(d.sentinels, func(sentinel *redistest.Server) bool {
			return strings.Contains(sentinel.Client.ClientList(d.t.Context()).Val(), "flags=P")
		})
		return found >= 0
	})
	return d.sentinels[found]
}

// awaitNaming waits until any Sentinel, but for one that is frozen, would send a client to a node.
func (d *deployment) awaitNaming(node, frozen *redistest.Server) {
	d.await("a Sentinel to name the new primary", func() bool {
		return slices.ContainsFunc(d.sentinels, func(sentinel *redistest.Server) bool {
			if sentinel == frozen {
				return false
			}
			named := must(sentinel.Do("sentinel", "get-master-addr-by-name", "main").StringSlice())
			return named[1] == strconv.Itoa(node.Port)
		})
	})
}
