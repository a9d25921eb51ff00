package ticket_test

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// work starts a worker. stop tells it to stop, and wait returns once it has.
func (d *desk) work(config ticket.WorkConfig, handler ticket.Handler) (stop, wait func()) {
	ctx, stop := context.WithCancel(d.t.Context())
	done := make(chan struct{})
	config.Sequence = "s"
	go func() {
		defer close(done)
		assert.NoError(d.t, d.Work(ctx, config, handler))
	}()
	wait = func() { <-done }
	d.t.Cleanup(wait)
	return stop, wait
}

func (d *desk) await(id string) ticket.Ticket {
	d.t.Helper()
	finished, err := d.Await(d.t.Context(), "s", id, time.Minute)
	require.NoError(d.t, err)
	return finished
}

func TestWorkEndsEachTicketByItsHandlersResult(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{MaxAttempts: 2})
	cases := []struct {
		handle   func() (json.RawMessage, error)
		state    ticket.State
		attempts int
		text     string
	}{
		{func() (json.RawMessage, error) { return []byte("1"), nil }, ticket.Done, 1, ""},
		{func() (json.RawMessage, error) { return nil, errors.New("a\x1fb\nc") }, ticket.Failed, 2, "a b\nc"},
		{func() (json.RawMessage, error) { return nil, errors.New(strings.Repeat("가", 9999)) }, ticket.Failed, 2, "가"},
		{func() (json.RawMessage, error) { return nil, ticket.Final(errors.New("never")) }, ticket.Failed, 1, "never"},
		{func() (json.RawMessage, error) {
			return nil, ticket.RetryAfter(time.Hour, ticket.Final(errors.New("never")))
		}, ticket.Failed, 1, "never"},
		{func() (json.RawMessage, error) { return nil, (*json.SyntaxError)(nil) }, ticket.Failed, 2, "nil pointer"},
		{func() (json.RawMessage, error) { panic("oops") }, ticket.Failed, 2, "panic: oops"},
		{func() (json.RawMessage, error) { return []byte("{"), nil }, ticket.Failed, 1, "result is not valid JSON"},
		{func() (json.RawMessage, error) {
			runtime.Goexit()
			return nil, nil
		}, ticket.Failed, 2, "without returning"},
	}
	d.work(ticket.WorkConfig{Concurrency: 3}, func(_ context.Context, own ticket.Ticket) (json.RawMessage, error) {
		if int(own.Number) > len(cases) {
			return nil, ticket.RetryAfter(time.Hour, errors.New("later"))
		}
		return cases[own.Number-1].handle()
	})
	for _, c := range cases {
		got := d.await(d.next())
		assert.Equal(t, c.state, got.State, got.ID)
		assert.Equal(t, c.attempts, got.Attempts, got.ID)
		assert.Contains(t, got.Error, c.text)
	}
	id := d.next()
	redistest.Eventually(t, "the failure", func() bool { return d.get(id).Error == "later" })
	assert.Equal(t, time.Hour, d.get(id).NotBefore.Sub(d.get(id).UpdatedAt))
}

func TestWorkKeepsAClaimAliveAndEndsAHandlerThatLosesIt(t *testing.T) {
	t.Parallel()
	d, causes := newDesk(t, ticket.SequenceSpec{}), make(chan error, 10)
	id := d.next()
	config := ticket.WorkConfig{TTL: 2 * time.Second}
	d.work(config, func(ctx context.Context, _ ticket.Ticket) (json.RawMessage, error) {
		<-ctx.Done()
		causes <- context.Cause(ctx)
		return nil, ctx.Err()
	})
	redistest.Eventually(t, "an extension", func() bool {
		now := d.get(id)
		return now.ClaimedUntil.Sub(now.UpdatedAt) > 2*time.Second
	})
	d.proxy.Freeze()
	defer d.proxy.Thaw()
	assert.ErrorIs(t, <-causes, ticket.ErrLost)
}

func TestStoppingLetsAJobFinishOrReleasesIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		grace    time.Duration
		state    ticket.State
		attempts int
	}{
		"finishes":          {time.Hour, ticket.Done, 1},
		"obeys its context": {time.Millisecond, ticket.Waiting, 0},
		"hangs":             {time.Millisecond, ticket.Waiting, 0},
	} {
		d := newDesk(t, ticket.SequenceSpec{})
		id := d.next()
		begun, stopped := make(chan struct{}), make(chan struct{})
		config := ticket.WorkConfig{Grace: c.grace, Concurrency: 2}
		stop, wait := d.work(config, func(ctx context.Context, _ ticket.Ticket) (json.RawMessage, error) {
			close(begun)
			switch name {
			case "finishes":
				<-stopped
			case "hangs":
				<-t.Context().Done()
			default:
				<-ctx.Done()
			}
			return nil, ctx.Err()
		})
		<-begun
		stop()
		close(stopped)
		wait()
		assert.Equal(t, c.state, d.get(id).State, name)
		assert.Equal(t, c.attempts, d.get(id).Attempts, name)
	}
}

func TestWorkReturnsWhatNoRetryCanMend(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	idle := func(context.Context, ticket.Ticket) (json.RawMessage, error) { return nil, nil }
	assert.ErrorIs(t, d.Work(t.Context(), ticket.WorkConfig{Sequence: "none"}, idle), store.ErrNotFound)
	assert.ErrorIs(t, d.Work(t.Context(), ticket.WorkConfig{Sequence: "s", Concurrency: -1}, idle), store.ErrInvalid)
	assert.ErrorIs(t, d.Work(t.Context(), ticket.WorkConfig{Sequence: "s", TTL: 1}, idle), store.ErrInvalid)
}

func doNothing(context.Context, ticket.Ticket) (json.RawMessage, error) { return nil, nil }

func TestWorkEndsWhenItsStoreIsClosed(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{})
	s := redistest.Open(t, d.redis.URL(), store.Config{})
	issuer, err := ticket.New(s, ticket.Config{})
	require.NoError(t, err)
	ended := make(chan error, 1)
	go func() { ended <- issuer.Work(t.Context(), ticket.WorkConfig{Sequence: "s"}, doNothing) }()
	d.await(d.next())
	redistest.Eventually(t, "the waiter", func() bool { return d.sequence().Queues[0].Workers == 1 })
	require.NoError(t, s.Close())
	redistest.Eventually(t, "the end", func() bool { return len(ended) > 0 })
	assert.ErrorIs(t, <-ended, store.ErrStoreClosed)
}

func TestAClaimThatOutlastsTheGraceTimeIsReleased(t *testing.T) {
	t.Parallel()
	d := newDesk(t, ticket.SequenceSpec{MaxAttempts: 1})
	d.next()
	d.claim(time.Minute) // so that the script is loaded
	id := d.next()
	sent, thaw := make(chan struct{}), make(chan struct{})
	hold := sync.OnceFunc(func() {
		close(sent)
		<-thaw
	})
	d.proxy.Watch(func(command []string) {
		if slices.Contains(command, "claim") {
			hold()
		}
	})
	stop, wait := d.work(ticket.WorkConfig{Grace: time.Millisecond}, doNothing)
	<-sent
	stop()
	time.Sleep(time.Second) // past the grace time, and past the store's own wait for a cancelled call
	close(thaw)
	wait()
	assert.Equal(t, ticket.Waiting, d.get(id).State)
	assert.Zero(t, d.get(id).Attempts)
}
