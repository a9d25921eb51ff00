package batch_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestALateBatchDoesNotRun(t *testing.T) {
	f := newFixture(t)
	f.Intercept(func(_ int, sent enginetest.Command) enginetest.Command { return sent.Late() })

	_, err := f.Tickets.Do(t.Context(), enginetest.CreateStep())
	require.ErrorIs(t, err, fault.Unavailable)
	assert.Zero(t, f.TicketCount())
	require.ErrorIs(t, f.TryLock("late"), fault.Unavailable)

	f.Proxy.Rewrite(nil)
	assert.NoError(t, f.TryLock("prompt"), "the late acquire took the key")
}

func TestAClockThatHasMovedCostsOneResend(t *testing.T) {
	f := newFixture(t)
	f.Link.SetSkew(f.Link.Skew() - time.Hour.Milliseconds())
	calls := f.Record()
	held := f.HoldBatch(t.Context())
	second := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep())
	held.Open()

	assert.Equal(t, 1, held.First.Number())
	assert.Equal(t, 2, second.Number())
	sent := calls.All()
	require.Len(t, sent, 2, "the first call goes again, together with the second")
	assert.NotEqual(t, sent[0].BatchNumber(), sent[1].BatchNumber())
}

func TestTheClockIsCorrectedOnlyOnceForABatch(t *testing.T) {
	f := newFixture(t)
	f.Intercept(func(n int, sent enginetest.Command) enginetest.Command {
		if n < 2 {
			return sent.Late()
		}
		return sent
	})

	_, err := f.Tickets.Do(t.Context(), enginetest.CreateStep())
	require.ErrorIs(t, err, fault.Unavailable)
	assert.EqualValues(t, 2, f.Proxy.Scripts.Load())
}

func TestALateBatchThatMayHaveRunGetsNoNewNumber(t *testing.T) {
	f := newFixture(t)
	// The batch runs and its reply is lost. The resend takes so long that Redis has forgotten the batch.
	f.InjectNext(redistest.DropReply)
	calls := f.Intercept(func(n int, sent enginetest.Command) enginetest.Command {
		if n != 1 {
			return sent
		}
		assert.EqualValues(t, 1, f.Redis.Client.Del(t.Context(), enginetest.TicketBatchRecordKey(f.Tickets)).Val())
		return sent.Late()
	})

	_, err := f.Tickets.Do(t.Context(), enginetest.CreateStep())
	assert.ErrorIs(t, err, fault.OutcomeUnknown)
	assert.Equal(t, 1, f.TicketCount())
	sent := calls.All()
	require.Len(t, sent, 2)
	assert.Equal(t, sent[0].BatchNumber(), sent[1].BatchNumber())
}
