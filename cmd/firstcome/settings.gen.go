//go:build unix

// Code generated from internal/schema. DO NOT EDIT.

package main

import (
	"cmp"
	"strconv"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
)

// settingFlags has a flag for each setting. Each is nil unless it is given.
type settingFlags struct {
	Name             *string        `env:"-" placeholder:"TEXT" help:"A name to show with each coupon."`
	Metadata         *string        `env:"-" placeholder:"JSON" help:"An object shown with each coupon, like its worth."`
	PerUserLimit     *int           `env:"-" placeholder:"N" help:"How many a user may get: 1 at first, 0 for no limit."`
	OpensAt          *time.Time     `env:"-" placeholder:"TIME" help:"When issuing starts, as in 2030-03-01T10:00+09:00."`
	ClosesAt         *time.Time     `env:"-" placeholder:"TIME" help:"When issuing ends."`
	ExpiresAt        *time.Time     `env:"-" placeholder:"TIME" help:"When redeeming ends, and issuing too."`
	ValidFor         *time.Duration `env:"-" placeholder:"7d" help:"How long a coupon lasts from its issue."`
	ReservationTTL   *time.Duration `env:"-" placeholder:"10m" help:"Shoppers can only reserve, for this long."`
	CarryOver        *bool          `env:"-" group:"Waves" negatable:"" help:"Give what a wave leaves to the next."`
	Public           *bool          `env:"-" negatable:"" help:"Let shoppers ask with their own tokens."`
	OwnerVisible     *bool          `env:"-" negatable:"" help:"Let shoppers see their own coupons, though not public."`
	PerUserWaveLimit *int           `env:"-" group:"Waves" placeholder:"N" help:"How many one user may get in each wave; 0 means no limit."`
}

const clearableSettings = "name,metadata,opens-at,closes-at,expires-at,valid-for,reservation-ttl"

func (f settingFlags) spec() (spec wire.CampaignSpec) {
	spec.Name = orZero(f.Name)
	spec.Metadata = wire.Metadata(orZero(f.Metadata))
	spec.PerUserLimit = f.PerUserLimit
	spec.OpensAt = orZero(f.OpensAt)
	spec.ClosesAt = orZero(f.ClosesAt)
	spec.ExpiresAt = orZero(f.ExpiresAt)
	spec.ValidFor = wire.Duration(orZero(f.ValidFor))
	spec.ReservationTTL = wire.Duration(orZero(f.ReservationTTL))
	spec.CarryOver = orZero(f.CarryOver)
	spec.Public = orZero(f.Public)
	spec.OwnerVisible = orZero(f.OwnerVisible)
	spec.PerUserWaveLimit = orZero(f.PerUserWaveLimit)
	return spec
}

func (f settingFlags) update(cleared []string) (update wire.CampaignUpdate) {
	update.Name = changeOf(f.Name, "name", cleared)
	update.Metadata = changeOf((*wire.Metadata)(f.Metadata), "metadata", cleared)
	update.PerUserLimit = f.PerUserLimit
	update.OpensAt = changeOf(f.OpensAt, "opens-at", cleared)
	update.ClosesAt = changeOf(f.ClosesAt, "closes-at", cleared)
	update.ExpiresAt = changeOf(f.ExpiresAt, "expires-at", cleared)
	update.ValidFor = changeOf((*wire.Duration)(f.ValidFor), "valid-for", cleared)
	update.ReservationTTL = changeOf((*wire.Duration)(f.ReservationTTL), "reservation-ttl", cleared)
	update.CarryOver = f.CarryOver
	update.Public = f.Public
	update.OwnerVisible = f.OwnerVisible
	update.PerUserWaveLimit = f.PerUserWaveLimit
	return update
}

func settingRows(c wire.Campaign) []string {
	return []string{
		"name\t" + cmp.Or(c.Name, "-"),
		"metadata\t" + cmp.Or(string(c.Metadata), "-"),
		"paused\t" + strconv.FormatBool(c.Paused),
		"per user limit\t" + limitOf(c.PerUserLimit),
		"opens at\t" + localTime(c.OpensAt),
		"closes at\t" + localTime(c.ClosesAt),
		"expires at\t" + localTime(c.ExpiresAt),
		"valid for\t" + durationOf(c.ValidFor),
		"reservation ttl\t" + durationOf(c.ReservationTTL),
		"carry over\t" + strconv.FormatBool(c.CarryOver),
		"public\t" + strconv.FormatBool(c.Public),
		"owner visible\t" + strconv.FormatBool(c.OwnerVisible),
		"per user wave limit\t" + limitOf(c.PerUserWaveLimit),
	}
}
