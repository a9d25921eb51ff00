package lock_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

// hold takes a hold that lasts for an hour unless the request says otherwise.
func (p *process) hold(req lock.HoldRequest) lock.Hold {
	p.t.Helper()
	if req.TTL == 0 {
		req.TTL = time.Hour
	}
	held, err := p.Lock(p.t.Context(), req)
	require.NoError(p.t, err)
	return held
}

func TestReleasingTheWriterLetsTheReadersAtTheHeadIn(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	wrote := p.get(ctx, writer)
	kept := []*lock.Lease{p.get(wrote.Context(), reader), p.get(wrote.Context(), reader)}
	early := []<-chan outcome{p.await(ctx, reader), p.await(ctx, reader)}
	writing := p.await(ctx, writer)
	late := p.await(ctx, reader)

	p.release(wrote)
	status := p.status("k")
	require.Equal(t, lock.ModeShared, status.Holders[0].Mode)
	assert.Equal(t, wrote.Token("k"), status.Holders[0].Token)
	assert.EqualValues(t, 3, status.Used, "the family counts as one reader")
	assert.EqualValues(t, 2, status.Waiting, "no reader passes the next writer")
	require.ErrorIs(t, p.try(kept[0].Context(), writer), lock.ErrOrder)

	p.release(p.granted(early[0]), p.granted(early[1]), kept[0], p.get(kept[1].Context(), reader))
	assert.EqualValues(t, 2, p.status("k").Waiting, "one of the family still reads")
	p.release(kept[1])
	p.release(p.granted(writing))
	p.release(p.granted(late))
	p.clean()
}

func TestAKeyIsDowngradedOnlyOnceOnlyReadersRemain(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	for _, other := range []lock.Request{writer, permits(1, 2)} {
		outer := p.get(ctx, writer)
		middle := p.get(outer.Context(), other)
		inner := p.get(middle.Context(), reader)
		p.release(outer)
		require.ErrorIs(t, p.try(ctx, reader), lock.ErrBusy)
		p.release(middle)
		require.Equal(t, lock.ModeShared, p.status("k").Holders[0].Mode)
		p.release(p.get(ctx, reader), inner)
	}
	p.clean()
}

func TestADowngradeWaitsForMinHold(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	wrote := p.hold(lock.HoldRequest{Keys: writer.Keys, MinHold: time.Second})
	kept := p.hold(lock.HoldRequest{Shared: reader.Shared, Parent: wrote.ID})
	require.NoError(t, p.Release(t.Context(), wrote.ID))
	_, err := p.Lock(t.Context(), lock.HoldRequest{Keys: writer.Keys, Parent: kept.ID})
	require.ErrorIs(t, err, lock.ErrOrder)

	next := p.hold(lock.HoldRequest{Shared: reader.Shared, Wait: 20 * time.Second})
	assert.Greater(t, between(wrote.Tokens["k"], next.Tokens["k"]), 999*time.Millisecond)
	_, err = p.Renew(t.Context(), kept.ID)
	require.NoError(t, err)
}

func TestAWriterThatIsLostOrHasMaxHoldEndsItsReadersAndLetsNoneIn(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	for _, req := range []lock.HoldRequest{{MaxHold: time.Hour}, {TTL: time.Second}} {
		req.Keys = writer.Keys
		wrote := p.hold(req)
		kept := p.hold(lock.HoldRequest{Shared: reader.Shared, Parent: wrote.ID})
		if req.MaxHold > 0 {
			require.NoError(t, p.Release(ctx, wrote.ID))
		}
		redistest.Eventually(t, "the reader's end", func() bool {
			_, err := p.Renew(ctx, kept.ID)
			return err != nil
		})
		require.ErrorIs(t, p.try(ctx, reader), lock.ErrBusy)
		require.ErrorIs(t, p.Release(ctx, kept.ID), lock.ErrLost)
	}
	p.clean()
}

func TestADowngradedKeyCanBeBrokenByItsWritersToken(t *testing.T) {
	t.Parallel()
	p := newProcess(t, lock.Config{})
	wrote := p.hold(lock.HoldRequest{Keys: writer.Keys})
	p.hold(lock.HoldRequest{Shared: reader.Shared, Parent: wrote.ID})
	require.NoError(t, p.Release(t.Context(), wrote.ID))
	_, err := p.Break(t.Context(), lock.BreakRequest{Key: "k", Token: wrote.Tokens["k"], Force: true})
	require.NoError(t, err)
	p.clean()
}
