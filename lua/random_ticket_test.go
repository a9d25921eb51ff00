package lua_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

// alwaysExpiring has create look for every key among the expiring receipts.
var alwaysExpiring = edit{"ticket/steps/create.lua", "redis.call('HLEN', temporaryKey) > 0", "true"}

// worker is one caller of a random history.
type worker struct {
	ticketscript.Claim
	number string
	until  time.Time
	gone   bool
}

type ticketHistory struct {
	t         *testing.T
	dice      dice
	clock     *clock
	workers   []*worker
	last      int64
	completed map[string]bool
}

func (h *ticketHistory) administer() codec.Step {
	d := h.dice
	switch roll := d.IntN(19); {
	case roll < 12:
		create := ticketscript.Create{
			State: pick(d, "w", "w", "w", "d"), Queue: pick(d, "q", "q r"), Parent: pick(d, "", "p"),
			Labels: pick(d, nil, []string{"x", "y"}), Payload: "{}",
			Fingerprint: pick(d, "", digest.Of(fmt.Sprint(d.IntN(20)))),
		}
		if d.oneIn(2) {
			create.Key = digest.Of(fmt.Sprint("key", d.IntN(30)))
			create.Request = digest.Of(pick(d, "r", "r", "r", "s"))
		}
		return create.Step()
	case roll < 17:
		return ticketscript.Finish{Verb: "cancel", Prefix: "T", Number: codec.Int(max(h.last-d.Int64N(3), 1))}.Step()
	}
	return ticketscript.Purge{State: pick(d, "d", "f", "x"), Limit: 100, Before: h.clock.now}.Step()
}

func (h *ticketHistory) arrive(round int) *worker {
	w := &worker{Claim: ticketscript.Claim{
		Phase: engine.Arrive, Secret: fmt.Sprint("S", h.dice.Int64()), Queue: pick(h.dice, "q", "q r"), Worker: "w",
		TTL: pick(h.dice, 200*time.Millisecond, 3*time.Second), Wait: pick(h.dice, 0, time.Second, time.Second),
	}}
	if h.dice.oneIn(3) {
		w.Receipt = digest.Receipt(fmt.Sprint(round/4), []string{"claim"}, w.Queue)
	}
	h.workers = append(h.workers, w)
	return w
}

func (h *ticketHistory) nextStep(w *worker) codec.Step {
	switch {
	case w.number == "":
		w.Phase = h.dice.laterPhase()
		w.Wait = time.Second
		return w.Step()
	case h.dice.oneIn(4):
		return ticketscript.Extend{Prefix: "T", Number: w.number, Claim: w.Secret}.Step()
	}
	return ticketscript.Finish{
		Verb: pick(h.dice, "complete", "fail", "release"), Prefix: "T", Number: w.number, Claim: w.Secret,
		Result: pick(h.dice, "", "1"), Receipt: pick(h.dice, "", digest.Receipt(w.Secret, nil)),
	}.Step()
}

func (h *ticketHistory) batch(round int) (steps []codec.Step, callers []*worker) {
	for range pick(h.dice, 1, 2, 8) {
		var w *worker
		switch roll := h.dice.IntN(100); {
		case roll < 22:
			steps = append(steps, h.administer())
		case roll < 42 || len(h.workers) == 0:
			w = h.arrive(round)
			steps = append(steps, w.Step())
		default:
			w = pick(h.dice, h.workers...)
			if slices.Contains(callers, w) {
				continue
			}
			steps = append(steps, h.nextStep(w))
		}
		callers = append(callers, w)
	}
	return steps, callers
}

func (h *ticketHistory) hear(w *worker, step codec.Step, text string) {
	reply, _ := codec.ParseReply(text)
	granted := reply.Kind == codec.OK && reply.More()
	switch {
	case reply.Kind == codec.Brief:
		number := codec.ParseInt(ticketscript.ReadBriefView(reply.Part()).Number)
		require.Equal(h.t, h.last+1, number, "a gap")
		h.last = number
	case w == nil:
	case reply.Queued():
		w.Number = corescript.ReadQueuedView(reply.Part()).Number
	case step.Name == "claim" && w.Phase == engine.Poll && h.dice.oneIn(10): // the reply is lost
	case step.Name == "claim" && granted:
		reply.Part() // the claim
		t := ticketscript.ReadTicketView(reply.Part())
		require.False(h.t, h.completed[t.Number], "claimed after it was completed")
		for _, other := range h.workers {
			live := !other.gone && other.until.After(h.clock.now)
			require.False(h.t, live && other.number == t.Number, "claimed twice")
		}
		w.number = t.Number
		w.until = t.Deadline
	case step.Name == "extend" && granted:
		w.until = ticketscript.ReadTicketView(reply.Part()).Deadline
	default:
		w.gone = true
		if granted && ticketscript.ReadTicketView(reply.Part()).State == "d" {
			require.False(h.t, h.completed[w.number], "completed twice")
			h.completed[w.number] = true
		}
	}
}

func requireSequenceAudited(s *scope) {
	totals := s.look(ticketscript.Totals{}.Step())
	require.Empty(s.t, totals.Text())
	for _, state := range []string{"w", "c", "d", "f", "x"} {
		problems := skipCursor(s.look(ticketscript.Examine{State: state, Limit: 1000}.Step()))
		require.Empty(s.t, problems.Text())
	}
}

func playTickets(t *testing.T, seed int, all twins, counts tally) {
	h := &ticketHistory{t: t, dice: newDice(seed), clock: all[0].clock, completed: map[string]bool{}}
	h.last = pick[int64](h.dice, 0, 999_999_990_000)
	init := ticketscript.Init{Prefix: "T", Start: h.last + 1, MaxAttempts: pick[int64](h.dice, 0, 2)}.Step()
	all.run(encode(init), []codec.Step{init})
	for round := range 300 {
		h.clock.advance(h.dice.pause())
		all.doChores(h.dice, counts)
		steps, callers := h.batch(round)
		if len(steps) == 0 {
			continue
		}
		for i, reply := range all.run(encode(steps...), steps) {
			counts.note(steps[i], reply)
			h.hear(callers[i], steps[i], reply)
		}
		h.workers = slices.DeleteFunc(h.workers, func(w *worker) bool { return w.gone || h.dice.oneIn(100) })
		if round%30 == 29 {
			all.requireSameData()
			requireSlotsCounted(all[0])
			requireSequenceAudited(all[0])
		}
	}
	all[0].settle()
	require.NotContains(t, all[0].hash("main"), "standing", "every waiter has lapsed")
}

func TestRandomTicketStepsLeaveNoGapAndNoSecondClaim(t *testing.T) {
	t.Parallel()
	client, counts := redistest.Start(t).Client, tally{}
	shipped, general := newBuild(t, lua.Ticket), newBuild(t, lua.Ticket, alwaysExpiring)
	for seed := range seeds() {
		c := newClock()
		playTickets(t, seed, twins{
			shipped.scope(t, client, c, fmt.Sprint("shipped", seed)),
			general.scope(t, client, c, fmt.Sprint("general", seed)),
		}, counts)
	}
	counts.require(t, "create brief", "create ok", "create replayed", "create key_reused", "claim ok", "claim queued",
		"claim replayed", "extend ok", "finish ok", "finish lease_lost", "finish conflict", "purge ok")
}
