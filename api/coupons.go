package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/store"
)

func (x *exchange) waitInLine(given *wire.Duration) time.Duration {
	return cmp.Or(x.wait(valueOr(given, wire.DefaultIssueWait)), coupon.NoWait)
}

// issuerFor is issuer for a request on a user's behalf. A shopper has met the limits for a user already.
func (x *exchange) issuerFor(user string) (*coupon.Issuer, error) {
	issuer, err := x.issuer()
	if err == nil && x.role != shopper && user != "" && len(user) <= check.MaxTextBytes {
		err = x.pass.admitUser(user)
	}
	return issuer, err
}

func issue(x *exchange) error {
	in := body[wire.IssueRequest](x)
	req := coupon.Request{
		User: x.ownUser(in.User), PublicOnly: x.role == shopper, Campaigns: in.Campaigns, IdempotencyKey: x.key(),
		Wait: x.waitInLine(in.Wait),
	}
	if named := x.queries("campaign"); len(named) > 0 {
		if req.Campaigns = named; len(in.Campaigns) > 0 {
			x.note(fault.Field("campaigns", "must be in the body or the query, not both"))
		}
	}
	issuer, err := x.issuerFor(req.User)
	if err != nil {
		return err
	}
	grant, err := issuer.Issue(x, req)
	if err == nil {
		x.server.metrics.noteIssue(x.query("namespace"))
	}
	x.replayed(grant.Replayed)
	return reply(x, http.StatusCreated, wire.Grant{Coupons: grant.Coupons}, err)
}

func getPosition(x *exchange) error {
	q := coupon.PositionQuery{User: x.ownUser(x.query("user")), IdempotencyKey: x.key(), PublicOnly: x.role == shopper}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	position, err := issuer.Position(x, q)
	return reply(x, http.StatusOK, wire.Position{Position: position}, err)
}

func getCoupon(x *exchange) error {
	code := x.param("code")
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	c, err := issuer.Coupon(x, code)
	if x.role == shopper {
		var campaign coupon.Campaign
		if err == nil && c.User == x.name && c.State != coupon.Pending {
			campaign, err = issuer.CampaignSummary(x, c.Campaign)
		}
		// Another's code, or a pending one, looks like none at all, so that codes cannot be probed for.
		if !campaign.Public && !campaign.OwnerVisible && (err == nil || errors.Is(err, store.ErrNotFound)) {
			err = fault.NotFound
		}
	}
	return reply(x, http.StatusOK, c, err)
}

func listUserCoupons(x *exchange) error {
	q := coupon.UserQuery{
		User:       x.ownUser(x.query("user")),
		PublicOnly: x.role == shopper,
		State:      coupon.State(x.query("state")),
		Cursor:     x.query("cursor"),
		Limit:      x.queryInt("limit"),
	}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	page, err := issuer.UserCoupons(x, q)
	return reply(x, http.StatusOK, page, err)
}

func listCoupons(x *exchange) error {
	q := coupon.Query{
		Campaign: x.param("id"), State: coupon.State(x.query("state")),
		Cursor: x.query("cursor"), Limit: x.queryInt("limit"),
	}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	req := coupon.ExportRequest{Campaign: q.Campaign, State: q.State, Format: x.query("format")}
	if req.Format != "" {
		return x.export(q.Campaign, req.Format, func(w io.Writer) (int64, error) {
			return issuer.ExportCoupons(x, w, req)
		})
	}
	page, err := issuer.Coupons(x, q)
	return reply(x, http.StatusOK, page, err)
}

func (x *exchange) couponResult(result coupon.Result, err error) error {
	x.replayed(result.Replayed)
	return reply(x, http.StatusOK, result.Coupon, err)
}

func redeem(
	verb func(*coupon.Issuer, context.Context, coupon.RedeemRequest) (coupon.Result, error),
) func(*exchange) error {
	return func(x *exchange) error {
		in := body[wire.RedeemRequest](x)
		req := coupon.RedeemRequest{Code: x.param("code"), Order: in.Order, User: in.User, IdempotencyKey: x.key()}
		ctx := x.acting()
		issuer, err := x.issuer()
		if err != nil {
			return err
		}
		return x.couponResult(verb(issuer, ctx, req))
	}
}

func revoke(x *exchange) error {
	in := body[wire.RevokeRequest](x)
	req := coupon.RevokeRequest{
		Code: x.param("code"), Restock: in.Restock, RestoreLimit: in.RestoreLimit, IdempotencyKey: x.key(),
	}
	ctx := x.acting()
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	return x.couponResult(issuer.Revoke(ctx, req))
}
