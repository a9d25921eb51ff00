package work_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/ticket"
)

// addLapsed adds a ticket whose next worker must check in first, as a claim of it has lapsed unheard.
func (s *site) addLapsed() string {
	id := s.add("")
	_, found, err := s.Claim(s.t.Context(), ticket.ClaimRequest{
		Sequence: "s", TTL: 100 * time.Millisecond, Provisional: true,
	})
	require.NoError(s.t, err)
	require.True(s.t, found)
	require.Equal(s.t, ticket.Waiting, s.awaitLapse(id).State)
	return id
}

func TestASecondStallBeforeAHandlerBeginsSpendsNoAttempt(t *testing.T) {
	redistest.SkipIfShort(t)
	inBothWays(t, oneAttempt, func(t *testing.T, s *site) {
		id := s.addLapsed()
		// Two calls come between the claim and the handler. Redis runs the first, and nothing after it.
		var calls atomic.Int64
		stalled := make(chan struct{})
		s.proxy.Inject(func(call []byte) redistest.Fault {
			if redistest.HasStep(call, "checkin") || redistest.HasStep(call, "extend") {
				if calls.Add(1) == 2 {
					close(stalled)
				}
			}
			if calls.Load() >= 2 {
				return redistest.DropCall
			}
			return redistest.Pass
		})
		s.work(ticket.WorkConfig{TTL: 2 * time.Second}, succeed)
		receive(t, stalled)
		got := s.awaitLapse(id)
		s.proxy.Inject(nil)
		require.Equal(t, ticket.Waiting, got.State)
		s.requireDoneAtTheFirstAttempt(id)
	})
}

func TestAWorkerThatCannotCheckInFirstSaysSoAndGivesTheTicketBack(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneAttempt, true)
	s.blocksCheckIns = true
	id := s.addLapsed()
	onError, failed := reports()
	s.work(ticket.WorkConfig{TTL: time.Hour, OnError: onError}, succeed)
	assert.ErrorContains(t, receive(t, failed), "could not check in")

	s.overHTTP = false
	s.work(ticket.WorkConfig{}, succeed)
	s.requireDoneAtTheFirstAttempt(id)
}

func TestAWorkerThatCannotHearOfCancellationsSaysSo(t *testing.T) {
	t.Parallel()
	s := newSite(t, oneAttempt, true)
	s.blocksCheckIns = true
	s.add("")
	onError, failed := reports()
	s.work(ticket.WorkConfig{Grace: time.Millisecond, OnError: onError}, func(ctx context.Context, _ string) error {
		<-ctx.Done()
		return ctx.Err()
	})
	assert.ErrorContains(t, receive(t, failed), "could not check in")
}
