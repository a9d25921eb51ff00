package line_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// joinForAWhile has a waiter join the line, and stay until the result is called.
func (f *fixture) joinForAWhile() (leave func()) {
	f.T.Helper()
	ctx, cancel := context.WithCancel(f.T.Context())
	waiter := f.joinLine(ctx, enginetest.LockWaiter("first", time.Hour))
	return func() {
		cancel()
		require.ErrorIs(f.T, waiter.Wait(), fault.Busy)
	}
}

func (f *fixture) hasField(name string) bool {
	return f.Redis.Client.HExists(f.T.Context(), enginetest.LocksKey(f.Locks), name).Val()
}

func TestAWaiterThatIsSlowToHearOfItsPlaceKeepsItsTurnInAnOutage(t *testing.T) {
	redistest.SkipIfShort(t)
	f := newFixture(t)
	other := &fixture{enginetest.Connect(t, f.Redis, engine.Options{})}
	require.NoError(t, other.TryLock("holder"))
	inTransit := enginetest.NewBarrier(t)
	calls := f.Intercept(func(_ int, sent enginetest.Command) enginetest.Command {
		if slices.Contains(sent, "beat") {
			inTransit.Pass()
		}
		return sent
	})
	leave := f.joinForAWhile()
	inTransit.AwaitArrival()
	leave()
	f.Proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, engine.Arrive) {
			return redistest.DropReply
		}
		return redistest.Pass
	})
	late := f.StartAwait(t.Context(), enginetest.LockWaiter("late", time.Hour))
	redistest.Eventually(t, "its place", func() bool { return f.hasField("llate") })
	// One beat runs after the arrival, and the process still knows of no waiter at the next.
	inTransit.Open()
	redistest.Eventually(t, "the next beat", func() bool { return countWord(calls.All(), "beat") > 1 })

	f.Proxy.Freeze()
	time.Sleep(3 * time.Second) // longer than a process lives
	other.Do(other.Locks, enginetest.ReleaseStep("holder"))
	err := other.TryLock("newcomer")
	f.Proxy.Inject(nil)
	f.Proxy.Thaw()
	require.ErrorIs(t, err, fault.Busy)
	assert.NoError(t, late.Wait())
}

func TestACallerThatGoesWithoutHearingOfItsPlaceLeavesNoGraceBehind(t *testing.T) {
	redistest.SkipIfShort(t)
	f := newFixture(t)
	require.NoError(t, f.TryLock("holder"))
	calls := f.Record()
	leave := f.joinForAWhile()
	// The first may come early, as the subscription begins.
	redistest.Eventually(t, "two heartbeats", func() bool { return countWord(calls.All(), "beat") >= 2 })
	f.Proxy.InjectOnce(engine.Arrive, redistest.DropReply)
	f.Intercept(func(_ int, sent enginetest.Command) enginetest.Command {
		if slices.Contains(sent, engine.Arrive) && f.hasField("lunheard") {
			return enginetest.FailWith("STALE")
		}
		return sent
	})
	err := f.StartAwait(t.Context(), enginetest.LockWaiter("unheard", time.Hour)).Wait()
	require.ErrorIs(t, err, fault.OutcomeUnknown)
	leave()

	// The record is there for as long as a process is taken to have waiters.
	assert.Eventually(t, func() bool { return !f.hasField("Liveness") }, 10*time.Second, 10*time.Millisecond)
}
