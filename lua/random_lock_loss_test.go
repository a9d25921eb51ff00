package lua_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

var alwaysInGrace = edit{"core/store/context.lua", "isFrozen = false", "isFrozen = true"}

// lockLosses has a scope go back to an earlier state now and then, after which its holders reassert their leases.
type lockLosses struct {
	*scope
	inGrace  *build
	snapshot map[string]string
}

func (s *lockLosses) save() {
	s.snapshot = map[string]string{}
	for _, key := range s.Keys {
		if dumped, err := s.client.Dump(s.t.Context(), s.stem+key).Result(); err == nil {
			s.snapshot[key] = dumped
		}
	}
}

func (s *lockLosses) goBack() {
	for _, key := range s.Keys {
		require.NoError(s.t, s.client.Del(s.t.Context(), s.stem+key).Err())
		if dumped, isSaved := s.snapshot[key]; isSaved {
			require.NoError(s.t, s.client.Restore(s.t.Context(), s.stem+key, 0, dumped).Err())
		}
	}
}

func (l *locker) reassertion(now time.Time) codec.Step {
	step := lockscript.Reassert{Secret: l.Secret, Left: l.until.Sub(now), Record: l.record}
	if l.record != "" {
		return step.Step()
	}
	step.Keys = l.Keys
	step.TTL = l.TTL
	step.Owner = l.Owner
	for _, token := range l.tokens {
		step.Tokens = append(step.Tokens, codec.Int(token))
	}
	for _, d := range l.demands {
		step.Weights = append(step.Weights, codec.Int(d.weight))
		step.Limits = append(step.Limits, codec.Int(d.limit))
	}
	return step.Step()
}

func (s *lockLosses) reassert(h *lockHistory) {
	var steps []codec.Step
	for _, l := range h.granted {
		if h.isLive(l) {
			steps = append(steps, l.reassertion(h.clock.now))
		} else {
			l.keptUntil = time.Time{} // nobody puts a released lease back
		}
	}
	h.dice.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	ordinary := s.build
	s.build = s.inGrace
	for batch := range slices.Chunk(steps, pick(h.dice, 1, 3, 50)) {
		s.succeed(batch...)
		h.counts["reassert ok"] += len(batch)
	}
	s.build = ordinary
}

func (s *lockLosses) strike(h *lockHistory) {
	switch {
	case h.dice.oneIn(60):
		s.snapshot = nil
	case h.dice.oneIn(12):
		s.save()
	case h.dice.oneIn(11):
		s.goBack()
		s.reassert(h)
		// A waiter may have had a key in the earlier state, with a token from then.
		clear(h.tokens)
		s.save()
	}
}

func TestAKeyHasOneHolderWhateverRedisLoses(t *testing.T) {
	t.Parallel()
	client, counts := redistest.Start(t).Client, tally{}
	shipped, inGrace := newBuild(t, lua.Lock), newBuild(t, lua.Lock, alwaysInGrace)
	for seed := range seeds() {
		s := &lockLosses{scope: shipped.scope(t, client, newClock(), fmt.Sprint(seed)), inGrace: inGrace}
		// Two histories in three have readers and permits.
		playLocks(t, 3*seed+min(seed%3, 1), twins{s.scope}, counts, s.strike)
	}
	counts.require(t, "reassert ok", "renew ok", "request ok", "evict ok")
}
