package lock_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

const deadlinesKey = "firstcome:{lock:default}:deadlines"

func (p *process) redisNow() time.Time {
	return p.redis.Client.Time(p.t.Context()).Val().Truncate(time.Millisecond)
}

// onlyDeadline returns when the namespace's one lease lapses in Redis.
func (p *process) onlyDeadline() time.Time {
	p.t.Helper()
	leases := p.redis.Client.ZRangeWithScores(p.t.Context(), deadlinesKey, 0, -1).Val()
	require.Len(p.t, leases, 1)
	return time.UnixMilli(int64(leases[0].Score))
}

func (p *process) awaitSubscribers(count int) {
	p.t.Helper()
	redistest.Eventually(p.t, "the subscriptions", func() bool {
		return len(p.redis.Client.PubSubChannels(p.t.Context(), "*").Val()) == count
	})
}

func TestAHandedLeaseLastsItsTTL(t *testing.T) {
	t.Parallel()
	for _, ttl := range []time.Duration{2 * time.Second, 10 * time.Second, time.Hour} {
		// One key takes the shortcut, and two take the general steps.
		for _, keys := range [][]string{{"k"}, {"k", "l"}} {
			p := newProcess(t, lock.Config{})
			holder := p.take("k")
			waiter := p.another(lock.Config{TTL: ttl}).queue(t.Context(), keys...)
			p.awaitSubscribers(1)

			before := p.redisNow()
			p.release(holder)
			lease := p.granted(waiter)
			deadline := p.onlyDeadline()
			assert.WithinRange(t, deadline, before.Add(ttl), p.redisNow().Add(ttl), "%v on %v", ttl, keys)
			p.release(lease)
		}
	}
}

func TestAWaiterWhoseProcessHasDiedIsNotHandedItsTTL(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	holder, dead := p.take("k"), p.another(lock.Config{})
	waiter := dead.queue(t.Context(), "k")
	p.awaitSubscribers(1)
	dead.proxy.Freeze()
	dead.proxy.Cut()
	p.awaitSubscribers(0)

	p.release(holder)
	assert.LessOrEqual(t, p.status("k").TTL, 2500*time.Millisecond)
	dead.proxy.Thaw()
	p.release(p.granted(waiter))
}
