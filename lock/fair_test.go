package lock_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

func TestOneCallerTakesTwoRoundTrips(t *testing.T) {
	p := newProcess(t, lock.Config{TTL: time.Hour})
	p.release(p.take("warm"))
	before := p.proxy.Scripts.Load()
	lease := p.take("b", "a", "b")
	assert.Equal(t, []string{"a", "b"}, lease.Keys())
	assert.Positive(t, lease.Token("a"))
	assert.Less(t, lease.Token("b"), int64(1)<<53)
	assert.Zero(t, lease.Token("c"))
	p.release(lease, lease)
	assert.Equal(t, lock.ErrReleased, context.Cause(lease.Context()))
	assert.EqualValues(t, 2, p.proxy.Scripts.Load()-before)
	assert.Zero(t, p.proxy.Subscriptions.Load())
	p.clean()
}

func TestWaitersAreGrantedInArrivalOrder(t *testing.T) {
	for waiters, mute := range map[int]bool{500: false, 5: true} {
		t.Run(fmt.Sprint("messages lost ", mute), func(t *testing.T) {
			t.Parallel()
			p := newProcess(t, lock.Config{})
			processes := []*process{p, p.another(lock.Config{Owner: "second"})}
			p.proxy.Mute.Store(mute)
			holder := p.take("k")
			var queue []<-chan outcome
			for n := range waiters {
				queue = append(queue, processes[n%2].queue(t.Context(), "k"))
			}
			assert.Equal(t, "second", p.status("k").Queue[1].Owner)
			for _, done := range queue {
				p.release(holder)
				next := p.granted(done)
				require.Greater(t, next.Token("k"), holder.Token("k"))
				holder = next
			}
			p.release(holder)
			assert.EqualValues(t, 1, p.proxy.Subscriptions.Load())
			p.clean()
		})
	}
}

func TestTryAcquireNeitherJumpsNorKeepsPart(t *testing.T) {
	p := newProcess(t, lock.Config{})
	holder := p.take("b")
	waiting := p.queue(t.Context(), "b")
	_, err := p.TryAcquire(t.Context(), "a", "b")
	require.ErrorIs(t, err, lock.ErrBusy)
	assert.False(t, p.status("a").Held)

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	require.NoError(t, holder.Release(cancelled))
	_, err = p.TryAcquire(t.Context(), "b")
	require.ErrorIs(t, err, lock.ErrBusy)
	p.release(p.granted(waiting))
	p.clean()
}

func TestCancellingFreesEarlierKeysAtOnce(t *testing.T) {
	p := newProcess(t, lock.Config{})
	for _, busy := range []string{"a", "b", "c"} {
		holder := p.take(busy)
		ctx, cancel := context.WithCancel(t.Context())
		waiting := p.queue(ctx, busy, "a", "b", "c")
		assert.True(t, p.status("a").Held)
		cancel()
		err := (<-waiting).err
		require.ErrorIs(t, err, context.Canceled)
		assert.Equal(t, busy == "a", p.status("a").Held)
		p.release(holder)
		p.clean()
	}
}

func TestCancelRacingWithGrantLeavesNothing(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	var group sync.WaitGroup
	var won, gaveUp atomic.Int64
	for worker := range 50 {
		group.Go(func() {
			key, random := fmt.Sprint(worker), rand.New(rand.NewPCG(1, uint64(worker)))
			for range 200 {
				holder, err := p.Acquire(t.Context(), key)
				if !assert.NoError(t, err) {
					return
				}
				ctx, cancel := context.WithCancel(t.Context())
				time.AfterFunc(time.Duration(random.IntN(3000))*time.Microsecond, func() {
					assert.NoError(t, holder.Release(ctx))
				})
				time.AfterFunc(time.Duration(random.IntN(12000))*time.Microsecond, cancel)
				if lease, err := p.Acquire(ctx, key); err == nil {
					won.Add(1)
					assert.NoError(t, lease.Release(ctx))
				} else {
					gaveUp.Add(1)
					assert.ErrorIs(t, err, context.Canceled)
				}
				assert.NoError(t, holder.Release(ctx))
			}
		})
	}
	group.Wait()
	assert.Positive(t, won.Load())
	assert.Positive(t, gaveUp.Load())
	p.release(p.take("after the clean-up steps"))
	p.clean()
}

