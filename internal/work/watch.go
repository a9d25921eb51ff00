package work

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// checkInPause separates the check-ins of a loop, however many jobs it has.
	checkInPause = 200 * time.Millisecond
	// briefJob is how long a job runs before a check-in is made for it, so that quick ones cost none.
	briefJob = 100 * time.Millisecond
)

// ErrCancelled is the cause with which a handler's context ends when its ticket is cancelled.
var ErrCancelled = errors.New("the ticket has been cancelled")

// watch checks in for all of a loop's handlers together, and tells those whose tickets have been cancelled.
// It reports the first of each run of failures.
func (l *loop) watch() {
	wasFailing := false
	for backoff.Sleep(l.hearing, checkInPause) {
		err := l.checkInRunning()
		isFailing := err != nil && !errors.Is(err, fault.NotFound) && l.hearing.Err() == nil
		if isFailing && !wasFailing {
			l.report(fmt.Errorf("could not check in: %w", err))
		}
		wasFailing = isFailing
	}
}

// checkInRunning names each job once. The replies cover those that were named before.
func (l *loop) checkInRunning() error {
	var running, unnamed []*held
	for n := range l.workers {
		h := l.workers[n].running.Load()
		if h == nil || time.Since(h.began) < briefJob {
			continue
		}
		running = append(running, h)
		if !h.isNamed {
			unnamed = append(unnamed, h)
		}
	}
	if len(running) == 0 {
		return nil
	}
	for {
		some := unnamed[:min(len(unnamed), check.MaxCheckIn)]
		cancelled, err := l.queue.CheckIn(l.hearing, jobsOf(some))
		if err != nil {
			return err
		}
		tellCancelled(running, cancelled)
		for _, h := range some {
			h.isNamed = true
		}
		unnamed = unnamed[len(some):]
		if len(unnamed) == 0 {
			return nil
		}
	}
}

func jobsOf(some []*held) []Job {
	jobs := make([]Job, len(some))
	for n, h := range some {
		jobs[n] = h.Job
	}
	return jobs
}

func tellCancelled(running []*held, cancelled []int64) {
	slices.Sort(cancelled)
	for _, h := range running {
		if _, found := slices.BinarySearch(cancelled, h.Number()); found {
			h.cancel(ErrCancelled)
		}
	}
}
