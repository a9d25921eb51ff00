package lua_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/ticket"
)

const (
	modelAttempts   = 4
	modelBackoff    = 2 * beat
	modelMaxBackoff = 5 * beat
	modelTTL        = 10 * beat
)

// modelTicket has the states that users see.
type modelTicket struct {
	number, queue, group, state, claim, failure string
	attempts                                    int64
	notBefore, deadline                         time.Time
	// backoff is set until the random part of it has been seen.
	backoff time.Duration
	// isStopping is set while it is cancelled and still has a claim.
	isStopping bool
	// hasLostWorker is set if nobody will end its latest claim. Few others last long enough to lapse.
	hasLostWorker bool
}

// queueRun takes a sequence and its model through the same random history. Each batch has several steps.
type queueRun struct {
	*scope
	tickets []*modelTicket
	dice    dice
	serial  int
	seen    tally

	steps []codec.Step
	// wanted has each step's word and, for a claim, the number of its ticket.
	wanted []string
}

func (r *queueRun) plan(step codec.Step, wanted string) {
	r.steps = append(r.steps, step)
	r.wanted = append(r.wanted, wanted)
}

func (r *queueRun) create() {
	t := &modelTicket{number: fmt.Sprint(len(r.tickets) + 1), state: "w"}
	t.queue = pick(r.dice, "q", "q", "r")
	t.group = pick(r.dice, "", "a", "b", "c")
	delay, word := pick(r.dice, 0, 0, 4*beat), "ok"
	if delay > 0 {
		t.notBefore = r.clock.now.Add(delay)
	} else if t.group == "" {
		word = "brief"
	}
	r.tickets = append(r.tickets, t)
	create := ticketscript.Create{State: "w", Queue: t.queue}
	if t.group != "" || delay != 0 {
		create.Hold = strings.Join(ticketscript.HoldInput{Group: t.group, Delay: delay}.Fields(), codec.FieldSeparator)
	}
	r.plan(create.Step(), word)
}

func (r *queueRun) isClaimable(t *modelTicket) bool {
	oldest := slices.IndexFunc(r.tickets, func(other *modelTicket) bool {
		return other.group == t.group && (other.isStopping || other.state != "d" && other.state != "x")
	})
	isBlocked := t.group != "" && oldest >= 0 && r.tickets[oldest] != t
	return t.state == "w" && !isBlocked && t.backoff == 0 && !t.notBefore.After(r.clock.now)
}

func (r *queueRun) claim() {
	r.serial++
	step := ticketscript.Claim{
		Phase: engine.Arrive, Secret: fmt.Sprint("S", r.serial), Queue: pick(r.dice, "q", "q", "r"), TTL: modelTTL,
	}
	at := slices.IndexFunc(r.tickets, func(t *modelTicket) bool { return t.queue == step.Queue && r.isClaimable(t) })
	if at < 0 {
		r.plan(step.Step(), "ok")
		return
	}
	t := r.tickets[at]
	t.state = "c"
	t.claim = step.Secret
	t.attempts++
	t.notBefore = time.Time{}
	t.deadline = r.clock.now.Add(modelTTL)
	t.hasLostWorker = r.dice.oneIn(10)
	r.seen[fmt.Sprint("attempt ", t.attempts)]++
	r.plan(step.Step(), "ok "+t.number)
}

func (r *queueRun) spendAttempt(t *modelTicket, delay time.Duration) {
	t.state = "w"
	switch {
	case t.attempts >= modelAttempts:
		t.state = "f"
	case delay > 0:
		t.notBefore = r.clock.now.Add(delay)
	default:
		t.backoff = min(modelBackoff<<(t.attempts-1), modelMaxBackoff)
	}
}

// oneIn returns a ticket in one of some states, or nil.
func (r *queueRun) oneIn(states string) *modelTicket {
	found := slices.DeleteFunc(slices.Clone(r.tickets), func(t *modelTicket) bool {
		return !strings.Contains(states, t.state)
	})
	if len(found) == 0 {
		return nil
	}
	return pick(r.dice, found...)
}

// stop ends the claim of a cancelled ticket.
func (r *queueRun) stop(t *modelTicket) {
	step := ticketscript.Finish{Prefix: "T", Number: t.number, Claim: t.claim}
	step.Verb = pick(r.dice, "complete", "fail", "release")
	word := "lease_lost"
	if step.Verb == "release" {
		word = "ok"
	}
	t.isStopping = false
	r.plan(step.Step(), word)
}

