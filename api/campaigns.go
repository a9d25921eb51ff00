package api

import (
	"cmp"
	"net/http"
	"time"

	"github.com/oapi-codegen/nullable"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/fault"
)

func wireCampaign(c coupon.Campaign) wire.Campaign {
	return wire.Campaign{
		ID: c.ID, State: string(c.State), Codes: string(c.Codes), Public: c.Public, Paused: c.Paused,
		PerUserLimit: max(c.PerUserLimit, 0), OpensAt: c.OpensAt, ClosesAt: c.ClosesAt, ExpiresAt: c.ExpiresAt, CreatedAt: c.CreatedAt,
		Stock: c.Stock, Issued: c.Issued, Remaining: c.Remaining, Pending: c.Pending,
		Redeemed: c.Redeemed, Revoked: c.Revoked, Restocked: c.Restocked, Waiting: c.Waiting,
		Locked: c.Locked, LockOwner: c.LockOwner, AsOf: c.AsOf,
		Refused: wire.Refusals{
			SoldOut: c.Refused.SoldOut, LimitReached: c.Refused.LimitReached, NotOpen: c.Refused.NotOpen,
			Paused: c.Refused.Paused, Closed: c.Refused.Closed, Busy: c.Refused.Busy,
		},
	}
}

// limit translates a given limit: in HTTP 0 means none, and in Go the default.
func (x *exchange) limit(field string, limit *int, unlimited int) *int {
	if limit == nil {
		return nil
	}
	if *limit < 0 {
		x.note(fault.Field(field, "must not be negative; 0 means none"))
	}
	return new(cmp.Or(*limit, unlimited))
}

func valueOr[T any](value *T, absent T) T {
	if value == nil {
		return absent
	}
	return *value
}

func createCampaign(x *exchange) error {
	id, in := x.param("id"), body[wire.CampaignSpec](x)
	spec := coupon.CampaignSpec{
		Stock: valueOr(in.Stock, 0), PerUserLimit: valueOr(x.limit("per_user_limit", in.PerUserLimit, coupon.Unlimited), 0),
		OpensAt: in.OpensAt, ClosesAt: in.ClosesAt, ExpiresAt: in.ExpiresAt, Codes: coupon.CodeSource(in.Codes), Public: in.Public,
	}
	if in.Stock == nil && cmp.Or(spec.Codes, coupon.Generated) == coupon.Generated {
		x.note(fault.Field("stock", `is required, unless codes is "pool"`))
	}
	ctx := x.acting()
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	c, created, err := issuer.CreateCampaign(ctx, id, spec)
	return reply(x, createdOrOK(created), wireCampaign(c), err)
}

func changedTime(given nullable.Nullable[time.Time]) *time.Time {
	if !given.IsSpecified() {
		return nil
	}
	t, _ := given.Get()
	return &t
}

func updateCampaign(x *exchange) error {
	id, in := x.param("id"), body[wire.CampaignUpdate](x)
	update := coupon.CampaignUpdate{
		Paused: in.Paused, Public: in.Public, PerUserLimit: x.limit("per_user_limit", in.PerUserLimit, coupon.Unlimited),
		OpensAt: changedTime(in.OpensAt), ClosesAt: changedTime(in.ClosesAt), ExpiresAt: changedTime(in.ExpiresAt),
	}
	req := coupon.UpdateRequest{Campaign: id, CampaignUpdate: update, IdempotencyKey: x.key()}
	ctx := x.acting()
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	result, err := issuer.Update(ctx, req)
	x.replayed(result.Replayed)
	return reply(x, http.StatusOK, wireCampaign(result.Campaign), err)
}

// named returns the issuer and the campaign's id, for routes with no other input.
func (x *exchange) named() (*coupon.Issuer, string, error) {
	id := x.param("id")
	issuer, err := x.issuer()
	return issuer, id, err
}

func getCampaign(x *exchange) error {
	issuer, id, err := x.named()
	if err != nil {
		return err
	}
	c, err := issuer.Campaign(x, id)
	if err == nil && !x.mayRead(&c) {
		err = fault.New(fault.Forbidden, "the campaign is not public")
	}
	return reply(x, http.StatusOK, wireCampaign(c), err)
}

func deleteCampaign(x *exchange) error {
	req := coupon.DeleteRequest{Campaign: x.param("id"), IdempotencyKey: x.key()}
	ctx := x.acting()
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	result, err := issuer.Delete(ctx, req)
	x.replayed(result.Replayed)
	return x.noContent(err)
}

func auditCampaign(x *exchange) error {
	issuer, id, err := x.named()
	if err != nil {
		return err
	}
	audit, err := issuer.Audit(x, id)
	return reply(x, http.StatusOK, wire.Audit{OK: audit.OK, Checked: audit.Checked, Problems: audit.Problems}, err)
}

func listCampaigns(x *exchange) error {
	q := coupon.CampaignQuery{Cursor: x.query("cursor"), Limit: x.queryInt("limit")}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	list := issuer.Campaigns
	if x.role == shopper {
		list = issuer.PublicCampaigns
	}
	page, err := list(x, q)
	shown := wire.CampaignPage{Next: page.Next}
	for _, c := range page.Items {
		if x.mayRead(&c) {
			shown.Items = append(shown.Items, wireCampaign(c))
		}
	}
	return reply(x, http.StatusOK, shown, err)
}

// mayRead reports whether the caller may see a campaign, and blanks what a shopper may not.
func (x *exchange) mayRead(c *coupon.Campaign) bool {
	if x.role == shopper {
		c.LockOwner = ""
	}
	return x.role != shopper || c.Public
}

func topUp(x *exchange) error {
	req := coupon.TopUpRequest{Campaign: x.param("id"), Add: body[wire.TopUpRequest](x).Add, IdempotencyKey: x.key()}
	ctx := x.acting()
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	result, err := issuer.TopUp(ctx, req)
	x.replayed(result.Replayed)
	return reply(x, http.StatusOK, wireCampaign(result.Campaign), err)
}
