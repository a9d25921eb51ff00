package lua_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

// listModel is what a campaign with reservations should be.
type listModel struct {
	stock, limit int64
	paused       bool
	expiresAt    time.Time
	coupons      []*modelCoupon
	reservations []*modelReservation // in order of arrival
}

type modelReservation struct {
	id, user, state string
	ttl             time.Duration
	deadline        time.Time
	cause           string
}

func (r *modelReservation) isLive() bool { return r.state == "h" || r.state == "w" }

func (r *modelReservation) expire(cause string, seen tally) {
	seen[r.state+" lapsed "+cause]++
	r.state = "e"
	r.cause = cause
}

func (m *listModel) hasExpired(now time.Time) bool {
	return !m.expiresAt.IsZero() && !now.Before(m.expiresAt)
}

func (m *listModel) capped(deadline time.Time) time.Time {
	if m.hasExpired(deadline) {
		return m.expiresAt
	}
	return deadline
}

func (m *listModel) inState(state string) []*modelReservation {
	return slices.DeleteFunc(slices.Clone(m.reservations), func(r *modelReservation) bool { return r.state != state })
}

func (m *listModel) left() int64 {
	left := m.stock - int64(len(m.inState("h")))
	for _, c := range m.coupons {
		if !c.restocked {
			left--
		}
	}
	return left
}

func (m *listModel) isAtLimit(user string) bool {
	var used int64
	for _, c := range m.coupons {
		if c.user == user && !c.restored {
			used++
		}
	}
	for _, r := range m.inState("h") {
		if r.user == user {
			used++
		}
	}
	return used >= m.limit
}

func (m *listModel) settle(now time.Time, seen tally) {
	for _, r := range m.inState("h") {
		switch {
		case m.hasExpired(now) && m.hasExpired(r.deadline):
			r.expire("campaign_expired", seen)
		case !now.Before(r.deadline):
			r.expire("", seen)
		case m.capped(r.deadline).Before(r.deadline):
			r.deadline = m.expiresAt
			seen["shortened"]++
		}
	}
	for _, head := range m.inState("w") {
		switch {
		case m.hasExpired(now):
			head.expire("campaign_expired", seen)
		case m.paused || m.left() <= 0:
			return
		case m.isAtLimit(head.user):
			head.expire("limit_reached", seen)
			seen["dropped"]++
		default:
			head.state = "h"
			head.deadline = m.capped(now.Add(head.ttl))
			seen["offered"]++
		}
	}
}

// judge returns the word of a request's reply.
func (m *listModel) judge(user string, now time.Time) string {
	switch {
	case m.hasExpired(now):
		return "closed"
	case m.paused:
		return "paused"
	case m.isAtLimit(user):
		return "limit_reached"
	case m.left() <= 0 || len(m.inState("w")) > 0:
		return "sold_out"
	}
	return "ok"
}

// listRun takes a scope and its model through the same random history.
type listRun struct {
	*scope
	model  listModel
	dice   dice
	serial int
	seen   tally
	// orphans are the reservations of the campaign that was deleted last.
	orphans []*modelReservation
	// ended has how each finished reservation was first shown.
	ended map[string]couponscript.ReservationView
}

func (r *listRun) fresh() string {
	r.serial++
	return fmt.Sprint("C", r.serial)
}

func (r *listRun) user() string { return fmt.Sprint("u", r.dice.IntN(12)) }

func (r *listRun) expect(want string, step codec.Step) codec.Reply {
	text := briefAsFull(step, r.run(step)[0])
	require.Equal(r.t, want, wordOf(text), "%q", step)
	r.seen.note(step, text)
	reply, _ := codec.ParseReply(text)
	return reply
}

func (r *listRun) recreate() {
	r.run(couponscript.Delete{Name: "a"}.Step())
	for _, old := range r.model.reservations {
		if old.isLive() {
			old.expire("campaign_deleted", r.seen)
		}
	}
	r.orphans = r.model.reservations
	r.model = listModel{stock: 4, limit: 2}
	r.succeed(couponscript.Create{Name: "a", Stock: r.model.stock, Settings: settings{Limit: &r.model.limit}}.Step())
}

