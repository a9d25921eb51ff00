package lua_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/lua"
)

func joinBundle(secret string, joins int64) codec.Step {
	return lockscript.Join{Secret: secret, Bundle: "B7", Joins: joins, Horizon: time.Minute}.Step()
}

func prolongBundle(joins int64) codec.Step {
	return lockscript.Prolong{Bundle: "B7", Joins: joins, TTL: time.Second}.Step()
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
	for range 10 {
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
	assert.NotContains(t, s.hash("main"), "BB7")
}

func TestABundleThatHasLostAJoinIsNotRenewed(t *testing.T) {
	s := newBundle(t)
	assert.Equal(t, []string{"conflict", "conflict"}, wordsOf(s.run(prolongBundle(3), joinBundle("one", 3))))
}

func TestALeaseThatIsRenewedByItselfLeavesItsBundle(t *testing.T) {
	s := newBundle(t)
	s.succeed(lockscript.Renew{Secret: "one"}.Step())
	s.clock.advance(900 * time.Millisecond)
	s.succeed(prolongBundle(2))
	assert.Equal(t, 100*time.Millisecond, s.timeLeft("a"))
	s.succeed(lockscript.Release{Secret: "two", Keys: []string{"b"}}.Step())
	assert.NotContains(t, s.hash("main"), "BB7", "an empty bundle is removed")
}

func TestADamagedBundleFreesNoKey(t *testing.T) {
	s := newBundle(t)
	s.set("main", "BB7", "garbage")
	assert.Equal(t, []string{"queued", "conflict"}, wordsOf(s.run(acquire("next", "a"), prolongBundle(2))))
}
