package coupon

import (
	"cmp"
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/store"
)

const (
	maxStock        = 1_000_000_000_000 // far inside the 14 digits that Lua prints exactly
	maxPerUserLimit = 1_000_000_000
	reapChunk       = 256
	maxCampaignPage = 250 // a campaign is many times a coupon's work to read
)

// CampaignSpec describes a new campaign. A zero time means none.
type CampaignSpec struct {
	// Stock is how many coupons there are. A pool takes none: its stock is its codes.
	Stock int64
	// PerUserLimit is how many one user may get. The default is 1; see [Unlimited].
	PerUserLimit int
	// Requests are taken from OpensAt until just before ClosesAt.
	OpensAt, ClosesAt time.Time
	// ExpiresAt is when the coupons can no longer be redeemed.
	ExpiresAt time.Time
	// Codes is [Generated] by default.
	Codes CodeSource
	// Public lets shoppers ask for coupons with their own tokens.
	Public bool
}

func (s CampaignSpec) validate() error {
	switch {
	case s.Codes != "" && s.Codes != Generated && s.Codes != Pool:
		return fault.Field("codes", "must be %q or %q", Generated, Pool)
	case s.Codes == Pool && s.Stock != 0:
		return fault.Field("stock", "does not apply: a pool's stock is its codes")
	case !s.ClosesAt.IsZero() && s.ClosesAt.UnixMilli() <= s.OpensAt.UnixMilli():
		return fault.Field("closes_at", "must be after opens_at")
	}
	return cmp.Or(check.Range("stock", s.Stock, 0, maxStock), checkSettings(&s.PerUserLimit, &s.OpensAt, &s.ClosesAt, &s.ExpiresAt))
}

func checkSettings(limit *int, opens, closes, expires *time.Time) error {
	if limit != nil && *limit != Unlimited {
		if err := check.Range("per_user_limit", *limit, 0, maxPerUserLimit); err != nil {
			return err
		}
	}
	return cmp.Or(checkTime("opens_at", opens), checkTime("closes_at", closes), checkTime("expires_at", expires))
}

func checkTime(field string, t *time.Time) error {
	if t == nil {
		return nil
	}
	return check.Time(field, *t)
}

// storedLimit turns the default into 1, and no limit into 0.
func storedLimit(limit int) int64 { return int64(max(cmp.Or(limit, 1), 0)) }

// CreateCampaign makes a campaign and reports whether it is new. The same
// specification again changes nothing; a different one is store.ErrConflict.
func (i *Issuer) CreateCampaign(ctx context.Context, id string, spec CampaignSpec) (c Campaign, created bool, err error) {
	author, err := authorOf(ctx)
	if err := cmp.Or(err, check.Name("id", id), check.Visible("id", id), spec.validate()); err != nil {
		return Campaign{}, false, err
	}
	create := couponscript.Create{
		Name: id, Pool: spec.Codes == Pool, Public: spec.Public, Limit: storedLimit(spec.PerUserLimit),
		OpensAt: spec.OpensAt, ClosesAt: spec.ClosesAt, ExpiresAt: spec.ExpiresAt, Stock: spec.Stock, Author: author,
	}
	// The digest is stored, so a later setting may join it only when it is set.
	create.Spec = digest.Of(
		codec.Bool(create.Pool), codec.Bool(create.Public), codec.Int(create.Limit),
		codec.Time(create.OpensAt), codec.Time(create.ClosesAt), codec.Time(create.ExpiresAt), codec.Int(create.Stock),
	)
	result, err := i.change(ctx, create.Step())
	return result.Campaign, err == nil && !result.Replayed, err
}

// CampaignResult is a campaign after a change.
type CampaignResult struct {
	Campaign Campaign
	Replayed bool
}

// checkChange checks what every request to change a campaign has, and returns its author.
func checkChange(ctx context.Context, campaign, key string) (author string, err error) {
	author, err = authorOf(ctx)
	return author, cmp.Or(check.Name("id", campaign), check.IdempotencyKey(key), err)
}

func (i *Issuer) change(ctx context.Context, step codec.Step) (CampaignResult, error) {
	reply, err := i.scope.Do(ctx, step)
	if err != nil {
		return CampaignResult{}, err
	}
	return CampaignResult{readCampaign(reply.Part()), reply.Replayed()}, nil
}

// CampaignUpdate lists the settings to change; nil keeps one. A zero time clears it.
type CampaignUpdate struct {
	Paused, Public               *bool
	PerUserLimit                 *int
	OpensAt, ClosesAt, ExpiresAt *time.Time
}

// UpdateCampaign changes settings. Requests already in line were judged on
// arrival, so pausing or closing does not turn them away.
func (i *Issuer) UpdateCampaign(ctx context.Context, id string, u CampaignUpdate) (Campaign, error) {
	result, err := i.Update(ctx, UpdateRequest{Campaign: id, CampaignUpdate: u})
	return result.Campaign, err
}

// UpdateRequest changes a campaign's settings.
type UpdateRequest struct {
	Campaign string
	CampaignUpdate
	IdempotencyKey string
}

