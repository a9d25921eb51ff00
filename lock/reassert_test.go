package lock_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// unrenewed is a TTL so long that no renewal comes during a test.
var unrenewed = lock.Config{TTL: time.Hour}

func newRestartable(t *testing.T, config lock.Config) *process {
	t.Helper()
	redistest.SkipIfShort(t)
	t.Parallel()
	return newProcess(t, config)
}

func (p *process) takeAs(ctx context.Context, req lock.Request) *lock.Lease {
	p.t.Helper()
	lease, err := p.AcquireWith(ctx, req)
	require.NoError(p.t, err)
	return lease
}

// tryAfterGrace returns what comes of a request that does not wait, once Redis takes new work.
func (p *process) tryAfterGrace(req lock.Request) (lease *lock.Lease, err error) {
	req.NoWait = true
	redistest.Eventually(p.t, "Redis to take new work", func() bool {
		lease, err = p.AcquireWith(p.t.Context(), req)
		return !errors.Is(err, store.ErrUnavailable) && !errors.Is(err, store.ErrOutcomeUnknown)
	})
	return lease, err
}

func (p *process) requireTaken(keys ...string) {
	p.t.Helper()
	for _, key := range keys {
		_, err := p.tryAfterGrace(lock.Request{Keys: []string{key}})
		require.ErrorIs(p.t, err, lock.ErrBusy, "%q has two holders", key)
	}
}

func (p *process) requireFree(keys ...string) {
	p.t.Helper()
	lease, err := p.tryAfterGrace(lock.Request{Keys: keys})
	require.NoError(p.t, err)
	p.release(lease)
}

// holders returns what Redis says of each key's holders, but for their times.
func (p *process) holders(keys ...string) (found []string) {
	for _, key := range keys {
		status := p.status(key)
		found = append(found, fmt.Sprint(key, status.Token, status.Used, status.Limit))
		for _, h := range status.Holders {
			found = append(found, fmt.Sprint(key, h.Owner, h.Token, h.Weight))
		}
	}
	slices.Sort(found)
	return found
}

// holdBack keeps a process's steps of a kind from Redis, until the function that it returns is called.
func (p *process) holdBack(step string) (letGo func()) {
	gate := make(chan struct{})
	p.proxy.Rewrite(func(sent []string) []string {
		if slices.Contains(sent, step) {
			<-gate
		}
		return sent
	})
	letGo = sync.OnceFunc(func() { close(gate) })
	p.t.Cleanup(letGo)
	return letGo
}

// sending is closed when a process has sent a step of a kind so many times.
func (p *process) sending(step string, times int) <-chan struct{} {
	var mu sync.Mutex
	sent := make(chan struct{})
	p.proxy.Watch(func(command []string) {
		mu.Lock()
		defer mu.Unlock()
		if slices.Contains(command, step) {
			if times--; times == 0 {
				close(sent)
			}
		}
	})
	return sent
}

var everyKey = []string{"alone", "bounded", "down", "hold", "m1", "m2", "n1", "n2", "permits", "read", "read2"}

// takeEveryKind takes everyKey but "hold". Inner leases come before outer ones in its result.
func takeEveryKind(a, b *process) []*lock.Lease {
	ctx := a.t.Context()
	outer := a.take("n1")
	reader := a.takeAs(ctx, lock.Request{Shared: []string{"read2"}})
	writer := a.take("down")
	downgraded := a.takeAs(writer.Context(), lock.Request{Shared: []string{"down"}})
	a.release(writer)
	return []*lock.Lease{
		a.takeAs(outer.Context(), lock.Request{Keys: []string{"n2"}, Shared: []string{"n1"}}), outer,
		a.takeAs(reader.Context(), lock.Request{Shared: []string{"read2"}}), reader,
		downgraded, b.takeAs(ctx, lock.Request{Shared: []string{"down"}}),
		a.take("alone"), b.take("m1", "m2"),
		a.takeAs(ctx, lock.Request{Keys: []string{"bounded"}, MaxHold: time.Hour}),
		a.takeAs(ctx, lock.Request{Shared: []string{"read"}}), b.takeAs(ctx, lock.Request{Shared: []string{"read"}}),
		a.takeAs(ctx, lock.Request{Permits: []lock.Permit{{Key: "permits", Weight: 2, Limit: 3}}}),
		b.takeAs(ctx, lock.Request{Permits: []lock.Permit{{Key: "permits", Weight: 1, Limit: 4}}}),
	}
}

