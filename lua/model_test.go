package lua_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

// promotionModel is what a campaign with waves should be. It keeps no counts: each answer comes from its coupons.
type promotionModel struct {
	waves            []couponscript.WaveInput
	carryOver        bool
	limit, waveLimit int64
	validFor         time.Duration
	expiresAt        time.Time
	coupons          []*modelCoupon
}

type modelCoupon struct {
	code, user                             string
	wave                                   int // an index
	ownExpiry                              time.Time
	redeemed, revoked, restocked, restored bool
}

func (m *promotionModel) count(matches func(*modelCoupon) bool) (count int64) {
	for _, c := range m.coupons {
		if matches(c) {
			count++
		}
	}
	return count
}

// fits reports whether a wave can give so many more, with no wave oversold.
func (m *promotionModel) fits(wave int, units int64) bool {
	var spare int64
	for n, w := range m.waves {
		if !m.carryOver {
			spare = 0
		}
		spare += w.Stock - m.count(func(c *modelCoupon) bool { return c.wave == n && !c.restocked })
		if n == wave {
			spare -= units
		}
		if spare < 0 {
			return false
		}
	}
	return true
}

// upcoming returns the first wave from an index on that is neither over nor past the expiry, or -1.
func (m *promotionModel) upcoming(from int, now time.Time) int {
	for n := from; n < len(m.waves) && now.Before(m.expiresAt); n++ {
		if m.waves[n].ClosesAt.After(now) && m.waves[n].OpensAt.Before(m.expiresAt) {
			return n
		}
	}
	return -1
}

func (m *promotionModel) nextOpening(wave int, now time.Time) time.Time {
	for n := m.upcoming(wave+1, now); n >= 0; n = m.upcoming(n+1, now) {
		if m.fits(n, 1) {
			return m.waves[n].OpensAt
		}
	}
	return time.Time{}
}

// verdict is an answer to a request, as far as the model predicts it.
type verdict struct {
	code string
	// at is the opening that a refusal names, or a coupon's expiry.
	at   time.Time
	wave int64
}

// arrive returns a request's wave, or else its refusal.
func (m *promotionModel) arrive(now time.Time) (wave int, refusal verdict) {
	wave = m.upcoming(0, now)
	if wave < 0 {
		return -1, verdict{code: "closed"}
	}
	if m.waves[wave].OpensAt.After(now) {
		return -1, verdict{code: "not_open", at: m.waves[wave].OpensAt}
	}
	return wave, verdict{}
}

func (m *promotionModel) serve(user, code string, wave int, now time.Time) verdict {
	has := m.count(func(c *modelCoupon) bool { return c.user == user && !c.restored })
	hasInWave := m.count(func(c *modelCoupon) bool { return c.user == user && !c.restored && c.wave == wave })
	switch {
	case !now.Before(m.expiresAt):
		return verdict{code: "closed"}
	case m.limit > 0 && has >= m.limit:
		return verdict{code: "limit_reached"}
	case m.waveLimit > 0 && hasInWave >= m.waveLimit:
		return verdict{code: "limit_reached", at: m.nextOpening(wave, now)}
	case !m.fits(wave, 1):
		return verdict{code: "sold_out", at: m.nextOpening(wave, now)}
	}
	c := &modelCoupon{code: code, user: user, wave: wave}
	if m.validFor > 0 {
		c.ownExpiry = now.Add(m.validFor)
	}
	m.coupons = append(m.coupons, c)
	return verdict{code: "ok", at: m.expiryOf(c), wave: int64(wave + 1)}
}

func (m *promotionModel) expiryOf(c *modelCoupon) time.Time {
	if !c.ownExpiry.IsZero() && c.ownExpiry.Before(m.expiresAt) {
		return c.ownExpiry
	}
	return m.expiresAt
}

