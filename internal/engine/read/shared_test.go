package read_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
)

// holdFirstRead keeps the next read on its way, and has it find that no key is held.
func (f *fixture) holdFirstRead() (*enginetest.Barrier, *enginetest.Journal[enginetest.Command]) {
	stuck, reads := enginetest.NewBarrier(f.T), &enginetest.Journal[enginetest.Command]{}
	f.Intercept(func(_ int, sent enginetest.Command) enginetest.Command {
		if sent.BatchNumber() != "read" || reads.Add(sent) > 0 {
			return sent
		}
		stuck.Pass()
		return enginetest.Command{"echo", "ok"}
	})
	return stuck, reads
}

func (f *fixture) startCountingHeld(ctx context.Context, count *int) *enginetest.Pending {
	return f.Start(func() (codec.Reply, error) {
		keys, _, err := enginetest.ReadHeldKeys(ctx, f.Locks)
		*count = len(keys)
		return codec.Reply{}, err
	})
}

// join starts a read while a like one is held, and returns once it is waiting.
func (f *fixture) join(ctx context.Context, count *int) *enginetest.Pending {
	watched := &watchedContext{Context: ctx, waiting: enginetest.NewBarrier(f.T)}
	call := f.startCountingHeld(watched, count)
	watched.waiting.AwaitArrival()
	return call
}

// watchedContext shows when a caller has begun to wait.
type watchedContext struct {
	context.Context
	waiting *enginetest.Barrier
}

func (c *watchedContext) Done() <-chan struct{} {
	c.waiting.Reach()
	return c.Context.Done()
}

func TestLikeReadsShareOneThatStartsAfterEachWasAsked(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, enginetest.ReadLock(t.Context(), f.Locks.Read), "loading the script")
	stuck, reads := f.holdFirstRead()
	first := f.startCountingHeld(t.Context(), new(int))
	stuck.AwaitArrival()
	require.NoError(t, f.TryLock("writer"))

	counts := make([]int, 20)
	var later []*enginetest.Pending
	for i := range counts {
		later = append(later, f.join(t.Context(), &counts[i]))
	}
	stuck.Open()

	require.NoError(t, first.Wait())
	for i, call := range later {
		require.NoError(t, call.Wait())
		assert.Equal(t, 1, counts[i], "a read missed a write that came before it")
	}
	assert.Len(t, reads.All(), 2)
}

func TestAReaderThatGivesUpFailsNobodyElse(t *testing.T) {
	f := newFixture(t)
	stuck, _ := f.holdFirstRead()
	brief, cancel := context.WithCancel(t.Context())
	f.startCountingHeld(brief, new(int))
	stuck.AwaitArrival()
	quitter, stayer := f.join(brief, new(int)), f.join(t.Context(), new(int))

	cancel()
	require.ErrorIs(t, quitter.Wait(), context.Canceled)
	stuck.Open()
	assert.NoError(t, stayer.Wait())
}
