package engine_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

// older is a fixture whose script calls are refused as OLDER until a migration succeeds.
type older struct {
	*enginetest.Fixture
	migrated atomic.Bool
	sent     *enginetest.Journal[enginetest.Command]
	// runs has an entry for each call of Migrate, which then returns the next of outcomes.
	runs     enginetest.Journal[migrationRun]
	outcomes chan error
	// cancelled is set as Migrate returns because its context has ended.
	cancelled atomic.Bool
}

type migrationRun struct {
	scope string
	began time.Time
}

func newOlder(t *testing.T) *older {
	o := &older{outcomes: make(chan error, 10)}
	o.Fixture = enginetest.Connect(t, enginetest.New(t).Redis, engine.Options{Migrate: o.migrate})
	o.sent = o.Intercept(func(_ int, sent enginetest.Command) enginetest.Command {
		if o.migrated.Load() {
			return sent
		}
		return enginetest.FailWith("OLDER the stored data has format 2")
	})
	return o
}

func (o *older) migrate(ctx context.Context, kind, name string) error {
	o.runs.Add(migrationRun{kind + ":" + name, time.Now()})
	select {
	case err := <-o.outcomes:
		o.migrated.Store(err == nil)
		return err
	case <-ctx.Done():
		time.Sleep(50 * time.Millisecond) // which a Close that does not wait would miss
		o.cancelled.Store(true)
		return ctx.Err()
	}
}

func (o *older) awaitRuns(count int) {
	redistest.Eventually(o.T, "a migration to start", func() bool { return len(o.runs.All()) >= count })
}

// startWaiting creates a ticket in a call that waits out outages, and returns once it is waiting.
func (o *older) startWaiting(ctx context.Context, id string, maxWait time.Duration) *enginetest.Pending {
	noticed, begun := o.NoticingWait()
	call := noticed.StartPatient(ctx, id, maxWait)
	enginetest.Receive(o.T, "the wait", begun)
	return call
}

func (o *older) startRead(ctx context.Context) *enginetest.Pending {
	return o.Start(func() (codec.Reply, error) { return o.Tickets.Read(ctx, enginetest.TotalsStep()) })
}

func assertMigrating(t *testing.T, err error) {
	t.Helper()
	require.ErrorIs(t, err, fault.Unavailable)
	assert.NotErrorIs(t, err, fault.OutcomeUnknown)
	assert.Contains(t, fault.From(err).Message, "ticket:sequence is being migrated")
}

func TestCallsWaitInOrderForOneMigrationAndSendNothingMeanwhile(t *testing.T) {
	o := newOlder(t)
	var calls []*enginetest.Pending
	for n := range 5 {
		calls = append(calls, o.startWaiting(t.Context(), codec.Int(n), time.Minute))
	}
	read := o.startRead(t.Context())
	// The agenda compiles its programs for itself.
	again := o.Engine.Scope(engine.Compile(lua.Ticket), o.Tickets.Name())
	tick := o.Start(func() (codec.Reply, error) { return o.Batchers.Tick(t.Context(), again.ID()) })
	redistest.Eventually(t, "the read and the tick", func() bool { return len(o.sent.All()) >= 3 })
	calls = append(calls, o.Queue(t.Context(), o.Tickets, enginetest.CreateStep()))
	time.Sleep(400 * time.Millisecond) // longer than a call is retried while Redis is down
	assert.Len(t, o.sent.All(), 3)

	o.outcomes <- nil
	for n, call := range calls {
		assert.Equal(t, n+1, call.Number())
	}
	assert.NoError(t, read.Wait())
	assert.NoError(t, tick.Wait())
	assert.Equal(t, len(calls), o.TicketCount())
	require.Len(t, o.runs.All(), 1)
	assert.Equal(t, "ticket:sequence", o.runs.All()[0].scope)
}

func TestBatchesChainedBehindOneThatMeetsAnEarlierFormatKeepTheirOrder(t *testing.T) {
	o := newOlder(t)
	o.Intercept(func(_ int, sent enginetest.Command) enginetest.Command {
		if o.migrated.Load() || sent.Follows() != "0" {
			return sent // Redis itself says EARLY
		}
		return enginetest.FailWith("OLDER the stored data has format 2")
	})
	together, formed := enginetest.NewBarrier(t), make(chan struct{}, 100)
	o.Engine.Observe(func(int) {
		formed <- struct{}{}
		together.Pass()
	})
	var calls []*enginetest.Pending
	for range 4 {
		wholeBatch := enginetest.CreateStep().WithWeight(codec.BatchWeight)
		calls = append(calls, o.StartStep(t.Context(), o.Tickets, wholeBatch))
		enginetest.Receive(t, "a batch to be formed beside the others", formed)
	}
	together.Open()
	o.outcomes <- nil

	for n, call := range calls {
		assert.Equal(t, n+1, call.Number())
	}
	assert.Equal(t, len(calls), o.TicketCount())
	assert.Len(t, o.runs.All(), 1)
}

