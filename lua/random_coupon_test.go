package lua_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/store"
)

// alwaysQueueing sends every request through the steps for those that may have to wait. Its
// replies are never brief, so the twins that use it are compared through briefAsFull.
var alwaysQueueing = edit{"coupon/steps/issue.lua", "if not list or isRetry(args.receipt) then", "if true then"}

var (
	noCouponShortcut = edit{"coupon/write.lua", "ARGV[context.FIRST_CALL] == 'issue'", "false"}
	countLoneGrants  = edit{"coupon/write.lua", "ran and reply then", "ran and reply then redis.call('INCR', 'lone')"}
)

var campaignNames = []string{"a", "b%", "pool"}

// shopper is one caller of a random history. Its kind is the name of its step.
type shopper struct {
	couponscript.Prepare
	kind       string
	held, gone bool
}

type couponHistory struct {
	dice     dice
	scope    *scope
	shoppers []*shopper
	codes    []string
	reserved []string // the ids of reservations
	serial   int

	// The batch that is being made.
	steps   []codec.Step
	callers []*shopper
	encoded []string
}

func (h *couponHistory) add(caller *shopper, steps ...codec.Step) {
	if len(steps) > 1 {
		h.encoded = append(h.encoded, encodeRun(steps...)...)
	} else {
		h.encoded = append(h.encoded, encode(steps...)...)
	}
	for _, step := range steps {
		h.steps = append(h.steps, step)
		h.callers = append(h.callers, caller)
	}
}

func (h *couponHistory) fresh() string {
	h.serial++
	return fmt.Sprintf("C%07d", h.serial)
}

func (h *couponHistory) freshCodes(count int) string {
	codes := make([]string, count)
	for i := range codes {
		codes[i] = h.fresh()
	}
	return codec.List(codes)
}

// user returns a name that looks like a section of a user's entry, and perhaps a receipt.
func (h *couponHistory) user() (user, receipt string) {
	user = fmt.Sprint("u,1:", h.dice.IntN(pick(h.dice, 3, 200)))
	return user, pick(h.dice, "", digest.Of(user, fmt.Sprint(h.dice.IntN(3))))
}

func (h *couponHistory) receipt() string {
	return pick(h.dice, "", digest.Receipt(fmt.Sprint(h.dice.IntN(4)), nil, fmt.Sprint(h.dice.IntN(2))))
}

func (h *couponHistory) create(name string) codec.Step {
	create := couponscript.Create{Name: name, Digests: []string{"s"}}
	if name == "pool" {
		create.Pool = true
		create.Settings = settings{Public: new(true), Limit: new(int64(2))}
		return create.Step()
	}
	limit := pick[int64](h.dice, 0, 1, 3)
	expiresAt := pick(h.dice, time.Time{}, h.scope.clock.now.Add(30*time.Second))
	if name != "a" && h.dice.oneIn(2) {
		create.Settings = h.settingsWithWaves()
	}
	create.Stock = 70
	create.Settings.Limit = &limit
	create.Settings.ExpiresAt = &expiresAt
	if h.dice.oneIn(4) {
		create.Settings.ReserveFor = new(time.Second) // which shoppers can only reserve from
	}
	return create.Step()
}

func (h *couponHistory) settingsWithWaves() settings {
	waves := make([]couponscript.WaveInput, 40)
	for n := range waves {
		opensAt := h.scope.clock.now.Add(time.Duration(n) * time.Second)
		waves[n] = couponscript.WaveInput{OpensAt: opensAt, ClosesAt: opensAt.Add(900 * time.Millisecond), Stock: 3}
	}
	args := withWaves(waves...)
	args.CarryOver = new(h.dice.oneIn(2))
	args.WaveLimit = new(h.dice.Int64N(3))
	args.ValidFor = new(pick(h.dice, 0, time.Second))
	args.DisplayName = new("name")
	return args
}

