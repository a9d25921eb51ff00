package engine_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/fault"
)

var errGaveUp = errors.New("the caller gave up")

func TestACallCancelledBeforeItIsSentNeverRuns(t *testing.T) {
	f := newFixture(t)
	held := f.holdBatch(t.Context())
	ctx, cancel := context.WithCancelCause(t.Context())
	cancelled := f.queue(ctx, f.tickets, createStep())
	behind := f.queue(t.Context(), f.tickets, createStep())
	cancel(errGaveUp)
	require.ErrorIs(t, cancelled.wait(), errGaveUp)
	require.NotErrorIs(t, cancelled.wait(), fault.OutcomeUnknown)
	_, err := f.tickets.Do(ctx, createStep())
	require.ErrorIs(t, err, errGaveUp)
	held.open()

	assert.Equal(t, 2, behind.number())
	assert.Equal(t, 2, f.ticketCount())
}

func TestACallCancelledAfterItIsSentStillLearnsItsOutcome(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	f.intercept(func(_ int, sent command) command {
		cancel()
		return sent
	})
	assert.Equal(t, 1, f.startStep(ctx, f.tickets, createStep()).number())
}

func TestACallCancelledWhileRedisIsSilentHasAnUnknownOutcome(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancelCause(t.Context())
	held := f.holdBatch(ctx)
	cancel(errGaveUp)
	require.ErrorIs(t, held.first.wait(), fault.OutcomeUnknown)
	require.ErrorIs(t, held.first.wait(), errGaveUp)

	// The step runs after all, and its reply must not go to another caller.
	behind := f.queue(t.Context(), f.tickets, createStep())
	held.open()
	assert.Equal(t, 2, behind.number())
}
