package lock

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func TestAnUnansweredJoinDoesNotHideALostOne(t *testing.T) {
	t.Parallel()
	ctx, proxy := t.Context(), redistest.NewProxy(t, redistest.Start(t).Addr())
	locker, err := New(redistest.Open(t, proxy.URL(), store.Config{}), Config{TTL: time.Hour})
	require.NoError(t, err)
	take := func(key string) (secret string) {
		held, err := locker.Acquire(ctx, key)
		require.NoError(t, err)
		return held.node.Secret
	}
	first, lost, late := take("first"), take("lost"), take("late")
	b := new(group).withRoom(groupKey{locker.backend.(*fair).scope, time.Hour})
	require.NoError(t, b.join(ctx, first, 1))

	pass := make(chan struct{})
	proxy.Rewrite(func(sent []string) []string {
		at := slices.Index(sent, "join")
		if at < 0 {
			return sent
		}
		<-pass
		if sent[at+1] != lost {
			return sent
		}
		// It is answered and joins nothing, as if a failover had lost it.
		renew := lockscript.Renew{Secret: lost}.Step()
		return slices.Concat(sent[:at], []string{renew.Name}, renew.Args)
	})
	start := func(call func() error) <-chan error {
		done := make(chan error, 1)
		go func() { done <- call() }()
		time.Sleep(100 * time.Millisecond) // for it to be on its way
		return done
	}
	lostJoin := start(func() error { return b.join(ctx, lost, 1) })
	lateJoin := start(func() error { return b.join(ctx, late, 1) })
	pass <- struct{}{}
	assert.NoError(t, <-lostJoin)
	renewal := start(func() error {
		_, err := b.prolong(ctx)
		return err
	})
	close(pass)
	t.Log("the late join gave", <-lateJoin) // whichever way it ends, the renewal must find the loss
	assert.ErrorIs(t, <-renewal, fault.Conflict)
}
