package batch_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestCallsWithADeadlineWaitOutAnOutageInOrder(t *testing.T) {
	f := newFixture(t)
	f.PretendToLoad()
	var calls []*enginetest.Pending
	for n := range 5 {
		noticed, begun := f.NoticingWait()
		calls = append(calls, noticed.StartPatient(t.Context(), codec.Int(n), time.Minute))
		enginetest.Receive(t, "the wait", begun)
	}
	assert.ErrorIs(t, f.StartPatient(t.Context(), "would not wait", 0).Wait(), fault.Unavailable)
	assert.ErrorIs(t, f.StartPatient(t.Context(), "no deadline", 24*time.Hour).Wait(), fault.Unavailable)

	f.Proxy.Rewrite(nil)
	for n, call := range calls {
		assert.Equal(t, n+1, call.Number())
	}
	assert.Equal(t, len(calls), f.TicketCount())
}

func TestAnOutageThatOutlastsTheDeadlineHasDoneNothing(t *testing.T) {
	f := newFixture(t)
	f.PretendToLoad()
	ctx, cancel := context.WithCancel(t.Context())
	noticed, begun := f.NoticingWait()
	cancelled := noticed.StartPatient(ctx, "cancelled", time.Minute)
	enginetest.Receive(t, "the wait", begun)
	cancel()
	assert.ErrorIs(t, cancelled.Wait(), context.Canceled)
	// On a busy machine an attempt may still be under way, and then the outcome is not known.
	err := f.StartPatient(t.Context(), "timed out", 400*time.Millisecond).Wait()
	assert.Contains(t, []string{"unavailable", "outcome_unknown"}, fault.From(err).Code)
	assert.Zero(t, f.TicketCount())
}

func TestAPatientCallWhoseOutcomeCannotBeLearnedIsNotSentAnew(t *testing.T) {
	f := newFixture(t)
	f.InjectNext(redistest.DropReply)
	f.Intercept(func(n int, sent enginetest.Command) enginetest.Command {
		if n == 1 {
			return enginetest.FailWith("STALE")
		}
		return sent
	})
	waiter := engine.Waiter{ID: "patient", MaxWait: time.Minute, Step: func(ask engine.Ask) codec.Step {
		if ask.Phase == engine.Abandon {
			return enginetest.InitStep()
		}
		return enginetest.CreateStep()
	}}
	_, _, err := f.Tickets.Await(t.Context(), waiter)
	assert.ErrorIs(t, err, fault.OutcomeUnknown)
	assert.Equal(t, 1, f.TicketCount())
}

func TestAPatientCallOutlastsLostCallsAndReplies(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	t.Run("replies", func(t *testing.T) { requirePatientOutlasts(t, redistest.DropReply) })
	t.Run("calls", func(t *testing.T) { requirePatientOutlasts(t, redistest.DropCall) })
}

func requirePatientOutlasts(t *testing.T, loss redistest.Fault) {
	f := newFixture(t)
	held := f.HoldBatch(t.Context())
	noticed, begun := f.NoticingWait()
	impatient := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep())
	patient := noticed.StartPatient(t.Context(), "patient", time.Minute)
	redistest.Eventually(t, "both to be queued", func() bool { return f.Batchers.Queued(f.Tickets.ID()) == 2 })
	passed := false
	f.Proxy.Inject(func([]byte) redistest.Fault {
		if !passed {
			passed = true
			return redistest.Pass
		}
		return loss
	})
	held.Open()

	require.ErrorIs(t, impatient.Wait(), fault.OutcomeUnknown)
	enginetest.Receive(t, "the wait", begun)
	f.Proxy.Inject(nil)
	assert.Equal(t, 3, patient.Number())
	assert.Equal(t, 3, f.TicketCount(), "each ran once")
}

func TestAPatientCallWaitsForReplicasToReturn(t *testing.T) {
	f := newFixture(t)
	f.Redis.Do("config", "set", "min-replicas-to-write", 1)
	noticed, begun := f.NoticingWait()
	call := noticed.StartPatient(t.Context(), "patient", time.Minute)
	enginetest.Receive(t, "the wait", begun)
	f.Redis.Do("config", "set", "min-replicas-to-write", 0)
	assert.Equal(t, 1, call.Number())
}

func TestClosingEndsAWaitForRedis(t *testing.T) {
	f := newFixture(t)
	f.PretendToLoad()
	noticed, begun := f.NoticingWait()
	call := noticed.StartPatient(t.Context(), "patient", time.Hour)
	enginetest.Receive(t, "the wait", begun)
	require.NoError(t, f.Engine.Close())
	assert.ErrorIs(t, call.Wait(), fault.StoreClosed)
}

func TestACallBehindOneThatMeetsALaterFormatIsToldOfIt(t *testing.T) {
	f := newFixture(t)
	held := f.HoldBatch(t.Context())
	behind := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep())
	f.Intercept(func(n int, sent enginetest.Command) enginetest.Command {
		if n == 0 {
			return enginetest.FailWith("FORMAT the data has format 99")
		}
		return sent
	})
	held.Open()

	for _, err := range []error{held.First.Wait(), behind.Wait()} {
		require.ErrorIs(t, err, fault.Unsupported)
		assert.Contains(t, fault.From(err).Message, "format 99")
	}
}

func TestACallBehindAResendThatMeetsALaterFormatIsToldOfIt(t *testing.T) {
	f := newFixture(t)
	held := f.HoldBatch(t.Context())
	behind := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep())
	f.InjectNext(redistest.DropCall)
	f.Intercept(func(n int, sent enginetest.Command) enginetest.Command {
		if n > 0 {
			return enginetest.FailWith("FORMAT the data has format 99")
		}
		return sent
	})
	held.Open()

	assert.ErrorIs(t, held.First.Wait(), fault.OutcomeUnknown)
	err := behind.Wait()
	assert.NotErrorIs(t, err, fault.OutcomeUnknown)
	assert.ErrorIs(t, err, fault.Unsupported)
	assert.Contains(t, fault.From(err).Message, "format 99")
}
