package lock

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
)

const (
	// maxUnbundled is how many like leases a process renews one by one.
	maxUnbundled = 256
	// maxBundle bounds how many leases must join another bundle when theirs is retired.
	maxBundle = 1024
	// A bundle's id is a random number that is later than any time in ms, and that Lua can hold exactly.
	lowestBundleID = 1e15
	bundleIDs      = 8e15
)

// bundle is leases that one step renews. See lua/lock/lease/bundles.lua.
type bundle struct {
	group groupKey
	id    int64
	size  int // guarded by groups.mu
	// These count the steps that Redis has answered. Redis counts them too, and so can tell if a failover has lost one.
	joins, releases atomic.Int64
	// joining is shared by the joins that are on their way, and a renewal has it alone. A join that
	// ran before the renewal and was answered too late to be counted in it would hide the loss of another.
	joining sync.RWMutex
	// retired is set once the bundle must be left to lapse. Its leases then move to others.
	retired atomic.Bool

	// turn is held by the lease that is renewing the bundle, and guards prolonged.
	turn      chan struct{}
	prolonged time.Time
}

func (b *bundle) do(ctx context.Context, step codec.Step) error {
	if b.retired.Load() {
		return fault.Conflict
	}
	_, err := b.group.scope.Do(ctx, step)
	if errors.Is(err, fault.Conflict) {
		b.retired.Store(true)
	}
	return err
}

func (b *bundle) join(ctx context.Context, secret string, weight int) error {
	b.joining.RLock()
	defer b.joining.RUnlock()
	join := lockscript.Join{Secret: secret, Bundle: b.id, Joins: b.joins.Load(), Releases: b.releases.Load()}
	err := b.do(ctx, join.Step().WithWeight(weight))
	if err == nil {
		b.joins.Add(1)
	}
	// If Redis alone has counted this one, it would hide the loss of another.
	if errors.Is(err, fault.OutcomeUnknown) {
		b.retired.Store(true)
	}
	return err
}

// prolong returns a time after which Redis gave the bundle a full TTL. A recent renewal serves every lease that asks.
func (b *bundle) prolong(ctx context.Context) (time.Time, error) {
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return time.Time{}, ctx.Err()
	}
	if time.Since(b.prolonged) < b.group.ttl/10 {
		return b.prolonged, nil
	}
	b.joining.Lock()
	defer b.joining.Unlock()
	now := time.Now()
	prolong := lockscript.Prolong{Bundle: b.id, Joins: b.joins.Load(), Releases: b.releases.Load(), TTL: b.group.ttl}
	err := b.do(ctx, prolong.Step())
	if err == nil {
		b.prolonged = now
	}
	return now, err
}

// groupKey names the leases that can share a bundle: those of one store, namespace and TTL.
type groupKey struct {
	scope engine.Scope
	ttl   time.Duration
}

type group struct {
	size    int
	bundles []*bundle
}

// groupTable has the groups that have a lease. It is not a Locker's, as any number of those can share a group.
type groupTable struct {
	mu    sync.Mutex
	byKey map[groupKey]*group
}

var groups = groupTable{byKey: map[groupKey]*group{}}

// assign counts a lease unless it is counted already. It returns the lease's bundle, which
// is its current one unless that is retired; or nil.
func (t *groupTable) assign(key groupKey, current *bundle, counted bool) *bundle {
	t.mu.Lock()
	defer t.mu.Unlock()
	g := t.byKey[key]
	if g == nil {
		g = &group{}
		t.byKey[key] = g
	}
	if !counted {
		g.size++
	}
	if current != nil && !current.retired.Load() {
		return current
	}
	g.leave(current)
	if g.size <= maxUnbundled {
		return nil
	}
	b := g.withRoom(key)
	b.size++
	return b
}

func (t *groupTable) remove(key groupKey, current *bundle) {
	t.mu.Lock()
	defer t.mu.Unlock()
	g := t.byKey[key]
	g.leave(current)
	g.size--
	if g.size == 0 {
		delete(t.byKey, key)
	}
}

func (g *group) withRoom(key groupKey) *bundle {
	for _, b := range g.bundles {
		if b.size < maxBundle && !b.retired.Load() {
			return b
		}
	}
	b := &bundle{group: key, id: lowestBundleID + rand.Int64N(bundleIDs), turn: make(chan struct{}, 1)}
	g.bundles = append(g.bundles, b)
	return b
}

func (g *group) leave(b *bundle) {
	if b == nil {
		return
	}
	b.size--
	if b.size == 0 {
		g.bundles = slices.DeleteFunc(g.bundles, func(other *bundle) bool { return other == b })
	}
}
