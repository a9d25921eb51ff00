package batch_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/batch"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
)

func TestAFullQueueRefusesAllButUrgentSteps(t *testing.T) {
	f := newFixture(t)
	held := f.HoldBatch(t.Context())
	for range batch.MaxQueued - 1 {
		require.NoError(t, f.Batchers.QueueCancelled(f.Tickets.ID()))
	}
	last := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep())
	excess := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep())
	pressing := f.Queue(t.Context(), f.Tickets, urgent(enginetest.CreateStep()))
	held.Open()

	assert.Equal(t, 3, last.Number())
	assert.ErrorIs(t, excess.Wait(), fault.Overloaded)
	assert.Equal(t, 2, pressing.Number(), "an urgent step goes first")
	assert.Equal(t, 3, f.TicketCount())
}

func TestAFailedBatchShedsAllButUrgentSteps(t *testing.T) {
	f := newFixture(t)
	f.Intercept(func(n int, sent enginetest.Command) enginetest.Command {
		if n == 0 {
			return enginetest.FailWith("STALE")
		}
		return sent
	})
	held := f.HoldBatch(t.Context())
	var plain, pressing []*enginetest.Pending
	for range 3 {
		plain = append(plain, f.Queue(t.Context(), f.Tickets, enginetest.CreateStep()))
		pressing = append(pressing, f.Queue(t.Context(), f.Tickets, urgent(enginetest.CreateStep())))
	}
	held.Open()

	require.ErrorIs(t, held.First.Wait(), fault.OutcomeUnknown)
	for _, call := range plain {
		require.ErrorIs(t, call.Wait(), fault.Unavailable)
		assert.NotErrorIs(t, call.Wait(), fault.OutcomeUnknown, "a step that was never sent cannot have run")
		assert.ErrorContains(t, call.Wait(), "STALE")
	}
	for i, call := range pressing {
		assert.Equal(t, i+1, call.Number())
	}
	assert.Equal(t, len(pressing), f.TicketCount())
}

func TestReleasesAndTurnsGoAheadOfArrivals(t *testing.T) {
	f := newFixture(t)
	held := f.HoldBatch(t.Context())
	arrival := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep().WithWeight(codec.BatchWeight))
	f.Tickets.DoInBackground(enginetest.CreateStep().WithWeight(codec.BatchWeight))
	release := f.Queue(t.Context(), f.Tickets, urgent(enginetest.CreateStep().WithWeight(codec.BatchWeight)))
	held.Open()

	assert.Equal(t, 2, release.Number())
	assert.Equal(t, 4, arrival.Number())
}

func urgent(step codec.Step) codec.Step {
	step.Urgent = true
	return step
}
