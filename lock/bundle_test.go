package lock_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

const bundledTTL = 3 * time.Second

// takeBundled takes enough keys that their leases are renewed together, and returns once they all are.
func (p *process) takeBundled() []*lock.Lease {
	leases := make([]*lock.Lease, 600)
	for n := range leases {
		leases[n] = p.take(fmt.Sprint("k", n))
	}
	redistest.Eventually(p.t, "every lease to be in a bundle", func() bool {
		time.Sleep(50 * time.Millisecond)
		far := fmt.Sprint(p.redisNow().Add(time.Hour).UnixMilli())
		return p.redis.Client.ZCount(p.t.Context(), deadlinesKey, far, "+inf").Val() == int64(len(leases))
	})
	return leases
}

func holdBundled(t *testing.T) (*process, []*lock.Lease) {
	redistest.SkipIfShort(t)
	t.Parallel()
	p := newProcess(t, lock.Config{TTL: bundledTTL})
	return p, p.takeBundled()
}

func TestBundledLeasesSendNoStepsOfTheirOwn(t *testing.T) {
	p, leases := holdBundled(t)
	var together, alone atomic.Int64
	p.proxy.Rewrite(func(sent []string) []string {
		if slices.Contains(sent, "prolong") {
			together.Add(1)
		}
		if slices.Contains(sent, "renew") || slices.Contains(sent, "join") {
			alone.Add(1)
		}
		return sent
	})
	start := p.redisNow()
	redistest.Eventually(t, "eight TTLs", func() bool {
		time.Sleep(100 * time.Millisecond)
		return p.redisNow().Sub(start) > 8*bundledTTL
	})
	assert.Zero(t, alone.Load())
	assert.Less(t, together.Load(), int64(8*12), "a bundle is renewed at most ten times in a TTL")
	assert.LessOrEqual(t, p.status("k0").TTL, bundledTTL)
	p.release(leases...)
	p.clean()
}

func TestABundledKeyPassesOnWhenItsProcessDies(t *testing.T) {
	p, leases := holdBundled(t)
	other := p.another(lock.Config{})
	waiter := other.queue(t.Context(), "k599")
	p.proxy.Freeze()
	lease := other.granted(waiter)
	for _, each := range leases {
		require.Error(t, each.Context().Err(), "it was not told before its key passed on")
	}
	p.proxy.Thaw()
	other.release(lease)
}

func TestAReleaseThatNeverArrivesIsNotKeptAliveByTheBundle(t *testing.T) {
	p, leases := holdBundled(t)
	// The release becomes that of a lease which does not exist, and the first one fails.
	var releases atomic.Int64
	p.proxy.Rewrite(func(sent []string) []string {
		at := slices.Index(sent, "release")
		if at >= 0 && releases.Add(1) == 1 {
			return []string{"eval", "return {err = 'refused'}", "0"}
		}
		if at >= 0 {
			sent[at+1] = strings.Repeat("A", 26)
		}
		return sent
	})
	require.ErrorIs(t, leases[0].Release(t.Context()), store.ErrUnavailable)
	redistest.Eventually(t, "the key", func() bool { return !p.status("k0").Held })
	p.proxy.Rewrite(nil)
	p.release(leases[1:]...)
}

func TestBundledLeasesHearOfLostData(t *testing.T) {
	p, leases := holdBundled(t)
	p.redis.Do("flushall")
	for _, lease := range leases {
		lost(t, lease)
	}
}
