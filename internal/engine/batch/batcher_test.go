package batch_test

import (
	"context"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// A caller that cannot be cancelled sends for itself, and any other leaves it to the batcher.
func eachKindOfCaller(t *testing.T, test func(ctx context.Context, t *testing.T)) {
	t.Parallel()
	t.Run("cancellable", func(t *testing.T) { test(t.Context(), t) })
	t.Run("not cancellable", func(t *testing.T) { test(context.Background(), t) })
}

func TestALoneCallIsOneScriptCall(t *testing.T) {
	eachKindOfCaller(t, func(ctx context.Context, t *testing.T) {
		f := newFixture(t)
		for n := 1; n <= 3; n++ {
			assert.Equal(t, n, f.StartStep(ctx, f.Tickets, enginetest.CreateStep()).Number())
			assert.EqualValues(t, n, f.Proxy.Scripts.Load())
		}
	})
}

func TestALoneCallerThatCannotBeCancelledSendsForItself(t *testing.T) {
	f := newFixture(t)
	var stack string
	f.Engine.Observe(func(int) { stack = string(debug.Stack()) })
	_, err := f.Tickets.Do(context.Background(), enginetest.CreateStep())
	require.NoError(t, err)
	assert.Contains(t, stack, t.Name()+"(")
}

func TestACrowdSharesScriptCallsInOrderOfArrival(t *testing.T) {
	eachKindOfCaller(t, func(ctx context.Context, t *testing.T) {
		f := newFixture(t)
		held := f.HoldBatch(ctx)
		crowd := []*enginetest.Pending{held.First}
		for range codec.BatchWeight + 5 {
			crowd = append(crowd, f.Queue(ctx, f.Tickets, enginetest.CreateStep()))
		}
		held.Open()

		for i, call := range crowd {
			require.Equal(t, i+1, call.Number())
		}
		assert.Equal(t, []int{1, codec.BatchWeight, 5}, held.Sizes.All())
		assert.EqualValues(t, 3, f.Proxy.Scripts.Load())
	})
}

func TestRacingCallersEachGetTheirOwnReply(t *testing.T) {
	f := newFixture(t)
	const callers, calls = 24, 20
	var numbers enginetest.Journal[int64]
	var group sync.WaitGroup
	for caller := range callers {
		ctx := []context.Context{t.Context(), context.Background()}[caller%2]
		group.Go(func() {
			for range calls {
				reply, err := f.Tickets.Do(ctx, enginetest.CreateStep())
				assert.NoError(t, err)
				numbers.Add(enginetest.TicketNumber(reply))
			}
		})
	}
	group.Wait()

	assert.Equal(t, callers*calls, f.TicketCount())
	for i, number := range slices.Sorted(slices.Values(numbers.All())) {
		require.EqualValues(t, i+1, number)
	}
}

func TestWeightBoundsABatch(t *testing.T) {
	f := newFixture(t)
	held := f.HoldBatch(t.Context())
	const half, excessive = codec.BatchWeight / 2, codec.BatchWeight * 2
	var calls []*enginetest.Pending
	for _, weight := range []int{half, half, 0, excessive, 1, 1} {
		calls = append(calls, f.Queue(t.Context(), f.Tickets, enginetest.CreateStep().WithWeight(weight)))
	}
	held.Open()

	for i, call := range calls {
		require.Equal(t, i+2, call.Number())
	}
	assert.Equal(t, []int{1, 2, 1, 1, 2}, held.Sizes.All())
}

func TestScopesDoNotWaitForEachOther(t *testing.T) {
	f := newFixture(t)
	held := f.HoldBatch(t.Context())
	f.Engine.Observe(func(int) {})

	sameName := f.Engine.Scope(enginetest.LockProgram, f.Tickets.Name())
	sameProgram := f.Engine.Scope(enginetest.TicketProgram, "other")
	require.NoError(t, f.StartStep(t.Context(), sameName, enginetest.AcquireStep(engine.Arrive, "secret", 0)).Wait())
	require.NoError(t, f.StartStep(t.Context(), sameProgram, enginetest.InitStep()).Wait())
	assert.False(t, held.First.Ended())
	held.Open()
	assert.Equal(t, 1, held.First.Number())
}

func TestStepsThatAShortReplyLeftOutGoNextAndInOrder(t *testing.T) {
	f := newFixture(t)
	large := enginetest.CreateWithStep(strconv.Quote(strings.Repeat("x", 200<<10)), "fingerprint")
	f.Do(f.Tickets, large)
	held := f.HoldBatch(t.Context())
	var repeats, fresh []*enginetest.Pending
	for range 7 {
		repeats = append(repeats, f.Queue(t.Context(), f.Tickets, large))
		fresh = append(fresh, f.Queue(t.Context(), f.Tickets, enginetest.CreateStep()))
	}
	behind := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep().WithWeight(codec.BatchWeight))
	held.Open()

	for i := range fresh {
		assert.Equal(t, 1, repeats[i].Number())
		assert.Equal(t, i+3, fresh[i].Number())
	}
	assert.Equal(t, 10, behind.Number())
	assert.Equal(t, 10, f.TicketCount())
	assert.Equal(t, []int{1, 14, 1, 9, 1, 3, 1}, held.Sizes.All(),
		"a reply ends with its third large ticket, and the batch behind it is skipped")
}

