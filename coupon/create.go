package coupon

import (
	"cmp"
	"context"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// CreateCampaign makes a campaign and reports whether it is new. The same
// specification again changes nothing; a different one is store.ErrConflict.
func (i *Issuer) CreateCampaign(
	ctx context.Context, id string, spec CampaignSpec,
) (c Campaign, created bool, err error) {
	ctx, span := i.trace(ctx, "coupon.CreateCampaign", id)
	defer span.End(&err)
	author, err := authorOf(ctx)
	update := spec.asUpdate()
	waves, wavesErr := update.schedule(spec.OpensAt)
	err = cmp.Or(err, check.Name("id", id), check.Visible("id", id), spec.validate(), update.validate(), wavesErr)
	if err != nil {
		return Campaign{}, false, err
	}
	stock, err := spec.stockWith(waves)
	if err != nil {
		return Campaign{}, false, err
	}

	create := couponscript.Create{
		Name: id, Pool: spec.Codes == Pool, Stock: stock, Author: author, Settings: update.args(waves),
	}
	create.Digests = creationDigests(create, update)
	result, err := i.change(ctx, weighed(create.Step(), waves))
	return result.Campaign, err == nil && !result.Replayed, err
}

// asUpdate returns the update that turns a blank campaign into this one.
func (s CampaignSpec) asUpdate() CampaignUpdate {
	update := s.givenSettings()
	if update.PerUserWaveLimit != nil && s.PerUserLimit == 0 {
		update.PerUserLimit = new(Unlimited)
	}
	if len(orZero(s.Waves)) > 0 {
		update.Waves = s.Waves
	}
	update.Daily = unlessZero(s.Daily)
	return update
}

// validate checks what [CampaignUpdate.validate] does not.
func (s CampaignSpec) validate() error {
	switch {
	case s.Codes != "" && s.Codes != Generated && s.Codes != Pool:
		return fault.Field("codes", "must be %q or %q", Generated, Pool)
	case s.Codes == Pool && s.Stock != 0:
		return fault.Field("stock", "does not apply: a pool's stock is its codes")
	case !s.ClosesAt.IsZero() && s.ClosesAt.UnixMilli() <= s.OpensAt.UnixMilli():
		return fault.Field("closes_at", "must be after opens_at")
	}
	return check.Range("stock", s.Stock, 0, maxStock)
}

// stockWith returns the stock that the campaign starts with, given all its waves.
func (s CampaignSpec) stockWith(waves Waves) (int64, error) {
	if waves == nil || s.Codes == Pool {
		return s.Stock, nil
	}
	sum := totalStock(waves)
	if s.Stock != 0 && s.Stock != sum {
		return 0, fault.Field("stock", "must be left out, or be the waves' sum of %d", sum)
	}
	return sum, nil
}