func (r *queueRun) endClaim() {
	t := r.oneIn("c")
	stopping := slices.IndexFunc(r.tickets, func(t *modelTicket) bool { return t.isStopping })
	if stopping >= 0 && r.dice.oneIn(4) {
		r.stop(r.tickets[stopping])
		return
	}
	if t == nil || t.hasLostWorker {
		return
	}
	step := ticketscript.Finish{Prefix: "T", Number: t.number, Claim: t.claim}
	step.Verb = pick(r.dice, "complete", "complete", "fail", "fail", "fail", "release")
	switch step.Verb {
	case "complete":
		t.state = "d"
		t.failure = ""
	case "release":
		step.Delay = pick(r.dice, 0, 3*beat)
		t.state = "w"
		t.attempts--
		t.notBefore = r.clock.now.Add(step.Delay)
	default:
		step.Failure = pick(r.dice, "", "down\nagain")
		step.Final = r.dice.oneIn(6)
		t.failure = step.Failure
		t.state = "f"
		if !step.Final {
			step.Delay = pick(r.dice, 0, 0, beat)
			r.spendAttempt(t, step.Delay)
		}
	}
	r.plan(step.Step(), "ok")
}

func (r *queueRun) cancel() {
	if t := r.oneIn("wcf"); t != nil {
		word := "conflict"
		if t.state != "f" || t.group != "" {
			word = "ok"
			t.isStopping = t.state == "c"
			t.state = "x"
			t.backoff = 0
		}
		r.plan(ticketscript.Finish{Verb: "cancel", Prefix: "T", Number: t.number}.Step(), word)
	}
}

func (t *modelTicket) revive() {
	t.state = "w"
	t.attempts = 0
	t.notBefore = time.Time{}
}

func (r *queueRun) retry() {
	if t := r.oneIn(pick(r.dice, "f", "wcd")); t != nil {
		word := "conflict"
		if t.state == "f" {
			word = "ok"
			t.revive()
		}
		r.seen["retry "+word]++
		r.plan(ticketscript.Finish{Verb: "retry", Prefix: "T", Number: t.number}.Step(), word)
	}
}

func (r *queueRun) retryGroup() {
	r.serial++
	step := ticketscript.Revive{Group: pick(r.dice, "", "a"), Limit: 2}
	step.Receipt = digest.Receipt(fmt.Sprint(r.serial), nil)
	var count int64
	for _, t := range r.tickets {
		if t.state == "f" && (step.Group == "" || t.group == step.Group) {
			t.revive()
			count++
		}
	}
	reply := r.succeed(step.Step())
	for reply.Kind == codec.Again {
		reply = r.succeed(step.Step())
	}
	require.Equal(r.t, count, reply.Int())
}

func (r *queueRun) runBatch() {
	r.clock.advance(pick[time.Duration](r.dice, 0, 1, 1, 4) * beat)
	for _, t := range r.tickets {
		if t.state == "c" && !t.deadline.After(r.clock.now) {
			r.spendAttempt(t, 0)
			r.seen["lapsed"]++
			t.failure = "the claim of an unnamed worker expired"
		}
		t.isStopping = t.isStopping && t.deadline.After(r.clock.now)
	}
	r.steps, r.wanted = steps(ticketscript.Tidy{}.Step()), []string{"ok"}
	for range pick(r.dice, 1, 3, 8) {
		choices := []func(){r.create, r.claim, r.claim, r.claim, r.endClaim, r.endClaim, r.endClaim}
		pick(r.dice, append(choices, pick(r.dice, r.cancel, r.retry))...)()
	}
	for n, text := range r.run(r.steps...) {
		got := wordOf(text)
		if reply, _ := codec.ParseReply(text); r.steps[n].Name == "claim" && reply.More() {
			reply.Part() // the claim
			got += " " + ticketscript.ReadTicketView(reply.Part()).Number
		}
		require.Equal(r.t, r.wanted[n], got, "step %d of %q", n, r.steps)
	}
}

