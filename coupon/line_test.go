package coupon_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func TestTheLineIsServedInArrivalOrder(t *testing.T) {
	for _, mute := range []bool{false, true} {
		t.Run(fmt.Sprint("messages lost ", mute), func(t *testing.T) {
			d := newDrop(t)
			processes := []*drop{d, d.another()}
			d.proxy.Mute.Store(mute)
			d.create("a", coupon.CampaignSpec{Stock: 300})
			hold := d.lock("a", time.Minute)
			var line []<-chan outcome
			for n := range 400 {
				line = append(line, processes[n%2].queue(t.Context(), request(fmt.Sprint(n), "", "a")))
			}
			require.NoError(t, d.Release(t.Context(), hold.ID))
			d.refused(coupon.ErrSoldOut, "latecomer", "", "a")
			for n, done := range line {
				if n < 300 {
					require.EqualValues(t, n+1, d.rank(done))
				} else {
					require.ErrorIs(t, (<-done).err, coupon.ErrSoldOut)
				}
			}
			assert.Zero(t, d.campaign("a").Waiting)
			d.audited("a")
		})
	}
}

func TestAnEndedWaitGrantsNothing(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9})
	hold := d.lock("a", time.Minute)
	ctx, cancel := context.WithCancel(t.Context())
	first := d.queue(t.Context(), request("first", "", "a"))
	cancelled := d.queue(ctx, request("cancelled", "k", "a"))
	last := d.queue(t.Context(), request("last", "", "a"))
	cancel()
	err := (<-cancelled).err
	require.ErrorIs(t, err, coupon.ErrBusy)
	require.ErrorIs(t, err, context.Canceled)
	for _, wait := range []time.Duration{coupon.NoWait, 30 * time.Millisecond} {
		_, err = d.Issue(t.Context(), coupon.Request{User: "hasty", Campaigns: []string{"a"}, Wait: wait})
		require.ErrorIs(t, err, coupon.ErrBusy)
	}
	require.NoError(t, d.Release(t.Context(), hold.ID))
	assert.EqualValues(t, 1, d.rank(first))
	assert.EqualValues(t, 2, d.rank(last))
	assert.EqualValues(t, 2, d.campaign("a").Issued)
}

func TestCancellingAsTheTurnComesIsExact(t *testing.T) {
	d := newDrop(t)
	other := d.another()
	d.create("a", coupon.CampaignSpec{Stock: 9999})
	var won int64
	for n := range 200 {
		hold := d.lock("a", time.Minute)
		ctx, cancel := context.WithCancel(t.Context())
		done := other.queue(ctx, request(fmt.Sprint(n), "", "a"))
		go cancel()
		require.NoError(t, d.Release(t.Context(), hold.ID))
		if err := (<-done).err; err == nil {
			won++
		} else {
			require.ErrorIs(t, err, coupon.ErrBusy)
		}
	}
	assert.Equal(t, won, d.campaign("a").Issued)
}

func TestARetryTakesOverItsPlace(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	dead := d.another()
	d.create("a", coupon.CampaignSpec{Stock: 9, PerUserLimit: 9})
	d.create("b", coupon.CampaignSpec{Stock: 9})
	hold := d.lock("a", time.Minute)
	original := dead.queue(t.Context(), request("u", "k", "a"))
	orphan := dead.queue(t.Context(), request("orphan", "", "a"))
	last := d.queue(t.Context(), request("last", "", "a"))
	dead.proxy.Freeze()

	d.refused(store.ErrKeyReused, "u", "k", "a", "b")
	third := d.another()
	retry := third.start(t.Context(), request("u", "k", "a"))
	redistest.Eventually(t, "the retry to wait", func() bool { return third.proxy.Subscriptions.Load() > 0 })
	assert.EqualValues(t, 3, d.campaign("a").Waiting)
	require.NoError(t, d.Release(t.Context(), hold.ID))
	assert.EqualValues(t, 1, d.rank(retry))
	assert.EqualValues(t, 3, d.rank(last), "a cut-off process's request keeps its place")

	dead.proxy.Thaw()
	replay := <-original
	require.NoError(t, replay.err)
	assert.True(t, replay.Replayed)
	assert.EqualValues(t, 2, d.rank(orphan))
	d.audited("a")
}

func TestOpennessIsJudgedAtArrival(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9})
	hold := d.lock("a", time.Minute)
	early := d.queue(t.Context(), request("early", "", "a"))
	_, err := d.tryUpdate("a", coupon.CampaignUpdate{ClosesAt: new(time.Now().Add(-time.Second))})
	require.NoError(t, err)
	d.refused(coupon.ErrClosed, "late", "", "a")
	require.NoError(t, d.Release(t.Context(), hold.ID))
	assert.EqualValues(t, 1, d.rank(early))
}

func TestARequestWaitsInAllItsLines(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9})
	d.create("b", coupon.CampaignSpec{Stock: 9})
	hold := d.lock("b", time.Minute)
	both := d.queue(t.Context(), request("both", "", "b", "a"))
	behind := d.queue(t.Context(), request("behind", "", "a"))
	require.NoError(t, d.Release(t.Context(), hold.ID))
	assert.EqualValues(t, 1, d.rank(both))
	assert.EqualValues(t, 2, d.rank(behind))
}

