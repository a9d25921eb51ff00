package lua_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

var (
	noShortcut = edit{"lock/shortcut.lua", "function read(key, secret)", "function read(key, secret) key = ''"}
	// With this, both paths clear lapsed leases at the same moments.
	alwaysLook = edit{"lock/write.lua", "context.micros % 16 == 0", "true"}
	// countShortcuts has the shortcut count its answers, and those among them that shared commands.
	countShortcuts = edit{"lock/shortcut.lua", "    at = following\n",
		"    at = following\n redis.call('INCR', merger and 'merged' or 'unmerged')\n"}
)

// locker is one caller of a random history.
type locker struct {
	lockscript.Acquire
	root       string
	parent     *locker
	held, gone bool
	until      time.Time
	keptUntil  time.Time // by its minHold
	// demands has one for each key, unless the lease is plain.
	demands          []demand
	maxHold, minHold time.Duration
	tokens           []int64
	record           string // as the latest reply that had one gave it
}

type demand struct{ weight, limit int64 }

func (l *locker) step() codec.Step {
	if l.demands == nil {
		return l.Step()
	}
	request := lockscript.Request{
		Phase: l.Phase, Secret: l.Secret, Keys: l.Keys, TTL: l.TTL, Wait: l.Wait, Number: l.Number,
		Owner: l.Owner, Parent: l.Parent, Receipt: l.Receipt, MaxHold: l.maxHold, MinHold: l.minHold,
	}
	for _, d := range l.demands {
		request.Weights = append(request.Weights, codec.Int(d.weight))
		request.Limits = append(request.Limits, codec.Int(d.limit))
	}
	return request.Step()
}

type lockHistory struct {
	t       *testing.T
	dice    dice
	clock   *clock
	lockers []*locker
	// granted has every caller that was ever told that it holds its keys.
	granted []*locker
	counts  tally
	tokens  map[string]int64
	grants  map[int64]demand // by token
	mixed   bool             // it has readers, permits, bounds and breaking
	plain   bool             // it has only what the shortcut can answer, so that long batches stay on it
}

func (h *lockHistory) arrive(round int) *locker {
	l := &locker{Acquire: lockscript.Acquire{
		Phase: engine.Arrive, Secret: fmt.Sprintf("S%05d%020d", round, h.dice.Int64()), Owner: "o",
		Keys: h.dice.some(pick(h.dice, 1, 1, 3), "a", "a b", "b%", "c[", "d"),
		TTL:  pick(h.dice, 300*time.Millisecond, 5*time.Second, 20*time.Second),
		Wait: pick(h.dice, 0, time.Minute, time.Minute),
	}}
	l.root = l.Secret
	switch {
	case h.plain:
		l.Keys = []string{fmt.Sprint("k", h.dice.IntN(12))}
		l.TTL = pick(h.dice, time.Hour, time.Hour, 10*time.Second)
		l.Wait = time.Minute
	case len(h.lockers) > 0 && h.dice.oneIn(2):
		if parent := pick(h.dice, h.lockers...); parent.held {
			h.nest(l, parent)
		}
	case h.dice.oneIn(8):
		l.Receipt = digest.Receipt(fmt.Sprint(round/20), nil, l.Keys...)
	}
	if h.mixed && !h.dice.oneIn(4) {
		for range l.Keys {
			l.demands = append(l.demands, pick(h.dice, demand{}, demand{1, 0}, demand{1, 0}, demand{1, 3},
				demand{2, 3}, demand{1, 2}, demand{1, 5}, demand{3, 5}))
		}
		l.maxHold = pick(h.dice, 0, 0, 0, 8*time.Second)
		l.minHold = pick(h.dice, 0, 0, 0, 2*time.Second)
	}
	h.lockers = append(h.lockers, l)
	return l
}