func verdictOf(step codec.Step, text string) verdict {
	reply, err := codec.ParseReply(briefAsFull(step, text))
	if refusal, refused := errors.AsType[*fault.Error](err); refused {
		if refusal.OpensAt.IsZero() {
			return verdict{code: refusal.Code, at: refusal.NextOpensAt}
		}
		return verdict{code: refusal.Code, at: refusal.OpensAt}
	}
	v := couponscript.ReadCouponView(reply.Part())
	return verdict{code: string(reply.Kind), at: v.ExpiresAt, wave: v.Wave}
}

// promotionRun takes a scope and its model through the same random history.
type promotionRun struct {
	*scope
	model  promotionModel
	dice   dice
	serial int
	seen   tally
}

// beat is the unit of a history's times. It is short enough that no line is paused for want of heartbeats.
const beat = 10 * time.Millisecond

func (r *promotionRun) now() time.Time { return r.clock.now.UTC() }

func (r *promotionRun) newWaves(count int) (waves []couponscript.WaveInput) {
	end := r.now()
	if len(r.model.waves) > 0 && r.model.waves[len(r.model.waves)-1].ClosesAt.After(end) {
		end = r.model.waves[len(r.model.waves)-1].ClosesAt
	}
	for range count {
		opensAt := end.Add(pick[time.Duration](r.dice, 0, 0, 2) * beat)
		end = opensAt.Add(pick[time.Duration](r.dice, 1, 8, 12) * beat)
		waves = append(waves, couponscript.WaveInput{OpensAt: opensAt, ClosesAt: end, Stock: r.dice.Int64N(7)})
	}
	return waves
}

type settings = couponscript.SettingsArgs

func withWaves(waves ...couponscript.WaveInput) settings {
	args := settings{MaxWaves: 1000, MaxStock: 1 << 30}
	for _, wave := range waves {
		args.Waves = append(args.Waves, strings.Join(wave.Fields(), codec.FieldSeparator))
	}
	return args
}

func (r *promotionRun) create() {
	m := &r.model
	m.waves = r.newWaves(8)
	m.carryOver = r.dice.oneIn(2)
	m.limit = pick[int64](r.dice, 0, 0, 3)
	m.waveLimit = pick[int64](r.dice, 0, 1, 2)
	m.expiresAt = r.now().Add(pick[time.Duration](r.dice, 50, 500) * beat)
	args := withWaves(m.waves...)
	args.CarryOver = &m.carryOver
	args.WaveLimit = &m.waveLimit
	args.Limit = &m.limit
	args.ExpiresAt = &m.expiresAt
	r.succeed(couponscript.Create{Name: "a", Digests: []string{"s"}, Settings: args}.Step())
}

func (r *promotionRun) request() couponscript.Issue {
	r.serial++
	return couponscript.Issue{
		Phase: engine.Arrive, Names: []string{"a"}, Wait: time.Minute,
		User: fmt.Sprint("u", r.dice.IntN(5)), Codes: fmt.Sprint("C", r.serial),
	}
}

func (r *promotionRun) expect(want verdict, step codec.Step, reply string) {
	require.Equal(r.t, want, verdictOf(step, reply))
	r.seen[fmt.Sprint(want.code, " ", !want.at.IsZero())]++
}

func (r *promotionRun) issue() {
	var steps []codec.Step
	var verdicts []verdict
	for range pick(r.dice, 1, 1, 1, 8) {
		request := r.request()
		wave, want := r.model.arrive(r.now())
		if wave >= 0 {
			want = r.model.serve(request.User, request.Codes, wave, r.now())
		}
		steps = append(steps, request.Step())
		verdicts = append(verdicts, want)
	}
	replies, err := r.send(encodeRun(steps...))
	require.NoError(r.t, err)
	for n, reply := range replies {
		r.expect(verdicts[n], steps[n], reply)
	}
}