func (h *couponHistory) administer(name string) codec.Step {
	d, now := h.dice, h.scope.clock.now
	gen, _, _ := strings.Cut(h.scope.hash("main")["cpool"], codec.FieldSeparator)
	recent := h.codes[max(len(h.codes)-1-d.IntN(4), 0)]
	switch roll := d.IntN(24); {
	case roll < 5:
		return h.create(name)
	case roll < 6:
		return couponscript.Delete{Name: name}.Step()
	case roll < 10:
		supply := couponscript.Supply{Name: "pool", Gen: gen, DryRun: d.oneIn(5)}
		for range 12 {
			key := fmt.Sprint("P", d.IntN(150))
			supply.Entries = append(supply.Entries, pick(d, key, key+codec.FieldSeparator+strings.ToLower(key)))
		}
		return supply.Step()
	case roll < 11 && d.oneIn(2):
		keys := []string{fmt.Sprint("P", d.IntN(150)), fmt.Sprint("P", d.IntN(150))}
		return couponscript.Remove{Name: "pool", Keys: keys, Receipt: h.receipt()}.Step()
	case roll < 11:
		return couponscript.Withdraw{Name: "pool", Gen: gen, Limit: 2}.Step()
	case roll < 13:
		soon := pick(d, nil, new(time.Time), new(time.Time), new(now.Add(time.Second)))
		return couponscript.Update{Name: name, Settings: settings{
			Paused: new(d.oneIn(4)), Public: pick(d, nil, new(true)),
			Limit: pick(d, nil, new(int64(1)), new(int64(4))), OpensAt: soon,
			ClosesAt:  pick(d, nil, new(time.Time), new(time.Time), new(now.Add(3*time.Second))),
			ExpiresAt: pick(d, nil, new(time.Time), new(time.Time), new(now.Add(2*time.Second))),
		}}.Step()
	case roll < 14:
		return couponscript.Topup{Name: name, Add: pick[int64](d, 3, 3, -2), MaxStock: 200,
			Receipt: h.receipt()}.Step()
	case roll < 18:
		return couponscript.Revoke{
			Keys: []string{recent}, Restock: d.oneIn(2), RestoreLimit: d.oneIn(2), Receipt: h.receipt(),
		}.Step()
	}
	key := pick(d, recent, pick(d, h.codes...))
	return couponscript.Redeem{Undo: d.oneIn(2), Keys: []string{key}, Order: pick(d, "o1", "o2"),
		Receipt: h.receipt()}.Step()
}

func (h *couponHistory) crowd(name string) (steps []codec.Step) {
	issue := couponscript.Issue{Phase: engine.Arrive, Names: []string{name}, PublicOnly: h.dice.oneIn(4)}
	issue.Wait = pick(h.dice, 0, 0, 200*time.Millisecond)
	mixed := h.dice.oneIn(2)
	for range 8 {
		if mixed {
			issue.Names = h.dice.some(pick(h.dice, 1, 1, 1, 2), campaignNames...)
			issue.PublicOnly = h.dice.oneIn(4)
			issue.Wait = pick(h.dice, 0, 200*time.Millisecond, 300*time.Millisecond)
		}
		issue.User, issue.Receipt = h.user()
		if len(h.shoppers) > 0 && h.dice.oneIn(8) {
			other := pick(h.dice, h.shoppers...)
			issue.User, issue.Receipt = other.User, other.Receipt
		}
		issue.Codes = h.freshCodes(len(issue.Names))
		steps = append(steps, issue.Step())
	}
	return steps
}

// onReservations makes a call that nobody follows up if it has to wait.
func (h *couponHistory) onReservations() codec.Step {
	d, wait := h.dice, pick(h.dice, 0, 300*time.Millisecond)
	if len(h.reserved) == 0 || d.oneIn(2) {
		reserve := reservation(h.fresh(), "", pick(d, 200*time.Millisecond, 5*time.Second))
		reserve.User, reserve.Receipt = h.user()
		if reserve.Receipt != "" {
			reserve.Receipt = digest.Of("reserve", reserve.Receipt)
		}
		reserve.Names = d.some(pick(d, 1, 1, 3), campaignNames...)
		reserve.Waitlist = len(reserve.Names) == 1 && d.oneIn(2)
		reserve.Wait = wait
		h.reserved = append(h.reserved, reserve.ID)
		return reserve.Step()
	}
	id := pick(d, h.reserved[max(len(h.reserved)-3, 0):]...)
	return pick(d,
		couponscript.Confirm{Phase: engine.Arrive, ID: id, Wait: wait, Codes: h.freshCodes(len(campaignNames))}.Step(),
		couponscript.Release{ID: id}.Step(),
		couponscript.Extend{ID: id, TTL: time.Second}.Step())
}

func (h *couponHistory) arrive() *shopper {
	d := h.dice
	s := &shopper{kind: pick(d, "issue", "issue", "issue", "prepare", "prepare", "lock")}
	s.Phase = engine.Arrive
	s.Names = d.some(pick(d, 1, 1, 3), campaignNames...)
	s.Wait = pick(d, 0, 500*time.Millisecond, 9*time.Second, 9*time.Second)
	s.Secret = h.fresh()
	s.TTL = pick(d, 200*time.Millisecond, 2*time.Second)
	s.User, s.Receipt = h.user()
	if len(h.shoppers) > 0 && d.oneIn(4) {
		other := pick(d, h.shoppers...)
		s.User, s.Receipt, s.Names = other.User, other.Receipt, other.Names
	}
	s.Codes = h.freshCodes(len(s.Names))
	h.shoppers = append(h.shoppers, s)
	return s
}

