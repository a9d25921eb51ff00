package lua_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/schema"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/lua"
)

const (
	beatInterval = 500 * time.Millisecond
	processLife  = 2500 * time.Millisecond
)

// lineKind is how to use one kind of line, in which the caller "holder" is served first.
type lineKind struct {
	program lua.Program
	setup   []codec.Step
	ask     func(caller, phase, number string) codec.Step
	// free makes the next turn come, after a caller has had its own.
	free func(caller string) codec.Step
}

var lineKinds = map[string]lineKind{
	"key": {
		program: lua.Lock,
		ask: func(caller, phase, number string) codec.Step {
			return lockscript.Acquire{
				Phase: phase, Secret: caller, Keys: []string{"k"}, TTL: time.Hour, Wait: time.Hour, Number: number,
			}.Step()
		},
		free: func(caller string) codec.Step { return lockscript.Release{Secret: caller, Keys: []string{"k"}}.Step() },
	},
	"IssueWith": {
		program: lua.Coupon,
		setup:   []codec.Step{createCampaign("c")},
		ask: func(caller, phase, number string) codec.Step {
			return couponscript.Prepare{
				Phase: phase, Names: []string{"c"}, Wait: time.Hour, User: caller, Receipt: caller, Codes: caller,
				Secret: caller, TTL: time.Hour, Number: number,
			}.Step()
		},
		free: func(caller string) codec.Step {
			return couponscript.Conclude{Secret: caller, Verdict: "confirm"}.Step()
		},
	},
	"campaign lock": {
		program: lua.Coupon,
		setup:   []codec.Step{createCampaign("c")},
		ask: func(caller, phase, number string) codec.Step {
			return couponscript.Lock{
				Phase: phase, Name: "c", Secret: caller, TTL: time.Hour, Wait: time.Hour, Number: number,
			}.Step()
		},
		free: func(caller string) codec.Step { return couponscript.Unlock{Secret: caller}.Step() },
	},
	"claim": {
		program: lua.Ticket,
		setup:   []codec.Step{initSequence, createTicket("0")},
		ask: func(caller, phase, number string) codec.Step {
			return ticketscript.Claim{
				Phase: phase, Secret: caller, Queue: "q", TTL: time.Hour, Wait: time.Hour, Number: number,
			}.Step()
		},
		free: func(string) codec.Step { return createTicket("0") },
	},
}

// waitingLine is a line that "holder" blocks. A caller belongs to the process that its first letter names.
type waitingLine struct {
	*scope
	kind lineKind
	// These are by caller.
	numbers, keys map[string]string
	// These are by process.
	cursors map[string]string
	stamps  map[string]int64
}

func newWaitingLine(t *testing.T, kind lineKind) *waitingLine {
	l := &waitingLine{
		scope: newScope(t, kind.program), kind: kind,
		numbers: map[string]string{}, keys: map[string]string{},
		cursors: map[string]string{}, stamps: map[string]int64{},
	}
	l.succeed(append(slices.Clone(kind.setup), kind.ask("holder", engine.Arrive, ""))...)
	return l
}

func eachLine(t *testing.T, test func(*testing.T, *waitingLine)) {
	t.Parallel()
	for name, kind := range lineKinds {
		t.Run(name, func(t *testing.T) { test(t, newWaitingLine(t, kind)) })
	}
}

func (l *waitingLine) as(process string, steps ...codec.Step) codec.Reply {
	l.t.Helper()
	l.process = process
	return l.succeed(steps...)
}

// ask returns a caller's position, or 0 if it has been served.
func (l *waitingLine) ask(caller, phase string) int64 {
	l.t.Helper()
	l.clock.advance(time.Millisecond)
	reply := l.as(caller[:1], l.kind.ask(caller, phase, l.numbers[caller]))
	if !reply.Queued() {
		return 0
	}
	place := corescript.ReadQueuedView(reply.Part())
	l.numbers[caller] = place.Number
	l.keys[caller] = place.Key
	return place.Position
}

func (l *waitingLine) join(callers ...string) {
	for n, caller := range callers {
		require.EqualValues(l.t, n+1, l.ask(caller, engine.Arrive))
	}
}

type beatAnswer struct {
	corescript.BeatView
	woken, listed []string
}

// beatOnce sends a process's next heartbeat, and fills in its stamps and cursor.
func (l *waitingLine) beatOnce(process string, beat corescript.Beat) beatAnswer {
	beat.PreviousStamp = l.stamps[process]
	beat.Stamp = int64(l.batches)
	beat.WakeCursor = l.cursors[process]
	reply := l.as(process, beat.Step())
	view := corescript.ReadBeatView(reply.Part())
	l.stamps[process] = beat.Stamp
	l.cursors[process] = view.WakeCursor
	parts := codec.Items(reply, func(f codec.Fields) string { return f.Rest() })
	return beatAnswer{view, parts[:view.Woken], parts[view.Woken:]}
}

