package line_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func countWord(calls []enginetest.Command, word string) (count int) {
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
	require.NoError(t, f.TryLock("holder"))
	calls := f.Record()
	ctx, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	for n := range crowd {
		group.Go(func() {
			_, _, err := f.Locks.Await(ctx, enginetest.LockWaiter(fmt.Sprint("waiter", n), time.Hour))
			assert.ErrorIs(t, err, fault.Busy)
		})
	}
	queueKey := engine.KeyStem(enginetest.Prefix, "lock", "namespace") + "queue"
	queued := func() int64 { return f.Redis.Client.ZCard(ctx, queueKey).Val() }
	redistest.Eventually(t, "the crowd", func() bool { return queued() == crowd })
	// It takes this many for a process to have lapsed nine times over without them.
	for range 45 {
		beats := countWord(calls.All(), "beat")
		redistest.Eventually(t, "a heartbeat", func() bool {
			time.Sleep(100 * time.Millisecond)
			return countWord(calls.All(), "beat") > beats
		})
	}
	assert.EqualValues(t, crowd, queued())
	assert.Equal(t, crowd, countWord(calls.All(), "acquire"), "each waiter has sent only its arrival")
	cancel()
	group.Wait()
	f.requireEmptyLine("holder")
}

func TestOneWaiterTooManyIsOverloadedUnlessItNeedNotWait(t *testing.T) {
	f := newFixture(t)
	f.Lines.LimitWaiters(2)
	defer f.Lines.FeignCrowd(1)()
	require.NoError(t, f.TryLock("holder"))
	ctx, cancel := context.WithCancel(t.Context())
	last := f.joinLine(ctx, enginetest.LockWaiter("last", time.Hour))
	assert.ErrorIs(t, f.StartAwait(t.Context(), enginetest.LockWaiter("excess", time.Hour)).Wait(), fault.Overloaded)
	free := f.Engine.Scope(enginetest.LockProgram, "free")
	_, _, err := free.Await(t.Context(), enginetest.LockWaiter("lucky", time.Hour))
	assert.NoError(t, err)
	cancel()
	require.ErrorIs(t, last.Wait(), fault.Busy)
	f.requireEmptyLine("holder")
}

func TestAWaiterIsToldItsPositionAsTheLineMoves(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.TryLock("holder"))
	first := f.joinLine(t.Context(), enginetest.LockWaiter("first", time.Hour))
	positions := &enginetest.Journal[int64]{}
	ctx := engine.WithPosition(t.Context(), func(position int64) { positions.Add(position) })
	second := f.StartAwait(ctx, enginetest.LockWaiter("second", time.Hour))
	redistest.Eventually(t, "its position", func() bool { return len(positions.All()) > 0 })
	f.Do(f.Locks, enginetest.ReleaseStep("holder"))
	require.NoError(t, first.Wait())
	redistest.Eventually(t, "its next position", func() bool { return slices.Contains(positions.All(), 1) })
	f.Do(f.Locks, enginetest.ReleaseStep("first"))
	require.NoError(t, second.Wait())
	assert.Equal(t, []int64{2, 1}, slices.Compact(positions.All()))
}
