package telemetry_test

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/telemetry"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func collect(t *testing.T) (all []metricdata.Metrics) {
	var collected metricdata.ResourceMetrics
	require.NoError(t, meters.Collect(t.Context(), &collected))
	for _, scope := range collected.ScopeMetrics {
		all = append(all, scope.Metrics...)
	}
	return all
}

// reading is the value of a counter or gauge, or a histogram's count and sum.
type reading struct {
	count   int64
	seconds float64
}

// read adds up the site's points of a metric that have all the given attribute values.
func (s *site) read(name string, values ...string) (total reading) {
	add := func(set attribute.Set, count int64, seconds float64) {
		has := map[string]bool{}
		for _, pair := range set.ToSlice() {
			has[pair.Value.AsString()] = true
		}
		for _, value := range append(values, s.name) {
			if !has[value] {
				return
			}
		}
		total.count += count
		total.seconds += seconds
	}
	for _, m := range collect(s.t) {
		if m.Name != name {
			continue
		}
		var points []metricdata.DataPoint[int64]
		switch data := m.Data.(type) {
		case metricdata.Sum[int64]:
			points = data.DataPoints
		case metricdata.Gauge[int64]:
			points = data.DataPoints
		case metricdata.Histogram[float64]:
			for _, point := range data.DataPoints {
				add(point.Attributes, int64(point.Count), point.Sum)
			}
		}
		for _, point := range points {
			add(point.Attributes, point.Value, 0)
		}
	}
	return total
}

func TestWaitsAndHoldsAreMeasured(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	first := must(s.locks.Acquire(ctx, "key"))
	_, err := s.locks.TryAcquire(ctx, "key")
	require.ErrorIs(t, err, lock.ErrBusy)
	second := make(chan lock.Hold)
	go func() { second <- must(s.locks.Lock(ctx, lock.HoldRequest{Keys: []string{"key"}, Wait: time.Minute})) }()
	redistest.Eventually(t, "the waiter", func() bool { return s.read("firstcome.waiters", "lock").count == 1 })
	const pause = 50 * time.Millisecond
	time.Sleep(pause)
	require.NoError(t, first.Release(ctx))
	require.NoError(t, first.Release(ctx))
	hold := <-second
	assert.Zero(t, s.read("firstcome.waiters").count)
	assert.EqualValues(t, 1, s.read("firstcome.lock.wait.duration", "busy").count)
	granted := s.read("firstcome.lock.wait.duration", "ok")
	assert.EqualValues(t, 2, granted.count)
	assert.GreaterOrEqual(t, granted.seconds, pause.Seconds())
	local := s.read("firstcome.lock.hold.duration")
	assert.EqualValues(t, 1, local.count)
	assert.GreaterOrEqual(t, local.seconds, pause.Seconds())

	time.Sleep(pause)
	require.NoError(t, s.locks.Release(ctx, hold.ID))
	require.NoError(t, s.locks.Release(ctx, hold.ID))
	both := s.read("firstcome.lock.hold.duration")
	assert.EqualValues(t, 2, both.count)
	assert.GreaterOrEqual(t, both.seconds-local.seconds, pause.Seconds())
	assert.Less(t, both.seconds, time.Hour.Seconds(), "a wrong unit")
	assert.Zero(t, s.read("firstcome.lease.lost").count)
}

func TestAHoldThatOnlyReentersIsNotGivenItsParentsDuration(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	parent := must(s.locks.Lock(ctx, lock.HoldRequest{Keys: []string{"a"}}))
	reentry := must(s.locks.Lock(ctx, lock.HoldRequest{Keys: []string{"a"}, Parent: parent.ID}))
	require.NoError(t, s.locks.Release(ctx, reentry.ID))
	require.NoError(t, s.locks.Release(ctx, reentry.ID))
	assert.Zero(t, s.read("firstcome.lock.hold.duration").count)

	adding := must(s.locks.Lock(ctx, lock.HoldRequest{Keys: []string{"a", "b"}, Parent: parent.ID}))
	require.NoError(t, s.locks.Release(ctx, adding.ID))
	require.NoError(t, s.locks.Release(ctx, parent.ID))
	assert.EqualValues(t, 2, s.read("firstcome.lock.hold.duration").count)
}

