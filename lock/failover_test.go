package lock_test

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// replicated is a process whose Redis has a replica, and whose user may not use channels.
type replicated struct {
	*process
	replica *redistest.Server
	address atomic.Pointer[string]
}

func newReplicated(t *testing.T, config lock.Config) *replicated {
	redistest.SkipIfShort(t)
	t.Parallel()
	primary := redistest.Start(t, "--repl-diskless-sync-delay", "0")
	r := &replicated{
		process: &process{t: t, redis: primary, proxy: redistest.NewProxy(t, primary.Addr())},
		replica: redistest.Start(t, "--replicaof", "127.0.0.1", fmt.Sprint(primary.Port)),
	}
	for _, server := range []*redistest.Server{primary, r.replica} {
		server.Do("acl", "setuser", "deaf", "on", ">password", "~*", "resetchannels", "+@all", "-@dangerous")
	}
	r.awaitReplica()

	r.address.Store(new(r.proxy.Addr()))
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, *r.address.Load())
	}
	options := &redis.Options{Addr: r.proxy.Addr(), Dialer: dial, Username: "deaf", Password: "password"}
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	var err error
	r.store, err = store.New(t.Context(), client, store.Config{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = r.store.Close() })
	r.Locker = r.with(config)
	return r
}

func (r *replicated) awaitReplica() {
	count := r.redis.Do("incr", "replicated").Val()
	redistest.Eventually(r.t, "the replica", func() bool {
		return r.replica.Client.Get(r.t.Context(), "replicated").Val() == fmt.Sprint(count)
	})
}

// stopReplication promotes the replica. What the primary does from here on is lost when it fails.
func (r *replicated) stopReplication() {
	r.awaitReplica()
	r.replica.Do("replicaof", "no", "one")
}

func (r *replicated) failOver() { r.failOverTo(r.replica.Addr()) }

// failOverTo takes an address that leads to the replica.
func (r *replicated) failOverTo(address string) {
	r.address.Store(&address)
	r.redis.Kill()
	r.proxy.Cut()
	r.redis = r.replica
}

// awaitSteps returns once the primary has been sent so many more steps of a kind.
func (r *replicated) awaitSteps(step string, count int64) {
	var seen atomic.Int64
	r.proxy.Watch(func(sent []string) {
		if slices.Contains(sent, step) {
			seen.Add(1)
		}
	})
	redistest.Eventually(r.t, step, func() bool { return seen.Load() >= count })
}

func (r *replicated) queueAs(ctx context.Context, owner string) <-chan outcome {
	other := *r.process
	other.Locker = r.with(lock.Config{Owner: owner, TTL: time.Hour})
	return other.queue(ctx, "k")
}

func (r *replicated) awaitOwnersInQueue(want ...string) {
	redistest.Eventually(r.t, fmt.Sprint("the queue to be ", want), func() bool {
		status, _ := r.Inspect(r.t.Context(), "k")
		return slices.EqualFunc(status.Queue, want, func(w lock.Waiter, owner string) bool { return w.Owner == owner })
	})
}

func TestTheHeartbeatRepairsTheQueueThatAFailoverLeaves(t *testing.T) {
	for name, losesHeartbeats := range map[string]bool{"heartbeats lost": true, "only steps lost": false} {
		t.Run(name, func(t *testing.T) {
			r := newReplicated(t, lock.Config{TTL: time.Hour})
			holder := r.take("k")
			leaving, leave := context.WithCancel(t.Context())
			gone, kept := r.queueAs(leaving, "gone"), r.queueAs(t.Context(), "kept")
			r.awaitSteps("beat", 2)
			failed := make(chan struct{})
			if !losesHeartbeats {
				r.proxy.Rewrite(func(sent []string) []string {
					if slices.Contains(sent, "beat") {
						<-failed
					}
					return sent
				})
			}

			r.stopReplication()
			leave()
			require.ErrorIs(t, (<-gone).err, lock.ErrBusy)
			forgotten := r.queueAs(t.Context(), "forgotten")
			if losesHeartbeats {
				r.awaitSteps("beat", 3) // by when both changes have been checked
			}
			r.failOver()
			close(failed)

			r.awaitOwnersInQueue("kept", "forgotten")
			r.release(holder)
			r.release(r.granted(kept))
			r.release(r.granted(forgotten))
		})
	}
}

func TestABundleDoesNotKeepALeaseWhoseReleaseAFailoverLost(t *testing.T) {
	r := newReplicated(t, lock.Config{TTL: bundledTTL})
	leases := r.takeBundled()
	r.stopReplication()
	r.release(leases[0])
	r.failOver()
	failedOver := time.Now()

	redistest.Eventually(t, "the key", func() bool {
		status, err := r.Inspect(t.Context(), "k0")
		return err == nil && !status.Held
	})
	freedAfter := time.Since(failedOver)
	for n, lease := range leases[1:] {
		err := lease.Release(t.Context())
		assert.NoError(t, err, "k%d, %v after the failover; k0 was free after %v", n+1, time.Since(failedOver),
			freedAfter)
	}
}

func TestAQueueIsRepairedBeforeItMovesAgainAfterAnOutage(t *testing.T) {
	r := newReplicated(t, lock.Config{TTL: time.Hour})
	holder := r.take("k")
	leaving, leave := context.WithCancel(t.Context())
	gone, kept := r.queueAs(leaving, "gone"), r.queueAs(t.Context(), "kept")
	r.awaitSteps("beat", 2)
	r.stopReplication()
	leave()
	require.ErrorIs(t, (<-gone).err, lock.ErrBusy)
	r.awaitSteps("beat", 4) // by when the replica has heard nothing for as long as an outage

	// The key is free before the new primary gets a heartbeat.
	direct := redistest.NewProxy(t, r.replica.Addr())
	direct.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "beat") {
			return redistest.DropCall
		}
		return redistest.Pass
	})
	r.failOverTo(direct.Addr())
	r.release(holder)
	direct.Inject(nil)

	select {
	case result := <-kept:
		require.NoError(t, result.err)
		r.release(result.lease)
	case <-time.After(15 * time.Second):
		t.Fatalf("the key went to a caller that had gone: %+v", r.status("k"))
	}
}

func TestAWaiterThatNeverHeardOfItsPlaceIsRemovedThoughItsAbandoningWasLost(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{TTL: time.Hour})
	holder := p.take("k")
	kept := p.queue(t.Context(), "k")
	p.proxy.Rewrite(func(sent []string) []string {
		if at := slices.Index(sent, "abandon"); at >= 0 {
			sent[at+1] = strings.Repeat("A", 26) // it is answered and changes nothing, as if a failover had lost it
		}
		return sent
	})
	p.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "arrive") {
			return redistest.DropReply
		}
		return redistest.Pass
	})
	leaving, leave := context.WithCancel(t.Context())
	gone := p.queue(leaving, "k")
	leave()
	require.ErrorIs(t, (<-gone).err, store.ErrOutcomeUnknown)
	p.proxy.Inject(nil)

	p.awaitQueue("k", 1)
	p.release(holder)
	p.release(p.granted(kept))
}
