package coupon

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/rawjson"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// CampaignSpec describes a new campaign. A zero time means none.
type CampaignSpec struct {
	// Stock is how many coupons there are. A pool takes none: its stock is its codes.
	// With waves it is their sum, and may be left out.
	Stock int64
	// PerUserLimit is how many one user may get. The default is 1, or none with a PerUserWaveLimit; see [Unlimited].
	PerUserLimit int
	// Requests are taken from OpensAt until just before ClosesAt.
	OpensAt, ClosesAt time.Time
	// ExpiresAt is when the coupons can no longer be redeemed, and the campaign closes.
	ExpiresAt time.Time
	// Codes is [Generated] by default.
	Codes CodeSource
	// Public lets shoppers ask for coupons with their own tokens.
	Public bool
	// OwnerVisible lets shoppers see their own coupons, though the campaign is not public.
	OwnerVisible bool

	// Name and Metadata are shown with each coupon. The name may have 256 bytes.
	Name     string
	Metadata Metadata
	// ValidFor, if set, is how long a coupon lasts from its issue, up to ExpiresAt.
	ValidFor time.Duration
	// ReservationTTL is the default for reservations. Shoppers can reserve only where it is set.
	ReservationTTL time.Duration

	// Waves, or else Daily, divides the stock over time.
	Waves *Waves
	Daily Daily
	// CarryOver gives what a wave leaves to the next.
	CarryOver bool
	// PerUserWaveLimit, if set, is how many one user may get in each wave.
	PerUserWaveLimit int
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
	return cmp.Or(
		check.Range("stock", s.Stock, 0, maxStock),
		checkSettings(&s.PerUserLimit, &s.OpensAt, &s.ClosesAt, &s.ExpiresAt),
		s.promotion().validate(),
	)
}

