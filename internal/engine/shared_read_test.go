package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// holdFirstRead keeps the next read on its way, and has it find that no key is held.
func (f *fixture) holdFirstRead() (*barrier, *journal[command]) {
	stuck, reads := newBarrier(f.t), &journal[command]{}
	f.intercept(func(_ int, sent command) command {
		if sent.batchNumber() != "read" || reads.add(sent) > 0 {
			return sent
		}
		stuck.pass()
		return command{"echo", "ok"}
	})
	return stuck, reads
}

func (f *fixture) startCountingHeld(ctx context.Context, count *int) *pending {
	return f.start(func() (codec.Reply, error) {
		keys, _, err := readHeldKeys(ctx, f.locks)
		*count = len(keys)
		return codec.Reply{}, err
	})
}

// join starts a read while a like one is held, and returns once it is waiting.
func (f *fixture) join(ctx context.Context, count *int) *pending {
	watched := &watchedContext{Context: ctx, waiting: newBarrier(f.t)}
	call := f.startCountingHeld(watched, count)
	watched.waiting.awaitArrival()
	return call
}

// watchedContext shows when a caller has begun to wait.
type watchedContext struct {
	context.Context
	waiting *barrier
}

func (c *watchedContext) Done() <-chan struct{} {
	c.waiting.reach()
	return c.Context.Done()
}

func TestLikeReadsShareOneThatStartsAfterEachWasAsked(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, readLock(t.Context(), f.locks.Read), "loading the script")
	stuck, reads := f.holdFirstRead()
	first := f.startCountingHeld(t.Context(), new(int))
	stuck.awaitArrival()
	require.NoError(t, f.tryLock("writer"))

	counts := make([]int, 20)
	var later []*pending
	for i := range counts {
		later = append(later, f.join(t.Context(), &counts[i]))
	}
	stuck.open()

	require.NoError(t, first.wait())
	for i, call := range later {
		require.NoError(t, call.wait())
		assert.Equal(t, 1, counts[i], "a read missed a write that came before it")
	}
	assert.Len(t, reads.all(), 2)
}

func TestAReaderThatGivesUpFailsNobodyElse(t *testing.T) {
	f := newFixture(t)
	stuck, _ := f.holdFirstRead()
	brief, cancel := context.WithCancel(t.Context())
	f.startCountingHeld(brief, new(int))
	stuck.awaitArrival()
	quitter, stayer := f.join(brief, new(int)), f.join(t.Context(), new(int))

	cancel()
	require.ErrorIs(t, quitter.wait(), context.Canceled)
	stuck.open()
	assert.NoError(t, stayer.wait())
}

func TestWatchersShareTheirReadsUntilThereIsNews(t *testing.T) {
	f := newFixture(t)
	news, leave := watchHeldKeys(f.locks)
	defer leave()
	for range 100 {
		same, leaveEarly := watchHeldKeys(f.locks)
		assert.Equal(t, news, same)
		leaveEarly()
	}
	redistest.Eventually(t, "a few reads", func() bool { return f.proxy.Scripts.Load() > 3 })
	select {
	case <-news:
		t.Fatal("there was news before any key was held")
	default:
	}
	require.NoError(t, f.tryLock("writer"))
	receive(t, "the news", news)
}

func TestAWatchEndsWithItsLastWatcher(t *testing.T) {
	f := newFixture(t)
	news, leave := watchHeldKeys(f.locks)
	leave()
	receive(t, "the watch to end", news)
}

func TestAWatchPausesForACrowdOnlyWhileItIsThere(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.tryLock("writer"))
	disperse := f.engine.FeignWatches(100_000)
	news, leave := watchHeldKeys(f.locks)
	defer leave()
	select {
	case <-news:
		t.Fatal("a watch among 100,000 read at once")
	case <-time.After(200 * time.Millisecond):
	}
	disperse()
	receive(t, "the news", news)
}
