package lock_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

// in returns the same process with a locker of another namespace.
func (p *process) in(namespace string) *process {
	other := *p
	other.Locker = p.with(lock.Config{Namespace: namespace})
	return &other
}

func under(parent lock.Hold, key string) lock.HoldRequest {
	return lock.HoldRequest{Keys: []string{key}, Parent: parent.ID, TTL: time.Hour}
}

func (p *process) refuses(req lock.HoldRequest) {
	p.t.Helper()
	_, err := p.Lock(p.t.Context(), req)
	require.ErrorIs(p.t, err, lock.ErrOrder)
}

func (p *process) unlock(holds ...lock.Hold) {
	p.t.Helper()
	for _, hold := range holds {
		require.NoError(p.t, p.Release(p.t.Context(), hold.ID))
	}
}

// awaitHold starts a request, and returns once it is last in the queue of its key.
func (p *process) awaitHold(ctx context.Context, req lock.HoldRequest) <-chan error {
	p.t.Helper()
	req.Wait = time.Minute
	before, done := p.status(req.Keys[0]).Waiting, make(chan error, 1)
	go func() {
		_, err := p.Lock(ctx, req)
		done <- err
	}()
	p.awaitQueue(req.Keys[0], int(before)+1)
	return done
}

var noParent lock.Hold

func TestHoldsAcrossNamespacesCannotDeadlock(t *testing.T) {
	t.Parallel()
	a := newProcess(t, lock.Config{})
	b := a.another(lock.Config{}).in("later")
	first := a.hold(under(noParent, "1"))
	firstsBranch := b.hold(under(first, "x"))
	second := a.hold(under(noParent, "2"))
	waiting := b.awaitHold(t.Context(), under(second, "x"))

	crossing := under(first, "2")
	crossing.Wait = 3 * time.Second
	a.refuses(crossing)
	a.refuses(under(second, "3"))
	a.unlock(a.hold(under(first, "1")))

	b.unlock(firstsBranch)
	require.NoError(t, <-waiting)
	a.unlock(a.hold(under(first, "3")), first, second)
	assert.Equal(t, []string{"meta"}, a.redis.DataFields(mainKey))
}

func TestAFamilyHasOneBranchAtATime(t *testing.T) {
	t.Parallel()
	a := newProcess(t, lock.Config{}).in("a")
	b, c := a.in("b"), a.in("c")
	root := a.hold(under(noParent, "1"))
	branch := c.hold(under(root, "x"))
	b.refuses(under(root, "x"))
	c.refuses(under(root, "x"))
	c.refuses(under(root, "y"))
	c.unlock(branch)
	b.unlock(b.hold(under(root, "x")))

	a.hold(under(noParent, "2"))
	impatient, cancel := context.WithCancel(t.Context())
	waiting := a.awaitHold(impatient, under(root, "2"))
	b.refuses(under(root, "x"))
	cancel()
	require.ErrorIs(t, <-waiting, context.Canceled)
}

func TestABranchLastsWhileAnythingIsNestedInIt(t *testing.T) {
	t.Parallel()
	a := newProcess(t, lock.Config{}).in("a")
	b, c := a.in("b"), a.in("c")
	root := a.hold(under(noParent, "1"))
	heir := a.hold(under(root, "2"))
	branch := b.hold(under(heir, "x"))
	a.unlock(root)
	inner := b.hold(under(branch, "y"))
	b.unlock(branch)
	a.refuses(under(heir, "3"))
	furthest := c.hold(under(inner, "x"))
	b.unlock(inner)
	a.refuses(under(heir, "3"))
	c.unlock(furthest)
	a.hold(under(heir, "3"))
}

func TestABranchThatLapsesOrIsRefusedHoldsUpNothing(t *testing.T) {
	t.Parallel()
	a := newProcess(t, lock.Config{})
	b := a.in("later")
	root := a.hold(under(noParent, "1"))
	b.hold(under(noParent, "taken"))
	_, err := b.Lock(t.Context(), under(root, "taken"))
	require.ErrorIs(t, err, lock.ErrBusy)

	brief := under(root, "x")
	brief.TTL = 100 * time.Millisecond
	b.hold(brief)
	redistest.Eventually(t, "the lapse", func() bool { return !b.status("x").Held })
	a.hold(under(root, "2"))
}

func TestABranchThatIsAskedForAgainIsNoSiblingOfItself(t *testing.T) {
	t.Parallel()
	a := newProcess(t, lock.Config{})
	b := a.in("later")
	root := a.hold(under(noParent, "1"))
	req := under(root, "x")
	req.IdempotencyKey = "i"
	branch := b.hold(req)
	for range 20 {
		assert.Equal(t, branch.ID, b.hold(req).ID)
	}
	a.refuses(under(root, "2"))
}

func TestAWaitingBranchThatWasTakenForDeadGivesUp(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	a := newProcess(t, lock.Config{})
	paused := a.another(lock.Config{}).in("later")
	b := a.in("later")
	root := a.hold(under(noParent, "1"))
	b.hold(under(noParent, "x"))
	waiting := paused.awaitHold(t.Context(), under(root, "x"))
	paused.proxy.Freeze()
	// Its heartbeats tell Redis that the silence is no outage.
	witnessing, stop := context.WithCancel(t.Context())
	witness := b.awaitHold(witnessing, under(noParent, "x"))
	redistest.Eventually(t, "the family to go on", func() bool {
		_, err := a.Lock(t.Context(), under(root, "2"))
		return err == nil
	})
	paused.proxy.Thaw()
	require.ErrorIs(t, <-waiting, lock.ErrOrder)
	stop()
	require.ErrorIs(t, <-witness, context.Canceled)
}

func TestABranchThatOutwaitsItsParentHoldsUpNothingOnceItEnds(t *testing.T) {
	t.Parallel()
	a := newProcess(t, lock.Config{}).in("a")
	b, c := a.in("b"), a.in("c")
	root := a.hold(under(noParent, "1"))
	middle := b.hold(under(root, "x"))
	c.hold(under(noParent, "x"))
	impatient, cancel := context.WithCancel(t.Context())
	waiting := c.awaitHold(impatient, under(middle, "x"))
	b.unlock(middle)
	a.refuses(under(root, "2"))

	cancel()
	require.ErrorIs(t, <-waiting, context.Canceled)
	a.hold(under(root, "2"))
}
