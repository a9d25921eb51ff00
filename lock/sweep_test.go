package lock_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

func TestLapsedHoldsAreSweptFasterThanTheyAreLeft(t *testing.T) {
	redistest.SkipIfShort(t)
	const left = 1500
	p := newProcess(t, lock.Config{})
	for n := range left {
		_, err := p.Lock(t.Context(), lock.HoldRequest{Keys: []string{fmt.Sprint("once", n)}, TTL: 2 * time.Second})
		require.NoError(t, err)
	}
	redistest.Eventually(t, "the last hold to lapse", func() bool { return p.status(fmt.Sprint("once", left-1)).Token == 0 })
	for range left / 3 {
		p.release(p.take("other"))
	}
	p.clean()
}

func TestAKeyWithOnlyDeadWaitersIsFreeHoweverManyOthersHaveDied(t *testing.T) {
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
	redistest.Eventually(t, "every lease to lapse", func() bool {
		now := p.redis.Client.Time(t.Context()).Val().UnixMilli()
		return p.redis.Client.ZCount(t.Context(), "firstcome:{lock:default}:deadlines", fmt.Sprint(now), "+inf").Val() == 0
	})
	lease, err := p.TryAcquire(t.Context(), "k")
	require.NoError(t, err)
	cancel()
	dead.proxy.Thaw()
	for _, done := range waiters {
		require.Error(t, (<-done).err)
	}
	p.release(lease)
}