func TestACallThatStopsWaitingForAMigrationIsUnavailable(t *testing.T) {
	redistest.SkipIfShort(t)
	o := newOlder(t)
	stayer := o.startWaiting(t.Context(), "stayer", time.Minute)
	ctx, cancel := context.WithCancel(t.Context())
	cancelled := []*enginetest.Pending{
		o.startWaiting(ctx, "cancelled", time.Minute),
		o.Queue(ctx, o.Tickets, enginetest.CreateStep()),
		o.startRead(ctx),
	}
	timedOut := []*enginetest.Pending{
		o.startWaiting(t.Context(), "brief", 200*time.Millisecond),
		o.StartStep(context.Background(), o.Tickets, enginetest.CreateStep()),
		o.startRead(t.Context()),
	}
	assertMigrating(t, timedOut[0].Wait())
	redistest.Eventually(t, "both reads", func() bool { return len(o.sent.All()) >= 3 })
	cancel()

	for _, call := range cancelled {
		assertMigrating(t, call.Wait())
		assert.ErrorIs(t, call.Wait(), context.Canceled)
	}
	for _, call := range timedOut {
		assertMigrating(t, call.Wait())
	}
	o.outcomes <- nil
	assert.Equal(t, 1, stayer.Number())
	assert.Equal(t, 1, o.TicketCount())
}

func TestAMigrationOutlastsItsCallersAndEndsWithTheEngine(t *testing.T) {
	o := newOlder(t)
	ctx, cancel := context.WithCancel(t.Context())
	first := o.startWaiting(ctx, "first", time.Minute)
	cancel()
	assertMigrating(t, first.Wait())
	o.awaitRuns(1)
	waiting := []*enginetest.Pending{
		o.startWaiting(t.Context(), "second", time.Minute),
		o.Queue(t.Context(), o.Tickets, enginetest.CreateStep()),
		o.startRead(t.Context()),
	}
	assert.False(t, o.cancelled.Load())

	require.NoError(t, o.Engine.Close())
	assert.True(t, o.cancelled.Load())
	for _, call := range waiting {
		assert.ErrorIs(t, call.Wait(), fault.StoreClosed)
	}
	assert.Len(t, o.runs.All(), 1)
}

func TestAMigrationThatFailsFailsItsCallsAndIsTriedAgainAfterAPause(t *testing.T) {
	o := newOlder(t)
	waiting := []*enginetest.Pending{o.startWaiting(t.Context(), "first", time.Hour), o.startRead(t.Context())}
	redistest.Eventually(t, "the read", func() bool { return len(o.sent.All()) >= 2 })
	tooFull := fault.New(fault.Unsupported, "too little memory")
	o.outcomes <- tooFull
	for _, call := range waiting {
		assert.Same(t, tooFull, call.Wait())
	}

	o.outcomes <- nil
	redistest.Eventually(t, "another try", func() bool {
		_, err := o.Tickets.Do(t.Context(), enginetest.CreateStep())
		if err != nil {
			require.Same(t, tooFull, err)
		}
		return err == nil
	})
	runs := o.runs.All()
	require.Len(t, runs, 2)
	assert.GreaterOrEqual(t, runs[1].began.Sub(runs[0].began), time.Second)
	assert.Equal(t, 1, o.TicketCount())
}

func TestCallsGoOnWaitingWhenAMigrationIsInterrupted(t *testing.T) {
	t.Parallel()
	for _, interruption := range []error{fault.Unavailable, fault.OutcomeUnknown, errors.New("connection reset")} {
		t.Run(interruption.Error(), func(t *testing.T) {
			o := newOlder(t)
			call := o.startWaiting(t.Context(), "first", time.Minute)
			o.outcomes <- interruption
			o.awaitRuns(2)
			assertMigrating(t, o.startWaiting(t.Context(), "brief", 200*time.Millisecond).Wait())
			o.outcomes <- nil

			assert.Equal(t, 1, call.Number())
			runs := o.runs.All()
			assert.GreaterOrEqual(t, runs[1].began.Sub(runs[0].began), time.Second)
		})
	}
}

func TestWithoutMigrateAnEarlierFormatIsUnsupported(t *testing.T) {
	f := enginetest.New(t)
	f.Intercept(func(int, enginetest.Command) enginetest.Command { return enginetest.FailWith("OLDER format 2") })
	waiter := f.StartAwait(t.Context(), enginetest.LockWaiter("waiter", time.Hour))
	for _, err := range []error{waiter.Wait(), f.TryLock("secret"), enginetest.ReadLock(t.Context(), f.Locks.Read)} {
		require.ErrorIs(t, err, fault.Unsupported)
		assert.Contains(t, fault.From(err).Message, "firstcome migrate")
	}
}

// The first copy is held up, and runs once the migration has ended. A batch with a new number would run again.
func TestABatchInDoubtKeepsItsNumberThroughAMigration(t *testing.T) {
	o := newOlder(t)
	o.InjectNext(redistest.Withhold)
	o.Intercept(func(n int, sent enginetest.Command) enginetest.Command {
		if n == 0 || o.migrated.Load() {
			return sent
		}
		return enginetest.FailWith("OLDER the stored data has format 2")
	})
	call := o.StartPatient(t.Context(), "in doubt", time.Minute)
	o.awaitRuns(1)
	require.Equal(t, 1, o.Proxy.DeliverWithheld())
	o.outcomes <- nil

	assert.Equal(t, 1, call.Number())
	assert.Equal(t, 1, o.TicketCount())
}
