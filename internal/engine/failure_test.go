package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
)

func TestAStepThatRaisesAnErrorFailsAloneAndSaysWhere(t *testing.T) {
	f := newFixture(t)
	f.redis.Do("hset", ticketsMainKey(f.tickets), "qdamaged", "garbage")
	held := f.holdBatch(t.Context())
	before := f.queue(t.Context(), f.tickets, createStep())
	guilty := f.queue(t.Context(), f.tickets, createInStep("damaged"))
	after := f.queue(t.Context(), f.tickets, createStep())
	held.open()

	assert.Equal(t, []int{1, 2, 3}, []int{held.first.number(), before.number(), after.number()})
	assert.Equal(t, []int{1, 3}, held.sizes.all())
	err := guilty.wait()
	require.ErrorIs(t, err, fault.Internal)
	assert.Regexp(t, `lua/ticket/gen/queue_record\.lua:\d+: a queue record is damaged`, err.Error())
	assert.NotContains(t, fault.From(err).Message, "lua/", "the message goes to HTTP clients")
	assert.ErrorIs(t, engine.Partly(err), fault.OutcomeUnknown)
}

func TestAReadThatRaisesAnErrorSaysWhere(t *testing.T) {
	f := newFixture(t)
	f.redis.Do("hset", locksKey(f.locks), "kkey", "garbage")
	err := readLock(t.Context(), f.locks.Read)
	require.ErrorIs(t, err, fault.Internal)
	assert.ErrorContains(t, err, "lua/lock/gen/lock_record.lua:")
}

func TestAWriteThatRedisRefusesHalfwayIsOfUnknownOutcomeAndSaysWhere(t *testing.T) {
	f := newFixture(t)
	f.redis.Do("set", ticketsKey(f.tickets), "not a hash")
	_, err := f.tickets.Do(t.Context(), createStep())
	require.ErrorIs(t, err, fault.OutcomeUnknown)
	assert.ErrorContains(t, err, "lua/core/store/buffer.lua:")
}

func TestAPollThatRaisesAnErrorEndsTheWaitAndSaysWhy(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.tryLock("holder"))
	damage := func(int64) { f.redis.Client.HSet(t.Context(), locksKey(f.locks), "kkey", "garbage") }
	ctx := context.WithValue(t.Context(), engine.PositionKey{}, damage)
	err := f.startAwait(ctx, lockWaiter("waiter", time.Hour)).wait()
	require.ErrorIs(t, err, fault.Internal)
	assert.ErrorContains(t, err, "a lock record is damaged")
	assert.False(t, f.redis.Client.HExists(t.Context(), locksKey(f.locks), "lwaiter").Val())
}