func (h *couponHistory) stepOf(s *shopper) codec.Step {
	switch {
	case s.held && h.dice.oneIn(4):
		return couponscript.Renew{Secret: s.Secret}.Step()
	case s.held && s.kind == "lock":
		return couponscript.Unlock{Secret: s.Secret}.Step()
	case s.held:
		return couponscript.Conclude{Secret: s.Secret, Verdict: pick(h.dice, "confirm", "undo", "undo", "keep")}.Step()
	case s.kind == "issue":
		return couponscript.Issue{
			Phase: s.Phase, Names: s.Names, Wait: s.Wait, User: s.User, Receipt: s.Receipt, Codes: s.Codes,
		}.Step()
	case s.kind == "lock":
		return couponscript.Lock{
			Phase: s.Phase, Name: s.Names[0], Secret: s.Secret, TTL: s.TTL, Wait: s.Wait, Owner: "o",
			Receipt: digest.Receipt(s.Receipt, nil), Number: s.Number,
		}.Step()
	}
	return s.Step()
}

func (h *couponHistory) makeBatch(round int) {
	h.steps, h.callers, h.encoded = nil, nil, nil
	for range pick(h.dice, 1, 2, 6) {
		name := pick(h.dice, campaignNames...)
		switch roll := h.dice.IntN(100); {
		case round < 3:
			h.add(nil, h.create(campaignNames[round]))
		case roll < 24:
			h.add(nil, h.administer(name))
		case roll < 32:
			h.add(nil, h.crowd(name)...)
		case roll < 42:
			h.add(nil, h.onReservations())
		case roll < 58 || len(h.shoppers) == 0:
			s := h.arrive()
			h.add(s, h.stepOf(s))
		default:
			s := pick(h.dice, h.shoppers...)
			if slices.Contains(h.callers, s) {
				continue
			}
			s.Phase = h.dice.laterPhase()
			s.Wait = 0
			if s.Phase == engine.Poll {
				s.Wait = 500 * time.Millisecond
			}
			h.add(s, h.stepOf(s))
		}
	}
}

func (h *couponHistory) hear(s *shopper, step codec.Step, text string) {
	reply, _ := codec.ParseReply(text)
	granted := reply.Kind == codec.OK && reply.More()
	if granted && step.Name == "prepare" {
		reply.Part() // the hold
	}
	if reply.Kind == codec.Brief {
		h.codes = append(h.codes, strings.ToUpper(couponscript.ReadBriefView(reply.Part()).Code))
	} else if granted && (step.Name == "issue" || step.Name == "prepare") {
		h.codes = append(h.codes, strings.ToUpper(couponscript.ReadCouponView(reply.Part()).Code))
	}
	switch {
	case s == nil:
	case reply.Queued():
		s.Number = corescript.ReadQueuedView(reply.Part()).Number
	case step.Name == s.kind && s.Phase == engine.Poll && h.dice.oneIn(10): // the reply is lost
	case granted && s.kind != "issue" && step.Name != "conclude":
		s.held = true
	default:
		s.gone = true
	}
}

// briefAsFull returns what a brief reply to the issue step stands for. Any other reply stays as it is.
func briefAsFull(step codec.Step, text string) string {
	reply, _ := codec.ParseReply(text)
	if reply.Kind != codec.Brief || step.Name != "issue" {
		return text
	}
	v := couponscript.ReadBriefView(reply.Part())
	const names, user = 1, 4
	fields := []string{
		step.Args[names], v.Code, "i", codec.Int(v.Rank), codec.Time(v.IssuedAt), step.Args[user], "", "", "",
		strings.TrimPrefix(codec.Time(v.ExpiresAt), "0"), strings.TrimPrefix(codec.Int(v.Wave), "0"),
	}
	return "ok" + codec.PartSeparator + strings.Join(fields, codec.FieldSeparator)
}

func requireSlotsCounted(s *scope) {
	var slots int64
	main := s.hash("main")
	for field := range main {
		if field[0] == 'l' && strings.Contains(field, codec.FieldSeparator) {
			slots++
		}
	}
	require.Equal(s.t, slots, codec.ParseInt(main["standing"]))
}

func requireAudited(t *testing.T, st *store.Store, namespace string) {
	issuer, err := coupon.New(st, coupon.Config{Namespace: namespace})
	require.NoError(t, err)
	page, err := issuer.Campaigns(t.Context(), coupon.CampaignQuery{})
	require.NoError(t, err)
	for _, c := range page.Items {
		audit, err := issuer.Audit(t.Context(), c.ID)
		require.NoError(t, err)
		require.Empty(t, audit.Problems)
	}
}

