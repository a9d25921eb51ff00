package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// startPatient creates a ticket in a call that would wait for its turn.
func (f *fixture) startPatient(ctx context.Context, id string, maxWait time.Duration) *pending {
	return f.start(func() (codec.Reply, error) {
		waiter := engine.Waiter{ID: id, MaxWait: maxWait, Step: func(engine.Ask) codec.Step { return createStep() }}
		reply, _, err := f.tickets.Await(ctx, waiter)
		return reply, err
	})
}

func (f *fixture) pretendToLoad() *journal[command] {
	return f.intercept(func(int, command) command { return failWith("LOADING Redis is loading the dataset") })
}

// waitBegun returns a context whose channel is closed when a call under it begins to wait.
func waitBegun(ctx context.Context) (context.Context, <-chan struct{}) {
	begun := make(signalGate)
	return context.WithValue(ctx, engine.WaitGateKey{}, begun), begun
}

type signalGate chan struct{}

func (g signalGate) BeginWait() (context.Context, error) {
	close(g)
	return context.Background(), nil
}

func TestCallsWithADeadlineWaitOutAnOutageInOrder(t *testing.T) {
	f := newFixture(t)
	f.pretendToLoad()
	var calls []*pending
	for n := range 5 {
		ctx, begun := waitBegun(t.Context())
		calls = append(calls, f.startPatient(ctx, codec.Int(n), time.Minute))
		receive(t, "the wait", begun)
	}
	assert.ErrorIs(t, f.startPatient(t.Context(), "would not wait", 0).wait(), fault.Unavailable)
	assert.ErrorIs(t, f.startPatient(t.Context(), "no deadline", 24*time.Hour).wait(), fault.Unavailable)

	f.proxy.Rewrite(nil)
	for n, call := range calls {
		assert.Equal(t, n+1, call.number())
	}
	assert.Equal(t, len(calls), f.ticketCount())
}

func TestAnOutageThatOutlastsTheDeadlineHasDoneNothing(t *testing.T) {
	f := newFixture(t)
	f.pretendToLoad()
	ctx, cancel := context.WithCancel(t.Context())
	ctx, begun := waitBegun(ctx)
	cancelled := f.startPatient(ctx, "cancelled", time.Minute)
	receive(t, "the wait", begun)
	cancel()
	assert.ErrorIs(t, cancelled.wait(), context.Canceled)
	// On a busy machine an attempt may still be under way, and then the outcome is not known.
	err := f.startPatient(t.Context(), "timed out", 400*time.Millisecond).wait()
	assert.Contains(t, []string{"unavailable", "outcome_unknown"}, fault.From(err).Code)
	assert.Zero(t, f.ticketCount())
}

func TestAPatientCallWhoseOutcomeCannotBeLearnedIsNotSentAnew(t *testing.T) {
	f := newFixture(t)
	f.injectNext(redistest.DropReply)
	f.intercept(func(n int, sent command) command {
		if n == 1 {
			return failWith("STALE")
		}
		return sent
	})
	waiter := engine.Waiter{ID: "patient", MaxWait: time.Minute, Step: func(ask engine.Ask) codec.Step {
		if ask.Phase == engine.Abandon {
			return initStep()
		}
		return createStep()
	}}
	_, _, err := f.tickets.Await(t.Context(), waiter)
	assert.ErrorIs(t, err, fault.OutcomeUnknown)
	assert.Equal(t, 1, f.ticketCount())
}

func TestAPatientCallOutlastsLostCallsAndReplies(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	t.Run("replies", func(t *testing.T) { requirePatientOutlasts(t, redistest.DropReply) })
	t.Run("calls", func(t *testing.T) { requirePatientOutlasts(t, redistest.DropCall) })
}

func requirePatientOutlasts(t *testing.T, loss redistest.Fault) {
	f := newFixture(t)
	held := f.holdBatch(t.Context())
	ctx, begun := waitBegun(t.Context())
	impatient := f.queue(t.Context(), f.tickets, createStep())
	patient := f.startPatient(ctx, "patient", time.Minute)
	redistest.Eventually(t, "both to be queued", func() bool { return f.tickets.QueueLength() == 2 })
	passed := false
	f.proxy.Inject(func([]byte) redistest.Fault {
		if !passed {
			passed = true
			return redistest.Pass
		}
		return loss
	})
	held.open()

	require.ErrorIs(t, impatient.wait(), fault.OutcomeUnknown)
	receive(t, "the wait", begun)
	f.proxy.Inject(nil)
	assert.Equal(t, 3, patient.number())
	assert.Equal(t, 3, f.ticketCount(), "each ran once")
}

func TestAPatientCallWaitsForReplicasToReturn(t *testing.T) {
	f := newFixture(t)
	f.redis.Do("config", "set", "min-replicas-to-write", 1)
	ctx, begun := waitBegun(t.Context())
	call := f.startPatient(ctx, "patient", time.Minute)
	receive(t, "the wait", begun)
	f.redis.Do("config", "set", "min-replicas-to-write", 0)
	assert.Equal(t, 1, call.number())
}

func TestAWaiterWhosePlaceLapsedBeforeItHeardOfItAsksAgain(t *testing.T) {
	redistest.SkipIfShort(t)
	f := newFixture(t)
	defer f.engine.FeignCrowd(100_000)()
	other := connect(t, f.redis, engine.Options{})
	require.NoError(t, other.tryLock("holder"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := f.record()
	first := f.joinLine(ctx, lockWaiter("first", time.Hour))
	redistest.Eventually(t, "the subscription", func() bool { return countWord(calls.all(), engine.Poll) > 0 })
	f.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, engine.Arrive) {
			return redistest.DropReply
		}
		return redistest.Pass
	})
	waitCtx, begun := waitBegun(t.Context())
	late := f.startAwait(waitCtx, lockWaiter("late", time.Hour))
	receive(t, "the wait", begun)
	// Its place goes, as it would if its process had lapsed. No heartbeat tells it so.
	for _, secret := range []string{"first", "late"} {
		_, err := other.locks.Do(t.Context(), acquireStep(engine.Abandon, secret, 0))
		require.ErrorIs(t, err, fault.Busy)
	}
	other.do(other.locks, releaseStep("holder"))
	f.proxy.Inject(nil)
	assert.NoError(t, late.wait())
	cancel()
	assert.ErrorIs(t, first.wait(), fault.Busy)
}

func TestClosingEndsAWaitForRedis(t *testing.T) {
	f := newFixture(t)
	f.pretendToLoad()
	ctx, begun := waitBegun(t.Context())
	call := f.startPatient(ctx, "patient", time.Hour)
	receive(t, "the wait", begun)
	require.NoError(t, f.engine.Close())
	assert.ErrorIs(t, call.wait(), fault.StoreClosed)
}