// beat sends a process's heartbeats until the scope has nothing more to do at once. It returns whom they woke.
func (l *waitingLine) beat(process string) (woken []string, grace int64) {
	for range 1000 {
		answer := l.beatOnce(process, corescript.Beat{Active: true})
		woken = append(woken, answer.woken...)
		if answer.DueIn > 0 {
			return woken, answer.Grace
		}
	}
	l.t.Fatal("the scope never comes to rest")
	return nil, 0
}

// beatFor lets time pass while one process lives.
func (l *waitingLine) beatFor(process string, d time.Duration) (woken []string) {
	for ; d > 0; d -= beatInterval {
		l.clock.advance(beatInterval)
		more, _ := l.beat(process)
		woken = append(woken, more...)
	}
	return woken
}

func (l *waitingLine) catchUp(process string) {
	_, grace := l.beat(process)
	require.NotZero(l.t, grace)
	l.as(process, corescript.Resume{Grace: grace}.Step())
}

// requireTurnAfterOutage allows for a hold, which lapses in an outage and is handed over again after it.
func (l *waitingLine) requireTurnAfterOutage(caller string) {
	if l.ask(caller, engine.Poll) != 0 {
		l.catchUp(caller[:1])
		require.Zero(l.t, l.ask(caller, engine.Poll))
	}
}

func (l *waitingLine) free(caller string) { l.as("x", l.kind.free(caller)) }

func TestAHeartbeatAloneKeepsAPlaceAndBringsTheTurn(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("a1", "a2")
		assert.Empty(t, l.beatFor("a", 3*time.Minute))
		l.free("holder")
		assert.Equal(t, []string{"a1"}, l.beatFor("a", 2*beatInterval), "once, though nobody is subscribed")
		assert.Zero(t, l.ask("a1", engine.Poll))
		assert.EqualValues(t, 1, l.ask("a2", engine.Poll))
	})
}

func TestDeadWaitersCostOneHeartbeatHoweverMany(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		var dead []codec.Step
		for n := range 1500 {
			dead = append(dead, l.kind.ask(fmt.Sprint("d", n), engine.Arrive, ""))
		}
		for batch := range slices.Chunk(dead, 100) {
			l.as("d", batch...)
		}
		l.ask("a1", engine.Arrive)
		l.free("holder")
		assert.Empty(t, l.beatFor("a", processLife-beatInterval))
		assert.Equal(t, []string{"a1"}, l.beatFor("a", beatInterval))
		assert.Zero(t, l.ask("a1", engine.Poll))
	})
}

func TestDeadWaitersAreClearedFromALineThatIsNotMoving(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("a1", "d1", "d2", "a2")
		l.beatFor("a", processLife+beatInterval)
		assert.EqualValues(t, 2, l.ask("a2", engine.Poll))
		assert.False(t, slices.ContainsFunc(l.stored("sent"), func(line string) bool {
			return strings.Contains(line, `"Wd"`) || strings.Contains(line, "d1\"")
		}), l.stored("sent"))
	})
}

func TestNothingIsHandedOnAfterASilenceUntilEveryProcessHasCaughtUp(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("b1", "a1")
		l.clock.advance(30 * time.Second)
		l.free("holder")
		l.catchUp("a")
		assert.Empty(t, l.beatFor("a", 5*time.Second))
		assert.NotZero(t, l.ask("n1", engine.Arrive), "a newcomer goes behind them")
		l.catchUp("b")
		woken, _ := l.beat("b")
		assert.Equal(t, []string{"b1"}, woken)
		assert.Zero(t, l.ask("b1", engine.Poll))
	})
}

func TestATurnThatCameAsTheOutageBeganIsKept(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("b1", "a1")
		l.free("holder")
		l.clock.advance(30 * time.Second)
		l.catchUp("a")
		assert.Empty(t, l.beatFor("a", time.Second))
		l.requireTurnAfterOutage("b1")
		assert.EqualValues(t, 1, l.ask("a1", engine.Poll))
	})
}

func TestANewcomerCannotTakeTheTurnOfALoneWaiterAfterAnOutage(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("b1")
		l.free("holder")
		l.clock.advance(5 * time.Second)
		assert.NotZero(t, l.ask("n1", engine.Arrive))
		l.requireTurnAfterOutage("b1")
	})
}

