package lock

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
)

const (
	// reassertionsAtOnce is for each namespace, and fills several batches.
	reassertionsAtOnce = 512
	// maxReassertPause leaves time for many tries within a grace.
	maxReassertPause = 200 * time.Millisecond
	// claimBytes is about what a remembered hold takes, beside its texts.
	claimBytes = 448
)

// claim is what a process needs to put a lease or a hold back. See lua/lock/steps/reassert.lua.
type claim struct {
	scope  engine.Scope
	secret string
	ttl    time.Duration
	weight int
	// record is as Redis gave it. Where it gave none, terms and tokens say enough.
	record string
	terms  *terms
	tokens []int64
	// A lease has a node, and a hold has a deadline.
	node     *lease.Node
	deadline time.Time

	hasEnded atomic.Bool
	// latest is the claim's latest reassertion, if it has had any.
	latest atomic.Pointer[reassertion]
}

type reassertion struct {
	claim *claim
	done  chan struct{}
}

func (c *claim) size() int {
	size := claimBytes + len(c.record)
	if c.terms != nil {
		size += len(c.terms.owner)
		for _, key := range c.terms.keys {
			size += len(key) + 40 // with its header, its token and its demand
		}
	}
	return size
}

// timeLeft returns for how long Redis must keep the keys. A lease asks for a whole TTL,
// which covers any renewal that the last primary answered.
func (c *claim) timeLeft() time.Duration {
	switch {
	case c.hasEnded.Load():
		return 0
	case c.node == nil:
		return time.Until(c.deadline)
	case errors.Is(context.Cause(c.node.Context()), ErrLost):
		return 0
	}
	return c.ttl
}

func (c *claim) step(left time.Duration) codec.Step {
	step := lockscript.Reassert{Secret: c.secret, Left: left, Record: c.record}
	if c.record == "" {
		step.Keys = c.terms.keys
		step.TTL = c.terms.ttl
		step.Owner = c.terms.owner
		for _, token := range c.tokens {
			step.Tokens = append(step.Tokens, codec.Int(token))
		}
		if !c.terms.isPlain() {
			step.Weights, step.Limits = c.terms.weightsAndLimits()
		}
	}
	return step.Step().WithWeight(c.weight)
}

// reassert tries until Redis answers, as a Cluster may not yet have said which node has taken over.
// After any other failure, the next renewal finds out whether Redis has the lease.
func (c *claim) reassert(ctx context.Context) {
	pauses := backoff.Backoff{First: firstRetryPause, Max: maxReassertPause}
	for left := c.timeLeft(); left > 0; left = c.timeLeft() {
		_, err := c.scope.Recover(ctx, c.step(left))
		if errors.Is(err, ErrLost) && c.node != nil {
			c.node.Lose()
		}
		mayPass := isTransient(err) || errors.Is(err, ErrBusy)
		if !mayPass || !backoff.Sleep(ctx, pauses.Jittered()) {
			return
		}
	}
}

// awaitReassertion keeps renewals, which Redis may have to refuse, from taking its time during the grace.
func (c *claim) awaitReassertion(ctx context.Context) {
	if r := c.latest.Load(); r != nil {
		select {
		case <-r.done:
		case <-ctx.Done():
		}
	}
}

// reassertAll returns at once. Each namespace goes by itself, as one whose node is down must hold up no other.
func reassertAll(ctx context.Context, e *engine.Engine, all []*claim) {
	byNamespace := map[string][]*reassertion{}
	for _, c := range all {
		r := &reassertion{claim: c, done: make(chan struct{})}
		c.latest.Store(r)
		byNamespace[c.scope.Name()] = append(byNamespace[c.scope.Name()], r)
	}
	for _, due := range byNamespace {
		// The shortest TTLs go first, as their renewals can least afford to wait.
		slices.SortFunc(due, func(a, b *reassertion) int { return cmp.Compare(a.claim.ttl, b.claim.ttl) })
		queue := make(chan *reassertion, len(due))
		for _, r := range due {
			queue <- r
		}
		close(queue)
		for range min(len(due), reassertionsAtOnce) {
			e.Go(func() {
				for r := range queue {
					r.claim.reassert(ctx)
					close(r.done)
				}
			})
		}
	}
}
