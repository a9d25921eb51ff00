package lock_test

import (
	"context"
	"fmt"
	"iter"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// observe returns a function that gives the next change of leader, passing over errors.
func (p *process) observe() func() lock.Leader {
	next, stop := iter.Pull2(p.Observe(p.t.Context(), "k"))
	p.t.Cleanup(stop)
	return func() lock.Leader {
		for {
			leader, err, more := next()
			require.True(p.t, more)
			if err == nil {
				return leader
			}
		}
	}
}

// campaign leads until its context ends. It gives its term, and then what Lead returned.
func (p *process) campaign(ctx context.Context, value string) (term chan int64, done chan error) {
	term, done = make(chan int64, 1), make(chan error, 1)
	go func() {
		done <- p.Lead(ctx, "k", value, func(ctx context.Context, won int64) error {
			term <- won
			<-ctx.Done()
			return nil
		})
	}()
	return term, done
}

func TestObserversSeeEachLeaderAndThatThereIsNone(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	mortal := p.another(lock.Config{TTL: time.Second})
	change := p.observe()
	assert.False(t, change().Exists())

	ctx, resign := context.WithCancel(t.Context())
	firstTerm, firstDone := p.campaign(ctx, "10.0.0.1:80")
	assert.Equal(t, lock.Leader{Value: "10.0.0.1:80", Term: <-firstTerm}, change())
	secondTerm, secondDone := mortal.campaign(t.Context(), "second")
	p.awaitQueue("k", 1)
	resign()
	require.NoError(t, <-firstDone)
	assert.Equal(t, lock.Leader{Value: "second", Term: <-secondTerm}, change())

	mortal.proxy.Freeze()
	assert.False(t, change().Exists())
	mortal.proxy.Thaw()
	assert.ErrorIs(t, <-secondDone, lock.ErrLost)
}

func TestACandidateAndAnObserverOutlastAnOutage(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	p.redis.Kill()
	ctx, resign := context.WithCancel(t.Context())
	term, done := p.campaign(ctx, "me")
	for _, err := range p.Observe(ctx, "k") {
		require.ErrorIs(t, err, store.ErrUnavailable)
		break
	}
	p.redis.Restart()
	assert.Equal(t, <-term, p.observe()().Term)
	resign()
	require.NoError(t, <-done)

	require.NoError(t, p.store.Close())
	_, done = p.campaign(t.Context(), "me")
	require.ErrorContains(t, <-done, "closed")
	for _, err := range p.Observe(t.Context(), "k") {
		require.ErrorContains(t, err, "closed")
	}
}

func TestALeadersGoroutinesLockUnderDetach(t *testing.T) {
	p := newProcess(t, lock.Config{})
	var detached context.Context
	require.NoError(t, p.Lead(t.Context(), "scheduler", "me", func(ctx context.Context, _ int64) error {
		require.ErrorIs(t, p.try(ctx, lock.Request{Keys: []string{"account:0"}}), lock.ErrOrder)
		detached = lock.Detach(ctx)
		var holding, workers sync.WaitGroup
		holding.Add(8)
		for n := range 8 {
			workers.Go(func() {
				assert.NoError(t, p.Do(detached, []string{fmt.Sprint("account:", n)},
					func(context.Context, *lock.Lease) error {
						holding.Done()
						holding.Wait()
						return nil
					}))
			})
		}
		workers.Wait()
		assert.ErrorIs(t, p.try(detached, lock.Request{Keys: []string{"scheduler"}}), lock.ErrBusy)
		return nil
	}))
	assert.ErrorIs(t, context.Cause(detached), lock.ErrReleased)
	p.clean()
}
