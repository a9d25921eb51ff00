package api

import (
	"cmp"
	"net/http"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/lease"
)

func wireHold(h coupon.Hold) wire.Lease {
	return wire.Lease{ID: h.ID, Tokens: map[string]int64{h.Campaign: h.Token}, TTL: wire.Duration(h.TTL)}
}

func lockCampaign(x *exchange) error {
	in := body[wire.CampaignLockRequest](x)
	req := coupon.LockRequest{
		Campaign: x.param("id"), TTL: x.ttl(in.TTL), Wait: cmp.Or(x.wait(in.Wait), coupon.NoWait), Owner: in.Owner, IdempotencyKey: x.key(),
	}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	hold, err := issuer.Lock(x.ctx, req)
	x.replayed(hold.Replayed)
	return reply(x, http.StatusCreated, wireHold(hold), err)
}

// holder returns the issuer that the lease's id points to.
func (x *exchange) holder() (*coupon.Issuer, string, error) {
	id, err := lease.ParseID("id", x.param("id"))
	if err != nil {
		return nil, "", err
	}
	issuer, err := coupon.New(x.server.store, coupon.Config{Namespace: id.Namespace})
	return issuer, id.String(), err
}

func renewLease(x *exchange) error {
	issuer, id, err := x.holder()
	if err != nil {
		return err
	}
	hold, err := issuer.Renew(x.ctx, id)
	return reply(x, http.StatusOK, wireHold(hold), err)
}

func releaseLease(x *exchange) error {
	issuer, id, err := x.holder()
	if err != nil {
		return err
	}
	return x.noContent(issuer.Release(x.ctx, id))
}
