package read_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// anyKeyHeld is a probe that has news while a key is held.
var anyKeyHeld = engine.Reread{
	Step: lockscript.Held{Cursor: "0", Fields: 100}.Step(),
	IsNews: func(reply codec.Reply) bool {
		reply.Text() // the cursor
		return reply.Text() != ""
	},
}

// startPoll starts a poll that is done at its second look. Its looks send nothing, so every read is a probe's.
func (f *fixture) startPoll(ctx context.Context, poll engine.LongPoll, through int64) *enginetest.Pending {
	return f.Start(func() (codec.Reply, error) {
		looks := 0
		return codec.Reply{}, f.Locks.Poll(ctx, poll, func() (engine.Seen, error) {
			looks++
			return engine.Seen{Done: looks == 2, Through: through}, nil
		})
	})
}

func (f *fixture) awaitPollers(count int) {
	redistest.Eventually(f.T, "the pollers", func() bool {
		_, pollers := f.Reader.Watches()
		return pollers == count
	})
}

func TestPollersShareTheirReadsUntilThereIsNews(t *testing.T) {
	f := newFixture(t)
	var polls []*enginetest.Pending
	for range 100 {
		polls = append(polls, f.startPoll(t.Context(), engine.LongPoll{Wait: engine.Forever, Probe: anyKeyHeld}, 0))
	}
	f.awaitPollers(len(polls))
	redistest.Eventually(t, "a few reads", func() bool { return f.Proxy.Scripts.Load() > 3 })
	assert.EqualValues(t, 1, f.Reader.RunningRereads())
	assert.False(t, slices.ContainsFunc(polls, (*enginetest.Pending).Ended), "there was news before any key was held")

	require.NoError(t, f.TryLock("writer"))
	for _, poll := range polls {
		require.NoError(t, poll.Wait())
	}
	assert.Less(t, int(f.Proxy.Scripts.Load()), len(polls))
}

func TestAWatchEndsWithItsLastPoller(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	poll := f.startPoll(ctx, engine.LongPoll{Wait: engine.Forever, Probe: anyKeyHeld}, 0)
	redistest.Eventually(t, "the watch to begin", func() bool { return f.Reader.RunningRereads() == 1 })
	cancel()

	require.ErrorIs(t, poll.Wait(), context.Canceled)
	watches, _ := f.Reader.Watches()
	assert.Zero(t, watches)
	redistest.Eventually(t, "the watch to end", func() bool { return f.Reader.RunningRereads() == 0 })
}

func TestAWatchPausesForACrowdOnlyWhileItIsThere(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.TryLock("writer"))
	disperse := f.Reader.FeignRereads(100_000)
	poll := f.startPoll(t.Context(), engine.LongPoll{Wait: engine.Forever, Probe: anyKeyHeld}, 0)
	select {
	case <-poll.Done:
		t.Fatal("a watch among 100,000 read at once")
	case <-time.After(200 * time.Millisecond):
	}
	disperse()
	assert.NoError(t, poll.Wait())
}

func TestAPollLooksOnceMoreWhenItsWaitEnds(t *testing.T) {
	f := newFixture(t)
	const wait = 300 * time.Millisecond
	var looks []time.Duration
	start := time.Now()
	err := f.Locks.Poll(t.Context(), engine.LongPoll{Wait: wait, Probe: anyKeyHeld}, func() (engine.Seen, error) {
		looks = append(looks, time.Since(start))
		return engine.Seen{}, nil
	})
	require.NoError(t, err)
	require.Len(t, looks, 2)
	assert.GreaterOrEqual(t, looks[1], wait)
}

func TestAPollerThatJoinsDuringAReadHearsOfWhatThatReadPassed(t *testing.T) {
	f := newFixture(t)
	// The history has one change, to "late" at point 5, and ends at point 9.
	history := engine.ChangesAfter(func(point int64) codec.Step {
		return codec.Step{Name: "changes", Args: []string{codec.Int(point)}}
	})
	inTransit := enginetest.NewBarrier(t)
	f.Intercept(func(_ int, sent enginetest.Command) enginetest.Command {
		inTransit.Pass()
		changed := ""
		if codec.ParseInt(sent[len(sent)-1]) < 5 {
			changed = "late"
		}
		view := strings.Join([]string{"9", "", "", "", changed}, codec.FieldSeparator)
		return enginetest.Command{"echo", "ok" + codec.PartSeparator + view}
	})
	other := f.startPoll(t.Context(), engine.LongPoll{Wait: engine.Forever, Probe: history, Subject: "other"}, 7)
	inTransit.AwaitArrival()
	late := f.startPoll(t.Context(), engine.LongPoll{Wait: engine.Forever, Probe: history, Subject: "late"}, 4)
	f.awaitPollers(2)
	inTransit.Open()

	assert.NoError(t, late.Wait())
	assert.False(t, other.Ended(), "a change woke the poller of another subject")
}

func TestClosingEndsAPoll(t *testing.T) {
	f := newFixture(t)
	poll := f.Start(func() (codec.Reply, error) {
		forever := engine.LongPoll{Wait: engine.Forever, Probe: anyKeyHeld}
		return codec.Reply{}, f.Locks.Poll(t.Context(), forever, func() (engine.Seen, error) {
			return engine.Seen{}, enginetest.ReadLock(t.Context(), f.Locks.Read)
		})
	})
	f.awaitPollers(1)
	require.NoError(t, f.Engine.Close())
	assert.ErrorIs(t, poll.Wait(), fault.StoreClosed)
}

// gate allows every wait until its context ends, unless it has a refusal.
type gate struct {
	allowed context.Context
	refusal error
}

func (g gate) BeginWait() (context.Context, error) { return g.allowed, g.refusal }

func TestAGateCanRefuseOrEndAPoll(t *testing.T) {
	f := newFixture(t)
	forever := engine.LongPoll{Wait: engine.Forever, Probe: anyKeyHeld}
	refused := &fixture{f.WithGate(gate{refusal: fault.Overloaded})}
	assert.Same(t, fault.Overloaded, refused.startPoll(t.Context(), forever, 0).Wait())
	once := engine.LongPoll{Probe: anyKeyHeld}
	assert.NoError(t, refused.startPoll(t.Context(), once, 0).Wait(), "one look is no wait")

	allowed, end := context.WithCancel(t.Context())
	ended := &fixture{f.WithGate(gate{allowed: allowed})}
	poll := ended.startPoll(t.Context(), forever, 0)
	f.awaitPollers(1)
	end()
	assert.NoError(t, poll.Wait())
}
