package lock_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// before runs do ahead of each script call that has a step, and holds the call back meanwhile.
func (p *process) before(step string, do func()) {
	p.proxy.Rewrite(func(command []string) []string {
		if slices.Contains(command, step) {
			do()
		}
		return command
	})
}

func TestABranchThatIsGivenUpInAStallHoldsUpNothing(t *testing.T) {
	t.Parallel()
	a := newProcess(t, lock.Config{})
	root := a.hold(under(noParent, "1"))
	inner := a.hold(under(root, "1"))
	impatient, cancel := context.WithCancel(t.Context())
	stall, resume := context.WithCancel(t.Context())
	a.before("branch", func() {
		cancel()
		<-stall.Done()
	})
	_, err := a.in("later").Lock(impatient, under(inner, "x"))
	require.ErrorIs(t, err, store.ErrOutcomeUnknown)

	resume()
	a.hold(under(root, "2"))
}

func TestABranchThatEndsInAnOutageHoldsUpNothing(t *testing.T) {
	t.Parallel()
	a := newProcess(t, lock.Config{})
	b := a.in("later")
	root := a.hold(under(noParent, "1"))
	b.hold(under(noParent, "x"))
	a.proxy.Inject(func(call []byte) redistest.Fault {
		if redistest.HasStep(call, "expect") {
			return redistest.DropCall
		}
		return redistest.Pass
	})
	_, err := b.Lock(t.Context(), under(root, "x"))
	require.ErrorIs(t, err, lock.ErrBusy)

	a.proxy.Inject(nil)
	next := under(root, "2")
	next.Wait = time.Minute
	a.hold(next)
}

func TestABranchIsNotHandedOverOnceItHasLapsed(t *testing.T) {
	t.Parallel()
	a := newProcess(t, lock.Config{})
	rival := a.another(lock.Config{}).in("later")
	req := under(a.hold(under(noParent, "1")), "x")
	req.TTL = 400 * time.Millisecond
	a.before("expect", func() {
		a.proxy.Rewrite(nil)
		_, err := rival.Lock(t.Context(), lock.HoldRequest{Keys: req.Keys, TTL: time.Hour, Wait: time.Minute})
		assert.NoError(t, err)
	})
	_, err := a.in("later").Lock(t.Context(), req)
	require.ErrorIs(t, err, lock.ErrLost)
}

func TestABranchThatIsHeldUpComesWithTheTimeThatItSays(t *testing.T) {
	t.Parallel()
	const stall = 1200 * time.Millisecond
	a := newProcess(t, lock.Config{})
	b := a.in("later")
	req := under(a.hold(under(noParent, "1")), "x")
	req.TTL = 4 * time.Second
	a.before("expect", func() { time.Sleep(stall) })
	branch := b.hold(req)
	assert.False(t, branch.Replayed)
	assert.Greater(t, b.status("x").TTL, branch.TTL-stall)
}

func TestAStallBeforeABranchCountsTowardsItsWait(t *testing.T) {
	t.Parallel()
	a := newProcess(t, lock.Config{})
	b := a.in("later")
	b.hold(under(noParent, "x"))
	req := under(a.hold(under(noParent, "1")), "x")
	req.Wait = time.Second
	a.before("branch", func() { time.Sleep(req.Wait) })
	start := time.Now()
	_, err := b.Lock(t.Context(), req)
	require.ErrorIs(t, err, lock.ErrBusy)
	assert.Less(t, time.Since(start), 2*req.Wait)
}

func TestAFullRedisReplaysABranch(t *testing.T) {
	t.Parallel()
	a := newProcess(t, lock.Config{})
	b := a.in("later")
	req := under(a.hold(under(noParent, "1")), "x")
	req.IdempotencyKey = "i"
	branch := b.hold(req)
	other := a.hold(under(noParent, "2"))
	a.redis.Do("CONFIG", "SET", "maxmemory", "1")

	assert.Equal(t, branch.ID, b.hold(req).ID)
	_, err := b.Lock(t.Context(), under(other, "y"))
	require.ErrorIs(t, err, store.ErrUnavailable)
}
