package batch

import "github.com/firstcome-go/firstcome/internal/codec"

// minRun is the length from which a run saves more than it costs to set up.
const minRun = 8

// addSteps adds the calls' steps in order, with neighbours of one step as runs.
func (b *batch) addSteps() {
	calls := b.calls
	for len(calls) > 0 {
		like := calls[:countLike(calls)]
		calls = calls[len(like):]
		if len(like) < minRun {
			for _, c := range like {
				b.Add(&c.step)
			}
			continue
		}
		steps := make([]*codec.Step, len(like))
		for i, c := range like {
			steps[i] = &c.step
		}
		b.AddRun(steps)
	}
}

// countLike returns how many of the first calls could be one run.
func countLike(calls []*call) int {
	for i, c := range calls {
		if !calls[0].step.RunsWith(&c.step) {
			return max(i, 1)
		}
	}
	return len(calls)
}
