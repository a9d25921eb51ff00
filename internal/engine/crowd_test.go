package engine_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func countWord(calls []command, word string) (count int) {
	for _, c := range calls {
		for _, each := range c {
			if each == word {
				count++
			}
		}
	}
	return count
}

func TestACrowdThatIsOnlyWaitingSendsOnlyHeartbeats(t *testing.T) {
	redistest.SkipIfShort(t)
	const crowd = 1000
	f := newFixture(t)
	defer f.engine.FeignCrowd(100_000)() // so that none is due to ask for itself while the test runs
	require.NoError(t, f.tryLock("holder"))
	calls := f.record()
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	for n := range crowd {
		group.Go(func() {
			_, _, err := f.locks.Await(ctx, lockWaiter(fmt.Sprint("waiter", n), time.Hour))
			assert.ErrorIs(t, err, fault.Busy)
		})
	}
	queueKey := engine.KeyStem(prefix, "lock", "namespace") + "queue"
	queued := func() int64 { return f.redis.Client.ZCard(ctx, queueKey).Val() }
	redistest.Eventually(t, "the crowd", func() bool { return queued() == crowd })
	time.Sleep(3 * time.Second) // longer than a process lives without a heartbeat
	assert.EqualValues(t, crowd, queued())
	// Each may ask when the subscription begins, and again if a busy machine held up its first reply.
	assert.LessOrEqual(t, countWord(calls.all(), engine.Poll), 2*crowd)
	cancel()
	group.Wait()
	f.requireEmptyLine("holder")
}

func TestReleasesAndTurnsGoAheadOfArrivals(t *testing.T) {
	f := newFixture(t)
	held := f.holdBatch(t.Context())
	arrival := f.queue(t.Context(), f.tickets, createStep().WithWeight(codec.BatchWeight))
	f.tickets.DoInBackground(createStep().WithWeight(codec.BatchWeight))
	release := f.queue(t.Context(), f.tickets, urgent(createStep().WithWeight(codec.BatchWeight)))
	held.open()

	assert.Equal(t, 2, release.number())
	assert.Equal(t, 4, arrival.number())
}

func TestOneWaiterTooManyIsOverloadedUnlessItNeedNotWait(t *testing.T) {
	f := newFixture(t)
	f.engine.LimitWaiters(2)
	defer f.engine.FeignCrowd(1)()
	require.NoError(t, f.tryLock("holder"))
	ctx, cancel := context.WithCancel(t.Context())
	last := f.joinLine(ctx, lockWaiter("last", time.Hour))
	assert.ErrorIs(t, f.startAwait(t.Context(), lockWaiter("excess", time.Hour)).wait(), fault.Overloaded)
	_, _, err := f.engine.Scope(lockProgram, "free").Await(t.Context(), lockWaiter("lucky", time.Hour))
	assert.NoError(t, err)
	cancel()
	require.ErrorIs(t, last.wait(), fault.Busy)
	f.requireEmptyLine("holder")
}

func TestAWaiterIsToldItsPositionAsTheLineMoves(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.tryLock("holder"))
	first := f.joinLine(t.Context(), lockWaiter("first", time.Hour))
	positions := &journal[int64]{}
	ctx := context.WithValue(t.Context(), engine.PositionKey{}, func(position int64) { positions.add(position) })
	second := f.startAwait(ctx, lockWaiter("second", time.Hour))
	redistest.Eventually(t, "its position", func() bool { return len(positions.all()) > 0 })
	f.do(f.locks, releaseStep("holder"))
	require.NoError(t, first.wait())
	redistest.Eventually(t, "its next position", func() bool { return slices.Contains(positions.all(), 1) })
	f.do(f.locks, releaseStep("first"))
	require.NoError(t, second.wait())
	assert.Equal(t, []int64{2, 1}, slices.Compact(positions.all()))
}

func TestReadsLeaveConnectionsForBatches(t *testing.T) {
	f := newFixture(t)
	stuck := newBarrier(t)
	calls := f.intercept(func(_ int, sent command) command {
		if sent.batchNumber() == "read" {
			stuck.pass()
		}
		return sent
	})
	slots, connections := f.engine.ReadSlots(), f.engine.Client().PoolStats
	var reads sync.WaitGroup
	for i := range 4 * slots {
		unlike := f.engine.Scope(lockProgram, codec.Int(i))
		reads.Go(func() { _ = readLock(t.Context(), unlike.Read) })
	}
	redistest.Eventually(t, "the reads", func() bool { return len(calls.all()) >= slots })
	assert.NoError(t, f.tryLock("writer"))
	assert.Zero(t, connections().WaitCount, "something had to wait for a connection")
	stuck.open()
	reads.Wait()
}