func TestALostLeaseIsCountedOnce(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	lost := must(s.locks.AcquireWith(ctx, lock.Request{Keys: []string{"key"}, TTL: time.Second}))
	s.redis.Kill()
	<-lost.Context().Done()
	redistest.Eventually(t, "the loss", func() bool { return s.read("firstcome.lease.lost", "lock").count == 1 })
	s.redis.Restart()
	require.ErrorIs(t, lost.Release(ctx), lock.ErrLost)
	require.EqualValues(t, 1, s.read("firstcome.lease.lost").count)
}

func TestCallsUnderALostLeaseDoNotCountTheirOwnLeasesAsLost(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	must(s.tickets.Create(ctx, ticket.CreateRequest{Sequence: s.name}))
	claim, _, err := s.tickets.Claim(ctx, ticket.ClaimRequest{Sequence: s.name, TTL: time.Minute})
	require.NoError(t, err)
	hold := must(s.locks.Lock(ctx, lock.HoldRequest{Keys: []string{"other"}, TTL: time.Minute}))
	campaign := must(s.coupons.Lock(ctx, coupon.LockRequest{Campaign: s.name, TTL: time.Minute}))
	lost := must(s.locks.AcquireWith(ctx, lock.Request{Keys: []string{"key"}, MaxHold: 300 * time.Millisecond}))
	<-lost.Context().Done()
	require.ErrorIs(t, lost.Release(ctx), lock.ErrLost)

	_, _ = s.tickets.Complete(lost.Context(), claim.Action(nil))
	_, _ = s.locks.Renew(lost.Context(), hold.ID)
	_, _ = s.coupons.Renew(lost.Context(), campaign.ID)
	// All three are alive.
	must(s.tickets.Complete(ctx, claim.Action(nil)))
	must(s.locks.Renew(ctx, hold.ID))
	must(s.coupons.Renew(ctx, campaign.ID))
	assert.EqualValues(t, 1, s.read("firstcome.lease.lost", "lock").count, "lock")
	assert.Zero(t, s.read("firstcome.lease.lost", "ticket").count, "ticket")
	assert.Zero(t, s.read("firstcome.lease.lost", "coupon").count, "coupon")
}

func TestALostClaimIsCounted(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	must(s.tickets.Create(ctx, ticket.CreateRequest{Sequence: s.name}))
	claim, _, err := s.tickets.Claim(ctx, ticket.ClaimRequest{Sequence: s.name})
	require.NoError(t, err)
	must(s.tickets.Cancel(ctx, claim.Action(nil)))
	_, err = s.tickets.Complete(ctx, claim.Action(nil))
	require.ErrorIs(t, err, ticket.ErrLost)
	require.EqualValues(t, 1, s.read("firstcome.lease.lost", "ticket").count)
}

func TestQueueDepthIsMeasuredUntilStopped(t *testing.T) {
	s := newSite(t)
	ctx := context.Background()
	for _, request := range []ticket.CreateRequest{
		{}, {}, {}, {Group: "g"}, {Group: "g"}, {Group: "g"}, {Delay: time.Hour}, {Queue: "other"},
	} {
		request.Sequence = s.name
		must(s.tickets.Create(ctx, request))
	}
	_, _, err := s.tickets.Claim(ctx, ticket.ClaimRequest{Sequence: s.name})
	require.NoError(t, err)
	s.exporter.Reset()
	for _, named := range [][]string{nil, {"missing", s.name}} {
		stop := s.tickets.MeasureQueues(named...)
		for state, want := range map[string]int64{"ready": 3, "blocked": 2, "delayed": 1, "claimed": 1, "failed": 0} {
			assert.Equal(t, want, s.read("firstcome.queue.depth", ticket.DefaultQueue, state).count, state)
		}
		stop()
		assert.Zero(t, s.read("firstcome.queue.depth").count)
	}
	assert.Empty(t, s.exporter.GetSpans())
}