// Update is [Issuer.UpdateCampaign] with an idempotency key, so that a repeat cannot undo a later change.
func (i *Issuer) Update(ctx context.Context, req UpdateRequest) (CampaignResult, error) {
	author, err := checkChange(ctx, req.Campaign, req.IdempotencyKey)
	if err := cmp.Or(err, checkSettings(req.PerUserLimit, req.OpensAt, req.ClosesAt, req.ExpiresAt)); err != nil {
		return CampaignResult{}, err
	}
	update := couponscript.Update{
		Name: req.Campaign, Paused: req.Paused, Public: req.Public,
		OpensAt: req.OpensAt, ClosesAt: req.ClosesAt, ExpiresAt: req.ExpiresAt, Author: author,
	}
	if req.PerUserLimit != nil {
		update.Limit = new(storedLimit(*req.PerUserLimit))
	}
	update.Receipt = digest.Receipt(req.IdempotencyKey, []string{"update", req.Campaign},
		codec.Nullable(update.Paused, codec.Bool),
		codec.Nullable(update.Public, codec.Bool),
		codec.Nullable(update.Limit, codec.Int),
		codec.Nullable(update.OpensAt, codec.Time),
		codec.Nullable(update.ClosesAt, codec.Time),
		codec.Nullable(update.ExpiresAt, codec.Time),
	)
	return i.change(ctx, update.Step())
}

// TopUpRequest adds stock to a campaign with generated codes.
type TopUpRequest struct {
	Campaign       string
	Add            int64
	IdempotencyKey string
}

// TopUp adds stock, which is on offer at once in every process.
func (i *Issuer) TopUp(ctx context.Context, req TopUpRequest) (CampaignResult, error) {
	author, err := checkChange(ctx, req.Campaign, req.IdempotencyKey)
	if err := cmp.Or(err, check.Range("add", req.Add, 1, maxStock)); err != nil {
		return CampaignResult{}, err
	}
	receipt := digest.Receipt(req.IdempotencyKey, []string{"topup"}, codec.Int(req.Add))
	topUp := couponscript.Topup{Name: req.Campaign, Add: req.Add, MaxStock: maxStock, Receipt: receipt, Author: author}
	return i.change(ctx, topUp.Step())
}

// DeleteCampaign ends a campaign with its coupons; its events stay. It then
// frees their memory in chunks. If ctx ends first, any server finishes that, as do later writes.
func (i *Issuer) DeleteCampaign(ctx context.Context, id string) error {
	_, err := i.Delete(ctx, DeleteRequest{Campaign: id})
	return err
}

// DeleteRequest ends a campaign.
type DeleteRequest struct {
	Campaign       string
	IdempotencyKey string
}

// Delete is [Issuer.DeleteCampaign] with an idempotency key, so that a repeat cannot delete
// a new campaign of the same id. It returns the campaign as it was.
func (i *Issuer) Delete(ctx context.Context, req DeleteRequest) (CampaignResult, error) {
	author, err := checkChange(ctx, req.Campaign, req.IdempotencyKey)
	if err != nil {
		return CampaignResult{}, err
	}
	receipt := digest.Receipt(req.IdempotencyKey, []string{"delete", req.Campaign})
	result, err := i.change(ctx, couponscript.Delete{Name: req.Campaign, Receipt: receipt, Author: author}.Step())
	for more := err == nil; more; {
		reply, _ := i.scope.Do(ctx, couponscript.Reap{Limit: reapChunk}.Step())
		more = reply.Kind == codec.Again
	}
	return result, err
}

// Campaign returns one campaign.
func (i *Issuer) Campaign(ctx context.Context, id string) (Campaign, error) {
	s, err := i.snapshot(ctx, id)
	return s.Campaign, err
}

// snapshot is a campaign together with the state of the feed at the same moment.
type snapshot struct {
	Campaign
	lastEvent, trimmed int64
}

func (i *Issuer) snapshot(ctx context.Context, id string) (snapshot, error) {
	if err := check.Name("id", id); err != nil {
		return snapshot{}, err
	}
	reply, err := i.scope.Read(ctx, couponscript.Campaign{Name: id}.Step())
	if err != nil {
		return snapshot{}, err
	}
	c := readCampaign(reply.Part())
	kept := couponscript.ReadFeedView(reply.Part())
	return snapshot{Campaign: c, lastEvent: kept.Last, trimmed: kept.After}, nil
}

// CampaignQuery selects a page of campaigns.
type CampaignQuery struct {
	Cursor string
	Limit  int // 100 by default, 1,000 at most
}

// Campaigns lists campaigns in bytewise order of id.
func (i *Issuer) Campaigns(ctx context.Context, q CampaignQuery) (store.Page[Campaign], error) {
	limit, err := check.Limit(q.Limit)
	if err := cmp.Or(err, check.Optional("cursor", q.Cursor, check.MaxNameBytes)); err != nil {
		return store.Page[Campaign]{}, err
	}
	read := couponscript.Campaigns{After: q.Cursor, Limit: int64(min(limit, maxCampaignPage))}
	items, next, err := engine.ReadPage(ctx, i.scope, readCampaign, read.Step())
	return store.Page[Campaign]{Items: items, Next: next}, err
}
