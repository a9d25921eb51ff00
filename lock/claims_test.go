package lock

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func newFair(t *testing.T) (*Locker, *fair) {
	t.Helper()
	t.Parallel()
	locker, err := New(redistest.Start(t).Store(), Config{})
	require.NoError(t, err)
	f, err := locker.backend.asFair()
	require.NoError(t, err)
	return locker, f
}

func (all *claims) count() (leases, holds int) {
	all.leasesMu.Lock()
	defer all.leasesMu.Unlock()
	all.holdsMu.Lock()
	defer all.holdsMu.Unlock()
	return len(all.leases), len(all.holds)
}

func TestWhatHasEndedIsForgotten(t *testing.T) {
	locker, f := newFair(t)
	granted, err := locker.Acquire(t.Context(), "lease")
	require.NoError(t, err)
	hold, err := locker.Lock(t.Context(), HoldRequest{Keys: []string{"released"}, TTL: time.Hour})
	require.NoError(t, err)
	_, err = locker.Lock(t.Context(), HoldRequest{Keys: []string{"lapsed"}, TTL: 500 * time.Millisecond})
	require.NoError(t, err)

	require.NoError(t, granted.Release(t.Context()))
	require.NoError(t, locker.Release(t.Context(), hold.ID))
	redistest.Eventually(t, "every claim to go", func() bool {
		leases, holds := f.claims.count()
		return leases+holds == 0
	})
}

func TestHoldsAreRememberedWithinALimit(t *testing.T) {
	_, f := newFair(t)
	record := strings.Repeat("r", maxHoldBytes/256-claimBytes)
	for n := range 300 {
		c := &claim{scope: f.scope, secret: fmt.Sprint(n), record: record, deadline: time.Now().Add(time.Hour)}
		f.claims.rememberHold(c)
	}
	_, holds := f.claims.count()
	assert.Equal(t, 256, holds)
}

func TestAGrantThatArrivesAfterAChangeIsReassertedToo(t *testing.T) {
	locker, f := newFair(t)
	before := f.claims.changes.Load()
	f.claims.startRound(t.Context())()
	f.claims.addHold(&claim{
		scope: f.scope, secret: lease.NewSecret(), deadline: time.Now().Add(time.Hour),
		terms: &terms{keys: []string{"k"}, ttl: time.Hour}, tokens: []int64{7},
	}, before)
	redistest.Eventually(t, "the hold", func() bool {
		status, err := locker.Inspect(t.Context(), "k")
		return err == nil && status.Token == 7
	})
}