func (r *queueRun) compare() {
	page := r.look(ticketscript.Tickets{Limit: 1000}.Step())
	page.Text() // the cursor
	views := codec.Items(page, ticketscript.ReadTicketView)
	require.Len(r.t, views, len(r.tickets))
	for n, v := range views {
		t := r.tickets[n]
		if t.backoff > 0 {
			require.WithinRange(r.t, v.NotBefore, r.clock.now.Add(t.backoff), r.clock.now.Add(t.backoff*5/4))
			t.notBefore = v.NotBefore
			t.backoff = 0
		}
		state := strings.NewReplacer("t", "w", "b", "w").Replace(v.State)
		require.Equal(r.t, fmt.Sprint(t.state, t.attempts, t.failure), fmt.Sprint(state, v.Attempts, v.Failure),
			t.number)
		require.Equal(r.t, r.isClaimable(t), v.State == "w", t.number)
	}
}

func TestTheWorkQueueMatchesAModel(t *testing.T) {
	t.Parallel()
	server, seen := redistest.Start(t), tally{}
	issuer, err := ticket.New(server.Store(), ticket.Config{})
	require.NoError(t, err)
	shipped := newBuild(t, lua.Ticket)
	for seed := range 3 + seeds()/2 {
		name, client := fmt.Sprint("queue", seed), server.Client
		if seed == 0 {
			client = inProcess(t)
		}
		r := &queueRun{scope: shipped.scope(t, client, newClock(), name), dice: newDice(seed), seen: seen}
		r.succeed(ticketscript.Init{
			Prefix: "T", Start: 1, MaxAttempts: modelAttempts, FirstBackoff: modelBackoff, MaxBackoff: modelMaxBackoff,
		}.Step())
		for round := range 150 {
			r.runBatch()
			r.compare()
			if round%15 == 14 {
				r.retryGroup()
			}
			if round%15 == 7 && seed > 0 {
				audit, err := issuer.Audit(t.Context(), name)
				require.NoError(t, err)
				require.Empty(t, audit.Problems)
			}
		}
	}
	seen.require(t, "attempt 4", "lapsed", "retry ok", "retry conflict")
}

func TestAnInterruptedBulkRetryRevivesNoTicketTwice(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Ticket)
	failed := ticketscript.Create{State: "f", Queue: "q"}.Step()
	s.succeed(initSequence, failed, failed, failed)
	revive := ticketscript.Revive{Limit: 1, Receipt: digest.Receipt("key", nil)}.Step()
	s.succeed(revive)
	s.succeed(claim("c"), ticketscript.Finish{Verb: "fail", Prefix: "T", Number: "1", Claim: "c", Final: true}.Step())

	replies := s.run(revive, revive, revive, revive)
	require.Equal(t, []string{"again", "again", "ok\x1d3", "replayed\x1d3"}, replies)
	first := ticketscript.ReadTicketView(firstPart(s.look(ticketscript.Ticket{Prefix: "T", Number: "1"}.Step())))
	require.Equal(t, "f", first.State)
}

func TestAMinutesOutageFailsNoTicketForGoodWithABackoff(t *testing.T) {
	t.Parallel()
	const tickets = 200
	s := newScope(t, lua.Ticket)
	s.succeed(ticketscript.Init{
		Prefix: "T", Start: 1, MaxAttempts: 3, FirstBackoff: 30 * time.Second, MaxBackoff: time.Hour,
	}.Step())
	s.succeed(slices.Repeat(steps(createTicket("1")), tickets)...)
	recovery, done, dueTimes := s.clock.now.Add(time.Minute), 0, map[time.Time]bool{}
	take := ticketscript.Claim{Phase: engine.Arrive, Secret: "c", Queue: "q", TTL: time.Second}.Step()
	for range 150 {
		for reply := s.succeed(take); reply.More(); reply = s.succeed(take) {
			reply.Part() // the claim
			end := ticketscript.Finish{Verb: "fail", Prefix: "T", Claim: "c"}
			end.Number = ticketscript.ReadTicketView(reply.Part()).Number
			if s.clock.now.After(recovery) {
				end.Verb = "complete"
				done++
			}
			dueTimes[ticketscript.ReadTicketView(firstPart(s.succeed(end.Step()))).NotBefore] = true
		}
		s.clock.advance(time.Second)
	}
	require.Equal(t, tickets, done)
	require.Greater(t, len(dueTimes), tickets, "they come back spread out")
}
