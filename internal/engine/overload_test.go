package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
)

func TestAFullQueueRefusesAllButUrgentSteps(t *testing.T) {
	f := newFixture(t)
	held := f.holdBatch(t.Context())
	for range engine.MaxQueued - 1 {
		require.NoError(t, f.tickets.QueueCancelled())
	}
	last := f.queue(t.Context(), f.tickets, createStep())
	excess := f.queue(t.Context(), f.tickets, createStep())
	pressing := f.queue(t.Context(), f.tickets, urgent(createStep()))
	held.open()

	assert.Equal(t, 3, last.number())
	assert.ErrorIs(t, excess.wait(), fault.Overloaded)
	assert.Equal(t, 2, pressing.number(), "an urgent step goes first")
	assert.Equal(t, 3, f.ticketCount())
}

func TestAFailedBatchShedsAllButUrgentSteps(t *testing.T) {
	f := newFixture(t)
	f.intercept(func(n int, sent command) command {
		if n == 0 {
			return failWith("STALE")
		}
		return sent
	})
	held := f.holdBatch(t.Context())
	var plain, pressing []*pending
	for range 3 {
		plain = append(plain, f.queue(t.Context(), f.tickets, createStep()))
		pressing = append(pressing, f.queue(t.Context(), f.tickets, urgent(createStep())))
	}
	held.open()

	require.ErrorIs(t, held.first.wait(), fault.OutcomeUnknown)
	for _, call := range plain {
		require.ErrorIs(t, call.wait(), fault.Unavailable)
		assert.NotErrorIs(t, call.wait(), fault.OutcomeUnknown, "a step that was never sent cannot have run")
		assert.ErrorContains(t, call.wait(), "STALE")
	}
	for i, call := range pressing {
		assert.Equal(t, i+1, call.number())
	}
	assert.Equal(t, len(pressing), f.ticketCount())
}