// makeLoneBatch makes one request, which is nearly always new, and moves the clock so that things fall due before it.
func (h *couponHistory) makeLoneBatch() {
	h.steps, h.callers, h.encoded = nil, nil, nil
	h.scope.clock.advance(h.dice.pause() / 2)
	issue := couponscript.Issue{Phase: engine.Arrive, Names: []string{pick(h.dice, campaignNames...)}}
	issue.PublicOnly = h.dice.oneIn(8)
	issue.User, issue.Receipt = h.user()
	issue.User = pick(h.dice, issue.User, h.fresh(), h.fresh())
	issue.Codes = h.fresh()
	if h.dice.oneIn(16) {
		issue.Codes = pick(h.dice, h.codes...)
	}
	h.add(nil, issue.Step())
}

func (h *couponHistory) send(all twins, counts tally) {
	if len(h.steps) == 0 {
		return
	}
	for i, reply := range all.run(h.encoded, h.steps) {
		counts.note(h.steps[i], reply)
		h.hear(h.callers[i], h.steps[i], reply)
	}
}

// playCoupons runs one history, and calls check every so often. With lone, every other batch is a lone request.
func playCoupons(t *testing.T, seed int, lone bool, all twins, counts tally, check func()) {
	h := &couponHistory{dice: newDice(seed), scope: all[0], codes: []string{"NONE"}}
	for round := range 250 {
		h.scope.clock.advance(h.dice.pause() / 2)
		if h.dice.oneIn(150) {
			h.scope.clock.advance(3 * time.Minute) // past the life of waiters and outcomes
		}
		all.doChores(h.dice, counts)
		h.makeBatch(round)
		h.send(all, counts)
		if lone {
			h.makeLoneBatch()
			h.send(all, counts)
		}
		h.shoppers = slices.DeleteFunc(h.shoppers, func(s *shopper) bool { return s.gone || h.dice.oneIn(100) })
		if round%25 == 24 {
			all.requireSameData()
			requireSlotsCounted(all[0])
			check()
		}
	}
	h.scope.clock.advance(48 * time.Hour)
	for _, name := range campaignNames {
		all[0].run(couponscript.Delete{Name: name}.Step())
	}
	for more := true; more; {
		more = all[0].succeed(couponscript.Reap{Limit: 256}.Step()).Kind == codec.Again
	}
	all[0].settle()
	require.Len(t, all[0].stored("sent", "events"), 2, "only meta and Ends may be left")
}

func TestTheBulkAndUncontendedPathsIssueWhatTheGeneralOneWould(t *testing.T) {
	t.Parallel()
	server, counts := redistest.Start(t), tally{}
	st, shipped := server.Store(), newBuild(t, lua.Coupon)
	general := newBuild(t, lua.Coupon, alwaysQueueing, noCouponShortcut)
	for seed := range seeds() {
		c, name := newClock(), fmt.Sprint("bulk", seed)
		playCoupons(t, seed, false, twins{
			shipped.scope(t, server.Client, c, name),
			shipped.scope(t, server.Client, c, fmt.Sprint("single", seed)),
			general.scope(t, server.Client, c, fmt.Sprint("general", seed)),
		}, counts, func() { requireAudited(t, st, name) })
	}
	counts.require(t, "issue brief", "issue ok", "issue replayed", "issue queued", "issue busy", "issue sold_out",
		"issue limit_reached", "issue forbidden", "issue paused", "issue not_found", "issue key_reused",
		"prepare ok", "prepare queued", "conclude ok", "lock ok", "unlock ok", "redeem ok", "revoke ok", "delete ok",
		"reserve ok", "reserve queued", "confirm ok", "release ok")
}

func TestTheLoneShortcutIssuesWhatTheGeneralStepsWould(t *testing.T) {
	t.Parallel()
	client := redistest.Start(t).Client
	quick, general := newBuild(t, lua.Coupon, countLoneGrants), newBuild(t, lua.Coupon, noCouponShortcut)
	for seed := range seeds() {
		c := newClock()
		playCoupons(t, seed, true, twins{
			quick.scope(t, client, c, fmt.Sprint("quick", seed)),
			general.scope(t, client, c, fmt.Sprint("general", seed)),
		}, tally{}, func() {})
	}
	grants, _ := client.Get(t.Context(), "lone").Int()
	require.Greater(t, grants, 20, "the shortcut gave few answers")
}

func TestALoneRequestSweepsWhatHasExpired(t *testing.T) {
	s := newScope(t, lua.Coupon)
	s.succeed(couponscript.Create{Name: "a", Digests: []string{"s"}, Stock: 1}.Step())
	s.succeed(couponscript.Topup{Name: "a", Add: 1, MaxStock: 9, Receipt: digest.Receipt("key", nil)}.Step())
	require.NotEmpty(t, s.hash("temporary"))
	s.clock.advance(25 * time.Hour)
	s.succeed(couponscript.Issue{Phase: engine.Arrive, Names: []string{"a"}, User: "u", Codes: "C"}.Step())
	require.Empty(t, s.hash("temporary"))
}
