package lease_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
)

var (
	here        = lease.Place{Kind: lease.Keys, Namespace: "m", Backend: "one"}
	errReleased = errors.New("released")
)

func enter(ctx context.Context, t *testing.T, keys ...string) *lease.Node {
	t.Helper()
	node, err := lease.Enter(ctx, here, keys)
	require.NoError(t, err)
	return node
}

func TestNestingKeepsOneOrderAcrossPlaces(t *testing.T) {
	cases := []struct {
		name  string
		place lease.Place
		key   string
		want  error
	}{
		{"a held key", here, "k", nil},
		{"a later key", here, "z", nil},
		{"an earlier key", here, "a", fault.LockOrder},
		{"a later namespace", lease.Place{Kind: lease.Keys, Namespace: "z", Backend: "one"}, "a", nil},
		{"an earlier namespace", lease.Place{Kind: lease.Keys, Namespace: "a", Backend: "one"}, "z", fault.LockOrder},
		{"another backend", lease.Place{Kind: lease.Keys, Namespace: "m", Backend: "two"}, "k", fault.LockOrder},
		{"a campaign", lease.Place{Kind: lease.Campaign, Namespace: "a"}, "a", nil},
	}
	for _, c := range cases {
		outer := enter(t.Context(), t, "k")
		_, err := lease.Enter(outer.Context(), c.place, []string{c.key})
		assert.ErrorIs(t, err, c.want, c.name)
	}
}

func TestOnlyLiveOuterLeasesAreReentered(t *testing.T) {
	outer := enter(t.Context(), t, "a")
	middle := enter(outer.Context(), t, "b")
	inner := enter(middle.Context(), t, "a", "b", "c")
	assert.Equal(t, middle.Secret, inner.Parent)
	assert.Equal(t, 2, inner.Reentered)

	_ = inner.End(errReleased)
	_ = middle.End(errReleased)
	again := enter(middle.Context(), t, "a", "b", "c")
	assert.Equal(t, outer.Secret, again.Parent)
	assert.Equal(t, 1, again.Reentered)
}

func TestOnlyOneBranchAddsKeysAtATime(t *testing.T) {
	outer := enter(t.Context(), t, "a")
	sibling := enter(outer.Context(), t, "b")
	enter(outer.Context(), t, "a") // re-entering adds nothing
	_, err := lease.Enter(outer.Context(), here, []string{"c"})
	require.ErrorIs(t, err, fault.LockOrder)

	_ = sibling.End(errReleased)
	enter(outer.Context(), t, "c")
}

func TestALossEndsInnerLeasesButNotOuterOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		outer := enter(t.Context(), t, "a")
		middle := enter(outer.Context(), t, "b")
		inner := enter(middle.Context(), t, "c")
		work, cancel := inner.Bounded(t.Context())
		defer cancel()

		middle.Lose()
		synctest.Wait()
		assert.NoError(t, outer.Context().Err())
		assert.ErrorIs(t, context.Cause(work), fault.LeaseLost)
		assert.ErrorIs(t, inner.End(errReleased), fault.LeaseLost)
	})
}

func TestANoticeOfLossAfterAReleaseSparesInnerLeases(t *testing.T) {
	outer := enter(t.Context(), t, "a")
	inner := enter(outer.Context(), t, "b")
	require.ErrorIs(t, outer.End(errReleased), errReleased)
	outer.Lose()
	assert.NoError(t, inner.Context().Err())
}

func TestAnIDWorksOnlyForItsKindAndNamespace(t *testing.T) {
	id := lease.ID{Kind: lease.Keys, Namespace: "with.a.dot", Secret: lease.NewSecret()}
	secret, err := lease.SecretOf(id.String(), lease.Keys, id.Namespace)
	require.NoError(t, err)
	assert.Equal(t, id.Secret, secret)

	for _, text := range []string{
		"",
		id.String() + "A",
		lease.ID{Kind: lease.Campaign, Namespace: id.Namespace, Secret: id.Secret}.String(),
		lease.ID{Kind: lease.Keys, Namespace: "other", Secret: id.Secret}.String(),
	} {
		_, err = lease.SecretOf(text, lease.Keys, id.Namespace)
		require.ErrorIs(t, err, fault.Invalid)
		assert.NotContains(t, err.Error(), id.Secret)
	}
}
