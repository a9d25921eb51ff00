package lua_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

func newScope(t *testing.T, program lua.Program, edits ...edit) *scope {
	t.Helper()
	return newBuild(t, program, edits...).scope(t, redistest.Start(t).Client, newClock(), "default")
}

// sibling returns another scope of the same build, Redis and clock.
func (s *scope) sibling(name string) *scope { return s.scope(s.t, s.client, s.clock, name) }

func wordsOf(replies []string) (words []string) {
	for _, reply := range replies {
		words = append(words, wordOf(reply))
	}
	return words
}

func createCampaign(name string) codec.Step {
	oneEach := settings{Limit: new(int64(1))}
	return couponscript.Create{Name: name, Digests: []string{"s"}, Stock: 100, Settings: oneEach}.Step()
}

func issue(campaign, user string) codec.Step {
	return couponscript.Issue{
		Phase: engine.Arrive, Names: []string{campaign}, Wait: time.Minute,
		User: user, Receipt: "receipt of " + user, Codes: "code of " + user,
	}.Step()
}

func acquire(secret string, keys ...string) codec.Step {
	return lockscript.Acquire{
		Phase: engine.Arrive, Secret: secret, Keys: keys, TTL: time.Second, Wait: time.Minute,
	}.Step()
}

func createTicket(payload string) codec.Step {
	return ticketscript.Create{State: "w", Queue: "q", Payload: payload}.Step()
}

func claim(secret string) codec.Step {
	return ticketscript.Claim{
		Phase: engine.Arrive, Secret: secret, Queue: "q", TTL: time.Second, Wait: time.Minute,
	}.Step()
}

var initSequence = ticketscript.Init{Prefix: "T", Start: 1}.Step()

// Each guilty step raises its error after making all its changes. The scope must end as one that never saw it.
func TestAStepThatRaisesAnErrorLeavesNothingAndFailsAlone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		program               lua.Program
		fault                 edit
		before, first, second []codec.Step
		guilty                codec.Step
	}{
		{
			program: lua.Coupon,
			fault:   edit{"coupon/steps/issue.lua", "  return brief(", "  assert(user ~= 'guilty') return brief("},
			before:  []codec.Step{createCampaign("a")},
			first:   []codec.Step{issue("a", "u")},
			guilty:  issue("a", "guilty"),
			second:  []codec.Step{issue("a", "v")},
		},
		{
			program: lua.Lock,
			fault: edit{"lock/steps/acquire.lua", "  if leases.awaitedKey(lease) then return",
				"  assert(args.secret ~= 'guilty') if leases.awaitedKey(lease) then return"},
			before: []codec.Step{acquire("holder", "k")},
			first:  []codec.Step{acquire("early", "z"), acquire("waiter", "k", "l")},
			guilty: acquire("guilty", "a", "k"),
			second: []codec.Step{lockscript.Release{Secret: "holder"}.Step(), acquire("late", "a", "b")},
		},
		{
			program: lua.Ticket,
			fault:   edit{"ticket/steps/create.lua", "  return brief(", "  assert(args.payload ~= '0') return brief("},
			before:  []codec.Step{initSequence, claim("waiter")},
			first:   []codec.Step{createTicket("1")},
			guilty:  createTicket("0"),
			second:  []codec.Step{createTicket("2")},
		},
	} {
		t.Run(c.program.Kind, func(t *testing.T) {
			s := newScope(t, c.program, c.fault)
			innocent := s.sibling("innocent")
			s.succeed(c.before...)
			innocent.succeed(c.before...)
			var want []string
			for _, step := range slices.Concat(c.first, c.second) {
				want = append(want, innocent.run(step)...)
			}

			batch := slices.Concat(c.first, []codec.Step{c.guilty}, c.second)
			replies := s.run(batch...)
			assert.Contains(t, replies[len(c.first)], "failed"+codec.PartSeparator)
			assert.Contains(t, s.Write().Locate(replies[len(c.first)]), "lua/"+c.fault.path+":")
			assert.Equal(t, want, slices.Delete(slices.Clone(replies), len(c.first), len(c.first)+1))
			assert.Equal(t, innocent.dump(), s.dump())

			s.batches--
			assert.Equal(t, replies, s.run(batch...), "a repeat of the batch")
			assert.Equal(t, innocent.dump(), s.dump())
		})
	}
}

func TestAGuiltyCallInARunFailsAlone(t *testing.T) {
	t.Parallel()
	const minted = "  return key, code, rank,"
	s := newScope(t, lua.Coupon, edit{"coupon/issuing/rules.lua", minted, "assert(user ~= 'u3')" + minted})
	s.succeed(createCampaign("a"))
	var run []codec.Step
	for n := range 8 {
		run = append(run, issue("a", fmt.Sprint("u", n)))
	}
	replies, err := s.send(encodeRun(run...))
	require.NoError(t, err)
	assert.Equal(t, []string{"brief", "brief", "brief", "failed", "brief", "brief", "brief", "brief"}, wordsOf(replies))
	assert.Len(t, s.hash("coupons"), 7)
	campaign := couponscript.ReadCampaignView(firstPart(s.look(couponscript.Campaign{Name: "a"}.Step())))
	assert.EqualValues(t, 7, campaign.Issued)
}

func firstPart(reply codec.Reply) codec.Fields { return reply.Part() }

