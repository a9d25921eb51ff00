package lua_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/lua"
)

// wideInAScript is how many leases of 256 keys one script handles.
const wideInAScript = 4

func acquireWide(secret string) codec.Step {
	keys := make([]string, 256)
	for n := range keys {
		keys[n] = fmt.Sprintf("%s-%03d", secret, n)
	}
	return acquire(secret, keys...)
}

// answered sends a batch, and returns the words of the replies that it got.
func (s *scope) answered(steps []codec.Step) []string {
	s.t.Helper()
	replies, err := s.send(encode(steps...))
	require.NoError(s.t, err)
	return wordsOf(replies)
}

func TestABatchEndsOnceItHasRenewedOneWideLeaseOften(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Lock)
	s.succeed(acquireWide("wide"))
	renewals := slices.Repeat([]codec.Step{lockscript.Renew{Secret: "wide"}.Step()}, 64)
	assert.Len(t, s.answered(renewals), wideInAScript)
}

func TestABatchEndsOnceItsReleasesHaveServedWideWaiters(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Lock)
	var releases []codec.Step
	for n := range 12 {
		holder, heir := fmt.Sprint("holder", n), fmt.Sprint("heir", n)
		s.succeed(acquire(holder, heir+"-000"), acquireWide(heir))
		releases = append(releases, lockscript.Release{Secret: holder}.Step())
	}
	assert.Len(t, s.answered(releases), wideInAScript)
	assert.Contains(t, s.hash("main"), "lholder4", "a call with no reply has not run")
}

func TestABatchWithADamagedRecordEndsAsEarly(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Lock)
	s.set("main", "kdamaged", "garbage")
	steps := []codec.Step{acquire("unlucky", "damaged", "other")}
	for n := range 12 {
		s.succeed(acquireWide(fmt.Sprint("wide", n)))
		steps = append(steps, lockscript.Renew{Secret: fmt.Sprint("wide", n)}.Step())
	}
	assert.Len(t, s.answered(steps), 1+wideInAScript)
}

func TestLeasesOfOneKeyNeverEndABatch(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Lock)
	s.succeed(acquire("narrow", "key"))
	renewals := slices.Repeat([]codec.Step{lockscript.Renew{Secret: "narrow"}.Step()}, 2000)
	assert.Len(t, s.answered(renewals), len(renewals))
}
