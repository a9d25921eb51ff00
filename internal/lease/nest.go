package lease

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// Place is where a set of keys lives. Places and keys have one order across
// all lockers: by namespace and then key, with campaigns last.
type Place struct {
	Kind      Kind
	Namespace string
	// Backend tells stores and quorums apart. Equal keys in two of them are
	// neither held nor in order, as the two may be one Redis.
	Backend string
	// OnlyExclusive is for a backend that has no other mode, and does not tell a family's
	// leases apart. [Enter] then keeps siblings from re-entering one key together.
	OnlyExclusive bool
}

func compare(a Place, aKey string, b Place, bKey string) int {
	if a.Kind != b.Kind {
		if a.Kind == Campaign {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(aKey, bKey))
}

// Family is an outermost lease and all that are nested in it: one holder.
type Family struct {
	mu      sync.Mutex
	members []*Node // acquiring or live
}

// Node is a lease's place among the leases of a context.
type Node struct {
	Family *Family
	// Secret names the lease in Redis.
	Secret string
	// Parent is the secret of the nearest live outer lease in the same Place, if there is one.
	Parent string
	// Reentered is how many of the keys, from the first, outer leases hold.
	Reentered int

	place  Place
	keys   []string
	outer  *Node
	ctx    context.Context
	cancel context.CancelCauseFunc
}

type nodeKey struct{}

// nodeContext has a node as its innermost lease.
type nodeContext struct {
	context.Context
	node *Node
}

func (c nodeContext) Value(key any) any {
	switch key {
	case nodeKey{}:
		return c.node
	case fault.LeaseKey{}:
		return c
	}
	return c.Context.Value(key)
}

// Lost implements [fault.Lease].
func (c nodeContext) Lost() bool {
	return errors.Is(context.Cause(c.node.ctx), fault.LeaseLost) || fault.UnderLostLease(c.Context)
}

// detachedContext hides its leases from those that are taken under it.
type detachedContext struct{ context.Context }

func (c detachedContext) Value(key any) any {
	if key == (nodeKey{}) {
		return nil
	}
	return c.Context.Value(key)
}

// Detach returns a context under which a lease starts a family of its own.
func Detach(ctx context.Context) context.Context { return detachedContext{ctx} }

var errInsideIssueWith = fault.New(fault.LockOrder,
	"campaign locks come last, so no lock can be taken inside IssueWith")

func (n *Node) live() bool { return n.ctx.Err() == nil }

func innermost(ctx context.Context) *Node {
	n, _ := ctx.Value(nodeKey{}).(*Node)
	for n != nil && !n.live() {
		n = n.outer
	}
	return n
}

// OutsideCampaigns refuses a context that holds campaign locks.
func OutsideCampaigns(ctx context.Context) error {
	if n := innermost(ctx); n != nil && n.place.Kind == Campaign {
		return errInsideIssueWith
	}
	return nil
}

// Enter checks that taking sorted keys under ctx keeps the lock order, and
// notes the attempt. The caller ends the Node whether or not it gets the keys.
func Enter(ctx context.Context, place Place, keys []string) (*Node, error) {
	n := &Node{Secret: NewSecret(), place: place, keys: keys, outer: innermost(ctx)}
	if n.outer != nil {
		n.Family = n.outer.Family
	} else {
		n.Family = new(Family)
	}
	n.Family.mu.Lock()
	defer n.Family.mu.Unlock()
	if err := n.checkOrder(); err != nil {
		return nil, err
	}
	detached := nodeContext{context.WithoutCancel(ctx), n}
	n.ctx, n.cancel = context.WithCancelCause(detached)
	n.Family.members = append(n.Family.members, n)
	return n, nil
}

func (n *Node) checkOrder() error {
	if n.outer == nil {
		return nil
	}
	if n.outer.place.Kind == Campaign {
		return errInsideIssueWith
	}
	// The outer lease may have been lost since innermost looked. That was too early for Lose to reach n.
	if context.Cause(n.outer.ctx) == error(fault.LeaseLost) { //nolint:errorlint // the very value that Lose gives
		return fault.LeaseLost
	}
	n.findReentry()
	if err := n.checkRivals(); err != nil {
		return err
	}
	if !n.adds() {
		return nil
	}
	first := n.keys[n.Reentered]
	for _, other := range n.Family.members {
		if other.adds() && !n.within(other) {
			return fault.New(fault.LockOrder, "a sibling lease is adding or holding keys")
		}
		last := other.keys[len(other.keys)-1]
		if compare(other.place, last, n.place, first) >= 0 {
			return fault.New(fault.LockOrder,
				"%q in namespace %q does not sort after %q in namespace %q, which is held",
				first, n.place.Namespace, last, other.place.Namespace)
		}
	}
	return nil
}

// findReentry sets Parent and Reentered from the live outer leases in the same Place.
func (n *Node) findReentry() {
	var outerKeys []string
	for outer := n.outer; outer != nil; outer = outer.outer {
		if outer.live() && outer.place == n.place {
			outerKeys = append(outerKeys, outer.keys...)
			n.Parent = cmp.Or(n.Parent, outer.Secret)
		}
	}
	for n.adds() && slices.Contains(outerKeys, n.keys[n.Reentered]) {
		n.Reentered++
	}
}

// checkRivals refuses a key that a lease of the family has re-entered, unless n is nested in that lease.
// Where there are other modes, lua/lock/nesting/reentry.lua decides.
func (n *Node) checkRivals() error {
	if !n.place.OnlyExclusive {
		return nil
	}
	for _, other := range n.Family.members {
		if other.place != n.place || n.within(other) {
			continue
		}
		for _, key := range n.keys[:n.Reentered] {
			if _, found := slices.BinarySearch(other.keys, key); found {
				return fault.New(fault.LockOrder, "a sibling lease has re-entered %q, and leaves no room", key)
			}
		}
	}
	return nil
}

// adds reports whether the lease takes any key that no outer lease holds.
func (n *Node) adds() bool { return n.Reentered < len(n.keys) }

func (n *Node) within(other *Node) bool {
	for outer := n.outer; outer != nil; outer = outer.outer {
		if outer == other {
			return true
		}
	}
	return false
}

// Inner returns the secrets of the live leases that are nested in this one, in its Place.
func (n *Node) Inner() (secrets []string) {
	n.Family.mu.Lock()
	defer n.Family.mu.Unlock()
	for _, member := range n.Family.members {
		if member.place == n.place && member.within(n) {
			secrets = append(secrets, member.Secret)
		}
	}
	return secrets
}

// OutlivesAnOuter reports whether the lease is live though an outer one has ended, which was then released.
func (n *Node) OutlivesAnOuter() bool {
	n.Family.mu.Lock()
	defer n.Family.mu.Unlock()
	for outer := n.outer; outer != nil; outer = outer.outer {
		if !outer.live() {
			return n.live()
		}
	}
	return false
}

// Context has the values of the acquiring context, and ends with the lease.
func (n *Node) Context() context.Context { return n.ctx }

// Bounded returns a context that also ends with the caller's.
func (n *Node) Bounded(caller context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(nodeContext{caller, n})
	stop := context.AfterFunc(n.ctx, func() { cancel(context.Cause(n.ctx)) })
	return ctx, func() {
		stop()
		cancel(context.Cause(n.ctx))
	}
}

// End ends this lease alone, and returns the cause that came first.
func (n *Node) End(cause error) error {
	n.end(cause, false)
	return context.Cause(n.ctx)
}

// Lose ends this lease, and those inside it, as lost.
func (n *Node) Lose() { n.end(fault.LeaseLost, true) }

func (n *Node) end(cause error, withInner bool) {
	n.Family.mu.Lock()
	defer n.Family.mu.Unlock()
	// A lease that was released just before the notice of its loss leaves its inner ones alone.
	withInner = withInner && n.live()
	n.Family.members = slices.DeleteFunc(n.Family.members, func(member *Node) bool {
		ends := member == n || withInner && member.within(n)
		if ends {
			member.cancel(cause)
		}
		return ends
	})
}