func (r *listRun) reserve() {
	m := &r.model
	made := &modelReservation{id: r.fresh(), user: r.user(), state: "h", ttl: pick[time.Duration](r.dice, 3, 9) * beat}
	step := reservation(made.id, made.user, made.ttl)
	step.Waitlist = !r.dice.oneIn(4)
	want := m.judge(made.user, r.clock.now)
	listed := slices.IndexFunc(m.inState("w"), func(w *modelReservation) bool { return w.user == made.user })
	switch {
	case want != "paused" && want != "closed" && step.Waitlist && listed >= 0:
		shown := couponscript.ReadReservationView(firstPart(r.expect("ok", step.Step())))
		require.Equal(r.t, m.inState("w")[listed].id, shown.ID)
		return
	case want == "sold_out" && step.Waitlist:
		want = "ok"
		made.state = "w"
	case want == "ok":
		made.deadline = m.capped(r.clock.now.Add(made.ttl))
	}
	r.expect(want, step.Step())
	if want == "ok" {
		m.reservations = append(m.reservations, made)
	}
}

func (r *listRun) grant(user, code string, reply codec.Reply) {
	r.model.coupons = append(r.model.coupons, &modelCoupon{code: code, user: user})
	require.EqualValues(r.t, len(r.model.coupons), couponscript.ReadCouponView(reply.Part()).Rank)
}

func (r *listRun) issue() {
	user, code := r.user(), r.fresh()
	want := r.model.judge(user, r.clock.now)
	reply := r.expect(want, issueTo(user, code))
	if want == "ok" {
		r.grant(user, code, reply)
	}
}

func (r *listRun) issueWith() {
	user, code := r.user(), r.fresh()
	want := r.model.judge(user, r.clock.now)
	r.expect(want, couponscript.Prepare{
		Phase: engine.Arrive, Names: []string{"a"}, User: user, Receipt: code, Codes: code, Secret: code,
		TTL: time.Hour,
	}.Step())
	if want != "ok" {
		return
	}
	verdict := pick(r.dice, "confirm", "undo")
	reply := r.expect("ok", couponscript.Conclude{Secret: code, Verdict: verdict}.Step())
	if verdict == "confirm" {
		r.grant(user, code, reply)
	}
}

func (r *listRun) recent() *modelReservation {
	all := r.model.reservations
	if len(r.orphans) > 0 && r.dice.oneIn(8) {
		return pick(r.dice, r.orphans...)
	}
	return pick(r.dice, append(r.model.inState("h"), all[max(len(all)-8, 0):]...)...)
}

func (r *listRun) confirm() {
	chosen, code := r.recent(), r.fresh()
	want := map[string]string{"h": "ok", "c": "replayed", "w": "conflict", "r": "expired",
		"e": "expired"}[chosen.state]
	reply := r.expect(want, confirmation(chosen.id, code))
	if want == "ok" {
		chosen.state = "c"
		r.grant(chosen.user, code, reply)
	}
}

func (r *listRun) release() {
	chosen, want := r.recent(), "ok"
	switch chosen.state {
	case "c":
		want = "conflict"
	case "h", "w":
		chosen.state = "r"
	}
	r.expect(want, couponscript.Release{ID: chosen.id}.Step())
}

func (r *listRun) extend() {
	chosen := r.recent()
	want := map[string]string{"h": "ok", "c": "conflict", "w": "conflict", "r": "expired",
		"e": "expired"}[chosen.state]
	r.expect(want, couponscript.Extend{ID: chosen.id, TTL: 5 * beat}.Step())
	if until := r.model.capped(r.clock.now.Add(5 * beat)); want == "ok" && until.After(chosen.deadline) {
		chosen.deadline = until
	}
}

func (r *listRun) revoke() {
	c := pick(r.dice, r.model.coupons...)
	step := couponscript.Revoke{Keys: []string{c.code}, Restock: r.dice.oneIn(2), RestoreLimit: r.dice.oneIn(2)}
	c.restocked = c.restocked || step.Restock
	c.restored = c.restored || step.RestoreLimit
	r.expect("ok", step.Step())
}

func (r *listRun) topUp() {
	r.model.stock++
	r.expect("ok", couponscript.Topup{Name: "a", Add: 1, MaxStock: 1000}.Step())
}

func (r *listRun) update() {
	r.model.paused = r.dice.oneIn(6)
	r.model.limit = pick[int64](r.dice, 1, 2, 3)
	changed := settings{Paused: &r.model.paused, Limit: &r.model.limit}
	r.expect("ok", couponscript.Update{Name: "a", Settings: changed}.Step())
}