// nest mostly re-enters one of the parent's keys, as chance alone would seldom bring siblings together.
func (h *lockHistory) nest(l, parent *locker) {
	l.parent = parent
	l.Parent = parent.Secret
	l.root = parent.root
	if !h.dice.oneIn(3) {
		l.Keys = []string{pick(h.dice, parent.Keys...)}
	}
}

// aside returns a step about a lease whose reply its holder does not hear.
func (h *lockHistory) aside(l *locker) codec.Step {
	evict := lockscript.Evict{Key: l.Keys[0], Token: l.tokens[0]}.Step()
	return pick(h.dice, evict, evict,
		lockscript.Branch{Parent: l.Secret, Namespace: "later", Secret: "hold", Within: time.Second}.Step(),
		lockscript.Expect{Root: l.root, Namespace: "later", Secret: "hold"}.Step(),
		lockscript.Reinstate{Secret: l.Secret}.Step(),
		lockscript.Settle{Key: l.Keys[0]}.Step(),
	)
}

func (h *lockHistory) nextStep(l *locker) codec.Step {
	switch {
	case l.held && !h.plain && h.dice.oneIn(2):
		return lockscript.Renew{Secret: l.Secret, Describe: len(h.granted)%2 == 0}.Step()
	case l.held && !h.plain && h.dice.oneIn(3):
		return lockscript.Release{Secret: l.Secret}.Step()
	case l.held:
		return lockscript.Release{Secret: l.Secret, Keys: l.Keys}.Step()
	}
	l.Phase = h.dice.laterPhase()
	l.Wait = time.Second
	return l.step()
}

func (h *lockHistory) batch(round int) (steps []codec.Step, callers []*locker) {
	for range pick(h.dice, 1, 1, 2, 5, 14) {
		var l *locker
		if len(h.lockers) > 0 && !h.dice.oneIn(4) {
			l = pick(h.dice, h.lockers...)
		}
		switch {
		case l == nil:
			l = h.arrive(round)
			steps = append(steps, l.step())
		case slices.Contains(callers, l), h.plain && !l.held && round%4 > 0:
			continue
		case h.mixed && l.held && h.dice.oneIn(6):
			steps = append(steps, h.aside(l))
			l = nil
		default:
			steps = append(steps, h.nextStep(l))
		}
		callers = append(callers, l)
	}
	return steps, callers
}

// hear checks a reply against what every other caller has been told.
func (h *lockHistory) hear(l *locker, step codec.Step, text string) {
	reply, _ := codec.ParseReply(text)
	require.NotContains(h.t, text, "failed")
	if l == nil {
		return
	}
	if reply.Queued() {
		l.Number = corescript.ReadQueuedView(reply.Part()).Number
		return
	}
	if reply.Kind != codec.OK || !reply.More() || step.Name == "release" {
		l.gone = true
		return
	}
	lease := lockscript.ReadLeaseView(reply.Part())
	require.Equal(h.t, l.Keys, lease.Keys)
	if !l.held {
		l.keptUntil = h.clock.now.Truncate(time.Millisecond).Add(l.minHold)
		h.granted = append(h.granted, l)
	}
	l.held = true
	l.record = cmp.Or(reply.Text(), l.record)
	l.until = h.clock.now.Truncate(time.Millisecond).Add(lease.Left)
	l.tokens = nil
	for i, key := range l.Keys {
		token := codec.ParseInt(lease.Tokens[i])
		l.tokens = append(l.tokens, token)
		if _, reentered := h.grants[token]; !reentered && l.demands != nil {
			h.grants[token] = l.demands[i]
		} else if !reentered {
			h.grants[token] = demand{}
		}
		// Shares are collected in any order, but none is from before an exclusive grant that was made.
		require.GreaterOrEqual(h.t, token, h.tokens[key], "a token went back")
		if h.grants[token].weight == 0 {
			h.tokens[key] = token
		}
	}
	for _, key := range l.Keys {
		h.requireRoom(key)
		h.requireSiblingsApart(l, key)
	}
}

