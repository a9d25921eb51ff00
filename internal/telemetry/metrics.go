package telemetry

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/firstcome-go/firstcome/internal/fault"
)

const kindKey attribute.Key = "firstcome.kind"

// Kind is a kind of scope, as in the schema.
type Kind string

// The kinds.
const (
	Lock   Kind = "lock"
	Coupon Kind = "coupon"
	Ticket Kind = "ticket"
)

// attributes names a scope, which is a namespace or a sequence.
func (k Kind) attributes(scope string) metric.MeasurementOption {
	key := namespaceKey
	if k == Ticket {
		key = sequenceKey
	}
	return metric.WithAttributes(kindKey.String(string(k)), key.String(scope))
}

var (
	meter   = otel.Meter(scopeName)
	seconds = metric.WithExplicitBucketBoundaries(
		0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 3600)

	// Making an instrument fails only for a bad name, and gives one that works even then.
	lockWaits, _ = meter.Float64Histogram("firstcome.lock.wait.duration", metric.WithUnit("s"), seconds,
		metric.WithDescription("Time from asking for a lock until it was granted or refused."))
	lockHolds, _ = meter.Float64Histogram("firstcome.lock.hold.duration", metric.WithUnit("s"), seconds,
		metric.WithDescription("Time from a lock's grant until it was released or lost."))
	lostLeases, _ = meter.Int64Counter("firstcome.lease.lost", metric.WithUnit("{lease}"),
		metric.WithDescription("Locks, campaign locks and claims that ended without being released."))
	waiters, _ = meter.Int64UpDownCounter("firstcome.waiters", metric.WithUnit("{call}"),
		metric.WithDescription("Calls of this process that are waiting for their turn."))
)

// Wait is one wait for a lock. The zero Wait records nothing.
type Wait struct {
	namespace string
	start     time.Time
}

// BeginWait starts timing a wait for a lock.
func BeginWait(ctx context.Context, namespace string) Wait {
	if !lockWaits.Enabled(ctx) {
		return Wait{}
	}
	return Wait{namespace, time.Now()}
}

// End records the wait.
func (w Wait) End(ctx context.Context, err error) {
	if w.start.IsZero() {
		return
	}
	outcome, _ := outcomeOf(err)
	about := metric.WithAttributes(namespaceKey.String(w.namespace), outcomeKey.String(outcome))
	lockWaits.Record(ctx, time.Since(w.start).Seconds(), about)
}

// Hold is a lock that this process holds. A nil Hold records nothing.
type Hold struct {
	namespace string
	start     time.Time
	once      sync.Once
}

// BeginHold starts timing a lease, given the context that ends with it.
func BeginHold(lease context.Context, namespace string) *Hold {
	if !lockHolds.Enabled(lease) && !lostLeases.Enabled(lease) {
		return nil
	}
	h := &Hold{namespace: namespace, start: time.Now()}
	// A lease that is lost may never be released. One that is released may learn only then that it was lost.
	context.AfterFunc(lease, func() {
		if cause := context.Cause(lease); errors.Is(cause, fault.LeaseLost) {
			h.End(lease, cause)
		}
	})
	return h
}

// End records the hold, unless it has been recorded. err is the outcome of its release.
func (h *Hold) End(ctx context.Context, err error) {
	if h == nil {
		return
	}
	h.once.Do(func() {
		RecordHold(ctx, h.namespace, time.Since(h.start))
		CountIfLost(ctx, Lock, h.namespace, err)
	})
}

// RecordHold records for how long a lock was held.
func RecordHold(ctx context.Context, namespace string, held time.Duration) {
	if lockHolds.Enabled(ctx) {
		lockHolds.Record(ctx, held.Seconds(), metric.WithAttributes(namespaceKey.String(namespace)))
	}
}

// CountIfLost counts a lease that a call has found to be lost.
func CountIfLost(ctx context.Context, kind Kind, scope string, err error) {
	// A call that ends with its context has the loss of the lease around it, and has learnt nothing of its own.
	if errors.Is(err, fault.LeaseLost) && !errors.Is(err, context.Canceled) {
		lostLeases.Add(ctx, 1, kind.attributes(scope))
	}
}

// CountWaiter counts a call as waiting, until stop is called.
func CountWaiter(kind Kind, scope string) (stop func()) {
	ctx := context.Background()
	if !waiters.Enabled(ctx) {
		return func() {}
	}
	about := kind.attributes(scope)
	waiters.Add(ctx, 1, about)
	return func() { waiters.Add(ctx, -1, about) }
}
