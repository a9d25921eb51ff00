package lua_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/lua"
)

const (
	bundleID    = 1_000_000_000_000_007
	bundleField = "B1000000000000007"
)

func joinBundle(secret string, joins int64) codec.Step {
	return lockscript.Join{Secret: secret, Bundle: bundleID, Joins: joins}.Step()
}

func prolongBundle(joins int64) codec.Step {
	return lockscript.Prolong{Bundle: bundleID, Joins: joins, TTL: time.Second}.Step()
}

func newBundle(t *testing.T) *scope {
	t.Parallel()
	s := newScope(t, lua.Lock)
	s.succeed(acquire("one", "a"), acquire("two", "b"), joinBundle("one", 0), joinBundle("two", 1))
	return s
}

func (s *scope) timeLeft(key string) time.Duration {
	reply := s.look(lockscript.Inspect{Key: key}.Step())
	return lockscript.ReadStatusView(reply.Part()).Left
}

func TestABundledLeaseLastsItsTTLFromTheBundlesRenewal(t *testing.T) {
	s := newBundle(t)
	for range 100 {
		s.clock.advance(900 * time.Millisecond)
		s.succeed(prolongBundle(2))
	}
	assert.Equal(t, time.Second, s.timeLeft("a"))
	require.Equal(t, []string{"queued"}, wordsOf(s.run(acquire("next", "a"))))

	s.clock.advance(time.Second)
	assert.Equal(t, []string{"conflict"}, wordsOf(s.run(prolongBundle(2))))
	beat := s.succeed(corescript.Beat{Active: true}.Step())
	assert.Contains(t, s.dump(), `["sent" "next"]`, beat)
	assert.NotContains(t, s.hash("main"), "ltwo")
	assert.NotContains(t, s.hash("main"), bundleField)
}

func TestABundleThatHasLostAJoinIsNotRenewed(t *testing.T) {
	s := newBundle(t)
	assert.Equal(t, []string{"conflict", "conflict"}, wordsOf(s.run(prolongBundle(3), joinBundle("one", 3))))
}

func TestABundleThatHasLostAReleaseIsNotRenewed(t *testing.T) {
	s := newBundle(t)
	failOver := s.replicate()
	prolong := lockscript.Prolong{Bundle: bundleID, Joins: 2, Releases: 1, TTL: time.Second}.Step()
	s.succeed(lockscript.Release{Secret: "one", Keys: []string{"a"}}.Step(), prolong)
	failOver()
	assert.Equal(t, []string{"conflict"}, wordsOf(s.run(prolong)))
}

func TestAnyCallsClearALapsedBundleAPartAtATime(t *testing.T) {
	const leases = 600
	s := newBundle(t)
	for n := 2; n < leases; n++ {
		secret := fmt.Sprint("lease", n)
		s.succeed(acquire(secret, secret), joinBundle(secret, int64(n)))
	}
	s.clock.advance(time.Second)
	var left []int64
	for range 3 {
		s.run(lockscript.Renew{Secret: "unrelated"}.Step())
		left = append(left, s.client.ZCard(t.Context(), s.stem+"deadlines").Val())
	}
	assert.Equal(t, []int64{leases + 1 - 256, leases + 1 - 512, 0}, left)
	assert.Len(t, s.hash("main"), 1, "only the meta record is left")
}

func TestADamagedLeaseLapsesWithItsBundle(t *testing.T) {
	s := newBundle(t)
	s.set("main", "lone", "garbage")
	assert.Equal(t, time.Second, s.timeLeft("a"))
	s.clock.advance(time.Second)
	s.succeed(corescript.Tick{}.Step())
	assert.NotContains(t, s.hash("main"), "lone")
}

func TestALeaseThatIsRenewedByItselfLeavesItsBundle(t *testing.T) {
	s := newBundle(t)
	s.succeed(lockscript.Renew{Secret: "one"}.Step())
	s.clock.advance(900 * time.Millisecond)
	s.succeed(prolongBundle(2))
	assert.Equal(t, 100*time.Millisecond, s.timeLeft("a"))
	s.succeed(lockscript.Release{Secret: "two", Keys: []string{"b"}}.Step())
	assert.NotContains(t, s.hash("main"), bundleField, "an empty bundle is removed")
}

func TestADamagedBundleFreesNoKey(t *testing.T) {
	s := newBundle(t)
	s.set("main", bundleField, "garbage")
	assert.Equal(t, []string{"queued", "conflict"}, wordsOf(s.run(acquire("next", "a"), prolongBundle(2))))
	s.clock.advance(time.Second)
	s.succeed(corescript.Tick{}.Step())
	assert.NotContains(t, s.hash("main"), "ltwo", "it lapses at the deadline that it had")
}

func TestAnUnansweredReleaseDoesNotHideALostJoin(t *testing.T) {
	s := newBundle(t)
	s.succeed(acquire("three", "c"))
	failOver := s.replicate()
	s.succeed(joinBundle("three", 2))
	failOver()
	release := lockscript.Release{Secret: "one", Keys: []string{"a"}}.Step()
	assert.Equal(t, []string{"ok", "conflict"}, wordsOf(s.run(release, prolongBundle(3))))
}