func TestAWaiterThatCrossedItsProcesssLastHeartbeatKeepsItsTurnInAnOutage(t *testing.T) {
	for name, isPassed := range map[string]bool{"it came before the last": false, "so did its own heartbeat": true} {
		t.Run(name, func(t *testing.T) {
			eachLine(t, func(t *testing.T, l *waitingLine) {
				l.beat("b")
				last := corescript.Beat{Stamp: l.stamps["b"] + 1, PreviousStamp: l.stamps["b"]}
				l.join("b1")
				if isPassed {
					l.beat("b")
				}
				l.as("b", last.Step())
				l.clock.advance(5 * time.Second)
				l.free("holder")
				assert.NotZero(t, l.ask("n1", engine.Arrive))
				l.catchUp("b")
				l.beat("b")
				assert.Zero(t, l.ask("b1", engine.Poll))
			})
		})
	}
}

func TestTheSilenceAfterAProcesssLastHeartbeatIsNoOutage(t *testing.T) {
	for name, isClosing := range map[string]bool{"it has beaten for its waiter": false, "it closes at once": true} {
		t.Run(name, func(t *testing.T) {
			eachLine(t, func(t *testing.T, l *waitingLine) {
				l.join("b1")
				if !isClosing {
					l.beat("b")
					l.ask("b1", engine.Poll)
				}
				l.run(l.kind.ask("b1", engine.Abandon, ""))
				l.beatOnce("b", corescript.Beat{Closing: isClosing})
				l.clock.advance(5 * time.Second)
				_, grace := l.beat("b")
				assert.Zero(t, grace)
			})
		})
	}
}

func TestCallersThatComeAndGoDoNotRenewADeadProcesssGrace(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("d1")
		l.clock.advance(2 * time.Second)
		l.free("holder")
		require.NotZero(t, l.ask("a1", engine.Arrive))
		l.beatFor("a", beatInterval)
		l.run(l.kind.ask("a1", engine.Abandon, ""))
		l.beatOnce("a", corescript.Beat{})
		l.clock.advance(processLife)
		assert.Zero(t, l.ask("a2", engine.Arrive))
	})
}

func TestCallersThatNeverWaitAreKeptOutForThreeSecondsByADeadWaiter(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("d1")
		l.clock.advance(1251 * time.Millisecond)
		l.free("holder")
		l.clock.advance(1751 * time.Millisecond)
		assert.Zero(t, l.ask("n1", engine.Arrive))
	})
}

func TestADeadHeirIsFoundWithoutAScan(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("d1", "a1")
		l.free("holder")
		l.beatOnce("d", corescript.Beat{Closing: true}) // it says that it has no waiters, so no scan follows its death
		assert.Equal(t, []string{"a1"}, l.beatFor("a", processLife+beatInterval))
	})
}

func TestARetryThatTakesOverAHandedHoldIsWokenWhenThatIsCollected(t *testing.T) {
	t.Parallel()
	ask := func(secret, phase string) codec.Step {
		return couponscript.Lock{
			Phase: phase, Name: "c", Secret: secret, TTL: time.Hour, Wait: time.Hour,
			Receipt: digest.Receipt("key", nil),
		}.Step()
	}
	s := newScope(t, lua.Coupon)
	holder := lineKinds["campaign lock"]
	s.succeed(createCampaign("c"), holder.ask("holder", engine.Arrive, ""), ask("first", engine.Arrive))
	s.succeed(holder.free("holder"), ask("retry", engine.Arrive))
	s.succeed(ask("first", engine.Poll))
	assert.Contains(t, s.dump(), `["sent" "retry"]`)
	assert.Equal(t, []string{"replayed"}, wordsOf(s.run(ask("retry", engine.Poll))))
}

func TestOnlyTheLaterOfTwoWaitersWithOneKeyPolls(t *testing.T) {
	t.Parallel()
	receipt := digest.Receipt("key", nil)
	for name, ask := range map[string]func(secret string) codec.Step{
		"key": func(secret string) codec.Step {
			return lockscript.Acquire{
				Phase: engine.Arrive, Secret: secret, Keys: []string{"k"}, TTL: time.Hour, Wait: time.Hour,
				Receipt: receipt,
			}.Step()
		},
		"claim": func(secret string) codec.Step {
			return ticketscript.Claim{
				Phase: engine.Arrive, Secret: secret, Queue: "q", TTL: time.Hour, Wait: time.Hour, Receipt: receipt,
			}.Step()
		},
	} {
		kind := lineKinds[name]
		s := newScope(t, kind.program)
		s.succeed(append(slices.Clone(kind.setup), kind.ask("holder", engine.Arrive, ""))...)
		mustPoll := func(secret string) bool {
			reply := s.succeed(ask(secret))
			return corescript.ReadQueuedView(reply.Part()).MustPoll
		}
		assert.False(t, mustPoll("first"), name)
		assert.True(t, mustPoll("second"), name)
		s.clock.advance(time.Minute)
		s.process = "another"
		assert.False(t, mustPoll("after their process has died"), name)
	}
}

func TestAProcessThatDiedInAnOutageIsGivenUpAfterSixSeconds(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("d1", "a1")
		l.clock.advance(10 * time.Second)
		l.free("holder")
		l.catchUp("a")
		assert.Equal(t, []string{"a1"}, l.beatFor("a", 6*time.Second))
	})
}

