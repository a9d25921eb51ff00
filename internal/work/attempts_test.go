package work_test

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/ticket"
)

var oneAttempt = ticket.SequenceSpec{MaxAttempts: 1}

// reports returns an OnError, and a channel with its first error.
func reports() (func(error), <-chan error) {
	first := make(chan error, 1)
	return func(err error) {
		select {
		case first <- err:
		default:
		}
	}, first
}

func (s *site) requireDoneAtTheFirstAttempt(ids ...string) {
	s.t.Helper()
	for _, id := range ids {
		got := s.await(id)
		require.Equal(s.t, ticket.Done, got.State, id)
		require.Equal(s.t, 1, got.Attempts, id)
	}
	s.audited()
}

func TestAStallAsWorkClaimsSpendsNoAttempt(t *testing.T) {
	redistest.SkipIfShort(t)
	inBothWays(t, oneAttempt, func(t *testing.T, s *site) {
		ids := []string{s.add(""), s.add(""), s.add("")}
		onError, failed := reports()
		stall := sync.OnceFunc(func() { s.redis.Signal(syscall.SIGSTOP) })
		s.proxy.Watch(func(command []string) {
			if slices.Contains(command, "claim") {
				stall() // so Redis runs the claim when it resumes
			}
		})
		s.work(ticket.WorkConfig{Concurrency: 3, OnError: onError}, succeed)
		require.Error(t, receive(t, failed))
		s.redis.Signal(syscall.SIGCONT)
		s.requireDoneAtTheFirstAttempt(ids...)
	})
}

// dropClaimReplies has Redis run each claim, and nobody hear of it.
func (s *site) dropClaimReplies() {
	s.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "claim") {
			return redistest.DropReply
		}
		return redistest.Pass
	})
}

func TestAClaimWhoseReplyIsLostIsWorkedOnBeforeItLapses(t *testing.T) {
	redistest.SkipIfShort(t)
	inBothWays(t, oneAttempt, func(t *testing.T, s *site) {
		id := s.add("")
		onError, failed := reports()
		s.dropClaimReplies()
		s.work(ticket.WorkConfig{TTL: time.Hour, OnError: onError}, succeed)
		require.Error(t, receive(t, failed))
		s.proxy.Inject(nil)
		s.requireDoneAtTheFirstAttempt(id)
	})
}

func TestClaimsThatLapseUnheardSpendNoAttempt(t *testing.T) {
	redistest.SkipIfShort(t)
	inBothWays(t, oneAttempt, func(t *testing.T, s *site) {
		id := s.add("")
		s.dropClaimReplies()
		var waits []func()
		for range 2 {
			stop, wait := s.work(ticket.WorkConfig{TTL: time.Second, Grace: time.Millisecond}, succeed)
			redistest.Eventually(t, "a claim", func() bool { return s.get(id).State != ticket.Waiting })
			stop()
			waits = append(waits, wait)
			require.Equal(t, ticket.Waiting, s.awaitLapse(id).State)
		}
		s.proxy.Inject(nil)
		for _, wait := range waits {
			wait()
		}
		s.work(ticket.WorkConfig{}, succeed)
		s.requireDoneAtTheFirstAttempt(id)
	})
}

// loseWorker has a new worker take a ticket. Once 'begun' has returned, Redis hears no more of that worker.
func (s *site) loseWorker(id string, begun func()) ticket.Ticket {
	s.proxy = redistest.NewProxy(s.t, s.redis.Addr())
	proxy, cutOff := s.proxy, make(chan struct{})
	var runs atomic.Int64
	config := ticket.WorkConfig{Worker: "doomed", TTL: 2 * time.Second, Grace: time.Millisecond}
	stop, _ := s.work(config, func(ctx context.Context, _ string) error {
		if runs.Add(1) == 1 {
			begun()
			proxy.Freeze()
			close(cutOff)
		}
		<-ctx.Done()
		return ctx.Err()
	})
	s.t.Cleanup(proxy.Thaw)
	receive(s.t, cutOff)
	stop()
	return s.awaitLapse(id)
}

func TestAStallPastTheGraceTimeSpendsNoAttempt(t *testing.T) {
	redistest.SkipIfShort(t)
	inBothWays(t, oneAttempt, func(t *testing.T, s *site) {
		assert.Equal(t, ticket.Waiting, s.loseWorker(s.add(""), func() {}).State)
	})
}

func TestAJobThatKillsEveryWorkerAtOnceSpendsItsAttempts(t *testing.T) {
	redistest.SkipIfShort(t)
	inBothWays(t, ticket.SequenceSpec{MaxAttempts: 3}, func(t *testing.T, s *site) {
		id := s.add("")
		for _, want := range []ticket.State{ticket.Waiting, ticket.Waiting, ticket.Failed} {
			require.Equal(t, want, s.loseWorker(id, func() {}).State)
		}
		assert.Equal(t, 3, s.get(id).Attempts)
		assert.Equal(t, "the claim of worker doomed expired", s.get(id).Error)
	})
}

func TestAWorkerThatDiesInMidJobSpendsAnAttempt(t *testing.T) {
	redistest.SkipIfShort(t)
	inBothWays(t, oneAttempt, func(t *testing.T, s *site) {
		got := s.loseWorker(s.add(""), func() {
			// A loop's check-ins follow one another, so the first has run once the second is seen.
			checkIns := make(chan struct{}, 100)
			s.proxy.Inject(func(call []byte) redistest.Fault {
				if redistest.HasStep(call, "checkin") {
					checkIns <- struct{}{}
				}
				return redistest.Pass
			})
			<-checkIns
			<-checkIns
		})
		assert.Equal(t, ticket.Failed, got.State)
	})
}

func TestShutdownReleasesAClaimThatWasWaitedFor(t *testing.T) {
	inBothWays(t, oneAttempt, func(t *testing.T, s *site) {
		const ttl = time.Second // which the second that a handler has to stop outlasts
		must(s.Create(t.Context(), ticket.CreateRequest{Sequence: "s", Delay: ttl}))
		begun := make(chan string, 10)
		config := ticket.WorkConfig{TTL: ttl, Grace: time.Millisecond}
		stop, wait := s.work(config, func(_ context.Context, id string) error {
			begun <- id
			<-t.Context().Done()
			return nil
		})
		id := receive(t, begun)
		stop()
		wait()
		got := s.get(id)
		assert.Equal(t, ticket.Waiting, got.State)
		assert.Zero(t, got.Attempts)
		assert.Empty(t, got.Error, "it was released, and did not lapse")
	})
}
