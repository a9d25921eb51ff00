package client

import (
	"context"
	"iter"
	"net/http"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
)

// Ready reports whether a server can write to its Redis, and is not shutting down.
func (c *Client) Ready(ctx context.Context) error {
	_, err := fetch[wire.Health](ctx, c, newCall(http.MethodGet, "/readyz"))
	return err
}

// CreateCampaign makes a campaign. The same specification again changes nothing.
func (c *Client) CreateCampaign(ctx context.Context, id string, spec wire.CampaignSpec) (Result[wire.Campaign], error) {
	return write[wire.Campaign](ctx, c, withJSON(newCall(http.MethodPut, "/v1/campaigns/%s", id), spec), nil)
}

// Campaign returns one campaign.
func (c *Client) Campaign(ctx context.Context, id string) (wire.Campaign, error) {
	return fetch[wire.Campaign](ctx, c, newCall(http.MethodGet, "/v1/campaigns/%s", id))
}

// CampaignStatus returns what a shop's page may show of a public campaign.
func (c *Client) CampaignStatus(ctx context.Context, id string) (wire.CampaignStatus, error) {
	return fetch[wire.CampaignStatus](ctx, c, newCall(http.MethodGet, "/v1/campaigns/%s/status", id))
}

// Campaigns walks the campaigns in order of id.
func (c *Client) Campaigns(ctx context.Context) iter.Seq2[wire.Campaign, error] {
	return list[wire.Campaign](ctx, c, func() *call { return newCall(http.MethodGet, "/v1/campaigns") })
}

// IfVersion makes a change to a campaign apply only while it has that Version. Otherwise the error is [ErrStale].
// It is for updating, deleting, and changing the stock. An empty version has no effect.
func IfVersion(version string) Option { return func(c *call) { c.ifMatch = version } }

// UpdateCampaign pauses, resumes or changes a campaign.
func (c *Client) UpdateCampaign(
	ctx context.Context, id string, update wire.CampaignUpdate, options ...Option,
) (wire.Campaign, error) {
	request := withJSON(newCall(http.MethodPatch, "/v1/campaigns/%s", id).once(), update)
	result, err := write[wire.Campaign](ctx, c, request, options)
	return result.Value, err
}

// DeleteCampaign deletes a campaign with its coupons.
func (c *Client) DeleteCampaign(ctx context.Context, id string, options ...Option) error {
	_, err := write[struct{}](ctx, c, newCall(http.MethodDelete, "/v1/campaigns/%s", id).once().long(), options)
	return err
}

// TopUp adds stock.
func (c *Client) TopUp(ctx context.Context, id string, add int64, options ...Option) (Result[wire.Campaign], error) {
	request := withJSON(newCall(http.MethodPost, "/v1/campaigns/%s/stock", id), wire.TopUpRequest{Add: add})
	return write[wire.Campaign](ctx, c, request, options)
}

// RemoveStock takes away stock that remains.
func (c *Client) RemoveStock(
	ctx context.Context, id string, remove int64, options ...Option,
) (Result[wire.Campaign], error) {
	request := withJSON(newCall(http.MethodPost, "/v1/campaigns/%s/stock", id), wire.TopUpRequest{Remove: remove})
	return write[wire.Campaign](ctx, c, request, options)
}

// LockCampaign takes a campaign's lock.
func (c *Client) LockCampaign(
	ctx context.Context, id string, req wire.CampaignLockRequest, options ...Option,
) (Result[wire.Lease], error) {
	request := withJSON(newCall(http.MethodPost, "/v1/campaigns/%s/lock", id).repeatable(), req)
	return write[wire.Lease](ctx, c, request.waiting(time.Duration(req.Wait)), options)
}

// AuditCampaign checks a campaign's counters, records and events against each other.
func (c *Client) AuditCampaign(ctx context.Context, id string) (wire.Audit, error) {
	return fetch[wire.Audit](ctx, c, newCall(http.MethodGet, "/v1/campaigns/%s/audit", id).long())
}

// CampaignHistory walks a campaign's latest administrative events, newest first.
func (c *Client) CampaignHistory(ctx context.Context, id string) iter.Seq2[wire.Event, error] {
	return list[wire.Event](ctx, c, func() *call { return newCall(http.MethodGet, "/v1/campaigns/%s/history", id) })
}