func (s CampaignSpec) promotion() promotion {
	p := promotion{
		name:         unlessZero(s.Name),
		metadata:     unlessZero(s.Metadata),
		validFor:     unlessZero(s.ValidFor),
		reserveFor:   unlessZero(s.ReservationTTL),
		carryOver:    unlessZero(s.CarryOver),
		ownerVisible: unlessZero(s.OwnerVisible),
		waveLimit:    unlessZero(*storedWaveLimit(&s.PerUserWaveLimit)),
		daily:        unlessZero(s.Daily),
	}
	if len(orZero(s.Waves)) > 0 {
		p.waves = s.Waves
	}
	return p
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
func (i *Issuer) CreateCampaign(
	ctx context.Context, id string, spec CampaignSpec,
) (c Campaign, created bool, err error) {
	ctx, span := i.trace(ctx, "coupon.CreateCampaign", id)
	defer span.End(&err)
	author, err := authorOf(ctx)
	p := spec.promotion()
	waves, wavesErr := p.schedule(spec.OpensAt)
	if err := cmp.Or(err, check.Name("id", id), check.Visible("id", id), spec.validate(), wavesErr); err != nil {
		return Campaign{}, false, err
	}
	if waves != nil && spec.Codes != Pool {
		if spec.Stock != 0 && spec.Stock != totalStock(waves) {
			return Campaign{}, false, fault.Field("stock", "must be left out, or be the waves' sum of %d",
				totalStock(waves))
		}
		spec.Stock = totalStock(waves)
	}
	if p.waveLimit != nil {
		spec.PerUserLimit = cmp.Or(spec.PerUserLimit, Unlimited)
	}
	create := couponscript.Create{
		Name: id, Pool: spec.Codes == Pool, Public: spec.Public, Limit: storedLimit(spec.PerUserLimit),
		OpensAt: spec.OpensAt, ClosesAt: spec.ClosesAt, ExpiresAt: spec.ExpiresAt, Stock: spec.Stock, Author: author,
		Promotion: p.args(waves),
	}
	settings := []string{
		codec.Bool(create.Pool), codec.Bool(create.Public), codec.Int(create.Limit),
		codec.Time(create.OpensAt), codec.Time(create.ClosesAt), codec.Time(create.ExpiresAt), codec.Int(create.Stock),
	}
	send := func(identity []string) (changeReply, error) {
		create.Spec = digest.Of(slices.Concat(settings, identity)...)
		return i.sendChange(ctx, weighed(create.Step(), waves))
	}
	result, err := p.sendIdentified(fault.Conflict, send)
	if errors.Is(err, fault.Conflict) && spec.Metadata != "" {
		// A campaign of format 2 has the digest of its metadata in the order in which that is stored.
		stored, _ := i.CampaignSummary(ctx, id) // if this fails, the conflict stands
		if rawjson.Canonical([]byte(stored.Metadata)) == rawjson.Canonical([]byte(spec.Metadata)) {
			p.metadata = &stored.Metadata
			result, err = p.sendIdentified(fault.Conflict, send)
		}
	}
	return result.Campaign, err == nil && !result.Replayed, err
}

// CampaignUpdate lists the settings to change; nil keeps one. A zero time, duration or text clears it.
type CampaignUpdate struct {
	Paused, Public, OwnerVisible *bool
	PerUserLimit                 *int
	OpensAt, ClosesAt, ExpiresAt *time.Time

	Name     *string
	Metadata *Metadata
	// ValidFor applies to the coupons that are issued from now on.
	ValidFor *time.Duration
	// ReservationTTL applies to the requests that are made from now on.
	ReservationTTL *time.Duration

	// Waves replaces the whole list, and must repeat unchanged those that have opened.
	// A campaign that has issued without waves cannot be given any.
	Waves *Waves
	// Daily replaces the waves that have not opened. Its Days count those that have, from its From on.
	Daily *Daily
	// CarryOver cannot be turned off once a wave has opened.
	CarryOver *bool
	// PerUserWaveLimit is none if it is 0.
	PerUserWaveLimit *int
}

func (u CampaignUpdate) promotion() promotion {
	return promotion{
		name:         u.Name,
		metadata:     u.Metadata,
		validFor:     u.ValidFor,
		reserveFor:   u.ReservationTTL,
		carryOver:    u.CarryOver,
		ownerVisible: u.OwnerVisible,
		waveLimit:    storedWaveLimit(u.PerUserWaveLimit),
		waves:        u.Waves,
		daily:        u.Daily,
	}
}

// UpdateCampaign changes settings. Requests already in line were judged on
// arrival, so pausing or closing does not turn them away.
func (i *Issuer) UpdateCampaign(ctx context.Context, id string, u CampaignUpdate) (campaign Campaign, err error) {
	ctx, span := i.trace(ctx, "coupon.UpdateCampaign", id)
	defer span.End(&err)
	result, err := i.Update(ctx, UpdateRequest{Campaign: id, CampaignUpdate: u})
	return result.Campaign, err
}

// UpdateRequest changes a campaign's settings.
type UpdateRequest struct {
	Campaign string
	CampaignUpdate
	// IfVersion, if set, is the [model.Campaign.Version] that the change was decided on.
	// If the campaign has another by now, nothing changes and the error is [ErrStale].
	IfVersion      string
	IdempotencyKey string
}

// Update is [Issuer.UpdateCampaign] with an idempotency key, so that a repeat cannot undo a later change.
func (i *Issuer) Update(ctx context.Context, req UpdateRequest) (result CampaignResult, err error) {
	ctx, span := i.trace(ctx, "coupon.Update", req.Campaign)
	defer span.End(&err)
	author, err := checkChange(ctx, req.Campaign, req.IdempotencyKey)
	p := req.promotion()
	settingsErr := checkSettings(req.PerUserLimit, req.OpensAt, req.ClosesAt, req.ExpiresAt)
	waves, wavesErr := p.schedule(time.Time{})
	if err := cmp.Or(err, checkVersion(req.IfVersion), settingsErr, p.validate(), wavesErr); err != nil {
		return CampaignResult{}, err
	}
	update := couponscript.Update{
		Name: req.Campaign, Paused: req.Paused, Public: req.Public,
		OpensAt: req.OpensAt, ClosesAt: req.ClosesAt, ExpiresAt: req.ExpiresAt,
		IfVersion: req.IfVersion, Author: author,
	}
	if req.PerUserLimit != nil {
		update.Limit = new(storedLimit(*req.PerUserLimit))
	}
	settings := []string{
		codec.Nullable(update.Paused, codec.Bool),
		codec.Nullable(update.Public, codec.Bool),
		codec.Nullable(update.Limit, codec.Int),
		codec.Nullable(update.OpensAt, codec.Time),
		codec.Nullable(update.ClosesAt, codec.Time),
		codec.Nullable(update.ExpiresAt, codec.Time),
	}
	var planErr error
	if req.Daily != nil {
		waves, planErr = i.planDaily(ctx, req)
	}
	update.Promotion = p.args(waves)
	reply, err := p.sendIdentified(fault.KeyReused, func(identity []string) (changeReply, error) {
		path := []string{"update", req.Campaign}
		update.Receipt = digest.Receipt(req.IdempotencyKey, path, slices.Concat(settings, identity)...)
		if planErr != nil {
			return i.replayOr(ctx, update.Receipt, planErr)
		}
		return i.sendChange(ctx, weighed(update.Step(), waves))
	})
	if req.ExpiresAt != nil && reply.isDue {
		i.shortenReservations(ctx, req.Campaign)
	}
	return reply.CampaignResult, err
}

// replayOr answers a change that cannot be made now. It may be a repeat of one that was made while it could.
func (i *Issuer) replayOr(ctx context.Context, receipt string, refusal error) (changeReply, error) {
	if receipt == "" {
		return changeReply{}, refusal
	}
	reply, err := i.scope.Do(ctx, corescript.Recall{Receipt: receipt}.Step())
	if err != nil || !reply.Replayed() {
		return changeReply{}, cmp.Or(err, refusal)
	}
	return readChange(reply), nil
}
