package integration

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/ticket"
)

const (
	agendaKey   = "firstcome:{agenda}:due"
	doomedCrowd = 5000
	doomedFew   = 300
)

func init() {
	// It lines up for coupons, for a campaign's lock, for a key and for tickets.
	roles["doomed"] = func(a *actor) {
		l := librariesOn(a.store, 0)
		for n := range doomedCrowd {
			go func() {
				_, _ = l.coupons.Issue(a.ctx, coupon.Request{User: fmt.Sprint(n), Campaigns: []string{"drop"}})
			}()
		}
		for range doomedFew {
			go func() { _, _ = l.coupons.Lock(a.ctx, coupon.LockRequest{Campaign: "locked"}) }()
			go func() { _, _ = l.locks.Acquire(a.ctx, "k") }()
			go func() { _, _, _ = l.tickets.Claim(a.ctx, ticket.ClaimRequest{Sequence: "s", Wait: time.Hour}) }()
		}
		<-a.ctx.Done()
	}
}

// Only reads are sent once the process has died, and they change nothing.
func TestAServerFinishesTheLinesOfADeadProcessThatItNeverMet(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	server, ctx := redistest.StartDurable(t), t.Context()
	l := librariesOn(server.Store(), time.Hour)
	holds := map[string]coupon.Hold{}
	for _, id := range []string{"drop", "locked"} {
		_, _, err := l.coupons.CreateCampaign(ctx, id, coupon.CampaignSpec{Stock: doomedCrowd})
		require.NoError(t, err)
		holds[id] = must(l.coupons.Lock(ctx, coupon.LockRequest{Campaign: id}))
	}
	must(l.locks.Lock(ctx, lock.HoldRequest{Keys: []string{"k"}}))
	_, _, err := l.tickets.CreateSequence(ctx, "s", ticket.SequenceSpec{})
	require.NoError(t, err)
	waiting := func() [4]int64 {
		claims, _ := server.Client.HGet(ctx, mainKeys[0], "standing").Int64()
		drop, locked := must(l.coupons.Campaign(ctx, "drop")), must(l.coupons.Campaign(ctx, "locked"))
		return [4]int64{drop.Waiting, locked.Waiting, must(l.locks.Inspect(ctx, "k")).Waiting, claims}
	}

	doomed := play(t, server.URL(), "doomed")
	redistest.Eventually(t, "the lines", func() bool {
		return waiting() == [4]int64{doomedCrowd, doomedFew, doomedFew, doomedFew}
	})
	doomed.Kill()
	require.NoError(t, l.coupons.Release(ctx, holds["drop"].ID))
	require.Positive(t, waiting()[0], "one script has served them all")

	apitest.Serve(t, nil, "--redis", server.URL())
	redistest.Eventually(t, "the lines to end", func() bool { return waiting() == [4]int64{} })
	assert.EqualValues(t, doomedCrowd, must(l.coupons.Campaign(ctx, "drop")).Issued)
	assert.Empty(t, must(l.coupons.Audit(ctx, "drop")).Problems)
}

func TestAFullRedisRecoversWithNobodyCalling(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	server, ctx := redistest.StartDurable(t), t.Context()
	_, clients := fleet(t, 1, server.URL())
	const sweep = "firstcome:{lock:default}:sweep"
	lockAndUnlock := func() error {
		lease, err := clients[0].AcquireLease(ctx, wire.LeaseRequest{Keys: []string{"k"}})
		if err != nil {
			return err
		}
		return clients[0].ReleaseLease(ctx, lease.Value.ID)
	}
	for range 2000 {
		require.NoError(t, lockAndUnlock())
	}
	var used int
	must(fmt.Sscan(server.Info("Memory", "used_memory"), &used))
	server.Do("config", "set", "maxmemory", used-200_000)
	require.ErrorIs(t, lockAndUnlock(), client.ErrUnavailable)

	// A day passes. The first write gets the script past the limit on memory.
	server.Do("eval", `redis.call('DEL', 'nothing')
		for _, key in ipairs(KEYS) do
			for _, member in ipairs(redis.call('ZRANGE', key, 0, -1)) do redis.call('ZADD', key, 1, member) end
		end
		return 1`, 2, sweep, agendaKey)
	redistest.Eventually(t, "the sweep", func() bool { return server.Client.Exists(ctx, sweep).Val() == 0 })
	assert.NoError(t, lockAndUnlock())
}

func TestAnIdleNamespaceLeavesTheAgendaAndKeepsOnlyItsCounter(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	server, ctx := redistest.StartDurable(t), t.Context()
	apitest.Serve(t, nil, "--redis", server.URL())
	st := server.Store()
	for n := range 20 {
		locks := must(lock.New(st, lock.Config{Namespace: fmt.Sprint("tenant", n)}))
		must(locks.Lock(ctx, lock.HoldRequest{Keys: []string{"k"}, TTL: 100 * time.Millisecond}))
		require.NoError(t, must(locks.Acquire(ctx, "k")).Release(ctx))
	}
	redistest.Eventually(t, "the agenda", func() bool { return server.Client.Exists(ctx, agendaKey).Val() == 1 })
	require.NoError(t, st.Close())
	redistest.Eventually(t, "an empty agenda", func() bool { return server.Client.Exists(ctx, agendaKey).Val() == 0 })
	for _, key := range server.Client.Keys(ctx, "*").Val() {
		if strings.HasSuffix(key, ":main") {
			assert.Equal(t, []string{"meta"}, server.Client.HKeys(ctx, key).Val())
		} else if key != redistest.PrimaryRecord {
			assert.Positive(t, server.Client.PTTL(ctx, key).Val(), key)
		}
	}
}
