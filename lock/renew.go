package lock

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
)

// renewalWeightOf is less than [weightOf], as a renewal reads the records of its keys and writes none of them.
func renewalWeightOf(keys []string) int { return 1 + len(keys)/8 }

// renewer renews one lease: by itself, or with a bundle once its process holds many like it.
type renewer struct {
	group  groupKey
	node   *lease.Node
	claim  *claim
	weight int // of a step that checks each of the lease's keys
	// alone keeps it out of bundles. A nested lease must hear at its next renewal that
	// an outer one was lost, and a bounded one must not lapse with others.
	alone bool

	// mu keeps a renewal that is under way from putting the lease in a bundle after end.
	mu      sync.Mutex
	ended   bool
	counted bool // in its group, which it is from its first renewal
	bundle  *bundle
	joined  bool // Redis has answered its join to that bundle
}

// renew returns a time after which Redis gave the lease a full TTL.
func (r *renewer) renew(ctx context.Context) (time.Time, error) {
	r.claim.awaitReassertion(ctx)
	from, err := r.try(ctx)
	if errors.Is(err, fault.Conflict) {
		return r.try(ctx) // the lease itself may well be live
	}
	// The renewal may have got to Redis after an outer lease had lapsed there, and before its release.
	if errors.Is(err, fault.LeaseLost) && r.node.OutlivesAnOuter() {
		reinstate := lockscript.Reinstate{Secret: r.node.Secret}.Step().WithWeight(r.weight)
		if _, err := r.group.scope.Do(ctx, reinstate); err != nil {
			return from, err
		}
		return r.try(ctx)
	}
	return from, err
}

func (r *renewer) try(ctx context.Context) (time.Time, error) {
	b, joined := r.findBundle()
	if joined {
		return b.prolong(ctx)
	}
	from := time.Now()
	if b == nil {
		_, err := r.group.scope.Do(ctx, lockscript.Renew{Secret: r.node.Secret}.Step().WithWeight(r.weight))
		return from, err
	}
	err := b.join(ctx, r.node.Secret, r.weight)
	if err == nil {
		r.noteJoined(b)
	}
	return from, err
}

// findBundle returns the bundle to renew the lease with, or nil; and whether the lease is in it yet.
func (r *renewer) findBundle() (b *bundle, joined bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended || r.alone {
		return nil, false
	}
	b = groups.assign(r.group, r.bundle, r.counted)
	r.joined = r.joined && b == r.bundle
	r.bundle = b
	r.counted = true
	return b, r.joined
}

func (r *renewer) noteJoined(b *bundle) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.joined = true
	// Its release ran after the join, and was answered first. (If that failed, the bundle is retired.)
	if r.ended {
		b.releases.Add(1)
	}
}

// end takes the lease out of its group. Unless Redis is known to have ended it, its bundle
// must not be renewed again, as that would keep its keys taken.
func (r *renewer) end(released bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.counted && !r.ended {
		if r.bundle != nil && !released {
			r.bundle.retired.Store(true)
		}
		if r.joined && released {
			r.bundle.releases.Add(1)
		}
		groups.remove(r.group, r.bundle)
	}
	r.ended = true
}
