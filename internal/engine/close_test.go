package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func (f *fixture) startClose() *pending {
	return f.start(func() (codec.Reply, error) { return codec.Reply{}, f.engine.Close() })
}

func TestCloseFinishesTheCallsThatItFinds(t *testing.T) {
	eachKindOfCaller(t, func(ctx context.Context, t *testing.T) {
		f := newFixture(t)
		held := f.holdBatch(ctx)
		queued := f.queue(ctx, f.tickets, createStep())
		closing := f.startClose()
		redistest.Eventually(t, "calls to be refused", func() bool { return f.tickets.QueueCancelled() != nil })
		assert.False(t, closing.ended())
		held.open()

		require.NoError(t, closing.wait())
		assert.Equal(t, 1, held.first.number())
		assert.Equal(t, 2, queued.number())
		assert.Zero(t, f.engine.Batchers())
	})
}

func TestAClosedEngineRefusesEverything(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.engine.Close())

	assert.Same(t, engine.ErrClosed, f.tryLock("secret"))
	assert.Same(t, engine.ErrClosed, readLock(t.Context(), f.locks.Read))
	assert.Same(t, engine.ErrClosed, f.startAwait(t.Context(), lockWaiter("secret", time.Hour)).wait())
	assert.Same(t, engine.ErrClosed, f.engine.Ping(t.Context()))
	assert.ErrorIs(t, f.engine.Client().Ping(t.Context()).Err(), redis.ErrClosed)
	assert.Zero(t, f.proxy.Scripts.Load())
}

func TestCloseTakesWaitersOutOfTheirLines(t *testing.T) {
	f := newFixture(t)
	other := connect(t, f.redis, engine.Options{})
	require.NoError(t, other.tryLock("holder"))
	waiter := f.joinLine(t.Context(), lockWaiter("waiter", time.Hour))

	require.NoError(t, f.startClose().wait())
	assert.Same(t, engine.ErrClosed, waiter.wait())
	other.requireEmptyLine("holder")
}