func TestEveryKindOfLeaseOutlivesWhatRedisLoses(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]func(former *process){
		"everything": func(*process) {},
		"all since a former holder": func(former *process) {
			lease := former.take(everyKey...)
			former.redis.Do("save")
			former.release(lease)
		},
		"all since former readers": func(former *process) {
			first := former.takeAs(former.t.Context(), lock.Request{Shared: []string{"alone", "m2", "permits"}})
			second := former.takeAs(former.t.Context(), lock.Request{Shared: []string{"alone", "n1", "hold"}})
			former.redis.Do("save")
			former.release(first, second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newRestartable(t, lock.Config{TTL: time.Hour, Owner: "a"})
			b, rival := a.another(lock.Config{TTL: time.Hour, Owner: "b"}), a.another(unrenewed)
			before(rival)
			leases := takeEveryKind(a, b)
			hold, err := b.Lock(t.Context(), lock.HoldRequest{Keys: []string{"hold"}})
			require.NoError(t, err)
			held := a.holders(everyKey...)

			a.redis.Restart()
			newcomer := a.another(unrenewed)
			newcomer.requireTaken(everyKey...)
			rival.requireTaken(everyKey...)
			assert.Equal(t, held, rival.holders(everyKey...))

			heir := rival.queue(t.Context(), "alone")
			for _, lease := range leases {
				require.NoError(t, lease.Context().Err())
			}
			a.release(leases...)
			require.NoError(t, rival.Release(t.Context(), hold.ID))
			next := rival.granted(heir)
			assert.Greater(t, next.Token("alone"), hold.Tokens["hold"])
			rival.release(next)
			newcomer.requireFree(everyKey...)
		})
	}
}

func TestAStaleQueueWaitsForTheHolderThatRedisHasLost(t *testing.T) {
	holder := newRestartable(t, unrenewed)
	former, waiter := holder.another(lock.Config{TTL: time.Second}), holder.another(unrenewed)
	first := former.take("a", "k")
	turn := holder.queue(t.Context(), "k")
	heirs := []<-chan outcome{waiter.queue(t.Context(), "k"), waiter.queue(t.Context(), "a")}
	holder.redis.Do("save")
	former.release(first)
	lease := holder.granted(turn)
	waiter.release(waiter.granted(heirs[1]))

	holder.redis.Restart()
	former.requireTaken("k")
	assert.Equal(t, lease.Token("k"), former.status("k").Token)
	require.Empty(t, heirs[0])
	holder.release(lease)
	waiter.release(waiter.granted(heirs[0]))
}

func TestAKeyThatIsFreedDuringTheGraceIsHandedOnOnlyAfterIt(t *testing.T) {
	early := newRestartable(t, unrenewed)
	late, waiter := early.another(unrenewed), early.another(unrenewed)
	former := early.take("a", "b", "c")
	ctx, leave := context.WithCancel(t.Context())
	gone := waiter.queue(ctx, "b")
	heir := waiter.queue(t.Context(), "c")
	early.redis.Do("save")
	leave()
	require.ErrorIs(t, (<-gone).err, lock.ErrBusy)
	letHeirIn := waiter.holdBack("resume")
	early.release(former)
	a, b := early.take("a"), late.take("b")

	// Putting "a" back ends the former holder, which frees the other two.
	letGo := late.holdBack("reassert")
	early.redis.Restart()
	redistest.Eventually(t, "the first to be back", func() bool {
		status, _ := early.Inspect(t.Context(), "a")
		return status.Token == a.Token("a")
	})
	assert.Zero(t, early.status("b").Token)
	letGo()
	letHeirIn()
	waiter.requireTaken("a", "b")
	early.release(a, b, waiter.granted(heir))
}