// moveExpiry mostly clears an expiry that has passed, so that the history goes on.
func (r *listRun) moveExpiry() {
	at := r.clock.now.Add(pick[time.Duration](r.dice, -1, 1, 2, 4, 12) * beat)
	if r.dice.oneIn(4) || r.model.hasExpired(r.clock.now) && r.dice.oneIn(2) {
		at = time.Time{}
	}
	r.model.expiresAt = at
	updated := r.expect("ok", couponscript.Update{Name: "a", Settings: settings{ExpiresAt: &at}}.Step())
	if couponscript.ReadCampaignView(updated.Part()).IsDue {
		r.expect("ok", couponscript.Settle{Name: "a"}.Step()) // as the library does
	}
}

// pass lets time go by. Either a server or the next caller then finds what has fallen due.
func (r *listRun) pass() {
	r.clock.advance(pick[time.Duration](r.dice, 1, 1, 3) * beat)
	r.model.settle(r.clock.now, r.seen)
	tick := func() { r.succeed(corescript.Tick{}.Step()) }
	pick(r.dice, tick, tick, r.reserve, r.issue, r.issueWith, r.update, r.moveExpiry)()
}

func (r *listRun) step() {
	choices := []func(){r.pass, r.pass, r.reserve, r.reserve, r.reserve, r.issue, r.issueWith, r.update}
	if r.model.left() == 0 && r.dice.oneIn(2) {
		choices = append(choices, r.topUp)
	}
	if len(r.model.reservations) > 0 {
		choices = append(choices, r.confirm, r.release, r.extend)
	}
	if len(r.model.coupons) > 0 {
		choices = append(choices, r.revoke)
	}
	if r.dice.oneIn(25) || r.model.hasExpired(r.clock.now) && r.dice.oneIn(2) {
		choices = []func(){r.moveExpiry}
	}
	if r.dice.oneIn(100) {
		choices = []func(){r.recreate}
	}
	pick(r.dice, choices...)()
	r.model.settle(r.clock.now, r.seen)
}

func (r *listRun) compare() {
	m := &r.model
	c := couponscript.ReadCampaignView(firstPart(r.look(couponscript.Campaign{Name: "a"}.Step())))
	require.EqualValues(r.t, len(m.inState("h")), c.Reserved)
	require.EqualValues(r.t, len(m.inState("w")), c.Waitlisted)
	all := slices.Concat(r.orphans, m.reservations)
	for _, want := range all[max(len(all)-6, 0):] {
		r.compareReservation(want)
	}
	if len(all) > 0 {
		r.compareReservation(pick(r.dice, all...))
	}
}

func (r *listRun) compareReservation(want *modelReservation) {
	v := r.reservation(want.id)
	v.Names = nil // a deleted campaign is left out
	if first, hasEnded := r.ended[want.id]; hasEnded {
		require.Equal(r.t, first, v, "a final state has changed")
	} else if v.State != "h" && v.State != "w" {
		r.ended[want.id] = v
	}
	require.Equal(r.t, want.state, v.State, want.id)
	require.Equal(r.t, want.cause, v.Cause, want.id)
	require.True(r.t, want.deadline.Equal(v.Deadline), want.id)
	require.EqualValues(r.t, slices.Index(r.model.inState("w"), want)+1, v.Position)
}

func TestReservationsMatchAModel(t *testing.T) {
	t.Parallel()
	server, seen := redistest.Start(t), tally{}
	st := server.Store()
	shipped := newBuild(t, lua.Coupon)
	for seed := range 3 + seeds()/2 {
		name, client := fmt.Sprint("list", seed), server.Client
		if seed == 0 {
			client = inProcess(t)
		}
		r := &listRun{scope: shipped.scope(t, client, newClock(), name), dice: newDice(seed), seen: seen}
		r.ended = map[string]couponscript.ReservationView{}
		r.recreate()
		for n := range 300 {
			r.step()
			r.compare()
			if n%10 == 0 && seed > 0 {
				requireAudited(t, st, name)
			}
		}
	}
	seen.require(t, "offered", "dropped", "reserve sold_out", "reserve limit_reached", "issue ok", "issue sold_out",
		"conclude ok", "confirm ok", "confirm replayed", "confirm expired", "extend ok", "reserve closed", "shortened",
		"h lapsed campaign_expired", "w lapsed campaign_expired", "h lapsed campaign_deleted",
		"w lapsed campaign_deleted")
}