func TestCrossedRequestsAndLocksAllFinish(t *testing.T) {
	d := newDrop(t)
	processes := []*drop{d, d.another()}
	ids := []string{"a", "b", "c"}
	for _, id := range ids {
		d.create(id, coupon.CampaignSpec{Stock: 99999})
	}
	var group sync.WaitGroup
	for worker := range 48 {
		group.Go(func() {
			p := processes[worker%2]
			for n := range 30 {
				if worker < 6 {
					hold, err := p.Lock(t.Context(), coupon.LockRequest{Campaign: ids[worker%3]})
					assert.NoError(t, err)
					assert.NoError(t, p.Release(t.Context(), hold.ID))
					continue
				}
				_, err := p.Issue(
					t.Context(),
					request(fmt.Sprint(worker, "-", n), "", ids[worker%3], ids[(worker+1+n%2)%3]),
				)
				assert.NoError(t, err)
			}
		})
	}
	group.Wait()
	assert.EqualValues(t, 42*30*2, d.campaign("a").Issued+d.campaign("b").Issued+d.campaign("c").Issued)
	d.audited(ids...)
}

func TestTheLineDrainsUnderFullLoad(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 1 << 30, PerUserLimit: coupon.Unlimited})
	hold := d.lock("a", time.Minute)
	var group sync.WaitGroup
	var stop atomic.Bool
	for worker := range 2000 {
		group.Go(func() {
			for !stop.Load() {
				_, err := d.Issue(t.Context(), request(fmt.Sprint(worker), "", "a"))
				assert.NoError(t, err)
			}
		})
	}
	d.awaitLine("a", 2000)
	require.NoError(t, d.Release(t.Context(), hold.ID))
	d.awaitLine("a", 0)
	d.audited("a")
	stop.Store(true)
	group.Wait()
}

func TestAHoldEndsByItsTTL(t *testing.T) {
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9})
	req := coupon.LockRequest{Campaign: "a", TTL: time.Second, Owner: "ops", IdempotencyKey: "k"}
	hold, err := d.Lock(t.Context(), req)
	require.NoError(t, err)
	again, err := d.Lock(t.Context(), req)
	require.NoError(t, err)
	assert.True(t, again.Replayed)
	assert.Equal(t, hold.ID, again.ID)
	assert.Equal(t, "ops", d.campaign("a").LockOwner)

	d.win("u", "", "a")
	_, err = d.Renew(t.Context(), hold.ID)
	require.ErrorIs(t, err, coupon.ErrLost)
	_, err = d.Lock(t.Context(), req)
	require.ErrorIs(t, err, coupon.ErrLost)

	next := d.lock("a", time.Minute)
	assert.Greater(t, next.Token, hold.Token)
	require.ErrorIs(t, d.Release(t.Context(), hold.ID), coupon.ErrLost)
	assert.True(t, d.campaign("a").Locked, "an old hold cannot release a new one")
}

func TestClosingTheStoreEmptiesItsLine(t *testing.T) {
	d := newDrop(t)
	leaving := d.another()
	d.create("a", coupon.CampaignSpec{Stock: 9})
	d.lock("a", time.Minute)
	done := leaving.queue(t.Context(), request("u", "", "a"))
	require.NoError(t, leaving.store.Close())
	require.ErrorIs(t, (<-done).err, store.ErrStoreClosed)
	assert.Zero(t, d.campaign("a").Waiting)
	leaving.refused(store.ErrStoreClosed, "u", "", "a")
}

func TestTheEndOfARetrysWaitEndsTheKeysWait(t *testing.T) {
	t.Parallel()
	for _, wait := range []time.Duration{coupon.NoWait, 30 * time.Millisecond} {
		d := newDrop(t)
		d.create("a", coupon.CampaignSpec{Stock: 9})
		hold, req := d.lock("a", time.Minute), request("u", "k", "a")
		original := d.queue(t.Context(), req)
		req.Wait = wait
		_, err := d.Issue(t.Context(), req)
		require.ErrorIs(t, err, coupon.ErrBusy)
		require.NoError(t, d.Release(t.Context(), hold.ID))
		require.ErrorIs(t, (<-original).err, coupon.ErrBusy)
		assert.Zero(t, d.campaign("a").Issued)
	}
}

func TestAKeyInLineCannotBeSpentElsewhere(t *testing.T) {
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9})
	d.create("b", coupon.CampaignSpec{Stock: 9})
	hold := d.lock("a", time.Minute)
	waiting := d.queue(t.Context(), request("u", "k", "a"))
	d.refused(store.ErrKeyReused, "u", "k", "b")
	require.NoError(t, d.Release(t.Context(), hold.ID))
	assert.EqualValues(t, 1, d.rank(waiting))
}

func TestClosingNeverHangsOnADeadLink(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	d := newDrop(t)
	d.create("a", coupon.CampaignSpec{Stock: 9})
	d.lock("a", time.Minute)
	patient := redis.NewClient(&redis.Options{Addr: d.proxy.Addr(), ReadTimeout: -1})
	defer func() { _ = patient.Close() }()
	st, err := store.New(t.Context(), patient, store.Config{AllowDataLoss: true})
	require.NoError(t, err)
	issuer, _ := coupon.New(st, coupon.Config{})
	_, err = issuer.Issue(
		t.Context(),
		coupon.Request{User: "u", Campaigns: []string{"a"}, Wait: 100 * time.Millisecond},
	)
	require.ErrorIs(t, err, coupon.ErrBusy)
	d.proxy.Freeze()
	time.Sleep(5 * time.Second) // until the silent subscription is being replaced
	require.NoError(t, st.Close())
}
