// Code generated from internal/schema. DO NOT EDIT.

package api

import (
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
)

func (x *exchange) settingsOfSpec(in wire.CampaignSpec) (spec coupon.CampaignSpec) {
	spec.Name = in.Name
	spec.Metadata = in.Metadata
	spec.PerUserLimit = valueOr(x.limit("per_user_limit", in.PerUserLimit, coupon.Unlimited), 0)
	spec.OpensAt = in.OpensAt
	spec.ClosesAt = in.ClosesAt
	spec.ExpiresAt = in.ExpiresAt
	spec.ValidFor = time.Duration(in.ValidFor)
	spec.ReservationTTL = time.Duration(in.ReservationTTL)
	spec.CarryOver = in.CarryOver
	spec.Public = in.Public
	spec.OwnerVisible = in.OwnerVisible
	spec.PerUserWaveLimit = *x.limit("per_user_wave_limit", &in.PerUserWaveLimit, coupon.Unlimited)
	return spec
}

func (x *exchange) settingsOfUpdate(in wire.CampaignUpdate) (update coupon.CampaignUpdate) {
	update.Name = changed(in.Name)
	update.Metadata = changed(in.Metadata)
	update.Paused = in.Paused
	update.PerUserLimit = x.limit("per_user_limit", in.PerUserLimit, coupon.Unlimited)
	update.OpensAt = changed(in.OpensAt)
	update.ClosesAt = changed(in.ClosesAt)
	update.ExpiresAt = changed(in.ExpiresAt)
	update.ValidFor = (*time.Duration)(changed(in.ValidFor))
	update.ReservationTTL = (*time.Duration)(changed(in.ReservationTTL))
	update.CarryOver = in.CarryOver
	update.Public = in.Public
	update.OwnerVisible = in.OwnerVisible
	update.PerUserWaveLimit = x.limit("per_user_wave_limit", in.PerUserWaveLimit, coupon.Unlimited)
	return update
}