// waitGate tells when a call begins to wait.
type waitGate chan struct{}

func (g waitGate) BeginWait() (context.Context, error) {
	close(g)
	return context.Background(), nil
}

// A shopper can name any namespace, and each one that is counted stays in memory as a series.
func TestACallThatWaitsOnlyForRedisIsNoWaiter(t *testing.T) {
	s := newSite(t)
	s.redis.Kill()
	require.Error(t, s.store.Ping(t.Context()))
	waiting := make(waitGate)
	gated := (*engine.Engine)(s.store).WithGate(waiting)
	coupons, err := coupon.New((*store.Store)(&gated), coupon.Config{Namespace: s.name})
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var issuing sync.WaitGroup
	issuing.Go(func() {
		_, _ = coupons.Issue(ctx, coupon.Request{User: "u", Campaigns: []string{s.name}, Wait: time.Minute})
	})
	<-waiting
	assert.Zero(t, s.read("firstcome.waiters").count)
	cancel()
	issuing.Wait()
}

func TestAQuorumLockIsMeasured(t *testing.T) {
	s := newSite(t)
	var nodes []*redis.Client
	for range 3 {
		nodes = append(nodes, redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always").Client)
	}
	locks := must(lock.NewQuorum(nodes, lock.QuorumConfig{Namespace: s.name, TTL: time.Minute}))
	first := must(locks.Acquire(t.Context(), "key"))
	second := make(chan error, 1)
	go func() {
		second <- locks.Do(t.Context(), []string{"key"}, func(context.Context, *lock.Lease) error { return nil })
	}()
	redistest.Eventually(t, "the waiter", func() bool { return s.read("firstcome.waiters", "lock").count == 1 })
	require.NoError(t, first.Release(t.Context()))
	require.NoError(t, <-second)
	assert.Zero(t, s.read("firstcome.waiters").count)
	assert.EqualValues(t, 2, s.read("firstcome.lock.hold.duration").count)
}

func TestIssueWithCountsOnlyTheLossOfItsOwnLock(t *testing.T) {
	s := newSite(t)
	request := coupon.Request{User: "u", Campaigns: []string{s.name}}
	_, err := s.coupons.IssueWith(t.Context(), request, func(context.Context, coupon.Grant) error {
		return ticket.ErrLost
	})
	require.ErrorIs(t, err, ticket.ErrLost)
	assert.Zero(t, s.read("firstcome.lease.lost").count)

	_, err = s.coupons.IssueWith(t.Context(), request, func(ctx context.Context, _ coupon.Grant) error {
		require.NoError(t, s.store.Close())
		<-ctx.Done()
		return ctx.Err()
	})
	require.ErrorIs(t, err, coupon.ErrLost)
	assert.EqualValues(t, 1, s.read("firstcome.lease.lost", "coupon").count)
}

// Each Work watches its sequence, so a stalled Redis must not cost a timeout for each, nor keep one from stopping.
func TestASlowReadOfDepthsHoldsUpNoOtherWatcher(t *testing.T) {
	s := newSite(t)
	const watchers = 3
	var reading sync.WaitGroup
	reading.Add(watchers)
	answered := make(chan struct{})
	var stops []func()
	for i := range watchers {
		stops = append(stops, telemetry.WatchDepths(func(ctx context.Context) []telemetry.Depth {
			reading.Done()
			select {
			case <-answered:
				return []telemetry.Depth{{Sequence: s.name, Queue: strconv.Itoa(i), Ready: 1}}
			case <-ctx.Done():
				return nil
			}
		}))
	}
	go func() {
		reading.Wait()
		for _, stop := range stops {
			stop()
		}
		close(answered)
	}()
	assert.EqualValues(t, watchers, s.read("firstcome.queue.depth").count)
	<-answered
}
