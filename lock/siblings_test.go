package lock_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/lock"
)

// fanOut has 20 goroutines make a request from one context. It releases and counts those that were all in at once.
func fanOut(ctx context.Context, t *testing.T, locker *lock.Locker, req lock.Request) (admitted int) {
	t.Helper()
	outcomes := make([]outcome, 20)
	var siblings sync.WaitGroup
	for n := range outcomes {
		siblings.Go(func() { outcomes[n].lease, outcomes[n].err = locker.AcquireWith(ctx, req) })
	}
	siblings.Wait()
	for _, result := range outcomes {
		if result.err != nil {
			require.ErrorIs(t, result.err, lock.ErrOrder)
			continue
		}
		admitted++
		require.NoError(t, result.lease.Release(ctx))
	}
	return admitted
}

func TestOnlyOneGoroutineReentersAnExclusiveKeyAtATime(t *testing.T) {
	t.Parallel()
	eachKind(t, func(t *testing.T, locker *lock.Locker) {
		outer := take(t.Context(), t, locker, "j", "k")
		assert.Equal(t, 1, fanOut(outer.Context(), t, locker, writer))

		first := take(outer.Context(), t, locker, "k")
		deeper := take(first.Context(), t, locker, "k")
		require.NoError(t, first.Release(t.Context()))
		assert.Zero(t, fanOut(outer.Context(), t, locker, writer), "what was nested in a sibling is one too")
		other := take(outer.Context(), t, locker, "j")
		for _, lease := range []*lock.Lease{other, deeper, outer} {
			require.NoError(t, lease.Release(t.Context()))
		}
	})
}

func TestSiblingsShareTheirAncestorsWeight(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	for name, c := range map[string]struct {
		chain    []lock.Request
		each     lock.Request
		admitted int
	}{
		"one permit":             {[]lock.Request{permits(1, 5)}, permits(1, 5), 1},
		"five permits":           {[]lock.Request{permits(5, 5)}, permits(2, 5), 2},
		"part of five":           {[]lock.Request{permits(5, 5), permits(3, 5)}, permits(1, 5), 3},
		"permits of a writer":    {[]lock.Request{writer}, permits(1, 5), 5},
		"one permit of a writer": {[]lock.Request{writer, permits(1, 5)}, permits(1, 5), 1},
		"readers":                {[]lock.Request{reader}, reader, 20},
		"readers of a writer":    {[]lock.Request{writer}, reader, 20},
		"writers again":          {[]lock.Request{writer, reader}, writer, 1},
	} {
		ctx := t.Context()
		for _, req := range c.chain {
			ctx = p.get(ctx, req).Context()
		}
		assert.Equal(t, c.admitted, fanOut(ctx, t, p.Locker, c.each), name)
		require.NoError(t, p.ReleaseAll(ctx))
	}
	p.clean()
}

func TestSiblingsExcludeEachOtherByTheModesThatTheyAskedFor(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	outer := p.take("k")
	modes := []lock.Request{writer, reader, permits(1, 2)}
	for first := range modes {
		for second := range modes {
			sibling := p.get(outer.Context(), modes[first])
			admitted := fanOut(outer.Context(), t, p.Locker, modes[second])
			assert.Equal(t, first == second && first > 0, admitted > 0, "%d beside %d", second, first)
			p.release(sibling)
		}
	}
	readers := []*lock.Lease{p.get(outer.Context(), reader), p.get(outer.Context(), reader)}
	require.ErrorIs(t, p.try(readers[0].Context(), writer), lock.ErrOrder, "a nephew is kept apart too")
	p.release(readers[0], readers[1], outer)
	p.clean()
}

func TestAWeightThatIsNestedInASiblingCountsOnce(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	outer := p.get(t.Context(), permits(4, 4))
	sibling := p.get(outer.Context(), permits(2, 4))
	nephew := p.get(sibling.Context(), permits(1, 4))
	assert.Equal(t, 2, fanOut(outer.Context(), t, p.Locker, permits(1, 4)))
	p.release(sibling)
	assert.Equal(t, 3, fanOut(outer.Context(), t, p.Locker, permits(1, 4)))
	p.release(nephew, outer)
	p.clean()
}
