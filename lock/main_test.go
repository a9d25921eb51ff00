package lock_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, redistest.DriverGoroutines...) }

// process is a locker with its own store, behind a proxy that passes everything until told otherwise.
type process struct {
	*lock.Locker
	t     *testing.T
	redis *redistest.Server
	proxy *redistest.Proxy
	store *store.Store
}

func newProcess(t *testing.T, config lock.Config) *process {
	t.Helper()
	return (&process{t: t, redis: redistest.Start(t)}).another(config)
}

func (p *process) another(config lock.Config) *process {
	other := &process{t: p.t, redis: p.redis, proxy: redistest.NewProxy(p.t, p.redis.Addr())}
	other.store = redistest.Open(p.t, other.proxy.URL()+"?pool_size=10", store.Config{})
	other.Locker = other.with(config)
	return other
}

// with returns another locker on the same store.
func (p *process) with(config lock.Config) *lock.Locker {
	locker, err := lock.New(p.store, config)
	require.NoError(p.t, err)
	return locker
}

func take(ctx context.Context, t *testing.T, locker *lock.Locker, keys ...string) *lock.Lease {
	t.Helper()
	lease, err := locker.Acquire(ctx, keys...)
	require.NoError(t, err)
	return lease
}

func (p *process) take(keys ...string) *lock.Lease {
	p.t.Helper()
	return take(p.t.Context(), p.t, p.Locker, keys...)
}

func (p *process) release(leases ...*lock.Lease) {
	p.t.Helper()
	for _, lease := range leases {
		require.NoError(p.t, lease.Release(p.t.Context()))
	}
}

func (p *process) status(key string) lock.Status {
	p.t.Helper()
	status, err := p.Inspect(p.t.Context(), key)
	require.NoError(p.t, err)
	return status
}

func (p *process) awaitQueue(key string, length int) {
	p.t.Helper()
	redistest.Eventually(p.t, "the queue's length", func() bool { return p.status(key).Waiting == int64(length) })
}

type outcome struct {
	lease *lock.Lease
	err   error
}

// queue starts an acquire and returns once it is last in the queue of the key named first.
func (p *process) queue(ctx context.Context, keys ...string) <-chan outcome {
	p.t.Helper()
	before, done := p.status(keys[0]).Waiting, make(chan outcome, 1)
	go func() {
		lease, err := p.Acquire(ctx, keys...)
		done <- outcome{lease, err}
	}()
	p.awaitQueue(keys[0], int(before)+1)
	return done
}

func (p *process) granted(done <-chan outcome) *lock.Lease {
	p.t.Helper()
	result := <-done
	require.NoError(p.t, result.err)
	return result.lease
}

const mainKey = "firstcome:{lock:default}:main"

// clean checks that nothing is left in Redis but the token counter, and records that expire or that a tick removes.
func (p *process) clean() {
	p.t.Helper()
	ctx := p.t.Context()
	assert.Equal(p.t, []string{"meta"}, p.redis.DataFields(mainKey))
	for _, key := range p.redis.Client.Keys(ctx, "firstcome:{lock:*").Val() {
		name := key[strings.LastIndex(key, ":")+1:]
		if !slices.Contains([]string{"main", "timers", "wakes", "due"}, name) {
			assert.Positive(p.t, p.redis.Client.PTTL(ctx, key).Val(), key)
		}
	}
}

func lost(t *testing.T, lease *lock.Lease) {
	t.Helper()
	select {
	case <-lease.Context().Done():
	case <-time.After(time.Minute):
	}
	require.ErrorIs(t, context.Cause(lease.Context()), lock.ErrLost)
}
