package lock_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

func TestLapsedHoldsAreSweptFasterThanTheyAreLeft(t *testing.T) {
	redistest.SkipIfShort(t)
	const left = 1500
	p := newProcess(t, lock.Config{})
	for n := range left {
		_, err := p.Lock(t.Context(), lock.HoldRequest{Keys: []string{fmt.Sprint("once", n)}, TTL: 2 * time.Second})
		require.NoError(t, err)
	}
	redistest.Eventually(t, "the last hold to lapse", func() bool {
		return p.status(fmt.Sprint("once", left-1)).Token == 0
	})
	for range left / 3 {
		p.release(p.take("other"))
	}
	p.clean()
}

func TestAKeyWithOnlyDeadWaitersBecomesFreeHoweverManyOthersHaveDied(t *testing.T) {
	redistest.SkipIfShort(t)
	p := newProcess(t, lock.Config{})
	dead := p.another(lock.Config{TTL: 2 * time.Second})
	for n := range 300 {
		dead.take(fmt.Sprint("other", n))
	}
	dead.take("k")
	var waiters []<-chan outcome
	ctx, cancel := context.WithCancel(t.Context())
	for range 5 {
		waiters = append(waiters, dead.queue(ctx, "k"))
	}
	dead.proxy.Freeze()
	var lease *lock.Lease
	redistest.Eventually(t, "the key", func() bool {
		lease, _ = p.TryAcquire(t.Context(), "k")
		return lease != nil
	})
	cancel()
	dead.proxy.Thaw()
	for _, done := range waiters {
		require.Error(t, (<-done).err)
	}
	p.release(lease)
}

// age makes every receipt and note of a release a day and an hour older.
func (p *process) age() {
	const sweep = "firstcome:{lock:default}:sweep"
	for _, field := range p.redis.Client.ZRange(p.t.Context(), sweep, 0, -1).Val() {
		p.redis.Do("zincrby", sweep, -(25 * time.Hour).Milliseconds(), field)
	}
}

func TestAHoldsIdempotencyKeyIsFreeAgainAfterADay(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	nightly := lock.HoldRequest{Keys: []string{"job"}, IdempotencyKey: "nightly"}
	first, err := p.Lock(t.Context(), nightly)
	require.NoError(t, err)
	require.NoError(t, p.Release(t.Context(), first.ID))
	_, err = p.Lock(t.Context(), nightly)
	require.ErrorIs(t, err, lock.ErrLost)

	p.age()
	second, err := p.Lock(t.Context(), nightly)
	require.NoError(t, err)
	require.False(t, second.Replayed)
}

func TestARefusedCallStillFreesExpiredReceiptsFromAFullRedis(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	for n := range 50 {
		hold, err := p.Lock(t.Context(), lock.HoldRequest{Keys: []string{"k"}, IdempotencyKey: fmt.Sprint(n)})
		require.NoError(t, err)
		require.NoError(t, p.Release(t.Context(), hold.ID))
	}
	p.age()
	p.redis.Do("config", "set", "maxmemory", "1")
	_, err := p.TryAcquire(t.Context(), "k")
	require.ErrorIs(t, err, store.ErrUnavailable)
	require.Zero(t, p.redis.Client.HLen(t.Context(), "firstcome:{lock:default}:temporary").Val())
}
