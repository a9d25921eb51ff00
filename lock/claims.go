package lock

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/engine"
)

const (
	// maxHoldBytes bounds the memory in which a store remembers holds.
	maxHoldBytes = 256 << 20
	// sweepInterval is how often the holds that are past their deadlines are forgotten.
	sweepInterval = 2 * time.Second
)

// claims has every lease that a store holds, and every hold that it has granted or renewed.
// It reasserts them whenever Redis restarts or fails over.
type claims struct {
	engine *engine.Engine
	// changes counts the restarts and failovers. It rises before the claims are listed. So a claim that
	// is added too late to be listed finds that it has risen since its grant was asked for.
	changes atomic.Int64

	leasesMu sync.Mutex
	leases   map[*claim]struct{}

	holdsMu   sync.Mutex
	holds     map[holdKey]*claim
	holdBytes int
	isFull    bool // a hold has been left out since the last sweep
}

type holdKey struct{ namespace, secret string }

// claimsByStore maps the id of each open store that has had a Locker to its *claims.
var claimsByStore sync.Map

func claimsOf(e *engine.Engine) *claims {
	if found, known := claimsByStore.Load(e.ID()); known {
		return found.(*claims)
	}
	// This is taken before any other caller can find the claims, and so before any of them is granted.
	change := e.NextChange()
	made := &claims{engine: new(e.WithGate(nil)), leases: map[*claim]struct{}{}, holds: map[holdKey]*claim{}}
	found, known := claimsByStore.LoadOrStore(e.ID(), made)
	if !known {
		e.Go(func() { made.watch(change) })
	}
	return found.(*claims)
}

func (all *claims) watch(change <-chan struct{}) {
	defer claimsByStore.Delete(all.engine.ID())
	sweeps := time.NewTicker(sweepInterval)
	defer sweeps.Stop()
	closing := all.engine.Closing()
	stopRound := func() {}
	for {
		select {
		case <-change:
			change = all.engine.NextChange()
			stopRound()
			stopRound = all.startRound(closing)
		case <-sweeps.C:
			all.sweep()
		case <-closing.Done():
			stopRound()
			return
		}
	}
}

// startRound begins to reassert every claim.
func (all *claims) startRound(closing context.Context) (stop func()) {
	all.changes.Add(1)
	all.leasesMu.Lock()
	listed := slices.Collect(maps.Keys(all.leases))
	all.leasesMu.Unlock()
	all.holdsMu.Lock()
	listed = slices.AppendSeq(listed, maps.Values(all.holds))
	all.holdsMu.Unlock()

	ctx, stop := context.WithCancel(closing)
	reassertAll(ctx, all.engine, listed)
	return stop
}

// catchUp reasserts a new claim if its grant may be from before the latest change.
func (all *claims) catchUp(c *claim, changesBefore int64) {
	if all.changes.Load() != changesBefore {
		reassertAll(all.engine.Closing(), all.engine, []*claim{c})
	}
}

// addLease takes the count of changes from before the lease was asked for.
func (all *claims) addLease(c *claim, changesBefore int64) {
	all.leasesMu.Lock()
	all.leases[c] = struct{}{}
	all.leasesMu.Unlock()
	all.catchUp(c, changesBefore)
}

func (all *claims) removeLease(c *claim) {
	c.hasEnded.Store(true)
	all.leasesMu.Lock()
	defer all.leasesMu.Unlock()
	delete(all.leases, c)
}

// addHold is addLease for a hold, and replaces any earlier claim on it.
func (all *claims) addHold(c *claim, changesBefore int64) {
	all.rememberHold(c)
	all.catchUp(c, changesBefore)
}

func (all *claims) rememberHold(c *claim) {
	key := holdKey{c.scope.Name(), c.secret}
	// The scope of a request to a server would keep that request in memory.
	c.scope = all.engine.Scope(program, key.namespace)
	all.holdsMu.Lock()
	defer all.holdsMu.Unlock()
	earlier := all.holds[key]
	if earlier == nil && all.holdBytes+c.size() > maxHoldBytes {
		all.warnOnce()
		return
	}
	if earlier != nil {
		// Two renewals can be answered in either order.
		if earlier.deadline.After(c.deadline) {
			return
		}
		all.holdBytes -= earlier.size()
	}
	all.holds[key] = c
	all.holdBytes += c.size()
}

func (all *claims) warnOnce() {
	if log := all.engine.Options().Log; log != nil && !all.isFull {
		log.Warn("this process remembers no more holds, so it cannot put the rest back if Redis loses them; " +
			"spread them over more processes, or give them shorter TTLs")
	}
	all.isFull = true
}

func (all *claims) removeHold(scope engine.Scope, secret string) {
	all.holdsMu.Lock()
	defer all.holdsMu.Unlock()
	all.forgetHold(holdKey{scope.Name(), secret})
}

// forgetHold is called with holdsMu held.
func (all *claims) forgetHold(key holdKey) {
	if c := all.holds[key]; c != nil {
		c.hasEnded.Store(true)
		all.holdBytes -= c.size()
		delete(all.holds, key)
	}
}

func (all *claims) sweep() {
	all.holdsMu.Lock()
	defer all.holdsMu.Unlock()
	all.isFull = false
	now := time.Now()
	for key, c := range all.holds {
		if c.deadline.Before(now) {
			all.forgetHold(key)
		}
	}
}
