package engine_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestALateBatchDoesNotRun(t *testing.T) {
	f := newFixture(t)
	f.intercept(func(_ int, sent command) command { return sent.late() })

	_, err := f.tickets.Do(t.Context(), createStep())
	require.ErrorIs(t, err, fault.Unavailable)
	assert.Zero(t, f.ticketCount())
	require.ErrorIs(t, f.tryLock("late"), fault.Unavailable)

	f.proxy.Rewrite(nil)
	assert.NoError(t, f.tryLock("prompt"), "the late acquire took the key")
}

func TestAClockThatHasMovedCostsOneResend(t *testing.T) {
	f := newFixture(t)
	f.engine.MoveClock(-time.Hour)
	calls := f.record()
	held := f.holdBatch(t.Context())
	second := f.queue(t.Context(), f.tickets, createStep())
	held.open()

	assert.Equal(t, 1, held.first.number())
	assert.Equal(t, 2, second.number())
	sent := calls.all()
	require.Len(t, sent, 2, "the first call goes again, together with the second")
	assert.NotEqual(t, sent[0].batchNumber(), sent[1].batchNumber())
}

func TestTheClockIsCorrectedOnlyOnceForABatch(t *testing.T) {
	f := newFixture(t)
	f.intercept(func(n int, sent command) command {
		if n < 2 {
			return sent.late()
		}
		return sent
	})

	_, err := f.tickets.Do(t.Context(), createStep())
	require.ErrorIs(t, err, fault.Unavailable)
	assert.EqualValues(t, 2, f.proxy.Scripts.Load())
}

func TestALateBatchThatMayHaveRunGetsNoNewNumber(t *testing.T) {
	f := newFixture(t)
	// The batch runs and its reply is lost. The resend takes so long that Redis has forgotten the batch.
	f.injectNext(redistest.DropReply)
	calls := f.intercept(func(n int, sent command) command {
		if n != 1 {
			return sent
		}
		assert.EqualValues(t, 1, f.redis.Client.Del(t.Context(), ticketBatchRecordKey(f.tickets)).Val())
		return sent.late()
	})

	_, err := f.tickets.Do(t.Context(), createStep())
	assert.ErrorIs(t, err, fault.OutcomeUnknown)
	assert.Equal(t, 1, f.ticketCount())
	sent := calls.all()
	require.Len(t, sent, 2)
	assert.Equal(t, sent[0].batchNumber(), sent[1].batchNumber())
}