func TestARenewalThatOvertakesTheReassertionEndsNothing(t *testing.T) {
	granter := newRestartable(t, unrenewed)
	renewer := granter.another(unrenewed)
	hold, err := granter.Lock(t.Context(), lock.HoldRequest{Keys: []string{"k"}})
	require.NoError(t, err)
	renewer.requireTaken("k")

	letGo := granter.holdBack("reassert")
	granter.redis.Restart()
	askedAgain := renewer.sending("renew", 3)
	go func() {
		select {
		case <-askedAgain:
			letGo()
		case <-t.Context().Done():
		}
	}()
	renewed, err := renewer.Renew(t.Context(), hold.ID)
	require.NoError(t, err)
	assert.Equal(t, hold.Tokens, renewed.Tokens)
}

func TestAHoldIsPutBackByTheProcessThatLastRenewedIt(t *testing.T) {
	granter := newRestartable(t, unrenewed)
	renewer := granter.another(unrenewed)
	outer, err := granter.Lock(t.Context(), lock.HoldRequest{Keys: []string{"a"}, Shared: []string{"b"}})
	require.NoError(t, err)
	inner, err := granter.Lock(t.Context(), lock.HoldRequest{Keys: []string{"a"}, Parent: outer.ID})
	require.NoError(t, err)
	for _, hold := range []lock.Hold{outer, inner} {
		_, err = renewer.Renew(t.Context(), hold.ID)
		require.NoError(t, err)
	}
	held := renewer.holders("a", "b")
	require.NoError(t, granter.store.Close())

	renewer.redis.Restart()
	renewer.requireTaken("a", "b")
	assert.Equal(t, held, renewer.holders("a", "b"))
	require.NoError(t, renewer.Release(t.Context(), outer.ID))
	renewer.requireTaken("a")
	require.NoError(t, renewer.Release(t.Context(), inner.ID))
	renewer.requireFree("a", "b")
}

func TestAReentryThatRedisHasLostKeepsTheKeyAfterItsParent(t *testing.T) {
	p := newRestartable(t, unrenewed)
	outer := p.take("k")
	p.redis.Do("save")
	inner := take(outer.Context(), t, p.Locker, "k")

	p.redis.Restart()
	rival := p.another(unrenewed)
	rival.requireTaken("k")
	p.release(outer)
	rival.requireTaken("k")
	p.release(inner)
}

func TestBundledLeasesOutliveWhatRedisLoses(t *testing.T) {
	t.Parallel()
	for name, isSaved := range map[string]bool{"everything": false, "their renewals": true} {
		t.Run(name, func(t *testing.T) {
			p := newRestartable(t, lock.Config{TTL: 6 * time.Second})
			leases := p.takeBundled()
			if isSaved {
				p.saveLapsed()
			}
			p.redis.Restart()
			rival := p.another(unrenewed)
			rival.requireTaken("k0", "k300", "k599")
			<-p.sending("prolong", 1)
			for _, lease := range leases {
				require.NoError(t, lease.Context().Err())
			}
			p.release(leases...)
			rival.requireFree("k0", "k300", "k599")
		})
	}
}

// saveLapsed makes a snapshot, and returns once every bundle in it has lapsed.
func (p *process) saveLapsed() {
	p.redis.Do("save")
	lapsed := p.redisNow().Add(6 * time.Second)
	redistest.Eventually(p.t, "the snapshot to age", func() bool { return p.redisNow().After(lapsed) })
}