func TestAClaimWhoseReplyAnOutageSwallowedKeepsItsTicket(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Ticket)
	poll := ticketscript.Claim{
		Phase: engine.Poll, Secret: "first", Queue: "q", TTL: time.Second, Wait: time.Hour,
	}.Step()
	s.succeed(initSequence, claim("first"))
	s.succeed(createTicket("1"), poll)
	s.clock.advance(20 * time.Second)
	assert.Equal(t, []string{"queued", "ok"}, wordsOf(s.run(claim("newcomer"), poll)))
}

func TestASilenceGetsOnlyOneGrace(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("d1")
		l.clock.advance(10 * time.Second)
		l.free("holder")
		l.clock.advance(processLife)
		assert.Zero(t, l.ask("n1", engine.Arrive))
	})
}

func TestAProcessThatCameAfterTheSilenceIsNotPaused(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("d1")
		l.run(l.kind.ask("d1", engine.Abandon, ""))
		l.clock.advance(10 * time.Second)
		l.join("n1")
		l.free("holder")
		assert.Zero(t, l.ask("n1", engine.Poll))
	})
}

func TestALapsedWaiterRejoinsUnderItsNumberAndIsNotJudgedAgain(t *testing.T) {
	eachLine(t, func(t *testing.T, l *waitingLine) {
		l.join("p1", "p2")
		l.beatFor("a", 2*processLife) // clears them away, which empties the line
		l.join("a1")
		if l.Kind == "coupon" {
			l.succeed(couponscript.Update{Name: "c", Settings: settings{Paused: new(true)}}.Step())
		}
		assert.EqualValues(t, 1, l.ask("p2", engine.Poll))
		assert.EqualValues(t, 1, l.ask("p1", engine.Poll))
		earlier := "holder"
		for _, caller := range []string{"p1", "p2", "a1"} {
			l.free(earlier)
			require.Zero(t, l.ask(caller, engine.Poll), caller)
			earlier = caller
		}
	})
}

func TestANumberIsNoGoodForANewCampaignOfTheSameName(t *testing.T) {
	t.Parallel()
	kind := lineKinds["IssueWith"]
	l := newWaitingLine(t, kind)
	l.join("p1")
	paused := couponscript.Update{Name: "c", Settings: settings{Paused: new(true)}}.Step()
	l.succeed(couponscript.Delete{Name: "c"}.Step(), createCampaign("c"), paused)
	assert.Equal(t, []string{"paused"}, wordsOf(l.run(kind.ask("p1", engine.Poll, l.numbers["p1"]))))
}

func TestACallerWhoseGrantWasLostAsksAgainAsIfItHadNoKey(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"key", "campaign lock", "claim"} {
		kind := lineKinds[name]
		for _, delay := range []time.Duration{time.Second, 2 * time.Hour} {
			s := newScope(t, kind.program)
			ask := func(phase string) codec.Step {
				step := kind.ask("caller", phase, "")
				step.Args[receiptIndex(kind.program, step.Name)] = digest.Receipt("key", nil)
				return step
			}
			s.succeed(append(slices.Clone(kind.setup), ask(engine.Arrive))...)
			s.clock.advance(delay)
			assert.Equal(t, []string{"ok"}, wordsOf(s.run(ask(engine.Poll))), "%s after %v", name, delay)
		}
	}
}

func receiptIndex(program lua.Program, step string) int {
	for _, declared := range schema.Programs {
		for _, write := range declared.Writes {
			if declared.Kind == program.Kind && write.Name == step {
				return slices.IndexFunc(write.Args, func(f schema.Field) bool { return f.Name == "receipt" })
			}
		}
	}
	return -1
}

func TestAGrantThatWasHeldUpPastItsTTLCanStillBeTakenBack(t *testing.T) {
	t.Parallel()
	for othersServed, wantIssued := range map[int]int64{0: 0, 1: 2} {
		s := newScope(t, lua.Coupon)
		prepare := couponscript.Prepare{
			Phase: engine.Arrive, Names: []string{"c"}, Wait: time.Hour, User: "u", Receipt: "r", Codes: "code",
			Secret: "secret", TTL: time.Second,
		}
		s.succeed(createCampaign("c"), prepare.Step())
		s.clock.advance(20 * time.Second)
		for range othersServed {
			s.succeed(issue("c", "other"))
		}
		prepare.Phase = engine.Poll
		s.succeed(prepare.Step(), couponscript.Conclude{Secret: "secret", Verdict: "undo"}.Step())
		reply := s.look(couponscript.Campaign{Name: "c"}.Step())
		assert.Equal(t, wantIssued, couponscript.ReadCampaignView(reply.Part()).Issued)
	}
}
