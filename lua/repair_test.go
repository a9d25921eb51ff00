package lua_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

// replicate returns a function that puts the scope back as it is now, as a failover to a lagging replica would.
func (s *scope) replicate() (failOver func()) {
	ctx, dumps := s.t.Context(), map[string]string{}
	for _, key := range s.Keys {
		dumps[s.stem+key] = s.client.Dump(ctx, s.stem+key).Val()
	}
	return func() {
		for key, dump := range dumps {
			require.NoError(s.t, s.client.Del(ctx, key).Err())
			if dump != "" {
				require.NoError(s.t, s.client.Restore(ctx, key, 0, dump).Err())
			}
		}
	}
}

// handlesOf returns the handles of some callers, as a heartbeat names them.
func (l *waitingLine) handlesOf(callers ...string) (handles string) {
	for i, caller := range callers {
		if i > 0 {
			handles += codec.PartSeparator
		}
		handles += caller
		if key := l.keys[caller]; key != "" && key != caller {
			handles += codec.FieldSeparator + key
		}
	}
	return handles
}

func TestAHeartbeatWakesOnlyTheWaiterWhosePlaceWasLost(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("a1")
		l.beat("a")
		failOver := l.replicate()
		l.ask("a2", engine.Arrive)
		failOver()
		l.ask("a3", engine.Arrive) // so that the line is as long as it was

		answer := l.beatOnce("a", corescript.Beat{Active: true, Placed: l.handlesOf("a1", "a2", "a3")})
		assert.True(t, answer.Intact, "the previous heartbeat has survived")
		assert.EqualValues(t, 3, answer.PlacedChecked)
		woken, _ := l.beat("a")
		assert.Equal(t, []string{"a2"}, woken)
		assert.NotZero(t, l.ask("a2", engine.Poll))
	})
}

func TestAHeartbeatRemovesAWaiterWhoseLeavingWasLost(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("a1", "a2")
		l.beat("a")
		failOver := l.replicate()
		l.run(l.kind.ask("a1", engine.Leave, ""))
		failOver()

		l.beatOnce("b", corescript.Beat{Active: true, Departed: l.handlesOf("a1")})
		require.EqualValues(t, 2, l.ask("a2", engine.Poll), "it is not that process's waiter")
		l.beatOnce("a", corescript.Beat{Active: true, Departed: l.handlesOf("a1")})
		l.free("holder")
		assert.Zero(t, l.ask("a2", engine.Poll))
	})
}

func TestATurnWhoseCollectingWasLostIsNotTakenFromItsCaller(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("a1", "a2")
		l.free("holder")
		failOver := l.replicate()
		require.Zero(t, l.ask("a1", engine.Poll))
		failOver()
		l.beatOnce("a", corescript.Beat{Active: true, Departed: l.handlesOf("a1")})
		assert.EqualValues(t, 1, l.ask("a2", engine.Poll))
	})
}

func TestAHeartbeatNoticesThatTheOneBeforeItWasLost(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("a1")
		require.True(t, l.beatOnce("a", corescript.Beat{Active: true}).Intact)
		failOver := l.replicate()
		require.True(t, l.beatOnce("a", corescript.Beat{Active: true}).Intact)
		failOver()
		assert.False(t, l.beatOnce("a", corescript.Beat{Active: true}).Intact)
		assert.True(t, l.beatOnce("a", corescript.Beat{Active: true}).Intact)
	})
}

func TestADoubtOutlastsTheHeartbeatsOfEarlierWaiters(t *testing.T) {
	for name, earlier := range map[string]func(*waitingLine){
		"all of them were lost": func(l *waitingLine) { l.clock.advance(3 * beatInterval) },
		"the process lapsed":    func(l *waitingLine) { l.clock.advance(time.Minute) },
		"the last one was lost": func(l *waitingLine) { l.beat("a") },
		"the last one found a loss": func(l *waitingLine) {
			l.stamps["a"] = 7
			l.beatOnce("a", corescript.Beat{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachLine(t, func(t *testing.T, l *waitingLine) {
				l.join("a1")
				earlier(l)
				l.ask("a2", engine.Arrive)
				delete(l.stamps, "a")
				assert.False(t, l.beatOnce("a", corescript.Beat{Active: true}).Intact)
			})
		})
	}
}

func TestAProcessCanHaveItsWaitersListed(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.ask("b1", engine.Arrive)
		var want, listed []string
		for n := range 600 {
			caller := fmt.Sprint("p", n)
			l.ask(caller, engine.Arrive)
			want = append(want, l.handlesOf(caller))
		}
		cursor, pages := "0", 0
		for cursor != "" {
			answer := l.beatOnce("p", corescript.Beat{Active: true, ListCursor: cursor})
			listed = append(listed, answer.listed...)
			cursor = answer.ListCursor
			pages++
		}
		assert.Greater(t, pages, 1)
		slices.Sort(listed)
		slices.Sort(want)
		assert.Equal(t, want, slices.Compact(listed))
	})
}

func TestAWakeUpIsBroughtThoughTheClockHasGoneBack(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("a2", "a1")
		l.free("holder")
		woken, _ := l.beat("a")
		require.Equal(t, []string{"a2"}, woken)
		l.clock.advance(-time.Second)
		require.Zero(t, l.ask("a2", engine.Poll))
		l.free("a2")
		woken, _ = l.beat("a")
		assert.Equal(t, []string{"a1"}, woken)
	})
}

func TestAGraceDoesNotHideThatAProcessHadLapsed(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("p1", "a1")
		l.beat("p")
		l.beatFor("a", processLife-beatInterval)
		l.clock.advance(beatInterval)
		l.free("holder") // which passes over p1, before any heartbeat has removed its process
		l.clock.advance(2 * time.Second)
		assert.False(t, l.beatOnce("p", corescript.Beat{Active: true}).Intact)
		assert.True(t, l.beatOnce("a", corescript.Beat{Active: true}).Intact, "it was only silent with Redis")
	})
}

func TestARetryIsWokenWhenTheCallerThatItRepeatsComesBackAndIsServed(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"key", "claim"} {
		kind := lineKinds[name]
		l := newWaitingLine(t, kind)
		l.kind.ask = func(caller, phase, number string) codec.Step {
			step := kind.ask(caller, phase, number)
			step.Args[receiptIndex(kind.program, step.Name)] = digest.Receipt("key", nil)
			return step
		}
		l.join("p1")
		l.beatFor("a", 2*processLife)
		l.join("a1") // it finds no other waiter with its key, and so does not poll
		require.EqualValues(t, 1, l.ask("p1", engine.Poll), name)
		l.free("holder")
		require.Zero(t, l.ask("p1", engine.Poll), name)
		woken, _ := l.beat("a")
		assert.Equal(t, []string{"a1"}, woken, name)
	}
}
