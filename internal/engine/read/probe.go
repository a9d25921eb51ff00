package read

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

// maxProbePause is about the longest that a poller goes without hearing of a change.
const maxProbePause = 160 * time.Millisecond

// Probe is the read that is repeated for many pollers at once, to tell them when to look again.
// It is a [Reread], a [ChangesAfter] or a [ChangedAmong].
type Probe interface{ plan() plan }

// plan is what a watch needs to know of its probe.
type plan struct {
	// own is set for a probe that serves only the pollers of one step. Otherwise it serves its whole scope.
	own *codec.Step
	// pauses come before each round of reads.
	pauses backoff.Backoff
	// subjectsInRead is how many subjects one read names, or 0 if reads name none.
	subjectsInRead int
	step           func(subjects []string, after int64) codec.Step
	// changes says whom a read's outcome wakes.
	changes func(reply codec.Reply, err error) corescript.ChangesView
}

// Reread repeats a step until it fails, or IsNews reports true of its reply.
// Pollers with like steps share the reads, and the first one's IsNews.
type Reread struct {
	Step   codec.Step
	IsNews func(codec.Reply) bool
}

func (p Reread) plan() plan {
	return plan{
		own:    &p.Step,
		pauses: backoff.Backoff{First: 10 * time.Millisecond, Max: maxProbePause},
		step:   func([]string, int64) codec.Step { return p.Step },
		changes: func(reply codec.Reply, err error) corescript.ChangesView {
			return corescript.ChangesView{All: err != nil || p.IsNews(reply)}
		},
	}
}

// ChangesAfter returns the read that replies with a changes view of a scope's history since a point. So a crowd
// that waits for different things costs Redis no more than one poller. A scope has one probe that is no [Reread].
type ChangesAfter func(point int64) codec.Step

func (p ChangesAfter) plan() plan {
	return plan{
		pauses:  backoff.Backoff{First: maxProbePause, Max: maxProbePause},
		step:    func(_ []string, after int64) codec.Step { return p(after) },
		changes: readChanges,
	}
}

// ChangedAmong is [ChangesAfter] for a scope that keeps no history. It returns the read
// that replies with a changes view of those, out of some subjects, whose pollers should look.
type ChangedAmong func(subjects []string) codec.Step

func (p ChangedAmong) plan() plan {
	// A read of so many takes Redis about half a millisecond, so the pauses leave it over nine tenths of its time.
	const subjectsInRead, pause = 500, 40 * time.Millisecond
	return plan{
		pauses:         backoff.Backoff{First: pause, Max: pause},
		subjectsInRead: subjectsInRead,
		step:           func(subjects []string, _ int64) codec.Step { return p(subjects) },
		changes:        readChanges,
	}
}

// readChanges has the pollers sit out a read that fails.
func readChanges(reply codec.Reply, err error) corescript.ChangesView {
	if err != nil {
		return corescript.ChangesView{}
	}
	return corescript.ReadChangesView(reply.Part())
}
