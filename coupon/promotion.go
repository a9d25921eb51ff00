package coupon

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/rawjson"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/model"
)

const (
	maxMetadataBytes = 4 << 10
	maxValidFor      = 100 * 365 * 24 * time.Hour
	// wavesPerWeight lets a batch hold one step with the most waves.
	wavesPerWeight = 8
)

// Metadata is the text of a JSON object of up to 4 KiB, which firstcome keeps and never reads.
// In JSON it appears as that object.
type Metadata = model.Metadata

// promotion is the settings of lua/coupon/campaign/settings.lua, as making or changing a campaign gives them.
// Each is nil unless it is given.
type promotion struct {
	name                    *string
	metadata                *Metadata
	validFor, reserveFor    *time.Duration
	carryOver, ownerVisible *bool
	waveLimit               *int64
	waves                   *Waves
	daily                   *Daily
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

func storedWaveLimit(limit *int) *int64 {
	if limit == nil {
		return nil
	}
	if *limit == Unlimited {
		return new(int64(0))
	}
	return new(int64(*limit))
}

func (p promotion) validate() error {
	metadata := string(orZero(p.metadata))
	if err := check.JSON("metadata", []byte(metadata), maxMetadataBytes); err != nil {
		return err
	}
	if metadata != "" && !strings.HasPrefix(strings.TrimSpace(metadata), "{") {
		return fault.Field("metadata", "must be a JSON object")
	}
	return cmp.Or(
		check.Optional("name", orZero(p.name), check.MaxTextBytes),
		check.Range("valid_for", cmp.Or(orZero(p.validFor), check.MinTTL), check.MinTTL, maxValidFor),
		check.Range("reservation_ttl", cmp.Or(orZero(p.reserveFor), check.MinTTL), check.MinTTL, check.MaxTTL),
		check.Range("per_user_wave_limit", orZero(p.waveLimit), 0, maxPerUserLimit),
	)
}

// schedule returns the waves that are given in either way, or none. Daily ones start no earlier than a time.
func (p promotion) schedule(earliest time.Time) (Waves, error) {
	switch {
	case p.waves != nil && p.daily != nil:
		return nil, fault.Field("daily", "and waves cannot both be given")
	case p.waves != nil:
		return *p.waves, checkWaves("waves", *p.waves)
	case p.daily == nil:
		return nil, nil
	}
	daily := *p.daily
	if daily.From.IsZero() && earliest.After(time.Now()) {
		daily.From = earliest
	}
	waves, err := daily.Waves()
	if err != nil {
		return nil, err
	}
	return waves, checkWaves("daily", waves)
}

// sendIdentified sends a request with what joins its digest, in which the order of the metadata's members does not
// count. Digests of formats 1 and 2 have that order as it was written, so after a mismatch that one is tried too.
func (p promotion) sendIdentified(
	mismatch error, send func(identity []string) (changeReply, error),
) (changeReply, error) {
	sorted := rawjson.Canonical([]byte(orZero(p.metadata)))
	written := jsontext.Value(orZero(p.metadata))
	_ = written.Compact() // it fails only if there is none

	result, err := send(p.identity(sorted))
	if errors.Is(err, mismatch) && sorted != string(written) {
		return send(p.identity(string(written)))
	}
	return result, err
}

// identity has only the settings that are given, as digests are stored.
func (p promotion) identity(metadata string) (parts []string) {
	add := func(name string, given bool, value string) {
		if given {
			parts = append(parts, name, value)
		}
	}
	add("name", p.name != nil, orZero(p.name))
	add("metadata", p.metadata != nil, metadata)
	add("valid_for", p.validFor != nil, codec.Duration(orZero(p.validFor)))
	add("reservation_ttl", p.reserveFor != nil, codec.Duration(orZero(p.reserveFor)))
	add("carry_over", p.carryOver != nil, codec.Bool(orZero(p.carryOver)))
	add("owner_visible", p.ownerVisible != nil, codec.Bool(orZero(p.ownerVisible)))
	add("per_user_wave_limit", p.waveLimit != nil, codec.Int(orZero(p.waveLimit)))
	add("waves", p.waves != nil, codec.List(encodeWaves(orZero(p.waves))))
	if p.daily != nil {
		parts = append(parts, p.daily.identity()...)
	}
	return parts
}

func (p promotion) args(waves Waves) couponscript.PromotionArgs {
	return couponscript.PromotionArgs{
		OwnerVisible: p.ownerVisible,
		ValidFor:     p.validFor,
		CarryOver:    p.carryOver,
		WaveLimit:    p.waveLimit,
		ReserveFor:   p.reserveFor,
		SetsName:     p.name != nil,
		DisplayName:  orZero(p.name),
		SetsMetadata: p.metadata != nil,
		Metadata:     string(orZero(p.metadata)),
		Waves:        encodeWaves(waves),
		Daily:        p.daily != nil,
		MaxWaves:     maxWaves,
		MaxStock:     maxStock,
	}
}

func weighed(step codec.Step, waves Waves) codec.Step {
	return step.WithWeight(min(step.Weight+len(waves)/wavesPerWeight, codec.BatchWeight))
}
