package lua_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

func newLockLosses(t *testing.T) *lockLosses {
	t.Helper()
	t.Parallel()
	s := newBuild(t, lua.Lock).scope(t, redistest.Start(t).Client, newClock(), "n")
	return &lockLosses{scope: s, inGrace: newBuild(t, lua.Lock, alwaysInGrace)}
}

// grant takes a key for a minute. A demand makes it shared.
func (s *lockLosses) grant(key string, demands ...demand) *locker {
	s.t.Helper()
	l := &locker{demands: demands, until: s.clock.now.Add(time.Minute), Acquire: lockscript.Acquire{
		Phase: engine.Arrive, Secret: fmt.Sprintf("S%025d", s.batches), Keys: []string{key}, TTL: time.Minute,
	}}
	reply := s.succeed(l.step())
	l.tokens = []int64{codec.ParseInt(lockscript.ReadLeaseView(reply.Part()).Tokens[0])}
	return l
}

func (s *lockLosses) release(l *locker) {
	s.succeed(lockscript.Release{Secret: l.Secret, Keys: l.Keys}.Step())
}

// duringGrace returns the word with which a step is answered.
func (s *lockLosses) duringGrace(step codec.Step) string {
	ordinary := s.build
	defer func() { s.build = ordinary }()
	s.build = s.inGrace
	return wordOf(s.run(step)[0])
}

func TestALeaseThatHasLostItsRenewalsIsNotEndedBeforeItIsReasserted(t *testing.T) {
	s := newLockLosses(t)
	l := s.grant("k")
	s.clock.advance(time.Hour)
	l.until = s.clock.now.Add(time.Minute)
	renew := lockscript.Renew{Secret: l.Secret}.Step()

	assert.Equal(t, "busy", s.duringGrace(renew))
	assert.Equal(t, "ok", s.duringGrace(l.reassertion(s.clock.now)))
	assert.Equal(t, "ok", s.duringGrace(renew))
}

func TestTokensRisePastThosePutBackThoughTheClockIsBehind(t *testing.T) {
	s := newLockLosses(t)
	first, second := s.grant("a"), s.grant("b")
	s.goBack()
	s.clock.advance(-time.Second)

	require.Equal(t, "ok", s.duringGrace(second.reassertion(s.clock.now)))
	require.Equal(t, "ok", s.duringGrace(first.reassertion(s.clock.now)))
	assert.Greater(t, s.grant("c").tokens[0], second.tokens[0])
}

func TestTheHigherTokenWinsInEitherOrder(t *testing.T) {
	s := newLockLosses(t)
	earlier := s.grant("k")
	s.release(earlier)
	later := s.grant("k", asReader)

	for _, order := range [][]*locker{{earlier, later}, {later, earlier}} {
		s.goBack()
		for _, l := range order {
			s.duringGrace(l.reassertion(s.clock.now))
		}
		replies := s.run(lockscript.Renew{Secret: earlier.Secret}.Step(), lockscript.Renew{Secret: later.Secret}.Step())
		assert.Equal(t, "lease_lost ok", wordOf(replies[0])+" "+wordOf(replies[1]))
	}
}

func TestALeaseIsNotPutBackOnceItsKeyMayHaveHadAnotherHolder(t *testing.T) {
	s := newLockLosses(t)
	late := s.grant("k")
	s.goBack()
	s.clock.advance(engine.Grace)
	s.release(s.grant("k"))
	assert.Equal(t, "lease_lost", wordOf(s.run(late.reassertion(s.clock.now))[0]))
}

func TestACrowdOfFormerReadersIsEndedInBoundedSteps(t *testing.T) {
	s := newLockLosses(t)
	var readers []*locker
	for range 300 {
		readers = append(readers, s.grant("k", asReader))
	}
	s.save()
	for _, l := range readers {
		s.release(l)
	}
	writer := s.grant("k")
	s.goBack()

	assert.Equal(t, "busy", s.duringGrace(writer.reassertion(s.clock.now)))
	assert.Equal(t, "ok", s.duringGrace(writer.reassertion(s.clock.now)))
	s.release(writer)
	assert.Len(t, s.hash("main"), 1, "only meta may be left")
}
