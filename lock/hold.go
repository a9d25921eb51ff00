package lock

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/telemetry"
)

// holdWeight is the share of a batch that a step on a hold takes, whose keys are not known here.
// The script ends a batch early if they turn out to be many: see lua/core/waiting/budget.lua.
const holdWeight = 2

var errNotPutBack = fault.New(fault.Unavailable,
	"Redis has just restarted or failed over, and the hold may yet be put back; renew it again")

// HoldRequest asks for a [Hold].
type HoldRequest struct {
	// These are as in a [Request].
	Keys, Shared     []string
	Permits          []Permit
	TTL              time.Duration
	Owner            string
	MaxHold, MinHold time.Duration
	// Wait bounds the time in the queue, as does the context. The default is not to wait.
	Wait time.Duration
	// Parent is the ID of a hold to nest in, from any process.
	Parent         string
	IdempotencyKey string
}

// Hold is a lease that belongs to whoever knows its ID. Nothing renews it but
// [Locker.Renew]. It suits work that spans processes; within one, use [Lease].
type Hold struct {
	// ID is a secret.
	ID     string
	Tokens map[string]int64
	// TTL is the time left. Renewals stop adding to it as MaxHold nears.
	TTL      time.Duration
	Replayed bool
}

// Lock takes a [Hold], in the same queues as [Locker.Acquire]. It is not the Lock of a mutex: it does not wait unless
// the request says how long, and nothing renews what it takes. For a lock that waits and renews itself, use
// [Locker.Acquire] or [Locker.Do].
func (l *Locker) Lock(ctx context.Context, req HoldRequest) (hold Hold, err error) {
	ctx, span := l.trace(ctx, "lock.Lock")
	defer span.End(&err)
	f, err := l.backend.asFair()
	if err != nil {
		return Hold{}, err
	}
	wanted := Request{
		Keys: req.Keys, Shared: req.Shared, Permits: req.Permits,
		TTL: req.TTL, Owner: req.Owner, MaxHold: req.MaxHold, MinHold: req.MinHold,
	}
	asked, err := wanted.check(&l.config)
	a := newAttempt(lease.NewSecret(), &asked)
	err = cmp.Or(
		err,
		check.Wait(req.Wait),
		check.IdempotencyKey(req.IdempotencyKey),
		lease.OutsideCampaigns(ctx),
	)
	var parent lease.ID
	if err == nil && req.Parent != "" {
		parent, err = f.checkParent(req.Parent)
	}
	if err != nil {
		return Hold{}, err
	}
	request := []string{codec.List(a.Keys), codec.Duration(a.TTL), req.Owner, req.Parent}
	// The digest is stored, so later settings join it only when they are set.
	if !asked.isPlain() {
		weights, limits := asked.weightsAndLimits()
		request = append(request, codec.List(weights), codec.List(limits))
		request = append(request, codec.Duration(req.MaxHold), codec.Duration(req.MinHold))
	}
	a.Receipt = digest.Receipt(req.IdempotencyKey, []string{"lock"}, request...)
	a.Receipt = digest.Brief(ctx, a.Receipt, a.TTL)
	wait := telemetry.BeginWait(ctx, f.namespace)
	changes := f.claims.changes.Load()
	reply, err := f.lockUnder(ctx, parent, a, req.Wait)
	wait.End(ctx, err)
	if err != nil {
		return Hold{}, err
	}
	f.claims.addHold(f.claimOnHold(reply, &asked), changes)
	return f.readHold(reply), nil
}

func (f *fair) checkParent(id string) (lease.ID, error) {
	parent, err := lease.ParseID("parent", id)
	switch {
	case err != nil:
		return parent, err
	case parent.Kind == lease.Campaign:
		return parent, fault.New(fault.LockOrder, "campaign locks come last, so nothing nests in one")
	case parent.Namespace > f.namespace:
		return parent, fault.New(fault.LockOrder, "namespace %q sorts before the parent's, %q",
			f.namespace, parent.Namespace)
	}
	return parent, nil
}

