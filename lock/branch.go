package lock

import (
	"context"
	"errors"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
)

// A hold whose parent is in an earlier namespace is a branch of the parent's family. No script sees both namespaces,
// so the branch is noted with the family before it is asked for, and the note is pruned by whoever later finds that
// the branch has ended. See lua/lock/nesting/branches.lua.

const (
	// branchExpectation is for how long a process that dies as it asks for a branch keeps the family from adding keys.
	branchExpectation = 5 * time.Second
	// expectInterval is how often a branch that waits says that it is still expected.
	expectInterval = time.Second
)

// branch is one attempt to nest a hold in a parent of an earlier namespace.
type branch struct {
	earlier engine.Scope
	note    lockscript.Expect
}

// lockAsBranch waits for a hold whose parent is in an earlier scope.
func (f *fair) lockAsBranch(
	ctx context.Context, a *attempt, wait time.Duration, earlier engine.Scope, parent string,
) (codec.Reply, error) {
	deadline := time.Now().Add(wait)
	b := branch{earlier, lockscript.Expect{Root: parent, Namespace: f.namespace, Secret: a.Secret, Receipt: a.Receipt}}
	step := lockscript.Branch{
		Parent: parent, Namespace: f.namespace, Secret: a.Secret, Receipt: a.Receipt, Within: branchExpectation,
	}
	noted, err := afterPruning(ctx, earlier, parent, func() (codec.Reply, error) {
		return earlier.DoBy(ctx, deadline, step.Step())
	})
	if errors.Is(err, fault.OutcomeUnknown) {
		earlier.DoInBackground(b.note.Step()) // the note may have been made, and no hold will follow it
	}
	if err != nil {
		return codec.Reply{}, err
	}
	b.note.Root = noted.Text()
	reply, asked, err := b.await(ctx, f.scope, a.waiter(max(time.Until(deadline), 0)))
	if err != nil {
		_ = b.stopExpecting(ctx)
		return codec.Reply{}, err
	}

	granted := reply
	b.note.Secret = lockscript.ReadLeaseView(granted.Part()).Secret // a replay has an earlier attempt's
	if pruned := b.stopExpecting(ctx); pruned != nil {
		f.scope.DoInBackground(lockscript.Release{Secret: b.note.Secret}.Step().WithWeight(weightOf(a.Keys)))
		return codec.Reply{}, pruned
	}
	// The hold's time ran on during that step. If it was slow, the keys may even have passed to somebody else.
	if time.Since(asked) > a.terms.firstTerm()/4 {
		return f.refreshGrant(ctx, a, b.note.Secret, reply.Kind)
	}
	return reply, nil
}

// refreshGrant renews a hold that its caller has yet to be given. The reply stands in for the grant, and has its kind.
func (f *fair) refreshGrant(ctx context.Context, a *attempt, secret string, kind codec.Kind) (codec.Reply, error) {
	renew := lockscript.Renew{Secret: secret}.Step().WithWeight(renewalWeightOf(a.Keys))
	reply, err := f.scope.Do(context.WithoutCancel(ctx), renew)
	if errors.Is(err, ErrLost) {
		return codec.Reply{}, err
	}
	if err != nil {
		// This spares a hold that a retry with its idempotency key can collect, so the outcome is in doubt.
		f.scope.DoInBackground(a.step(engine.Ask{Phase: engine.Abandon}))
		return codec.Reply{}, fault.OutcomeUnknown
	}
	reply.Kind = kind
	return reply, nil
}

// await waits for the hold. A waiter's place can lapse and come back, as when its process is paused, and the note can
// be pruned in between. The family may then have added keys in its own namespace, so the wait ends with [ErrOrder].
// Its results are those of [engine.Scope.Await].
func (b branch) await(ctx context.Context, own engine.Scope, waiter engine.Waiter) (codec.Reply, time.Time, error) {
	waiting, stop := context.WithCancel(ctx)
	pruned := make(chan error, 1)
	go func() {
		defer stop()
		pruned <- b.keepExpecting(waiting)
	}()
	reply, asked, err := own.Await(waiting, waiter)
	stop()
	if refusal := <-pruned; refusal != nil && err != nil {
		return codec.Reply{}, asked, refusal
	}
	return reply, asked, err
}

// keepExpecting gives an error only if the note has been pruned. An outage is no reason to stop waiting.
func (b branch) keepExpecting(ctx context.Context) error {
	b.note.Within = branchExpectation
	ticker := time.NewTicker(expectInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		if _, err := b.earlier.Do(ctx, b.note.Step()); errors.Is(err, ErrOrder) {
			return err
		}
	}
}

// stopExpecting leaves the hold, if there is one, to speak for itself.
// It gives an error only if the note has been pruned.
func (b branch) stopExpecting(ctx context.Context) error {
	_, err := b.earlier.Do(context.WithoutCancel(ctx), b.note.Step())
	if errors.Is(err, ErrOrder) {
		return err
	}
	if err != nil {
		// Being urgent, it goes ahead of this process's next request for a key.
		b.earlier.DoInBackground(b.note.Step())
	}
	return nil
}

// afterPruning makes a call that nests in a parent. If that is refused for a branch which
// has ended, it has the branch pruned and makes the call once more.
func afterPruning(
	ctx context.Context, scope engine.Scope, parent string, call func() (codec.Reply, error),
) (codec.Reply, error) {
	reply, refusal := call()
	if !errors.Is(refusal, ErrOrder) {
		return reply, refusal
	}
	family, err := readFamily(ctx, scope, parent)
	if err != nil {
		return codec.Reply{}, err
	}
	if family.Namespace == "" {
		return codec.Reply{}, refusal
	}
	lasts, err := branchLasts(ctx, scope.Engine(), family)
	if err != nil {
		return codec.Reply{}, err
	}
	if lasts {
		return codec.Reply{}, refusal
	}
	if _, err := scope.Do(ctx, lockscript.Prune{Root: family.Root, Stamp: family.Stamp}.Step()); err != nil {
		return codec.Reply{}, err
	}
	return call()
}

// branchLasts reports whether anything of a family's branch is left, in any later namespace.
// The recursion ends, as each branch is in a later namespace than its family.
func branchLasts(ctx context.Context, e *engine.Engine, family lockscript.FamilyView) (bool, error) {
	if family.Expected {
		return true, nil
	}
	for _, secret := range family.Secrets {
		later, err := readFamily(ctx, e.Scope(program, family.Namespace), secret)
		if err != nil || later.Live {
			return later.Live, err
		}
		if lasts, err := branchLasts(ctx, e, later); err != nil || lasts {
			return lasts, err
		}
	}
	return false, nil
}

func readFamily(ctx context.Context, scope engine.Scope, secret string) (lockscript.FamilyView, error) {
	reply, err := scope.Read(ctx, lockscript.Family{Secret: secret}.Step())
	return lockscript.ReadFamilyView(reply.Part()), err
}