// queue has requests arrive while the campaign is locked and time passes, and serves them all later.
func (r *promotionRun) queue() {
	secret := fmt.Sprint("hold", r.serial)
	r.succeed(couponscript.Lock{Phase: engine.Arrive, Name: "a", Secret: secret, TTL: time.Minute}.Step())
	var line []couponscript.Issue
	var waves []int
	for range 4 {
		request := r.request()
		reply := r.run(request.Step())[0]
		if wave, refusal := r.model.arrive(r.now()); wave < 0 {
			r.expect(refusal, request.Step(), reply)
		} else {
			line = append(line, request)
			waves = append(waves, wave)
		}
		r.pass()
	}
	r.succeed(couponscript.Unlock{Secret: secret}.Step())
	for n, request := range line {
		request.Phase = engine.Poll
		want := r.model.serve(request.User, request.Codes, waves[n], r.now())
		r.expect(want, request.Step(), r.run(request.Step())[0])
		if want.code == "ok" && !r.model.waves[waves[n]].ClosesAt.After(r.now()) {
			r.seen["served after its wave"]++
		}
	}
}

func (r *promotionRun) pass() { r.clock.advance(pick[time.Duration](r.dice, 0, 1, 1, 3) * beat) }

func (r *promotionRun) revoke(c *modelCoupon) {
	step := couponscript.Revoke{Keys: []string{c.code}, Restock: r.dice.oneIn(2), RestoreLimit: r.dice.oneIn(2)}
	want := "already_redeemed"
	if !c.redeemed {
		want = "ok"
		c.revoked = true
		c.restocked = c.restocked || step.Restock
		c.restored = c.restored || step.RestoreLimit
	}
	require.Equal(r.t, want, wordOf(r.run(step.Step())[0]))
}

func (r *promotionRun) redeem(c *modelCoupon) {
	want := "ok"
	if c.revoked {
		want = "revoked"
	} else if !c.redeemed && !r.now().Before(r.model.expiryOf(c)) {
		want = "expired"
	}
	c.redeemed = want == "ok"
	require.Equal(r.t, want, wordOf(r.run(couponscript.Redeem{Keys: []string{c.code}, Order: "o"}.Step())[0]))
	r.seen["redeem "+want]++
}

func (r *promotionRun) changeStock() {
	units := pick[int64](r.dice, 1, 2, -1, -3)
	wave, want := r.model.upcoming(0, r.now()), "invalid"
	if wave >= 0 && r.model.fits(wave, -units) {
		want = "ok"
		for left := units; left != 0; wave-- {
			change := max(left, -r.model.waves[wave].Stock)
			r.model.waves[wave].Stock += change
			left -= change
		}
	}
	require.Equal(r.t, want, wordOf(r.run(couponscript.Topup{Name: "a", Add: units, MaxStock: 1000}.Step())[0]))
	r.seen["stock "+want]++
}

// update changes the validity and the limit for a wave, and replaces the waves that have not opened.
func (r *promotionRun) update() {
	m := &r.model
	m.waves = slices.DeleteFunc(m.waves, func(w couponscript.WaveInput) bool { return w.OpensAt.After(r.now()) })
	added := r.newWaves(4)
	m.waves = append(m.waves, added...)
	args := withWaves(m.waves...)
	args.Daily = r.dice.oneIn(2)
	m.validFor = pick[time.Duration](r.dice, 0, 5, 30) * beat
	m.waveLimit = pick[int64](r.dice, m.waveLimit, m.waveLimit, 0, 1, 2)
	args.ValidFor = &m.validFor
	args.WaveLimit = &m.waveLimit
	r.succeed(couponscript.Update{Name: "a", Settings: args}.Step())
}

func (r *promotionRun) compare() {
	m := &r.model
	shown := couponscript.ReadCampaignView(firstPart(r.look(couponscript.Campaign{Name: "a"}.Step())))
	wave := m.upcoming(0, r.now())
	require.EqualValues(r.t, wave+1, shown.WaveNumber)
	if wave >= 0 {
		require.True(r.t, m.fits(wave, shown.WaveRemaining) && !m.fits(wave, shown.WaveRemaining+1), shown)
	}
	if len(m.coupons) > 0 {
		c := pick(r.dice, m.coupons...)
		v := couponscript.ReadCouponView(firstPart(r.look(couponscript.Coupon{Keys: []string{c.code}}.Step())))
		require.Equal(r.t, m.expiryOf(c), v.ExpiresAt)
		require.Equal(r.t, !r.now().Before(v.ExpiresAt), v.Expired)
	}
}

