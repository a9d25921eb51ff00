// Code generated from internal/schema. DO NOT EDIT.

package coupon

import (
	"cmp"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// givenSettings returns the update that gives a blank campaign these settings.
func (s CampaignSpec) givenSettings() (u CampaignUpdate) {
	u.Name = unlessZero(s.Name)
	u.Metadata = unlessZero(s.Metadata)
	u.PerUserLimit = &s.PerUserLimit
	u.OpensAt = unlessZero(s.OpensAt)
	u.ClosesAt = unlessZero(s.ClosesAt)
	u.ExpiresAt = unlessZero(s.ExpiresAt)
	u.ValidFor = unlessZero(s.ValidFor)
	u.ReservationTTL = unlessZero(s.ReservationTTL)
	u.CarryOver = unlessZero(s.CarryOver)
	u.Public = unlessZero(s.Public)
	u.OwnerVisible = unlessZero(s.OwnerVisible)
	u.PerUserWaveLimit = unlessNoLimit(s.PerUserWaveLimit)
	return u
}

func (u CampaignUpdate) settingsArgs() (args couponscript.SettingsArgs) {
	args.DisplayName = u.Name
	args.Metadata = (*string)(u.Metadata)
	args.Paused = u.Paused
	args.Limit = storedLimit(u.PerUserLimit, 1)
	args.OpensAt = u.OpensAt
	args.ClosesAt = u.ClosesAt
	args.ExpiresAt = u.ExpiresAt
	args.ValidFor = u.ValidFor
	args.ReserveFor = u.ReservationTTL
	args.CarryOver = u.CarryOver
	args.Public = u.Public
	args.OwnerVisible = u.OwnerVisible
	args.WaveLimit = storedLimit(u.PerUserWaveLimit, 0)
	return args
}

// namedSettings returns the name and value of each given setting that is not positional, for a digest.
func namedSettings(args couponscript.SettingsArgs) (parts []string) {
	if args.DisplayName != nil {
		parts = append(parts, "name", *args.DisplayName)
	}
	if args.Metadata != nil {
		parts = append(parts, "metadata", *args.Metadata)
	}
	if args.ValidFor != nil {
		parts = append(parts, "valid_for", codec.Duration(*args.ValidFor))
	}
	if args.ReserveFor != nil {
		parts = append(parts, "reservation_ttl", codec.Duration(*args.ReserveFor))
	}
	if args.CarryOver != nil {
		parts = append(parts, "carry_over", codec.Bool(*args.CarryOver))
	}
	if args.OwnerVisible != nil {
		parts = append(parts, "owner_visible", codec.Bool(*args.OwnerVisible))
	}
	if args.WaveLimit != nil {
		parts = append(parts, "per_user_wave_limit", codec.Int(*args.WaveLimit))
	}
	return parts
}

func readSettings(c *Campaign, v *couponscript.CampaignView) {
	c.Name = v.DisplayName
	c.Metadata = Metadata(v.Metadata)
	c.Paused = v.Paused
	c.PerUserLimit = cmp.Or(int(v.Limit), Unlimited)
	c.OpensAt = v.OpensAt
	c.ClosesAt = v.ClosesAt
	c.ExpiresAt = v.ExpiresAt
	c.ValidFor = v.ValidFor
	c.ReservationTTL = v.ReserveFor
	c.CarryOver = v.CarryOver
	c.Public = v.Public
	c.OwnerVisible = v.OwnerVisible
	c.PerUserWaveLimit = int(v.WaveLimit)
}
