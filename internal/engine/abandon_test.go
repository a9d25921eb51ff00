package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestAGrantThatNobodyHeardOfIsGivenBack(t *testing.T) {
	f := newFixture(t)
	f.injectNext(redistest.DropReply)
	f.intercept(func(n int, sent command) command {
		if n == 1 {
			return failWith("STALE")
		}
		return sent
	})

	_, _, err := f.locks.Await(t.Context(), lockWaiter("unheard", time.Hour))
	require.ErrorIs(t, err, fault.OutcomeUnknown)
	assert.NoError(t, f.tryLock("next"))
}

func TestGivingBackOutlastsTheCallerAndAFailedBatch(t *testing.T) {
	f := newFixture(t)
	// The acquire runs only after its caller has gone, and then its batch fails, which sheds the queue.
	inTransit := newBarrier(t)
	f.injectNext(redistest.DropReply)
	f.intercept(func(n int, sent command) command {
		inTransit.pass()
		if n == 1 {
			return failWith("STALE")
		}
		return sent
	})
	ctx, cancel := context.WithCancel(t.Context())
	call := f.startAwait(ctx, lockWaiter("gone", time.Hour))
	inTransit.awaitArrival()
	cancel()
	require.ErrorIs(t, call.wait(), fault.OutcomeUnknown)

	inTransit.open()
	assert.NoError(t, f.tryLock("next"))
}