func (r *promotionRun) step() {
	coupons := r.model.coupons
	switch roll := r.dice.IntN(20); {
	case roll < 6:
		r.pass()
	case roll < 7:
		r.queue()
	case roll < 8:
		r.update()
	case roll < 9:
		r.changeStock()
	case roll < 13 && len(coupons) > 0:
		recent := coupons[max(len(coupons)-8, 0):]
		pick(r.dice, r.revoke, r.revoke, r.redeem)(pick(r.dice, recent...))
	default:
		r.issue()
	}
}

func TestWavesCarryOverAndValidityMatchAModel(t *testing.T) {
	t.Parallel()
	server, seen := redistest.Start(t), tally{}
	st, shipped := server.Store(), newBuild(t, lua.Coupon)
	for seed := range 2 * seeds() {
		name := fmt.Sprint("model", seed)
		r := &promotionRun{scope: shipped.scope(t, server.Client, newClock(), name), dice: newDice(seed), seen: seen}
		r.create()
		for range 150 {
			r.step()
			r.compare()
		}
		requireAudited(t, st, name)
	}
	seen.require(t, "ok true", "closed false", "not_open true", "sold_out true", "limit_reached true",
		"limit_reached false", "served after its wave", "redeem ok", "redeem expired", "stock ok", "stock invalid")
}

func TestARequestForAHoldKeepsItsWaveThoughItLosesItsPlace(t *testing.T) {
	t.Parallel()
	for _, losesPlace := range []bool{false, true} {
		s := newScope(t, lua.Coupon)
		start := s.clock.now
		midnight := start.Add(100 * time.Millisecond)
		s.succeed(couponscript.Create{Name: "a", Settings: withWaves(
			couponscript.WaveInput{OpensAt: start, ClosesAt: midnight, Stock: 1},
			couponscript.WaveInput{OpensAt: midnight, ClosesAt: midnight.Add(time.Hour), Stock: 1},
		)}.Step())
		s.succeed(couponscript.Lock{Phase: engine.Arrive, Name: "a", Secret: "h", TTL: time.Hour}.Step())
		request := couponscript.Prepare{
			Phase: engine.Arrive, Names: []string{"a"}, Wait: time.Second,
			User: "u", Receipt: "r", Codes: "C", Secret: "s", TTL: time.Second,
		}
		request.Number = corescript.ReadQueuedView(firstPart(s.succeed(request.Step()))).Number
		s.clock.advance(200 * time.Millisecond)
		if losesPlace {
			s.clock.advance(10 * time.Minute)
		} else {
			request.Number = "" // the reply was lost
		}
		s.succeed(couponscript.Unlock{Secret: "h"}.Step())

		request.Phase = engine.Poll
		reply := s.succeed(request.Step())
		reply.Part() // the hold
		require.EqualValues(t, 1, couponscript.ReadCouponView(reply.Part()).Wave, "losesPlace: %t", losesPlace)
	}
}

func TestAScriptChangesOnlyAFewCampaignsWithManyWaves(t *testing.T) {
	t.Parallel()
	s, waves := newScope(t, lua.Coupon), make([]couponscript.WaveInput, 1000)
	for n := range waves {
		opensAt := s.clock.now.Add(time.Duration(n) * time.Hour)
		waves[n] = couponscript.WaveInput{OpensAt: opensAt, ClosesAt: opensAt.Add(time.Hour), Stock: 1}
	}
	s.succeed(couponscript.Create{Name: "a", Settings: withWaves(waves...)}.Step())
	topUp := couponscript.Topup{Name: "a", Add: 1, MaxStock: 1 << 30}.Step()
	replies, err := s.send(encode(slices.Repeat(steps(topUp), 32)...))
	require.NoError(t, err)
	require.Len(t, replies, 1)
}