func requireQueuesCounted(s *scope) {
	entries := map[string]int64{}
	for _, entry := range s.client.ZRange(s.t.Context(), s.stem+"queue", 0, -1).Val() {
		key, _, _ := strings.Cut(entry, codec.FieldSeparator)
		entries[key]++
	}
	page := skipCursor(s.look(lockscript.Held{Cursor: "0", Fields: 1000}.Step()))
	for _, status := range codec.Items(page, lockscript.ReadStatusView) {
		dead := min(entries[status.Key], 5) - int64(len(status.WaiterOwners))
		require.Equal(s.t, entries[status.Key]-dead, status.Waiting, status.Key)
	}
}

func skipCursor(page codec.Reply) codec.Reply {
	page.Text()
	return page
}

func playLocks(t *testing.T, seed int, all twins, counts tally, mishaps ...func(*lockHistory)) {
	h := &lockHistory{t: t, dice: newDice(seed), clock: all[0].clock, tokens: map[string]int64{},
		grants: map[int64]demand{}, counts: counts}
	h.plain = seed%3 == 2
	h.mixed = seed%3 == 1
	for round := range 300 {
		if h.plain {
			h.clock.advance(h.dice.pause() / 10)
		} else {
			h.clock.advance(h.dice.pause())
		}
		for _, mishap := range mishaps {
			mishap(h)
		}
		all.doChores(h.dice, counts)
		steps, callers := h.batch(round)
		if len(steps) == 0 {
			continue
		}
		for i, reply := range all.run(encode(steps...), steps) {
			counts.note(steps[i], reply)
			h.hear(callers[i], steps[i], reply)
		}
		h.lockers = slices.DeleteFunc(h.lockers, func(l *locker) bool { return l.gone || h.dice.oneIn(200) })
		if round%10 == 9 {
			all.requireSameData()
			requireQueuesCounted(all[0])
			h.requireKeysAsTheirHoldersLeftThem(all[0])
		}
	}
	all[0].settle()
	all[0].settle() // a family that lapses with a branch leaves a record for a day
	require.Len(t, all[0].stored("sent"), 1, "only meta may be left")
}

func TestTheLockShortcutDoesWhatTheGeneralStepsWould(t *testing.T) {
	t.Parallel()
	client, counts := redistest.Start(t).Client, tally{}
	// With a subscriber, a hand-over gives the whole TTL.
	subscription := client.Subscribe(t.Context(), "channel")
	defer func() { _ = subscription.Close() }()
	_, err := subscription.Receive(t.Context())
	require.NoError(t, err)
	quick, general := newBuild(t, lua.Lock, alwaysLook, countShortcuts), newBuild(t, lua.Lock, alwaysLook, noShortcut)
	for seed := range seeds() {
		c := newClock()
		playLocks(t, seed, twins{
			quick.scope(t, client, c, fmt.Sprint("quick", seed)),
			general.scope(t, client, c, fmt.Sprint("general", seed)),
		}, counts)
	}
	counts.require(t, "acquire ok", "acquire queued", "acquire busy", "acquire lock_order", "release ok",
		"release lease_lost", "renew ok", "renew lease_lost", "resume ok", "request ok", "request queued",
		"request lock_order", "evict ok", "branch ok")
	if !testing.Short() {
		counts.require(t, downgraded, limitsDiffer, siblingsOverlap)
	}
	for _, path := range []string{"merged", "unmerged"} {
		answers, _ := client.Get(t.Context(), path).Int()
		require.Greater(t, answers, 20, "the shortcut gave few %s answers", path)
	}
}

// As shipped, the shortcut mostly leaves lapsed leases where they are, so the paths differ but must both be safe.
func TestAKeyHasOneHolderWhicheverPathItsCallsTake(t *testing.T) {
	t.Parallel()
	client, shipped := redistest.Start(t).Client, newBuild(t, lua.Lock)
	for seed := range seeds() {
		playLocks(t, 1000+seed, twins{shipped.scope(t, client, newClock(), fmt.Sprint(seed))}, tally{})
	}
}
