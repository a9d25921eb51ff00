package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestALateBatchThatMayHaveRunIsNeitherRunNorRenumbered(t *testing.T) {
	r := newRig(t)
	r.Engine().MisjudgeClock(-time.Hour)
	r.proxy.InjectOnce("create", redistest.Withhold)
	_, err := r.Do(t.Context(), create("1"))
	require.ErrorIs(t, err, fault.OutcomeUnknown)

	// An hour on, the batch's record has expired, so only its lateness can keep the first copy from running.
	r.redis.Do("del", sequenceStem+"batch:"+r.Engine().ID())
	require.Equal(t, 1, r.proxy.DeliverWithheld())
	assert.Zero(t, r.stored())
}

func TestABatchThatIsLateOnlyBecauseAClockMovedGoesAgain(t *testing.T) {
	r := newRig(t)
	r.Engine().MisjudgeClock(-time.Hour)
	assert.EqualValues(t, 1, r.number(r.start(t.Context(), create("1"))))
	assert.EqualValues(t, 2, r.proxy.Scripts.Load())
	assert.EqualValues(t, 1, r.stored())
}

func TestAWaitWithAnUnknownOutcomeGivesBackWhatItWasGranted(t *testing.T) {
	r := newRig(t)
	scope := r.Engine().Scope(locks, "n")
	ctx, cancel := context.WithCancel(t.Context())
	gaveUp := make(chan struct{})
	r.pause <- func() {
		cancel()
		<-gaveUp
	}
	_, _, err := scope.Await(ctx, lockWaiter("first", 0))
	close(gaveUp)
	require.ErrorIs(t, err, fault.OutcomeUnknown)

	// The first call is only now sent, and granted. This one is queued behind it and its clean-up.
	_, _, err = scope.Await(t.Context(), lockWaiter("second", 0))
	assert.NoError(t, err)
}

func TestAFullQueueRefusesAllButUrgentSteps(t *testing.T) {
	r := newRig(t)
	first, resume := r.holdBatch(t.Context(), create("1"))
	for range engine.MaxQueued {
		r.Post(initSequence())
	}
	// Without the bound this call would be queued, and end with its context.
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	_, err := r.Do(ctx, create("2"))
	require.ErrorIs(t, err, fault.Overloaded)

	last := r.queue(t.Context(), urgent(create("3")))
	resume()
	assert.EqualValues(t, 1, r.number(first))
	assert.EqualValues(t, 2, r.number(last))
}

func TestAFailedBatchShedsTheCallsBehindItButNotUrgentOnes(t *testing.T) {
	r := newRig(t)
	first, resume := r.holdBatch(t.Context(), create("1"))
	plain := r.queue(t.Context(), create("2"))
	kept := r.queue(t.Context(), urgent(create("3")))

	// Redis refuses the first batch, and is well again for the next.
	r.redis.Do("acl", "setuser", "default", "-evalsha")
	r.pause <- func() { r.redis.Client.Do(t.Context(), "acl", "setuser", "default", "+evalsha") }
	resume()
	assert.ErrorIs(t, (<-first).err, fault.Unavailable)
	assert.ErrorIs(t, (<-plain).err, fault.Unavailable)
	assert.EqualValues(t, 1, r.number(kept))
	assert.Equal(t, []int{1, 1}, r.batchSizes())
}
