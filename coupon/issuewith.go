package coupon

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/telemetry"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

// holdWeight is the share of a batch that a step on a hold takes, for each of its campaigns.
const holdWeight = 4

// IssueWith is [Issuer.Issue] around the caller's own work, such as an SQL
// insert. It holds the campaigns' locks while fn runs, and the coupons are
// [Pending] until fn succeeds. A replay returns without calling fn.
//
// If fn fails on the first attempt with the locks still held, the stock, rank,
// allowance and key are given back before anyone else is served. After a crash,
// a panic, a lost lease ([ErrLost]), a failure once ctx has ended or a failure on a
// later attempt, the coupons stay pending and keep their stock, until a retry with
// the same key runs fn again or an operator revokes them. So fn must be idempotent,
// and any other error from it must mean that nothing committed.
//
// If the namespace is stopped while fn runs, the error has store.ErrRewound, and fn's work may have committed.
// Retry with the same key once the loss is accepted.
//
// If a coupon has been revoked, the grant comes with [ErrRevoked], and fn is not run for it again.
//
// fn's context ends with ctx, or when the locks are lost. Taking any lock
// under it, which includes issuing, is [ErrOrder].
func (i *Issuer) IssueWith(
	ctx context.Context, req Request, fn func(context.Context, Grant) error,
) (grant Grant, err error) {
	ctx, span := telemetry.Enclose(ctx, "coupon.IssueWith", i.subject(req.Campaigns))
	defer span.End(&err)
	names, maxWait, err := req.validate()
	if err != nil {
		return Grant{}, err
	}
	if fn == nil {
		return Grant{}, fault.Field("fn", "must not be nil")
	}
	node, err := lease.Enter(ctx, lease.Place{Kind: lease.Campaign, Namespace: i.scope.Name()}, slices.Clone(names))
	if err != nil {
		return Grant{}, err
	}
	defer func() { _ = node.End(context.Canceled) }()

	receipt, codes := req.receipt(), newCodes(len(req.Campaigns))
	if receipt == "" {
		// The reply that grants the coupons can be lost for longer than the hold lasts.
		// The next poll must then find those coupons, and not be granted others.
		receipt = digest.Of(node.Secret)
	}
	step := func(ask engine.Ask) codec.Step {
		return couponscript.Prepare{
			Phase: ask.Phase, Names: names, Wait: ask.Wait, Number: ask.Number, PublicOnly: req.PublicOnly,
			User: req.User, Receipt: receipt, Codes: codes, Secret: node.Secret, TTL: i.ttl,
		}.Step().WithWeight(holdWeight * len(names))
	}
	waiter := engine.Waiter{ID: node.Secret, Key: receipt, MaxWait: maxWait, TTL: i.ttl, Step: step}
	reply, asked, err := i.scope.Await(ctx, waiter)
	if err != nil {
		return Grant{}, err
	}
	if reply.Replayed() {
		grant := readGrant(reply)
		return grant, grant.revocation()
	}
	hold := i.readHold(reply.Part())
	grant = readGrant(reply)
	grant.Token = hold.Token
	return i.complete(ctx, node, asked.Add(hold.TTL), grant, func(ctx context.Context, pending Grant) error {
		return span.Run(func() error { return fn(ctx, pending) })
	})
}

// workFunc is the function that [Issuer.IssueWith] runs.
type workFunc = func(context.Context, Grant) error

// The verdicts of lua/coupon/steps/conclude.lua.
const (
	confirm  = "confirm"
	takeBack = "undo"
	keep     = "keep"
)

