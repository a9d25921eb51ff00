package line_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestAGrantThatNobodyHeardOfIsGivenBack(t *testing.T) {
	f := newFixture(t)
	f.InjectNext(redistest.DropReply)
	f.Intercept(func(n int, sent enginetest.Command) enginetest.Command {
		if n == 1 {
			return enginetest.FailWith("STALE")
		}
		return sent
	})

	_, _, err := f.Locks.Await(t.Context(), enginetest.LockWaiter("unheard", time.Hour))
	require.ErrorIs(t, err, fault.OutcomeUnknown)
	assert.NoError(t, f.TryLock("next"))
}

func TestGivingBackOutlastsTheCallerAndAFailedBatch(t *testing.T) {
	f := newFixture(t)
	// The acquire runs only after its caller has gone, and then its batch fails, which sheds the queue.
	inTransit := enginetest.NewBarrier(t)
	f.InjectNext(redistest.DropReply)
	f.Intercept(func(n int, sent enginetest.Command) enginetest.Command {
		inTransit.Pass()
		if n == 1 {
			return enginetest.FailWith("STALE")
		}
		return sent
	})
	ctx, cancel := context.WithCancel(t.Context())
	call := f.StartAwait(ctx, enginetest.LockWaiter("gone", time.Hour))
	inTransit.AwaitArrival()
	cancel()
	require.ErrorIs(t, call.Wait(), fault.OutcomeUnknown)

	inTransit.Open()
	assert.NoError(t, f.TryLock("next"))
}
