package api

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/oapi-codegen/nullable"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/fault"
)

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
	spec := x.settingsOfSpec(in)
	spec.Stock = valueOr(in.Stock, 0)
	spec.Codes = coupon.CodeSource(in.Codes)
	spec.Waves = in.Waves
	spec.Daily = valueOr(x.daily(in.Daily), coupon.Daily{})
	hasWaves := len(valueOr(in.Waves, nil)) > 0 || in.Daily != nil
	if in.Stock == nil && !hasWaves && cmp.Or(spec.Codes, coupon.Generated) == coupon.Generated {
		x.note(fault.Field("stock", `is required, unless there are waves or codes is "pool"`))
	}
	ctx := x.acting()
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	c, created, err := issuer.CreateCampaign(ctx, id, spec)
	return x.replyCampaign(createdOrOK(created), c, err)
}

// changed returns nil for an absent field, and the zero value for null.
func changed[T any](given nullable.Nullable[T]) *T {
	if !given.IsSpecified() {
		return nil
	}
	value, _ := given.Get()
	return &value
}

func updateCampaign(x *exchange) error {
	id, in := x.param("id"), body[wire.CampaignUpdate](x)
	update := x.settingsOfUpdate(in)
	update.Waves = in.Waves
	update.Daily = x.daily(in.Daily)
	req := coupon.UpdateRequest{Campaign: id, CampaignUpdate: update, IfVersion: x.ifMatch(), IdempotencyKey: x.key()}
	ctx := x.acting()
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	result, err := issuer.UpdateCampaign(ctx, req)
	x.replayed(result.Replayed)
	return x.replyCampaign(http.StatusOK, result.Campaign, err)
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
	read := issuer.Campaign
	if x.role == shopper {
		read = issuer.CampaignSummary // a crowd must not make Redis list a thousand waves
	}
	c, err := read(x, id)
	if x.role == shopper && (errors.Is(err, fault.NotFound) || err == nil && !x.mayRead(&c)) {
		err = errNotPublic
	}
	return x.replyCampaign(http.StatusOK, c, err)
}

func deleteCampaign(x *exchange) error {
	req := coupon.DeleteRequest{Campaign: x.param("id"), IfVersion: x.ifMatch(), IdempotencyKey: x.key()}
	ctx := x.acting()
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	result, err := issuer.DeleteCampaign(ctx, req)
	x.replayed(result.Replayed)
	return x.noContent(err)
}

func auditCampaign(x *exchange) error {
	issuer, id, err := x.named()
	if err != nil {
		return err
	}
	audit, err := issuer.Audit(x, id)
	return reply(x, http.StatusOK, audit, err)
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
			shown.Items = append(shown.Items, c)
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
	in := body[wire.TopUpRequest](x)
	req := coupon.TopUpRequest{
		Campaign: x.param("id"), Add: in.Add, Remove: in.Remove, IfVersion: x.ifMatch(), IdempotencyKey: x.key(),
	}
	ctx := x.acting()
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	result, err := issuer.TopUp(ctx, req)
	x.replayed(result.Replayed)
	return x.replyCampaign(http.StatusOK, result.Campaign, err)
}