// complete runs fn under the hold, and then ends the hold, even if fn panics.
func (i *Issuer) complete(
	ctx context.Context, node *lease.Node, until time.Time, pending Grant, fn workFunc,
) (grant Grant, err error) {
	renew := upkeep.Timed(func(ctx context.Context) error {
		_, err := i.scope.Do(ctx, couponscript.Renew{Secret: node.Secret}.Step().WithWeight(len(pending.Coupons)))
		return err
	})
	stopRenewing := node.Keep(lease.Renewal{Engine: i.scope.Engine(), TTL: i.ttl, Until: until, Renew: renew})
	verdict := keep // stands if fn panics
	defer func() {
		stopRenewing()
		reply, concludeErr := i.conclude(ctx, couponscript.Conclude{Secret: node.Secret, Verdict: verdict}, pending)
		// fn's own error may tell of the loss of some other lease.
		telemetry.CountIfLost(ctx, telemetry.Coupon, i.scope.Name(), cmp.Or(context.Cause(node.Context()), concludeErr))
		if err == nil && concludeErr == nil {
			grant, err = confirmed(pending, codec.Items(reply, readCoupon))
		} else if concludeErr != nil && !errors.Is(err, concludeErr) {
			err = errors.Join(err, concludeErr)
		}
	}()
	verdict, err = runWork(ctx, node, pending, fn)
	return Grant{}, err
}

// conclude ends a hold, even if ctx is cancelled. It waits out an outage until ctx's deadline, if there is one.
func (i *Issuer) conclude(ctx context.Context, call couponscript.Conclude, pending Grant) (r codec.Reply, err error) {
	step := call.Step().WithWeight(holdWeight * len(pending.Coupons))
	if deadline, ok := ctx.Deadline(); ok && ctx.Err() == nil {
		r, err = i.scope.DoBy(context.WithoutCancel(ctx), deadline, step)
	} else {
		r, err = i.scope.Do(context.WithoutCancel(ctx), step)
	}
	if errors.Is(err, fault.Unavailable) || errors.Is(err, fault.OutcomeUnknown) {
		// The line need not wait for the hold to lapse. This changes no coupon, so the error stays true.
		call.Verdict = keep
		i.scope.DoInBackground(call.Step().WithWeight(step.Weight))
	}
	return r, err
}

func runWork(ctx context.Context, node *lease.Node, pending Grant, fn workFunc) (verdict string, err error) {
	if node.Context().Err() != nil {
		return takeBack, ErrLost // fn has not run
	}
	if ctx.Err() != nil {
		return takeBack, fault.Ended(ctx)
	}
	bounded, cancel := node.Bounded(ctx)
	defer cancel()
	pending.Coupons = slices.Clone(pending.Coupons) // fn may change its copy
	err = fn(bounded, pending)

	// fn may have failed only because its context ended, halfway through a commit that then went through.
	// A driver can notice the deadline before the context's own timer fires.
	deadline, hasDeadline := ctx.Deadline()
	switch {
	case err == nil:
		return confirm, nil
	case node.Context().Err() != nil:
		return keep, errors.Join(err, ErrLost)
	case ctx.Err() != nil, hasDeadline && !time.Now().Before(deadline):
		return keep, err
	}
	return takeBack, err
}

// confirmed returns a grant as it stands after its work, given those of its coupons that still exist.
func confirmed(pending Grant, existing []Coupon) (Grant, error) {
	grant := Grant{Token: pending.Token}
	for _, c := range pending.Coupons {
		if len(existing) == 0 || existing[0].Campaign != c.Campaign {
			ended := Coupon{Campaign: c.Campaign, User: c.User, State: Revoked, IssuedAt: c.IssuedAt}
			grant.Coupons = append(grant.Coupons, ended)
			continue
		}
		grant.Coupons = append(grant.Coupons, existing[0])
		existing = existing[1:]
	}
	return grant, grant.revocation()
}

// revocation returns [ErrRevoked] if an operator has revoked a coupon. One that ended with its campaign has no code.
func (g Grant) revocation() error {
	for _, c := range g.Coupons {
		if c.State == Revoked && c.Code != "" {
			refusal := fault.New(fault.Revoked, "campaign %q: the coupon of this request is revoked", c.Campaign)
			refusal.Campaign = c.Campaign
			return refusal
		}
	}
	return nil
}
