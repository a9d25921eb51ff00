package engine_test

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// joinLine starts a wait and returns once Redis has queued it.
func (f *fixture) joinLine(ctx context.Context, w engine.Waiter) *pending {
	f.t.Helper()
	queued := make(chan struct{})
	signal := sync.OnceFunc(func() { close(queued) })
	ctx = context.WithValue(ctx, engine.PositionKey{}, func(int64) { signal() })
	call := f.startAwait(ctx, w)
	receive(f.t, "the waiter to be queued", queued)
	return call
}

// requireEmptyLine releases the key, which a waiter that was left behind would then be handed.
func (f *fixture) requireEmptyLine(holder string) {
	f.t.Helper()
	f.do(f.locks, releaseStep(holder))
	require.NoError(f.t, f.tryLock("newcomer"))
}

func TestAWaiterWhoseMessageIsLostGetsItFromTheHeartbeat(t *testing.T) {
	f := newFixture(t)
	f.proxy.Mute.Store(true)
	require.NoError(t, f.tryLock("holder"))
	// With a crowd this large it would be minutes before the waiter asked for itself.
	defer f.engine.FeignCrowd(100_000)()
	calls := f.record()
	waiter := f.startAwait(t.Context(), lockWaiter("waiter", time.Hour))
	// One poll follows the subscription. The heartbeat after it shows that it has been answered.
	redistest.Eventually(t, "the first poll", func() bool {
		all := calls.all()
		polled := slices.IndexFunc(all, func(c command) bool { return slices.Contains(c, engine.Poll) })
		return polled >= 0 && len(all) > polled+2
	})
	f.do(f.locks, releaseStep("holder"))

	require.NoError(t, waiter.wait())
	assert.Equal(t, codec.OK, waiter.reply.Kind)
}

func TestALostSubscriptionIsReplacedAndItsWaitersAskAgain(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.tryLock("holder"))
	require.Zero(t, f.proxy.Subscriptions.Load(), "nobody has waited yet")
	messages := make(chan string, 100)
	w := lockWaiter("waiter", time.Hour)
	w.Served = func(_ engine.Place, message codec.Fields) bool {
		text := message.Text()
		messages <- text
		return text != ""
	}
	waiter := f.joinLine(t.Context(), w)
	require.Empty(t, receive(t, "the first subscription", messages))

	f.redis.Do("client", "kill", "type", "pubsub")
	require.Empty(t, receive(t, "the second subscription", messages))
	f.redis.Do("publish", prefix+":wake:"+f.engine.ID(),
		"stranger"+codec.FieldSeparator+"theirs"+codec.PartSeparator+"waiter"+codec.FieldSeparator+"yours")
	assert.Equal(t, "yours", receive(t, "the message", messages))
	require.NoError(t, waiter.wait())
	assert.Zero(t, waiter.reply)
}

func TestAWaitThatEndsIsBusyAndLeavesTheLine(t *testing.T) {
	t.Parallel()
	t.Run("timed out", func(t *testing.T) {
		f := newFixture(t)
		require.NoError(t, f.tryLock("holder"))
		assert.ErrorIs(t, f.joinLine(t.Context(), lockWaiter("waiter", 20*time.Millisecond)).wait(), fault.Busy)
		f.requireEmptyLine("holder")
	})
	t.Run("cancelled", func(t *testing.T) {
		f := newFixture(t)
		require.NoError(t, f.tryLock("holder"))
		ctx, cancel := context.WithCancelCause(t.Context())
		waiter := f.joinLine(ctx, lockWaiter("waiter", time.Hour))
		// A cause that is itself an outcome must not pass for the script's answer.
		cancel(fault.LeaseLost)
		assert.ErrorIs(t, waiter.wait(), fault.Busy)
		assert.ErrorIs(t, waiter.wait(), context.Canceled)
		assert.NotErrorIs(t, waiter.wait(), fault.LeaseLost)
		f.requireEmptyLine("holder")
	})
}

// failPhase fails the first script call that has a step in this phase, and closes the channel then.
func (f *fixture) failPhase(phase string) <-chan struct{} {
	failed := make(chan struct{})
	var done atomic.Bool
	f.intercept(func(_ int, sent command) command {
		if !slices.Contains(sent, phase) || done.Swap(true) {
			return sent
		}
		close(failed)
		return failWith("NOPERM this user has no permissions")
	})
	return failed
}

func TestAFailedPollDoesNotEndAWait(t *testing.T) {
	f := newFixture(t)
	other := connect(t, f.redis, engine.Options{})
	require.NoError(t, other.tryLock("holder"))
	failed := f.failPhase(engine.Poll)
	waiter := f.joinLine(t.Context(), lockWaiter("waiter", time.Hour))
	receive(t, "a poll", failed)

	other.do(other.locks, releaseStep("holder"))
	assert.NoError(t, waiter.wait())
}

func TestARefusedPollEndsAWait(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.tryLock("holder"))
	f.intercept(func(_ int, sent command) command {
		if slices.Contains(sent, engine.Poll) {
			return command{"echo", fault.Unavailable.Code}
		}
		return sent
	})
	assert.ErrorIs(t, f.startAwait(t.Context(), lockWaiter("waiter", 5*time.Second)).wait(), fault.Unavailable)
}

func TestAWaiterThatFailsToLeaveHasAnUnknownOutcome(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.tryLock("holder"))
	f.failPhase(engine.Leave)

	err := f.startAwait(t.Context(), lockWaiter("waiter", 20*time.Millisecond)).wait()
	require.ErrorIs(t, err, fault.OutcomeUnknown)
	assert.NotErrorIs(t, err, fault.Unavailable, "that would claim that nothing was done")
	assert.NotContains(t, err.Error(), "nothing was done")
	f.requireEmptyLine("holder")
}

type gate struct {
	allowed context.Context
	refusal error
}

func (g gate) BeginWait() (context.Context, error) { return g.allowed, g.refusal }

func TestAGateCanRefuseOrEndAWait(t *testing.T) {
	t.Parallel()
	ended, end := context.WithCancelCause(t.Context())
	end(fault.Unavailable)
	for want, g := range map[*fault.Error]gate{
		fault.Overloaded:  {refusal: fault.Overloaded},
		fault.Unavailable: {allowed: ended},
	} {
		t.Run(want.Code, func(t *testing.T) {
			f := newFixture(t)
			ctx := context.WithValue(t.Context(), engine.WaitGateKey{}, g)
			require.NoError(t, f.startAwait(ctx, lockWaiter("holder", time.Hour)).wait(), "a free key needs no wait")
			assert.Same(t, want, f.startAwait(ctx, lockWaiter("waiter", time.Hour)).wait())
			f.requireEmptyLine("holder")
		})
	}
}
