package coupon

import (
	"cmp"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/model"
)

const (
	maxMetadataBytes = 4 << 10
	maxValidFor      = 100 * 365 * 24 * time.Hour
	maxPerUserLimit  = 1_000_000_000
)

// Metadata is the text of a JSON object of up to 4 KiB, which firstcome keeps and never reads.
// In JSON it appears as that object.
type Metadata = model.Metadata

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

// validate checks each setting on its own, also for a new campaign. The script checks them against each other.
func (u CampaignUpdate) validate() error {
	return cmp.Or(
		checkLimit("per_user_limit", orZero(u.PerUserLimit)),
		check.Time("opens_at", orZero(u.OpensAt)),
		check.Time("closes_at", orZero(u.ClosesAt)),
		check.Time("expires_at", orZero(u.ExpiresAt)),
		checkMetadata(orZero(u.Metadata)),
		check.Optional("name", orZero(u.Name), check.MaxTextBytes),
		checkDuration("valid_for", orZero(u.ValidFor), maxValidFor),
		checkDuration("reservation_ttl", orZero(u.ReservationTTL), check.MaxTTL),
		checkLimit("per_user_wave_limit", orZero(u.PerUserWaveLimit)),
	)
}

func checkLimit(field string, limit int) error {
	if limit == Unlimited {
		return nil
	}
	return check.Range(field, limit, 0, maxPerUserLimit)
}

func checkDuration(field string, d, longest time.Duration) error {
	if d == 0 {
		return nil
	}
	return check.Range(field, d, check.MinTTL, longest)
}

func checkMetadata(metadata Metadata) error {
	if err := check.JSON("metadata", []byte(metadata), maxMetadataBytes); err != nil {
		return err
	}
	if metadata != "" && !strings.HasPrefix(strings.TrimSpace(string(metadata)), "{") {
		return fault.Field("metadata", "must be a JSON object")
	}
	return nil
}

// storedLimit turns 0 into the limit's default, and [Unlimited] into 0.
func storedLimit(limit *int, byDefault int) *int64 {
	if limit == nil {
		return nil
	}
	return new(int64(max(cmp.Or(*limit, byDefault), 0)))
}

// unlessNoLimit returns nil for 0 and for [Unlimited].
func unlessNoLimit(limit int) *int {
	if limit == Unlimited {
		return nil
	}
	return unlessZero(limit)
}

// unlessZero returns nil for the zero value.
func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func orZero[T any](given *T) (value T) {
	if given != nil {
		value = *given
	}
	return value
}