func TestEarlierKeysStayAliveDuringALongWait(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	short := p.another(lock.Config{TTL: 300 * time.Millisecond})
	holder := p.take("b")
	waiting := short.queue(t.Context(), "b", "a")
	token := p.status("a").Token
	time.Sleep(3 * time.Second) // past both its TTL and a heartbeat
	p.release(holder)
	lease := p.granted(waiting)
	assert.Equal(t, token, lease.Token("a"))
	assert.Equal(t, lease.Token("b"), p.status("b").Token)
	p.release(lease)
}

func TestThousandsOfWaitersDoNotStarveRenewals(t *testing.T) {
	redistest.SkipIfShort(t)
	p := newProcess(t, lock.Config{})
	keeper := take(t.Context(), t, p.with(lock.Config{TTL: 3 * time.Second}), "kept")
	var holders []*lock.Lease
	for n := range 1000 {
		holders = append(holders, p.take(fmt.Sprint(n)))
	}
	var group sync.WaitGroup
	for n := range 5000 {
		group.Go(func() {
			keys := []string{fmt.Sprint(n % 1000)}
			assert.NoError(t, p.Do(t.Context(), keys, func(context.Context, *lock.Lease) error {
				return nil
			}))
		})
	}
	time.Sleep(3 * time.Second) // the keeper's whole TTL
	p.release(holders...)
	group.Wait()
	p.release(keeper)
	p.clean()
}

func TestEveryCallReachingRedisTwiceChangesNothing(t *testing.T) {
	p := newProcess(t, lock.Config{})
	p.proxy.Inject(func([]byte) redistest.Fault { return redistest.Duplicate })
	outer := p.take("a")
	inner := take(outer.Context(), t, p.Locker, "a")
	assert.Equal(t, outer.Token("a"), inner.Token("a"))
	p.release(inner)
	assert.Equal(t, outer.Token("a"), p.status("a").Token)
	p.release(outer)
	p.clean()
}

func TestAWakeUpIsNoGrantAfterItsEntryHasExpired(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	paused := p.another(lock.Config{Owner: "paused", TTL: 3 * time.Second})
	holder := p.take("k")
	early := paused.queue(t.Context(), "k")
	second, third := p.queue(t.Context(), "k"), p.queue(t.Context(), "k")
	redistest.Eventually(t, "the subscription", func() bool { return paused.proxy.Subscriptions.Load() > 0 })
	paused.proxy.Freeze()
	p.release(holder)
	holder = p.granted(second)

	paused.proxy.Thaw()
	p.awaitQueue("k", 2)
	assert.Equal(t, "paused", p.status("k").Queue[0].Owner, "it rejoins under its original number")
	assert.Empty(t, early)
	p.release(holder)
	rejoined := p.granted(early)
	assert.Greater(t, rejoined.Token("k"), holder.Token("k"))
	p.release(rejoined)
	p.release(p.granted(third))
}

func TestACutOffHolderIsToldBeforeTheNextGrant(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	cut := p.another(lock.Config{TTL: time.Second})
	old := cut.take("k")
	cut.proxy.Freeze()
	fresh := p.take("k")
	require.ErrorIs(t, context.Cause(old.Context()), lock.ErrLost)
	assert.Greater(t, fresh.Token("k"), old.Token("k"))

	cut.proxy.Thaw()
	require.ErrorIs(t, old.Release(t.Context()), lock.ErrLost)
	assert.Equal(t, fresh.Token("k"), p.status("k").Token, "the old release leaves the new hold alone")
	p.release(fresh)
}

func TestAHoldSurvivesAShortCut(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	const ttl = 6 * time.Second
	p := newProcess(t, lock.Config{TTL: ttl})
	lease := p.take("k")
	var first time.Time
	resumed := make(chan struct{})
	p.proxy.Inject(func([]byte) redistest.Fault {
		if first.IsZero() {
			first = time.Now()
		}
		if time.Since(first) < ttl/3 {
			return redistest.DropCall
		}
		select {
		case resumed <- struct{}{}:
		default:
		}
		return redistest.Pass
	})
	for range 3 {
		select {
		case <-resumed:
		case <-lease.Context().Done():
			require.NoError(t, context.Cause(lease.Context()))
		}
	}
	assert.Equal(t, lease.Token("k"), p.status("k").Token)
	p.release(lease)
}

func TestDeletedStateIsALoss(t *testing.T) {
	for _, wipe := range [][]any{{"flushall"}, {"hdel", mainKey, "kk"}} {
		p := newProcess(t, lock.Config{TTL: time.Second})
		var token int64
		err := p.Do(t.Context(), []string{"k"}, func(ctx context.Context, lease *lock.Lease) error {
			token = lease.Token("k")
			p.redis.Do(wipe...)
			<-ctx.Done()
			return nil
		})
		require.ErrorIs(t, err, lock.ErrLost)
		next := p.take("k")
		assert.Greater(t, next.Token("k"), token)
		p.release(next)
	}
}

