package api

import (
	"cmp"
	"net/http"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/lock"
)

func wireHold(h coupon.Hold) wire.Lease {
	return wire.Lease{ID: h.ID, Tokens: map[string]int64{h.Campaign: h.Token}, TTL: wire.Duration(h.TTL)}
}

func lockCampaign(x *exchange) error {
	in := body[wire.CampaignLockRequest](x)
	req := coupon.LockRequest{
		Campaign: x.param("id"), TTL: x.ttl(in.TTL), Wait: cmp.Or(x.wait(in.Wait), coupon.NoWait),
		Owner: in.Owner, IdempotencyKey: x.key(),
	}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	hold, err := issuer.Lock(x, req)
	x.replayed(hold.Replayed)
	return reply(x, http.StatusCreated, wireHold(hold), err)
}

func wireLease(h lock.Hold) wire.Lease {
	return wire.Lease{ID: h.ID, Tokens: h.Tokens, TTL: wire.Duration(h.TTL)}
}

// locker returns the locker of ?namespace=, or the first error of any reader.
func (x *exchange) locker() (*lock.Locker, error) {
	locker, err := lock.New(x.store(), lock.Config{Namespace: x.query("namespace"), Owner: x.origin().String()})
	return locker, cmp.Or(x.err, err)
}

func acquireLease(x *exchange) error {
	in := body[wire.LeaseRequest](x)
	req := lock.HoldRequest{
		Keys: in.Keys, Shared: in.Shared, MaxHold: time.Duration(in.MaxHold), MinHold: time.Duration(in.MinHold),
		TTL: x.ttl(in.TTL), Wait: x.wait(in.Wait), Owner: in.Owner, Parent: in.Parent, IdempotencyKey: x.key(),
	}
	for _, p := range in.Permits {
		req.Permits = append(req.Permits, lock.Permit{Key: p.Key, Weight: p.Weight, Limit: p.Limit})
	}
	if parent, err := lease.ParseID("parent", in.Parent); err == nil {
		x.note(x.checkNamespace(parent.Namespace))
	}
	locker, err := x.locker()
	if err != nil {
		return err
	}
	hold, err := locker.Lock(x, req)
	x.replayed(hold.Replayed)
	return reply(x, http.StatusCreated, wireLease(hold), err)
}

// keeper returns the locker or the issuer that a lease's id points to.
func (x *exchange) keeper(text string) (locker *lock.Locker, issuer *coupon.Issuer, err error) {
	id, err := lease.ParseID("id", text)
	if err != nil {
		return nil, nil, err
	}
	if err := x.checkNamespace(id.Namespace); err != nil {
		return nil, nil, err
	}
	if id.Kind == lease.Campaign {
		issuer, err = coupon.New(x.store(), coupon.Config{Namespace: id.Namespace})
		return nil, issuer, cmp.Or(x.require(admin), err)
	}
	locker, err = lock.New(x.store(), lock.Config{Namespace: id.Namespace})
	return locker, nil, err
}

func renewLease(x *exchange) error {
	id := x.param("id")
	locker, issuer, err := x.keeper(id)
	if err != nil {
		return err
	}
	if issuer != nil {
		hold, err := issuer.Renew(x, id)
		return reply(x, http.StatusOK, wireHold(hold), err)
	}
	hold, err := locker.Renew(x, id)
	return reply(x, http.StatusOK, wireLease(hold), err)
}

func releaseLease(x *exchange) error {
	id := x.param("id")
	locker, issuer, err := x.keeper(id)
	if err != nil {
		return err
	}
	if issuer != nil {
		return x.noContent(issuer.Release(x, id))
	}
	return x.noContent(locker.Release(x, id))
}

func breakLock(x *exchange) error {
	in := body[wire.BreakRequest](x)
	req := lock.BreakRequest{Key: in.Key, Token: in.Token, Force: in.Force, IdempotencyKey: x.key()}
	locker, err := x.locker()
	if err != nil {
		return err
	}
	result, err := locker.Break(x, req)
	x.replayed(result.Replayed)
	return reply(x, http.StatusOK, wire.Break{Within: wire.Duration(result.Within), Warning: result.Warning}, err)
}

func getLock(x *exchange) error {
	key := x.query("key")
	locker, err := x.locker()
	if err != nil {
		return err
	}
	status, err := locker.Inspect(x, key)
	return reply(x, http.StatusOK, status, err)
}

func listLocks(x *exchange) error {
	q := lock.HeldQuery{Cursor: x.query("cursor"), Limit: x.queryInt("limit")}
	locker, err := x.locker()
	if err != nil {
		return err
	}
	page, err := locker.Held(x, q)
	return reply(x, http.StatusOK, page, err)
}
