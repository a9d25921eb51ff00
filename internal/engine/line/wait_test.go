package line_test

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
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// joinLine starts a wait and returns once Redis has queued it.
func (f *fixture) joinLine(ctx context.Context, w engine.Waiter) *enginetest.Pending {
	f.T.Helper()
	queued := make(chan struct{})
	signal := sync.OnceFunc(func() { close(queued) })
	ctx = engine.WithPosition(ctx, func(int64) { signal() })
	call := f.StartAwait(ctx, w)
	enginetest.Receive(f.T, "the waiter to be queued", queued)
	return call
}

// requireEmptyLine releases the key, which a waiter that was left behind would then be handed.
func (f *fixture) requireEmptyLine(holder string) {
	f.T.Helper()
	f.Do(f.Locks, enginetest.ReleaseStep(holder))
	require.NoError(f.T, f.TryLock("newcomer"))
}

func TestAWaiterWhoseMessageIsLostGetsItFromTheHeartbeat(t *testing.T) {
	f := newFixture(t)
	f.Proxy.Mute.Store(true)
	require.NoError(t, f.TryLock("holder"))
	calls := f.Record()
	waiter := f.StartAwait(t.Context(), enginetest.LockWaiter("waiter", time.Hour))
	// The first may come early, as the subscription begins.
	redistest.Eventually(t, "two heartbeats", func() bool { return countWord(calls.All(), "beat") >= 2 })
	f.Do(f.Locks, enginetest.ReleaseStep("holder"))

	require.NoError(t, waiter.Wait())
	assert.Equal(t, codec.OK, waiter.Reply.Kind)
}

func TestALostSubscriptionIsReplaced(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.TryLock("holder"))
	require.Zero(t, f.Proxy.Subscriptions.Load(), "nobody has waited yet")
	messages := make(chan string, 100)
	w := enginetest.LockWaiter("waiter", time.Hour)
	w.Served = func(_ engine.Place, message codec.Fields) bool {
		text := message.Text()
		messages <- text
		return text != ""
	}
	waiter := f.StartAwait(t.Context(), w)
	channel := enginetest.Prefix + ":wake:" + f.Engine.ID()
	isSubscribed := func() bool { return f.Redis.Client.PubSubNumSub(t.Context(), channel).Val()[channel] == 1 }
	redistest.Eventually(t, "the first subscription", isSubscribed)

	f.Redis.Do("client", "kill", "type", "pubsub")
	// A count of subscribers would not do: go-redis subscribes again by itself, on a connection that is then
	// closed unread. Only a message that arrives shows that the replacement has begun.
	payload := "stranger" + codec.FieldSeparator + "theirs" + codec.PartSeparator +
		"waiter" + codec.FieldSeparator + "yours"
	redistest.Eventually(t, "a message on the second subscription", func() bool {
		f.Redis.Do("publish", channel, payload)
		return len(messages) > 0
	})
	assert.Equal(t, "yours", <-messages)
	require.NoError(t, waiter.Wait())
	assert.Zero(t, waiter.Reply)
}

func TestAWaitThatEndsIsBusyAndLeavesTheLine(t *testing.T) {
	t.Parallel()
	t.Run("timed out", func(t *testing.T) {
		f := newFixture(t)
		require.NoError(t, f.TryLock("holder"))
		waiter := f.joinLine(t.Context(), enginetest.LockWaiter("waiter", 20*time.Millisecond))
		assert.ErrorIs(t, waiter.Wait(), fault.Busy)
		f.requireEmptyLine("holder")
	})
	t.Run("cancelled", func(t *testing.T) {
		f := newFixture(t)
		require.NoError(t, f.TryLock("holder"))
		ctx, cancel := context.WithCancelCause(t.Context())
		waiter := f.joinLine(ctx, enginetest.LockWaiter("waiter", time.Hour))
		// A cause that is itself an outcome must not pass for the script's answer.
		cancel(fault.LeaseLost)
		assert.ErrorIs(t, waiter.Wait(), fault.Busy)
		assert.ErrorIs(t, waiter.Wait(), context.Canceled)
		assert.NotErrorIs(t, waiter.Wait(), fault.LeaseLost)
		f.requireEmptyLine("holder")
	})
}

// failPhase fails the first script call that has a step in this phase, and closes the channel then.
func (f *fixture) failPhase(phase string) <-chan struct{} {
	failed := make(chan struct{})
	var done atomic.Bool
	f.Intercept(func(_ int, sent enginetest.Command) enginetest.Command {
		if !slices.Contains(sent, phase) || done.Swap(true) {
			return sent
		}
		close(failed)
		return enginetest.FailWith("NOPERM this user has no permissions")
	})
	return failed
}

