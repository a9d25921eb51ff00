package integration

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/ticket"
)

// workSite is a Redis with one sequence, and a server on it.
type workSite struct {
	t       *testing.T
	redis   *redistest.Server
	server  *apitest.Server
	tickets *ticket.Issuer
}

func newWorkSite(t *testing.T, spec ticket.SequenceSpec) *workSite {
	s := &workSite{t: t, redis: redistest.StartDurable(t)}
	s.server = apitest.Serve(t, nil, "--redis", s.redis.URL())
	s.tickets = must(ticket.New(s.redis.Store(), ticket.Config{}))
	_, _, err := s.tickets.CreateSequence(t.Context(), workSequence, spec)
	require.NoError(t, err)
	return s
}

func (s *workSite) create(group string) {
	_, err := s.tickets.Create(s.t.Context(), ticket.CreateRequest{Sequence: workSequence, Group: group})
	require.NoError(s.t, err)
}

func (s *workSite) ticket(id string) ticket.Ticket {
	found, err := s.tickets.Ticket(s.t.Context(), workSequence, id)
	require.NoError(s.t, err)
	return found
}

func (s *workSite) counts() ticket.Counts {
	sequence, err := s.tickets.Sequence(s.t.Context(), workSequence)
	require.NoError(s.t, err)
	return sequence.Counts
}

func (s *workSite) requireCleanAudit() {
	audit, err := s.tickets.Audit(s.t.Context(), workSequence)
	require.NoError(s.t, err)
	require.Empty(s.t, audit.Problems)
}

// groupWorker is one of the processes, which gets a new name each time that it starts.
type groupWorker struct {
	through     string
	concurrency int
	name        string
	process     *apitest.Process
}

func (s *workSite) start(w *groupWorker, name string) {
	w.name = name
	w.process = play(s.t, s.redis.URL(), "group worker", w.through, name, strconv.Itoa(w.concurrency))
	w.process.Await("ready")
}

// jobRun is one call of a handler, with the places of its start and end in the log.
type jobRun struct {
	jobEntry
	start int
	end   int
	// outcome is empty if the process was killed first.
	outcome string
}

// runs returns each ticket's runs in the order of their claims.
func (s *workSite) runs() map[int64][]*jobRun {
	lines, err := s.redis.Do("lrange", jobLog, 0, -1).StringSlice()
	require.NoError(s.t, err)
	byName := map[string]*jobRun{}
	byNumber := map[int64][]*jobRun{}
	for place, line := range lines {
		var entry jobEntry
		require.NoError(s.t, json.Unmarshal([]byte(line), &entry))
		run := byName[entry.Run]
		if run == nil {
			run = &jobRun{jobEntry: entry, start: place}
			byName[entry.Run] = run
			byNumber[entry.Number] = append(byNumber[entry.Number], run)
		}
		if entry.Event != jobStarted && run.outcome == "" {
			run.end = place
			run.outcome = entry.Event
		}
	}
	// A starved worker can log its start after the next claim's worker has.
	for _, runs := range byNumber {
		slices.SortStableFunc(runs, func(a, b *jobRun) int { return a.ClaimedAt.Compare(b.ClaimedAt) })
	}
	return byNumber
}

// requireCompletedOnce returns the run that completed a ticket, which must be that of its last claim.
// Each earlier claim must have failed or lapsed before the next: a starved worker's lapses as a dead one's does.
func requireCompletedOnce(t *testing.T, done wire.Ticket, runs []*jobRun) *jobRun {
	require.NotEmpty(t, runs, "%s is done, but never ran", done.ID)
	last := runs[len(runs)-1]
	require.Equal(t, jobSucceeded, last.outcome, "the last run of %s", done.ID)
	require.Equal(t, strconv.Quote(last.Run), string(done.Result), "the result of %s", done.ID)
	require.Equal(t, last.Attempt, done.Attempts, "the attempts of %s", done.ID)
	shared := 0
	for n, next := range runs[1:] {
		earlier := runs[n]
		// The two may share an attempt, as a failure is a release if the worker has doubts of its claim.
		if earlier.outcome == jobFailed && earlier.end < next.start {
			continue
		}
		// So they may after the ticket's first lapse, if that came before the worker had checked in.
		if earlier.Attempt == next.Attempt {
			shared++
		}
		require.LessOrEqual(t, shared, 1, "%s ran again on one attempt", done.ID)
		require.False(t, next.ClaimedAt.Before(earlier.ClaimedUntil), "%s was under two claims", done.ID)
	}
	return last
}

