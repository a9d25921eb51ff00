package read_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestAPageListsItsItems(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.TryLock("holder"))

	keys, next, err := enginetest.ReadHeldKeys(t.Context(), f.Locks)
	require.NoError(t, err)
	assert.Equal(t, []string{"key"}, keys)
	assert.Empty(t, next)
}

func TestAFailedReadIsNeverOfUnknownOutcome(t *testing.T) {
	f := newFixture(t)
	f.Intercept(func(int, enginetest.Command) enginetest.Command {
		return enginetest.FailWith("ERR user_script:1: attempt to index a nil value")
	})
	assert.ErrorIs(t, enginetest.ReadLock(t.Context(), f.Locks.Read), fault.Unavailable)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, context.Canceled, enginetest.ReadLock(ctx, f.Locks.Read))
}

func TestAReadThatRaisesAnErrorSaysWhere(t *testing.T) {
	f := newFixture(t)
	f.Redis.Do("hset", enginetest.LocksKey(f.Locks), "kkey", "garbage")
	err := enginetest.ReadLock(t.Context(), f.Locks.Read)
	require.ErrorIs(t, err, fault.Internal)
	assert.ErrorContains(t, err, "lua/lock/gen/lock_record.lua:")
}

func TestReadsLeaveConnectionsForBatches(t *testing.T) {
	f := newFixture(t)
	stuck := enginetest.NewBarrier(t)
	calls := f.Intercept(func(_ int, sent enginetest.Command) enginetest.Command {
		if sent.BatchNumber() == "read" {
			stuck.Pass()
		}
		return sent
	})
	slots, connections := f.Reader.Slots(), f.Engine.Client().PoolStats
	var reads sync.WaitGroup
	for i := range 4 * slots {
		unlike := f.Engine.Scope(enginetest.LockProgram, codec.Int(i))
		reads.Go(func() { _ = enginetest.ReadLock(t.Context(), unlike.Read) })
	}
	redistest.Eventually(t, "the reads", func() bool { return len(calls.All()) >= slots })
	assert.NoError(t, f.TryLock("writer"))
	assert.Zero(t, connections().WaitCount, "something had to wait for a connection")
	stuck.Open()
	reads.Wait()
}