func TestAFailedPollDoesNotEndAWait(t *testing.T) {
	f := newFixture(t)
	other := &fixture{enginetest.Connect(t, f.Redis, engine.Options{})}
	require.NoError(t, other.TryLock("holder"))
	failed := f.failPhase(engine.Poll)
	waiter := f.joinLine(t.Context(), enginetest.LockWaiter("waiter", time.Hour))
	enginetest.Receive(t, "a poll", failed)

	other.Do(other.Locks, enginetest.ReleaseStep("holder"))
	assert.NoError(t, waiter.Wait())
}

func TestARefusedPollEndsAWait(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.TryLock("holder"))
	f.Intercept(func(_ int, sent enginetest.Command) enginetest.Command {
		if slices.Contains(sent, engine.Poll) {
			return enginetest.Command{"echo", fault.Unavailable.Code}
		}
		return sent
	})
	waiter := f.joinLine(t.Context(), enginetest.LockWaiter("waiter", time.Minute))
	assert.ErrorIs(t, waiter.Wait(), fault.Unavailable)
}

func TestAWaiterThatFailsToLeaveHasAnUnknownOutcome(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.TryLock("holder"))
	f.failPhase(engine.Leave)

	err := f.StartAwait(t.Context(), enginetest.LockWaiter("waiter", 20*time.Millisecond)).Wait()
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
			gated := f.WithGate(g)
			holder := gated.StartAwait(t.Context(), enginetest.LockWaiter("holder", time.Hour))
			require.NoError(t, holder.Wait(), "a free key needs no wait")
			assert.Same(t, want, gated.StartAwait(t.Context(), enginetest.LockWaiter("waiter", time.Hour)).Wait())
			f.requireEmptyLine("holder")
		})
	}
}

func TestAPollThatRaisesAnErrorEndsTheWaitAndSaysWhy(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.TryLock("holder"))
	damage := func(int64) { f.Redis.Client.HSet(t.Context(), enginetest.LocksKey(f.Locks), "kkey", "garbage") }
	ctx := engine.WithPosition(t.Context(), damage)
	err := f.StartAwait(ctx, enginetest.LockWaiter("waiter", time.Hour)).Wait()
	require.ErrorIs(t, err, fault.Internal)
	assert.ErrorContains(t, err, "a lock record is damaged")
	assert.False(t, f.Redis.Client.HExists(t.Context(), enginetest.LocksKey(f.Locks), "lwaiter").Val())
}

func TestAWaiterWhosePlaceLapsedBeforeItHeardOfItAsksAgain(t *testing.T) {
	redistest.SkipIfShort(t)
	f := newFixture(t)
	defer f.Lines.FeignCrowd(100_000)()
	other := &fixture{enginetest.Connect(t, f.Redis, engine.Options{})}
	require.NoError(t, other.TryLock("holder"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := f.Record()
	first := f.joinLine(ctx, enginetest.LockWaiter("first", time.Hour))
	redistest.Eventually(t, "its place to be checked", func() bool { return countWord(calls.All(), "beat") > 1 })
	f.Proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, engine.Arrive) {
			return redistest.DropReply
		}
		return redistest.Pass
	})
	noticed, begun := f.NoticingWait()
	late := noticed.StartAwait(t.Context(), enginetest.LockWaiter("late", time.Hour))
	enginetest.Receive(t, "the wait", begun)
	// Its place goes, as it would if its process had lapsed. No message tells it so.
	for _, secret := range []string{"first", "late"} {
		other.Do(other.Locks, enginetest.AcquireStep(engine.Abandon, secret, 0))
	}
	other.Do(other.Locks, enginetest.ReleaseStep("holder"))
	f.Proxy.Inject(nil)
	assert.NoError(t, late.Wait())
	cancel()
	assert.ErrorIs(t, first.Wait(), fault.Busy)
}

func TestCloseTakesWaitersOutOfTheirLines(t *testing.T) {
	f := newFixture(t)
	other := &fixture{enginetest.Connect(t, f.Redis, engine.Options{})}
	require.NoError(t, other.TryLock("holder"))
	waiter := f.joinLine(t.Context(), enginetest.LockWaiter("waiter", time.Hour))

	require.NoError(t, f.StartClose().Wait())
	assert.Same(t, engine.ErrClosed, waiter.Wait())
	other.requireEmptyLine("holder")
}
