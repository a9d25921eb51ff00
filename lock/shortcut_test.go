package lock_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// One lone call in sixteen may take the general steps instead of the shortcut, so these tests repeat.
const shortcutRounds = 8

func (p *process) storeFormat99() {
	meta := p.redis.Client.HGet(p.t.Context(), mainKey, "meta").Val()
	p.redis.Do("hset", mainKey, "meta", "99"+strings.TrimPrefix(meta, "3"))
}

func TestALoneCallRefusesALaterFormat(t *testing.T) {
	p := newProcess(t, lock.Config{})
	var held []*lock.Lease
	for n := range shortcutRounds {
		held = append(held, p.take(fmt.Sprint("held", n)))
	}
	p.storeFormat99()
	before := p.redis.Client.HGetAll(t.Context(), mainKey).Val()

	for n, lease := range held {
		_, err := p.TryAcquire(t.Context(), fmt.Sprint("free", n))
		require.ErrorIs(t, err, store.ErrUnsupported)
		require.ErrorContains(t, err, "format 99")
		require.ErrorContains(t, lease.Release(t.Context()), "format 99")
	}
	assert.Equal(t, before, p.redis.Client.HGetAll(t.Context(), mainKey).Val())
}

func TestAWaiterIsToldOfALaterFormat(t *testing.T) {
	p := newProcess(t, lock.Config{})
	_, err := p.Lock(t.Context(), lock.HoldRequest{Keys: []string{"k"}, TTL: time.Minute})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	waited := p.queue(ctx, "k")
	p.storeFormat99()
	cancel()
	assert.ErrorContains(t, (<-waited).err, "format 99")
}

func TestALoneReleasePassesOverADeadHeir(t *testing.T) {
	p := newProcess(t, lock.Config{})
	for n := range shortcutRounds {
		key, heir := fmt.Sprint("k", n), strings.Repeat("D", 26)
		lease := p.take(key)

		// A waiter whose heartbeat lapsed long ago, as format 1 stores it.
		record := func(fields ...string) string { return strings.Join(fields, "\x1f") }
		arrival := fmt.Sprint(lease.Token(key) + 1)
		stored := strings.Split(p.redis.Client.HGet(t.Context(), mainKey, "k"+key).Val(), "\x1f")
		p.redis.Do("hset", mainKey, "k"+key, record(stored[0], "1", stored[2]))
		p.redis.Do("hset", mainKey, "l"+heir, record(key, "", "", "a", "channel", "dead", arrival, "10000", "1"))
		p.redis.Do("zadd", "firstcome:{lock:default}:queue", 0, record(key, arrival, heir))
		p.redis.Do("zadd", "firstcome:{lock:default}:deadlines", 1, heir)

		p.release(lease)
		p.clean()
	}
}
