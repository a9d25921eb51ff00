package work_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/ticket"
)

func (s *site) cancel(id string) {
	must(s.Cancel(s.t.Context(), ticket.Action{Sequence: "s", ID: id}))
}

// lingering returns a handler that, for T1, reports why its context ended and then goes on until it is let go.
func lingering(t *testing.T) (_ handler, begun <-chan string, causes <-chan error, letGo func()) {
	ids, ends := make(chan string, 10), make(chan error, 10)
	gone, letGo := context.WithCancel(t.Context())
	return func(ctx context.Context, id string) error {
		ids <- id
		if id == "T1" {
			<-ctx.Done()
			ends <- context.Cause(ctx)
			<-gone.Done()
		}
		return nil
	}, ids, ends, letGo
}

func TestACancelledJobIsToldAtOnceAndItsGroupWaitsForIt(t *testing.T) {
	inBothWays(t, ticket.SequenceSpec{}, func(t *testing.T, s *site) {
		first, second := s.add("account"), s.add("account")
		handle, begun, causes, letGo := lingering(t)
		// No renewal comes within the test, and no lapse.
		config := ticket.WorkConfig{Concurrency: 2, TTL: time.Hour, Grace: time.Millisecond}
		config.OnError = func(err error) { t.Error(err) }
		s.work(config, handle)
		receive(t, begun)
		s.cancel(first)

		cause := receive(t, causes)
		assert.ErrorIs(t, cause, ticket.ErrCancelled)
		assert.ErrorIs(t, cause, client.ErrCancelled)
		assert.NotErrorIs(t, cause, ticket.ErrLost)
		assert.Zero(t, s.get(second).Attempts)
		s.audited()
		letGo()
		assert.Equal(t, ticket.Done, s.await(second).State)
		assert.Equal(t, ticket.Cancelled, s.get(first).State)
		s.audited()
	})
}

func TestAGroupWaitsPastTheTTLForACancelledJobThatIsSlowToStop(t *testing.T) {
	inBothWays(t, ticket.SequenceSpec{}, func(t *testing.T, s *site) {
		first, second := s.add("account"), s.add("account")
		handle, begun, causes, letGo := lingering(t)
		s.work(ticket.WorkConfig{Concurrency: 2, TTL: 2 * time.Second}, handle)
		receive(t, begun)
		s.cancel(first)
		assert.ErrorIs(t, receive(t, causes), ticket.ErrCancelled)

		until := s.get(first).ClaimedUntil
		redistest.Eventually(t, "an extension", func() bool { return s.get(first).ClaimedUntil.After(until) })
		assert.Zero(t, s.get(second).Attempts)
		letGo()
		assert.Equal(t, ticket.Done, s.await(second).State)
	})
}

func TestWatchingManyJobsCostsNoMoreThanWatchingOne(t *testing.T) {
	inBothWays(t, ticket.SequenceSpec{}, func(t *testing.T, s *site) {
		const jobs = 60
		begun, causes := make(chan string, jobs), make(chan error, jobs)
		for range jobs {
			s.add("")
		}
		config := ticket.WorkConfig{Concurrency: jobs, TTL: time.Hour, Grace: time.Millisecond}
		s.work(config, func(ctx context.Context, id string) error {
			begun <- id
			<-ctx.Done()
			causes <- context.Cause(ctx)
			return ctx.Err()
		})
		for range jobs {
			receive(t, begun)
		}
		before := s.proxy.Scripts.Load() + s.requests.Load()
		s.cancel("T17")
		assert.ErrorIs(t, receive(t, causes), ticket.ErrCancelled)
		assert.Less(t, s.proxy.Scripts.Load()+s.requests.Load()-before, int64(jobs))
		assert.Empty(t, causes, "the other jobs go on")
	})
}
