package batch_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
)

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
	calls := f.Intercept(func(n int, sent enginetest.Command) enginetest.Command {
		if n == 0 {
			return sent
		}
		return enginetest.Command{"echo", strings.Join(slices.Repeat([]string{"ok"}, len(steps)), codec.StepSeparator)}
	})
	held := f.HoldBatch(t.Context())
	var queued []*enginetest.Pending
	for _, step := range steps {
		queued = append(queued, f.Queue(t.Context(), f.Tickets, step))
	}
	held.Open()

	for _, call := range queued {
		require.NoError(t, call.Wait())
	}
	assert.Equal(t, want, calls.All()[1].Argv()[6:])
}

// madeUpStep is for tests in which no script sees it. Steps of one name and group can form a run.
func madeUpStep(name, group, item string) codec.Step {
	return codec.Step{Name: name, Args: []string{group, item, item + "'"}, Shared: 1}
}