func TestAFailedReleaseStopsRenewing(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	flaky := p.another(lock.Config{TTL: time.Second})
	lease := flaky.take("k")
	flaky.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "release") {
			return redistest.DropCall
		}
		return redistest.Pass
	})
	require.ErrorIs(t, lease.Release(t.Context()), store.ErrOutcomeUnknown)
	p.release(p.take("k"))
	p.clean()
}

func TestFullMemoryStillRenewsAndHandsOff(t *testing.T) {
	p := newProcess(t, lock.Config{})
	hold, err := p.Lock(t.Context(), lock.HoldRequest{Keys: []string{"k"}})
	require.NoError(t, err)
	waiting := p.queue(t.Context(), "k")
	p.redis.Do("config", "set", "maxmemory", 1)
	_, err = p.Acquire(t.Context(), "other")
	require.ErrorIs(t, err, store.ErrUnavailable)
	_, err = p.Renew(t.Context(), hold.ID)
	require.NoError(t, err)
	require.NoError(t, p.Release(t.Context(), hold.ID))
	p.release(p.granted(waiting))
}

func TestDoReleasesAfterAnErrorOrAPanic(t *testing.T) {
	p := newProcess(t, lock.Config{})
	failure := errors.New("failed")
	assert.Equal(t, failure, p.Do(t.Context(), []string{"k"}, func(context.Context, *lock.Lease) error {
		return failure
	}))
	assert.Panics(t, func() {
		_ = p.Do(t.Context(), []string{"k"}, func(context.Context, *lock.Lease) error { panic("no") })
	})
	p.clean()
}

func TestClosingTheStoreEndsLeasesAndWaits(t *testing.T) {
	p := newProcess(t, lock.Config{})
	closing := p.another(lock.Config{})
	lease := closing.take("k")
	waiting := closing.queue(t.Context(), "k")
	require.NoError(t, closing.store.Close())
	lost(t, lease)
	require.ErrorIs(t, (<-waiting).err, store.ErrStoreClosed)
	assert.Zero(t, p.status("k").Waiting)
}

func TestBadInputHoldsNothing(t *testing.T) {
	p := newProcess(t, lock.Config{})
	atStart := p.proxy.Scripts.Load()
	var many []string
	for n := range 257 {
		many = append(many, fmt.Sprint(n))
	}
	for _, keys := range [][]string{nil, {"a", ""}, {strings.Repeat("k", 1025)}, {"a\x1e"}, many} {
		_, err := p.Acquire(t.Context(), keys...)
		require.ErrorIs(t, err, store.ErrInvalid)
		assert.ErrorContains(t, err, "keys")
	}
	for _, ttl := range []time.Duration{-1, time.Millisecond, 25 * time.Hour} {
		_, err := lock.New(p.store, lock.Config{TTL: ttl})
		assert.ErrorContains(t, err, "ttl must be between 100ms and 24h")
	}
	assert.Equal(t, atStart, p.proxy.Scripts.Load())
	p.release(p.take(many[1:]...))
	p.clean()
}

func TestACallerWhoseGrantArrivesAfterItsTTLWaitsAgain(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	slow := p.another(lock.Config{TTL: 200 * time.Millisecond})
	slow.release(take(t.Context(), t, slow.with(lock.Config{}), "warm"))
	calls := slow.proxy.Scripts.Load()
	slow.proxy.Inject(func([]byte) redistest.Fault { return redistest.DropReply })
	var token int64
	done := make(chan error, 1)
	go func() {
		done <- slow.Do(t.Context(), []string{"k"}, func(_ context.Context, lease *lock.Lease) error {
			token = lease.Token("k")
			return nil
		})
	}()
	redistest.Eventually(t, "the resend that follows the grant", func() bool {
		return slow.proxy.Scripts.Load() >= calls+2
	})
	holder := p.take("k")
	slow.proxy.Inject(nil)
	redistest.Eventually(t, "its new place", func() bool { return p.status("k").Waiting == 1 || len(done) > 0 })
	require.Empty(t, done, "it ended while another held the key")
	p.release(holder)
	// Its short lease can be lost on a busy machine, but it is never used beside the other.
	if err := <-done; !errors.Is(err, lock.ErrLost) {
		require.NoError(t, err)
		assert.Greater(t, token, holder.Token("k"))
	}
}