func TestADamagedCampaignFailsItsOwnRequestsAndIsNeverReadAsZero(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Coupon)
	s.succeed(createCampaign("a"), createCampaign("b"))
	whole := s.hash("main")["ca"]
	for n, damaged := range []string{"garbage", whole[:len(whole)/2], whole + "x"} {
		s.set("main", "ca", damaged)
		replies := s.run(issue("a", "u"), issue("b", fmt.Sprint("v", n)))
		assert.Equal(t, []string{"failed", "brief"}, wordsOf(replies))
		assert.Contains(t, s.Write().Locate(replies[0]), "lua/coupon/gen/campaign_record.lua:")
		assert.Equal(t, damaged, s.hash("main")["ca"])
	}
}

func TestHousekeepingThatFailsStopsNeitherTheSweepNorTheCalls(t *testing.T) {
	t.Parallel()
	const late = "  for _, number in ipairs(numbers) do hash.want"
	s := newScope(
		t,
		lua.Ticket,
		edit{"ticket/claims/recovery.lua", late, "budget.behind = true error('on purpose')" + late},
	)
	s.succeed(
		initSequence,
		createTicket("1"),
		claim("lapsing"),
		ticketscript.Occupy{File: "f", TTL: time.Second}.Step(),
	)
	s.clock.advance(time.Minute)
	assert.Equal(t, []string{"brief", "ok"}, wordsOf(s.run(createTicket("2"), claim("next"))))
	assert.Empty(t, s.hash("temporary"))
}

func TestADamagedTicketHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Ticket)
	s.succeed(initSequence, createTicket("1"), createTicket("2"), createTicket("3"), createTicket("4"))
	s.succeed(claim("a"), claim("b"))
	s.set("states", "1", "garbage") // claimed, and about to lapse
	s.set("states", "3", "garbage") // first among the waiting
	s.clock.advance(time.Minute)
	for _, want := range []string{"2", "4"} {
		assert.Equal(t, want, ticketscript.ReadTicketView(firstPart(skipCursor(s.succeed(claim(want))))).Number)
	}
}

func TestADamagedWaiterHoldsUpNoLine(t *testing.T) {
	t.Parallel()
	tickets := newScope(t, lua.Ticket)
	tickets.succeed(initSequence, claim("damaged"), claim("next"))
	tickets.set("temporary", "wdamaged", "garbage")
	tickets.succeed(createTicket("1"))
	assert.Equal(t, "1", tickets.hash("temporary")["onext"])

	coupons := newScope(t, lua.Coupon)
	lock := couponscript.Lock{Phase: engine.Arrive, Name: "a", Secret: "h", TTL: time.Minute}
	coupons.succeed(createCampaign("a"), lock.Step(), issue("a", "damaged"), issue("a", "next"))
	coupons.set("temporary", "wreceipt of damaged", "garbage")
	coupons.succeed(couponscript.Unlock{Secret: "h"}.Step())
	assert.Equal(t, map[string]string{"next": ",1:1:1"}, coupons.hash("users"))

	locks := newScope(t, lua.Lock)
	locks.succeed(acquire("holder", "k"), acquire("damaged", "k"), acquire("next", "k"))
	locks.set("main", "ldamaged", "garbage")
	locks.succeed(lockscript.Release{Secret: "holder", Keys: []string{"k"}}.Step())
	assert.Equal(t, []string{"ok"}, wordsOf(locks.run(lockscript.Renew{Secret: "next"}.Step())))
}

func TestADamagedLeaseKeepsItsKeyUntilItsDeadlineAndNoLonger(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Lock)
	s.succeed(acquire("damaged", "k"), acquire("other", "l"))
	s.set("main", "ldamaged", "garbage")
	renew := lockscript.Renew{Secret: "damaged"}.Step()
	assert.Equal(t, []string{"lease_lost", "queued"}, wordsOf(s.run(renew, acquire("next", "k"))))

	s.clock.advance(time.Second)
	assert.Equal(t, []string{"ok"}, wordsOf(s.run(acquire("next", "k"))))
	assert.NotContains(t, s.hash("main"), "ldamaged")
}

func TestADamagedKeyFailsOnlyThoseWhoAskForIt(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Lock)
	s.succeed(acquire("lapsing", "k"), acquire("holder", "a"), acquire("wants both", "a", "k"), acquire("lapses", "z"))
	s.set("main", "kk", "garbage")
	release := lockscript.Release{Secret: "holder", Keys: []string{"a"}}.Step()
	assert.Equal(
		t,
		[]string{"ok", "failed", "ok"},
		wordsOf(s.run(release, acquire("guilty", "k"), acquire("last", "c"))),
	)

	s.settle()
	assert.ElementsMatch(t, []string{"meta", "kk"}, slices.Collect(maps.Keys(s.hash("main"))))
	assert.Equal(t, "garbage", s.hash("main")["kk"])
}

func TestAReadThatRaisesAnErrorSaysWhere(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Ticket)
	s.succeed(initSequence, createTicket("1"))
	s.set("states", "1", "garbage")
	text, err := s.call(s.read, "read", encode(ticketscript.Ticket{Prefix: "T", Number: "1"}.Step()))
	require.NoError(t, err)
	assert.Regexp(t, "^failed.lua/ticket/gen/state_record.lua:[0-9]+: a state record is damaged", s.Read().Locate(text))
	problems := skipCursor(s.look(ticketscript.Examine{State: "w", Limit: 10}.Step()))
	assert.Equal(t, "T1 has a damaged record", problems.Text())
}