func TestTheGraceLastsWhileLeasesAreStillBeingPutBack(t *testing.T) {
	p := newRestartable(t, unrenewed)
	const batches, batchTime = 20, 200 * time.Millisecond
	const count = batches * codec.BatchWeight
	takeMany(t, p.Locker, count)
	var slowLink sync.Mutex
	p.proxy.Rewrite(func(sent []string) []string {
		if slices.Contains(sent, "reassert") {
			slowLink.Lock()
			defer slowLink.Unlock()
			time.Sleep(batchTime)
		}
		return sent
	})

	p.redis.Restart()
	p.another(unrenewed).requireFree("other")
	assert.EqualValues(t, count, p.redis.Client.ZCard(t.Context(), deadlinesKey).Val())
}

func takeMany(t testing.TB, locker *lock.Locker, count int) {
	var takers errgroup.Group
	takers.SetLimit(512)
	for n := range count {
		takers.Go(func() error {
			_, err := locker.Acquire(t.Context(), fmt.Sprint("k", n))
			return err
		})
	}
	require.NoError(t, takers.Wait())
}

func TestALeaderKeepsItsTermWhenRedisLosesEverything(t *testing.T) {
	p := newRestartable(t, lock.Config{})
	err := p.Lead(t.Context(), "k", "first", func(ctx context.Context, term int64) error {
		p.redis.Restart()
		rival := p.another(unrenewed)
		rival.requireTaken("k")
		for leader, err := range rival.Observe(ctx, "k") {
			assert.Equal(t, lock.Leader{Value: "first", Term: term}, leader)
			return err
		}
		return nil
	})
	require.NoError(t, err)
}

func TestALeaseThatIsShorterThanTheOutageAndTheGraceSurvivesARestart(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	p := (&process{t: t, redis: redistest.StartDurable(t)}).another(lock.Config{TTL: 3 * time.Second})
	lease := p.take("k")
	p.redis.Restart()
	p.another(unrenewed).requireTaken("k")
	<-p.sending("renew", 1)
	p.release(lease)
}

func TestWhatHasEndedStaysSoThroughARestart(t *testing.T) {
	p := newRestartable(t, unrenewed)
	admin := p.another(unrenewed)
	forced, broken := p.take("forced"), p.take("broken")
	hold, err := p.Lock(t.Context(), lock.HoldRequest{Keys: []string{"released"}})
	require.NoError(t, err)
	// Once they have been put back, the last token alone does not say that Redis has seen them.
	p.redis.Restart()
	admin.requireTaken("forced", "broken", "released")

	require.NoError(t, admin.Release(t.Context(), hold.ID))
	_, err = admin.Break(t.Context(), lock.BreakRequest{Key: "forced", Token: forced.Token("forced"), Force: true})
	require.NoError(t, err)
	_, err = admin.Break(t.Context(), lock.BreakRequest{Key: "broken", Token: broken.Token("broken")})
	require.NoError(t, err)

	p.redis.Do("save")
	p.redis.Restart()
	admin.requireFree("forced", "released")
	lost(t, forced)
	admin.requireTaken("broken")
	require.ErrorIs(t, broken.Release(t.Context()), lock.ErrLost)
}

// BenchmarkReassert times the return of 100,000 leases, from when Redis answers again with nothing.
func BenchmarkReassert(b *testing.B) {
	const count = 100_000
	server := redistest.Start(b)
	locker, err := lock.New(server.Store(), unrenewed)
	require.NoError(b, err)
	takeMany(b, locker, count)
	for b.Loop() {
		server.Restart()
		redistest.Eventually(b, "every lease", func() bool {
			return server.Client.ZCard(b.Context(), deadlinesKey).Val() == count
		})
	}
	seconds, err := strconv.ParseFloat(server.Info("CPU", "used_cpu_user"), 64)
	require.NoError(b, err)
	b.ReportMetric(seconds*1e6/count, "redis-µs/lease")
}
