package work_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func TestAdviceWithNoErrorOrANegativeDelayLosesNoJob(t *testing.T) {
	inBothWays(t, ticket.SequenceSpec{Backoff: ticket.Backoff{Initial: time.Hour}}, func(t *testing.T, s *site) {
		retryAfter, final := ticket.RetryAfter, ticket.Final
		if s.overHTTP {
			retryAfter, final = client.RetryAfter, client.Final
		}
		advice := map[string]error{
			s.add(""): retryAfter(5*time.Hour, nil),
			s.add(""): retryAfter(-time.Second, errors.New("late")),
			s.add(""): final(nil),
		}
		s.work(ticket.WorkConfig{}, func(_ context.Context, id string) error { return advice[id] })

		failed := s.await("T3")
		assert.Equal(t, ticket.Failed, failed.State)
		assert.NotEmpty(t, failed.Error)
		retried, backedOff := s.get("T1"), s.get("T2")
		assert.Equal(t, 5*time.Hour, retried.NotBefore.Sub(retried.UpdatedAt))
		assert.GreaterOrEqual(t, backedOff.NotBefore.Sub(backedOff.UpdatedAt), time.Hour)
	})
}

func TestWorkGoesOnAfterAPanicInOnError(t *testing.T) {
	inBothWays(t, oneAttempt, func(t *testing.T, s *site) {
		first, second := s.add(""), s.add("")
		config := ticket.WorkConfig{OnError: func(error) { panic("in OnError") }}
		s.work(config, func(_ context.Context, id string) error {
			if id == first {
				panic("in the handler")
			}
			return nil
		})
		assert.Equal(t, ticket.Done, s.await(second).State)
		assert.Equal(t, "panic: in the handler", s.get(first).Error)
	})
}

func TestAWorkerWithNoLabelIsNamedAfterItsProcess(t *testing.T) {
	inBothWays(t, oneAttempt, func(t *testing.T, s *site) {
		s.work(ticket.WorkConfig{}, succeed)
		assert.Equal(t, fmt.Sprint(must(os.Hostname()), ":", os.Getpid()), s.await(s.add("")).Worker)
	})
}

func TestWorkDrainsABacklogThatFillsRedis(t *testing.T) {
	inBothWays(t, oneAttempt, func(t *testing.T, s *site) {
		var last string
		for range 20 {
			last = s.add("account") // so that the other workers must wait
		}
		require.NoError(t, s.redis.Do("CONFIG", "SET", "maxmemory", "1").Err())
		config := ticket.WorkConfig{Concurrency: 4, OnError: func(err error) { t.Error(err) }}
		s.work(config, succeed)
		assert.Equal(t, ticket.Done, s.await(last).State)
		redistest.Eventually(t, "the waiters", func() bool {
			return must(s.Sequence(t.Context(), "s")).Queues[0].Workers == 4
		})
		_, err := s.Create(t.Context(), ticket.CreateRequest{Sequence: "s"})
		assert.ErrorIs(t, err, store.ErrUnavailable)
	})
}
