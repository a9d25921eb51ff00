package batch_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
)

func TestACallCancelledBeforeItIsSentNeverRuns(t *testing.T) {
	f := newFixture(t)
	held := f.HoldBatch(t.Context())
	ctx, cancel := context.WithCancelCause(t.Context())
	cancelled := f.Queue(ctx, f.Tickets, enginetest.CreateStep())
	behind := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep())
	cancel(enginetest.ErrGaveUp)
	require.ErrorIs(t, cancelled.Wait(), enginetest.ErrGaveUp)
	require.NotErrorIs(t, cancelled.Wait(), fault.OutcomeUnknown)
	_, err := f.Tickets.Do(ctx, enginetest.CreateStep())
	require.ErrorIs(t, err, enginetest.ErrGaveUp)
	held.Open()

	assert.Equal(t, 2, behind.Number())
	assert.Equal(t, 2, f.TicketCount())
}

func TestACallCancelledAfterItIsSentStillLearnsItsOutcome(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	f.Intercept(func(_ int, sent enginetest.Command) enginetest.Command {
		cancel()
		return sent
	})
	assert.Equal(t, 1, f.StartStep(ctx, f.Tickets, enginetest.CreateStep()).Number())
}

func TestACallCancelledWhileRedisIsSilentHasAnUnknownOutcome(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancelCause(t.Context())
	held := f.HoldBatch(ctx)
	cancel(enginetest.ErrGaveUp)
	require.ErrorIs(t, held.First.Wait(), fault.OutcomeUnknown)
	require.ErrorIs(t, held.First.Wait(), enginetest.ErrGaveUp)

	// The step runs after all, and its reply must not go to another caller.
	behind := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep())
	held.Open()
	assert.Equal(t, 2, behind.Number())
}
