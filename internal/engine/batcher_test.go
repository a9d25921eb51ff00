package engine_test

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
			assert.Equal(t, n, f.startStep(ctx, f.tickets, createStep()).number())
			assert.EqualValues(t, n, f.proxy.Scripts.Load())
		}
	})
}

func TestALoneCallerThatCannotBeCancelledSendsForItself(t *testing.T) {
	f := newFixture(t)
	var stack string
	f.engine.Observe(func(int) { stack = string(debug.Stack()) })
	_, err := f.tickets.Do(context.Background(), createStep())
	require.NoError(t, err)
	assert.Contains(t, stack, t.Name()+"(")
}

func TestACrowdSharesScriptCallsInOrderOfArrival(t *testing.T) {
	eachKindOfCaller(t, func(ctx context.Context, t *testing.T) {
		f := newFixture(t)
		held := f.holdBatch(ctx)
		crowd := []*pending{held.first}
		for range codec.BatchWeight + 5 {
			crowd = append(crowd, f.queue(ctx, f.tickets, createStep()))
		}
		held.open()

		for i, call := range crowd {
			require.Equal(t, i+1, call.number())
		}
		assert.Equal(t, []int{1, codec.BatchWeight, 5}, held.sizes.all())
		assert.EqualValues(t, 3, f.proxy.Scripts.Load())
	})
}

func TestRacingCallersEachGetTheirOwnReply(t *testing.T) {
	f := newFixture(t)
	const callers, calls = 24, 20
	var numbers journal[int64]
	var group sync.WaitGroup
	for caller := range callers {
		ctx := []context.Context{t.Context(), context.Background()}[caller%2]
		group.Go(func() {
			for range calls {
				reply, err := f.tickets.Do(ctx, createStep())
				assert.NoError(t, err)
				numbers.add(ticketNumber(reply))
			}
		})
	}
	group.Wait()

	assert.Equal(t, callers*calls, f.ticketCount())
	for i, number := range slices.Sorted(slices.Values(numbers.all())) {
		require.EqualValues(t, i+1, number)
	}
}

func TestWeightBoundsABatch(t *testing.T) {
	f := newFixture(t)
	held := f.holdBatch(t.Context())
	const half, excessive = codec.BatchWeight / 2, codec.BatchWeight * 2
	var calls []*pending
	for _, weight := range []int{half, half, 0, excessive, 1, 1} {
		calls = append(calls, f.queue(t.Context(), f.tickets, createStep().WithWeight(weight)))
	}
	held.open()

	for i, call := range calls {
		require.Equal(t, i+2, call.number())
	}
	assert.Equal(t, []int{1, 2, 1, 1, 2}, held.sizes.all())
}

func TestScopesDoNotWaitForEachOther(t *testing.T) {
	f := newFixture(t)
	held := f.holdBatch(t.Context())
	f.engine.Observe(func(int) {})

	sameName := f.engine.Scope(lockProgram, f.tickets.Name())
	sameProgram := f.engine.Scope(ticketProgram, "other")
	require.NoError(t, f.startStep(t.Context(), sameName, acquireStep(engine.Arrive, "secret", 0)).wait())
	require.NoError(t, f.startStep(t.Context(), sameProgram, initStep()).wait())
	assert.False(t, held.first.ended())
	held.open()
	assert.Equal(t, 1, held.first.number())
}

func TestRunsAreFormedOnlyFromLikeNeighbours(t *testing.T) {
	var steps []codec.Step
	var want []string
	// add appends count like steps, and how they should be sent.
	add := func(name, group string, count, shared int, asRun bool) {
		var singly, firsts, seconds []string
		for range count {
			step := madeUpStep(name, group, strconv.Itoa(len(steps)))
			step.Shared = shared
			steps = append(steps, step)
			singly = append(append(singly, name), step.Args...)
			firsts = append(firsts, step.Args[1])
			seconds = append(seconds, step.Args[2])
		}
		if asRun {
			want = slices.Concat(want, []string{"*", name, strconv.Itoa(count), "occ", group}, firsts, seconds)
		} else {
			want = append(want, singly...)
		}
	}
	add("one", "a", 8, 1, true)
	add("one", "b", 9, 1, true)  // another shared argument
	add("two", "b", 8, 1, true)  // another name
	add("one", "a", 7, 1, false) // too few, as the first eight are no neighbours
	add("six", "a", 8, 0, false) // not offered for runs

	f := newFixture(t)
	calls := f.intercept(func(n int, sent command) command {
		if n == 0 {
			return sent
		}
		return command{"echo", strings.Join(slices.Repeat([]string{"ok"}, len(steps)), codec.StepSeparator)}
	})
	held := f.holdBatch(t.Context())
	var queued []*pending
	for _, step := range steps {
		queued = append(queued, f.queue(t.Context(), f.tickets, step))
	}
	held.open()

	for _, call := range queued {
		require.NoError(t, call.wait())
	}
	assert.Equal(t, want, calls.all()[1].argv()[4:])
}

func TestStepsThatAShortReplyLeftOutGoNextAndInOrder(t *testing.T) {
	f := newFixture(t)
	large := createWithStep(strconv.Quote(strings.Repeat("x", 200<<10)), "fingerprint")
	f.do(f.tickets, large)
	held := f.holdBatch(t.Context())
	var repeats, fresh []*pending
	for range 7 {
		repeats = append(repeats, f.queue(t.Context(), f.tickets, large))
		fresh = append(fresh, f.queue(t.Context(), f.tickets, createStep()))
	}
	behind := f.queue(t.Context(), f.tickets, createStep().WithWeight(codec.BatchWeight))
	held.open()

	for i := range fresh {
		assert.Equal(t, 1, repeats[i].number())
		assert.Equal(t, i+3, fresh[i].number())
	}
	assert.Equal(t, 10, behind.number())
	assert.Equal(t, 10, f.ticketCount())
	assert.Equal(t, []int{1, 14, 1, 9, 1, 3, 1}, held.sizes.all(),
		"a reply ends with its third large ticket, and the batch behind it is skipped")
}

func TestAnIdleBatcherRetiresAndItsScopeStillWorks(t *testing.T) {
	redistest.SkipIfShort(t)
	f := newFixture(t)
	held := f.holdBatch(context.Background())

	// By the time that a younger batcher has retired, the held one has been looked at as often.
	f.engine.Observe(func(int) {})
	require.NoError(t, f.tryLock("younger"))
	redistest.Eventually(t, "the idle batcher to retire", func() bool { return f.engine.Batchers() < 2 })
	second := f.queue(t.Context(), f.tickets, createStep())
	held.open()

	assert.Equal(t, 1, held.first.number(), "a batcher retired with a batch in flight")
	assert.Equal(t, 2, second.number())
	assert.ErrorIs(t, f.tryLock("next"), fault.Busy)
}
