package lock

import (
	"context"
	"errors"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
)

// A hold whose parent is in an earlier namespace is a branch of the parent's family. No script sees both namespaces,
// so the branch is noted with the family before it is asked for, and the note is pruned by whoever later finds that
// the branch has ended. See lua/lock/branches.lua.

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
	step := lockscript.Branch{
		Parent: parent, Namespace: f.namespace, Secret: a.Secret, Receipt: a.Receipt, Within: branchExpectation,
	}
	noted, err := afterPruning(ctx, earlier, parent, func() (codec.Reply, error) {
		return earlier.DoBy(ctx, time.Now().Add(wait), step.Step())
	})
	if err != nil {
		return codec.Reply{}, err
	}
	b := branch{earlier, lockscript.Expect{
		Root: noted.Text(), Namespace: f.namespace, Secret: a.Secret, Receipt: a.Receipt,
	}}
	reply, err := b.await(ctx, f.scope, a.waiter(wait))

	if err == nil {
		granted := reply
		b.note.Secret = lockscript.ReadLeaseView(granted.Part()).Secret // a replay has an earlier attempt's
	}
	// From here on the hold, if there is one, speaks for itself. If this fails, the expectation runs out.
	pruned := b.expect(context.WithoutCancel(ctx), 0)
	if err == nil && pruned != nil {
		f.scope.Owe(lockscript.Release{Secret: b.note.Secret}.Step().WithWeight(weightOf(a.Keys)))
		return codec.Reply{}, pruned
	}
	return reply, err
}

// await waits for the hold. A waiter's place can lapse and come back, as when its process is paused, and the note can
// be pruned in between. The family may then have added keys in its own namespace, so the wait ends with [ErrOrder].
func (b branch) await(ctx context.Context, own engine.Scope, waiter engine.Waiter) (codec.Reply, error) {
	waiting, stop := context.WithCancel(ctx)
	pruned := make(chan error, 1)
	go func() {
		defer stop()
		pruned <- b.keepExpecting(waiting)
	}()
	reply, _, err := own.Await(waiting, waiter)
	stop()
	if refusal := <-pruned; refusal != nil && err != nil {
		return codec.Reply{}, refusal
	}
	return reply, err
}

func (b branch) keepExpecting(ctx context.Context) error {
	ticker := time.NewTicker(expectInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		if pruned := b.expect(ctx, branchExpectation); pruned != nil {
			return pruned
		}
	}
}

// expect gives an error only if the note has been pruned. An outage is no reason to stop waiting.
func (b branch) expect(ctx context.Context, within time.Duration) error {
	b.note.Within = within
	if _, err := b.earlier.Do(ctx, b.note.Step()); errors.Is(err, ErrOrder) {
		return err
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
