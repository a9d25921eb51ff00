package coupon

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// holdWeight is the share of a batch that a step on a hold takes, for each of its campaigns.
const holdWeight = 4

// IssueWith is [Issuer.Issue] around the caller's own work, such as an SQL
// insert. It holds the campaigns' locks while fn runs, and the coupons are
// [Pending] until fn succeeds. A replay returns without calling fn.
//
// If fn fails on the first attempt with the locks still held, the stock, rank,
// allowance and key are given back before anyone else is served. After a crash,
// a panic, a lost lease ([ErrLost]) or a failure on a later attempt, the coupons
// stay pending and keep their stock, until a retry with the same key runs fn
// again or an operator revokes them. So fn must be idempotent, and its error
// must mean that nothing committed.
//
// fn's context ends with ctx, or when the locks are lost. Taking any lock
// under it, which includes issuing, is [ErrOrder].
func (i *Issuer) IssueWith(ctx context.Context, req Request, fn func(context.Context, Grant) error) (Grant, error) {
	names, maxWait, err := req.validate()
	if err != nil {
		return Grant{}, err
	}
	node, err := lease.Enter(ctx, lease.Place{Kind: lease.Campaign, Namespace: i.scope.Name()}, slices.Clone(names))
	if err != nil {
		return Grant{}, err
	}
	defer func() { _ = node.End(context.Canceled) }()

	receipt, codes := req.receipt(), newCodes(len(req.Campaigns))
	step := func(phase string, wait time.Duration) codec.Step {
		return couponscript.Prepare{
			Phase: phase, Names: names, Wait: wait, PublicOnly: req.PublicOnly,
			User: req.User, Receipt: receipt, Codes: codes, Secret: node.Secret, TTL: i.ttl,
		}.Step().WithWeight(holdWeight * len(names))
	}
	reply, asked, err := i.scope.Await(ctx, engine.Waiter{ID: node.Secret, MaxWait: maxWait, Step: step})
	if err != nil || reply.Replayed() {
		return readGrant(reply), err
	}
	hold := i.readHold(reply.Part())
	grant := readGrant(reply)
	grant.Token = hold.Token
	return i.complete(ctx, node, asked.Add(hold.TTL), grant, fn)
}

func (i *Issuer) complete(ctx context.Context, node *lease.Node, until time.Time, pending Grant, fn func(context.Context, Grant) error) (grant Grant, err error) {
	renew := couponscript.Renew{Secret: node.Secret}
	stop := node.Keep(lease.Renewal{Scope: i.scope, Step: renew.Step, TTL: i.ttl, Until: until})
	work, cancel := node.Bounded(ctx)
	verdict := "keep" // stands if fn panics
	defer func() {
		cancel()
		stop()
		step := couponscript.Conclude{Secret: node.Secret, Verdict: verdict}.Step()
		reply, concludeErr := i.scope.Do(context.WithoutCancel(ctx), step.WithWeight(holdWeight*len(pending.Coupons)))
		if err == nil && concludeErr == nil {
			grant = readGrant(reply)
			if grant.Token = pending.Token; slices.ContainsFunc(grant.Coupons, func(c Coupon) bool { return c.State == Revoked }) {
				err = ErrRevoked // by an operator, while fn ran
			}
		} else if concludeErr != nil && !errors.Is(err, concludeErr) {
			err = errors.Join(err, concludeErr)
		}
	}()
	if node.Context().Err() != nil {
		verdict = "undo" // fn has not run
		return Grant{}, ErrLost
	}
	switch err = fn(work, pending); {
	case err == nil:
		verdict = "confirm"
	case node.Context().Err() == nil:
		verdict = "undo"
	default:
		// fn may have failed only because its context ended, halfway through a commit.
		err = errors.Join(err, ErrLost)
	}
	return Grant{}, err
}
