package coupon

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/telemetry"
)

// LockRequest asks for a campaign's lock.
type LockRequest struct {
	Campaign string
	// TTL is how long the lock lasts after each renewal. The default is [Config.TTL].
	TTL time.Duration
	// Wait bounds the time in line, as does the context. The default is 24 hours; see [NoWait].
	Wait time.Duration
	// Owner is a label for operators.
	Owner          string
	IdempotencyKey string
}

// Hold is a campaign's lock. Nothing renews it but [Issuer.Renew].
type Hold struct {
	// ID is a secret that renews or releases the hold, from any process.
	ID       string
	Campaign string
	// Token is a fencing token: it rises with every hold on the campaign.
	Token int64
	// TTL is the time left.
	TTL      time.Duration
	Replayed bool
}

// Lock takes a campaign's lock, in the same line as requests for its coupons.
// Until the hold ends, those requests wait in arrival order.
func (i *Issuer) Lock(ctx context.Context, req LockRequest) (hold Hold, err error) {
	ctx, span := i.trace(ctx, "coupon.Lock", req.Campaign)
	defer span.End(&err)
	ttl := cmp.Or(req.TTL, i.ttl)
	maxWait, err := maxWaitOf(req.Wait)
	if err := cmp.Or(check.Name("id", req.Campaign), check.TTL(ttl), err, lease.OutsideCampaigns(ctx),
		check.Optional("owner", req.Owner, check.MaxTextBytes), check.IdempotencyKey(req.IdempotencyKey)); err != nil {
		return Hold{}, err
	}
	secret := lease.NewSecret()
	receipt := digest.Receipt(req.IdempotencyKey, []string{"lock"}, codec.Duration(ttl), req.Owner)
	receipt = digest.Brief(ctx, receipt, ttl)
	step := func(ask engine.Ask) codec.Step {
		return couponscript.Lock{
			Phase: ask.Phase, Wait: ask.Wait, Number: ask.Number,
			Name: req.Campaign, Secret: secret, TTL: ttl, Owner: req.Owner, Receipt: receipt,
		}.Step()
	}
	waiter := engine.Waiter{ID: secret, Key: placeKey(receipt, req.Campaign), MaxWait: maxWait, TTL: ttl, Step: step}
	reply, _, err := i.scope.Await(ctx, waiter)
	if err != nil {
		return Hold{}, err
	}
	hold = i.readHold(reply.Part())
	hold.Campaign, hold.Replayed = req.Campaign, reply.Replayed()
	return hold, nil
}

// placeKey is the function of that name in lua/coupon/steps/lock.lua.
func placeKey(receipt, campaign string) string {
	if receipt == "" {
		return ""
	}
	keyDigest, _, _ := strings.Cut(receipt, codec.FieldSeparator)
	return keyDigest + campaign
}

func (i *Issuer) readHold(f codec.Fields) Hold {
	v := couponscript.ReadHoldView(f)
	id := lease.ID{Kind: lease.Campaign, Namespace: i.scope.Name(), Secret: v.Secret}
	return Hold{ID: id.String(), Token: v.Token, TTL: v.Left}
}

// Renew makes a hold last until its TTL from now, and never shortens it. One that has ended gives [ErrLost].
func (i *Issuer) Renew(ctx context.Context, id string) (hold Hold, err error) {
	ctx, span := i.trace(ctx, "coupon.Renew")
	defer span.End(&err)
	secret, err := lease.SecretOf(id, lease.Campaign, i.scope.Name())
	if err != nil {
		return Hold{}, err
	}
	reply, err := i.scope.Do(ctx, couponscript.Renew{Secret: secret}.Step())
	telemetry.CountIfLost(ctx, telemetry.Coupon, i.scope.Name(), err)
	if err != nil {
		return Hold{}, err
	}
	hold = i.readHold(reply.Part())
	hold.Campaign = reply.Text()
	return hold, nil
}

// Release ends a hold and serves the line behind it. One that had lapsed gives [ErrLost].
func (i *Issuer) Release(ctx context.Context, id string) (err error) {
	ctx, span := i.trace(ctx, "coupon.Release")
	defer span.End(&err)
	secret, err := lease.SecretOf(id, lease.Campaign, i.scope.Name())
	if err != nil {
		return err
	}
	_, err = i.scope.Do(context.WithoutCancel(ctx), couponscript.Unlock{Secret: secret}.Step())
	telemetry.CountIfLost(ctx, telemetry.Coupon, i.scope.Name(), err)
	return err
}