// lockUnder waits for a hold. The parent is zero if there is none.
func (f *fair) lockUnder(ctx context.Context, parent lease.ID, a *attempt, wait time.Duration) (codec.Reply, error) {
	await := func() (codec.Reply, error) {
		reply, _, err := f.scope.Await(ctx, a.waiter(wait))
		return reply, err
	}
	switch parent.Namespace {
	case "":
		return await()
	case f.namespace:
		a.Parent = parent.Secret
		return afterPruning(ctx, f.scope, parent.Secret, await)
	}
	return f.lockAsBranch(ctx, a, wait, f.scope.Engine().Scope(program, parent.Namespace), parent.Secret)
}

func (f *fair) readHold(reply codec.Reply) Hold {
	v := lockscript.ReadLeaseView(reply.Part())
	id := lease.ID{Kind: lease.Keys, Namespace: f.namespace, Secret: v.Secret}
	hold := Hold{ID: id.String(), TTL: v.Left, Tokens: map[string]int64{}, Replayed: reply.Replayed()}
	for i, key := range v.Keys {
		hold.Tokens[key] = codec.ParseInt(v.Tokens[i])
	}
	return hold
}

// Renew makes a hold last until its TTL from now, and never shortens it. One that has ended gives [ErrLost].
func (l *Locker) Renew(ctx context.Context, id string) (hold Hold, err error) {
	ctx, span := l.trace(ctx, "lock.Renew")
	defer span.End(&err)
	f, secret, err := l.locateHold(id)
	if err != nil {
		return Hold{}, err
	}
	changes := f.claims.changes.Load()
	reply, err := f.renewHold(ctx, secret)
	telemetry.CountIfLost(ctx, telemetry.Lock, f.namespace, err)
	if errors.Is(err, ErrLost) {
		f.claims.removeHold(f.scope, secret)
	}
	if err != nil {
		return Hold{}, err
	}
	f.claims.addHold(f.claimOnHold(reply, nil), changes)
	return f.readHold(reply), nil
}

// renewHold asks again while Redis is in a grace and lacks the hold, which another process may be about to reassert.
func (f *fair) renewHold(ctx context.Context, secret string) (codec.Reply, error) {
	step := lockscript.Renew{Secret: secret, Describe: true}.Step().WithWeight(holdWeight)
	giveUp := time.Now().Add(2 * engine.Grace)
	for {
		reply, err := f.scope.Do(ctx, step)
		if !errors.Is(err, fault.Busy) {
			return reply, err
		}
		if time.Now().After(giveUp) {
			return codec.Reply{}, errNotPutBack
		}
		if !backoff.Sleep(ctx, firstRetryPause) {
			return codec.Reply{}, fault.Wrap(errNotPutBack, fault.Ended(ctx))
		}
	}
}

// claimOnHold takes the reply to a grant, with the terms that were asked; or to a renewal, which has the record.
func (f *fair) claimOnHold(reply codec.Reply, asked *terms) *claim {
	v := lockscript.ReadLeaseView(reply.Part())
	// The texts are copied, as they would keep the reply of a whole batch in memory.
	c := &claim{
		scope: f.scope, secret: strings.Clone(v.Secret), ttl: v.Left, weight: weightOf(v.Keys),
		record: strings.Clone(reply.Text()), deadline: time.Now().Add(v.Left),
	}
	if c.record == "" {
		c.terms = asked
		c.tokens = parseTokens(v.Tokens)
	}
	return c
}

// Release ends a hold, even if ctx is cancelled. One that had lapsed gives [ErrLost].
func (l *Locker) Release(ctx context.Context, id string) (err error) {
	ctx, span := l.trace(ctx, "lock.Release")
	defer span.End(&err)
	f, secret, err := l.locateHold(id)
	if err != nil {
		return err
	}
	step := lockscript.Release{Secret: secret}.Step().WithWeight(holdWeight)
	reply, err := f.scope.Do(context.WithoutCancel(ctx), step)
	telemetry.CountIfLost(ctx, telemetry.Lock, f.namespace, err)
	if err == nil || errors.Is(err, ErrLost) {
		f.claims.removeHold(f.scope, secret)
	}
	if err == nil && reply.More() {
		telemetry.RecordHold(ctx, f.namespace, time.Duration(reply.Int())*time.Microsecond)
	}
	return err
}

func (l *Locker) locateHold(id string) (f *fair, secret string, err error) {
	f, err = l.backend.asFair()
	if err != nil {
		return nil, "", err
	}
	secret, err = lease.SecretOf(id, lease.Keys, f.namespace)
	return f, secret, err
}