func TestAnIdleBatcherRetiresAndItsScopeStillWorks(t *testing.T) {
	redistest.SkipIfShort(t)
	f := newFixture(t)
	held := f.HoldBatch(context.Background())

	// By the time that a younger batcher has retired, the held one has been looked at as often.
	f.Engine.Observe(func(int) {})
	require.NoError(t, f.TryLock("younger"))
	redistest.Eventually(t, "the idle batcher to retire", func() bool { return f.Batchers.Count() < 2 })
	second := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep())
	held.Open()

	assert.Equal(t, 1, held.First.Number(), "a batcher retired with a batch in flight")
	assert.Equal(t, 2, second.Number())
	assert.ErrorIs(t, f.TryLock("next"), fault.Busy)
}

func TestCloseFinishesTheCallsThatItFinds(t *testing.T) {
	eachKindOfCaller(t, func(ctx context.Context, t *testing.T) {
		f := newFixture(t)
		held := f.HoldBatch(ctx)
		queued := f.Queue(ctx, f.Tickets, enginetest.CreateStep())
		closing := f.StartClose()
		isRefused := func() bool { return f.Batchers.QueueCancelled(f.Tickets.ID()) != nil }
		redistest.Eventually(t, "calls to be refused", isRefused)
		assert.False(t, closing.Ended())
		held.Open()

		require.NoError(t, closing.Wait())
		assert.Equal(t, 1, held.First.Number())
		assert.Equal(t, 2, queued.Number())
		assert.Zero(t, f.Batchers.Count())
	})
}

func TestAStepThatRaisesAnErrorFailsAloneAndSaysWhere(t *testing.T) {
	f := newFixture(t)
	f.Redis.Do("hset", enginetest.TicketsMainKey(f.Tickets), "qdamaged", "garbage")
	held := f.HoldBatch(t.Context())
	before := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep())
	guilty := f.Queue(t.Context(), f.Tickets, enginetest.CreateInStep("damaged"))
	after := f.Queue(t.Context(), f.Tickets, enginetest.CreateStep())
	held.Open()

	assert.Equal(t, []int{1, 2, 3}, []int{held.First.Number(), before.Number(), after.Number()})
	assert.Equal(t, []int{1, 3}, held.Sizes.All())
	err := guilty.Wait()
	require.ErrorIs(t, err, fault.Internal)
	assert.Regexp(t, `lua/ticket/gen/queue_record\.lua:\d+: a queue record is damaged`, err.Error())
	assert.NotContains(t, fault.From(err).Message, "lua/", "the message goes to HTTP clients")
	assert.ErrorIs(t, engine.Partly(err), fault.OutcomeUnknown)
}