func TestWorkKeepsEachGroupInOrderThroughKillsAndFailures(t *testing.T) {
	redistest.SkipIfShort(t)
	const groups = 200
	s := newWorkSite(t, ticket.SequenceSpec{
		MaxAttempts: ticket.Unlimited,
		Backoff:     ticket.Backoff{Initial: 10 * time.Millisecond, Max: 40 * time.Millisecond},
	})
	workers := []*groupWorker{
		{through: throughLibrary, concurrency: 7},
		{through: s.server.URL, concurrency: 6},
		{through: throughLibrary, concurrency: 7},
	}
	for n, w := range workers {
		s.start(w, fmt.Sprint("first-", n))
	}

	// Neighbours share a group, so workers that ignored groups would take them together.
	total := 0
	addPair := func() {
		group := fmt.Sprint("g", total/2%groups)
		s.create(group)
		s.create(group)
		total += 2
	}
	var killed []string
	for n, w := range workers {
		for range groups {
			addPair()
		}
		require.NoError(t, s.redis.Do("set", stallKey(w.name), 1).Err())
		redistest.Eventually(t, "a job to be killed in", func() bool {
			addPair() // the others may have done all the work that there was
			return strings.Contains(w.process.Output(), "stalled")
		})
		w.process.Kill()
		killed = append(killed, w.name)
		s.start(w, fmt.Sprint("second-", n))
	}
	redistest.Eventually(t, "every completion", func() bool { return s.counts().Done >= int64(total) })
	for _, w := range workers {
		w.process.Signal(syscall.SIGTERM)
		finish(t, w.process)
	}

	runs := s.runs()
	all := collect(t, clientOf(t, s.server).Tickets(t.Context(), workSequence, client.Filter{}))
	require.Len(t, all, total)
	lastCompleted := map[string]*jobRun{}
	cutShort := map[string]int{}
	failures := 0
	for _, done := range all {
		for _, run := range runs[done.Number] {
			if before := lastCompleted[done.Group]; before != nil {
				require.Greater(t, run.start, before.end, "%s began before T%d had ended", done.ID, before.Number)
			}
			switch run.outcome {
			case jobFailed:
				failures++
			case "":
				cutShort[run.Process]++
			}
		}
		lastCompleted[done.Group] = requireCompletedOnce(t, done, runs[done.Number])
	}
	t.Logf("%d tickets, %d failures, jobs cut short: %v", total, failures, cutShort)
	assert.Len(t, lastCompleted, groups)
	assert.Positive(t, failures)
	for _, name := range killed {
		assert.Positive(t, cutShort[name], "%s was killed without a job", name)
	}
	assert.Equal(t, ticket.Counts{Done: int64(total)}, s.counts())
	s.requireCleanAudit()
}

// inBothWays runs a test on two waiting tickets, for a worker on the library and for one on the client.
func inBothWays(t *testing.T, test func(t *testing.T, s *workSite, through string)) {
	for _, way := range []string{throughLibrary, "client"} {
		t.Run(way, func(t *testing.T) {
			// With one attempt, a ticket that spent it would have failed.
			s := newWorkSite(t, ticket.SequenceSpec{MaxAttempts: 1})
			s.create("")
			s.create("")
			through := s.server.URL
			if way == throughLibrary {
				through = throughLibrary
			}
			test(t, s, through)
			s.requireCleanAudit()
		})
	}
}

func (s *workSite) signalInMidJob(through, until string, grace time.Duration) *apitest.Process {
	worker := play(s.t, s.redis.URL(), "stopping worker", through, until, grace.String())
	worker.Await("T1 begun")
	worker.Signal(syscall.SIGTERM)
	return worker
}

func TestWorkFinishesItsJobWithinTheGraceTimeAfterSIGTERM(t *testing.T) {
	redistest.SkipIfShort(t)
	inBothWays(t, func(t *testing.T, s *workSite, through string) {
		worker := s.signalInMidJob(through, "cue", time.Minute)
		worker.Await("stopping")
		require.NoError(t, s.redis.Do("rpush", "finish", 1).Err())
		finish(t, worker)

		assert.JSONEq(t, `"finished"`, string(s.ticket("T1").Result))
		assert.Equal(t, 1, s.ticket("T1").Attempts)
		assert.NotContains(t, worker.Output(), "T2 begun")
		assert.Equal(t, ticket.Counts{Done: 1, Waiting: 1}, s.counts())
	})
}

func TestWorkReleasesAJobThatOutlastsTheGraceTimeAfterSIGTERM(t *testing.T) {
	redistest.SkipIfShort(t)
	for name, until := range map[string]string{"heeds its context": "context", "never returns": "never"} {
		t.Run(name, func(t *testing.T) {
			inBothWays(t, func(t *testing.T, s *workSite, through string) {
				worker := s.signalInMidJob(through, until, 50*time.Millisecond)
				finish(t, worker)

				assert.Zero(t, s.ticket("T1").Attempts)
				assert.Empty(t, s.ticket("T1").Error)
				assert.NotContains(t, worker.Output(), "T2 begun")
				assert.Equal(t, ticket.Counts{Waiting: 2}, s.counts())
			})
		})
	}
}

func TestTheWorkerExampleFinishesWhatItHasBegunAfterSIGTERM(t *testing.T) {
	redistest.SkipIfShort(t)
	program := apitest.Build(t, "examples/worker")
	worker := apitest.Start(t, apitest.Command(nil, program, "-redis", redistest.StartDurable(t).URL(), "-add", "20"))
	worker.Await("T1 begun")
	worker.Signal(syscall.SIGTERM)
	finish(t, worker)
	output := worker.Output()
	assert.Equal(t, strings.Count(output, " begun"), strings.Count(output, " done"), output)
}
