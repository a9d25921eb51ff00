package coupon

import (
	"cmp"
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// wavesPerWeight lets a batch hold one step with the most waves.
const wavesPerWeight = 8

// UpdateRequest changes a campaign's settings.
type UpdateRequest struct {
	Campaign string
	CampaignUpdate
	// IfVersion, if set, is the [model.Campaign.Version] that the change was decided on.
	// If the campaign has another by now, nothing changes and the error is [ErrStale].
	IfVersion string
	// IdempotencyKey keeps a repeat from undoing a later change.
	IdempotencyKey string
}

// UpdateCampaign changes settings. Requests already in line were judged on
// arrival, so pausing or closing does not turn them away.
func (i *Issuer) UpdateCampaign(ctx context.Context, req UpdateRequest) (result CampaignResult, err error) {
	ctx, span := i.trace(ctx, "coupon.UpdateCampaign", req.Campaign)
	defer span.End(&err)
	author, err := checkChange(ctx, req.Campaign, req.IdempotencyKey)
	waves, wavesErr := req.schedule(time.Time{})
	if err := cmp.Or(err, checkVersion(req.IfVersion), req.validate(), wavesErr); err != nil {
		return CampaignResult{}, err
	}

	update := couponscript.Update{Name: req.Campaign, IfVersion: req.IfVersion, Author: author}
	update.Receipt, update.SortedReceipt = req.receipts()
	if req.Daily != nil {
		waves, err = i.planDaily(ctx, req)
	}
	var reply changeReply
	if err != nil {
		reply, err = i.replayOr(ctx, err, update.SortedReceipt, update.Receipt)
	} else {
		update.Settings = req.args(waves)
		reply, err = i.sendChange(ctx, weighed(update.Step(), waves))
	}
	if req.ExpiresAt != nil && reply.isDue {
		i.shortenReservations(ctx, req.Campaign)
	}
	return reply.CampaignResult, err
}

// replayOr answers a change that cannot be made now. It may be a repeat of one that was made while it could.
func (i *Issuer) replayOr(ctx context.Context, refusal error, receipts ...string) (changeReply, error) {
	for _, receipt := range receipts {
		if receipt == "" {
			continue
		}
		reply, err := i.scope.Do(ctx, corescript.Recall{Receipt: receipt}.Step())
		if err != nil {
			return changeReply{}, err
		}
		if reply.Replayed() {
			return readChange(reply), nil
		}
	}
	return changeReply{}, refusal
}

// schedule returns the waves that are given in either way, or none. Daily ones start no earlier than a time.
func (u CampaignUpdate) schedule(earliest time.Time) (Waves, error) {
	switch {
	case u.Waves != nil && u.Daily != nil:
		return nil, fault.Field("daily", "and waves cannot both be given")
	case u.Waves != nil:
		return *u.Waves, checkWaves("waves", *u.Waves)
	case u.Daily == nil:
		return nil, nil
	}
	daily := *u.Daily
	if daily.From.IsZero() && earliest.After(time.Now()) {
		daily.From = earliest
	}
	waves, err := daily.Waves()
	if err != nil {
		return nil, err
	}
	return waves, checkWaves("daily", waves)
}

// args returns the arguments of lua/coupon/campaign/settings.lua. The waves are all that the campaign is to have.
func (u CampaignUpdate) args(waves Waves) couponscript.SettingsArgs {
	args := u.settingsArgs()
	args.Waves = encodeWaves(waves)
	args.Daily = u.Daily != nil
	args.MaxWaves = maxWaves
	args.MaxStock = maxStock
	return args
}

func weighed(step codec.Step, waves Waves) codec.Step {
	return step.WithWeight(min(step.Weight+len(waves)/wavesPerWeight, codec.BatchWeight))
}
