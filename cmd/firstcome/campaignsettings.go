//go:build unix

package main

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/oapi-codegen/nullable"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/internal/typed"
)

// settingFlags are what both making and changing a campaign take. Each is nil unless it is given.
type settingFlags struct {
	Name         *string        `env:"-" placeholder:"TEXT" help:"A name to show with each coupon."`
	Metadata     *string        `env:"-" placeholder:"JSON" help:"An object shown with each coupon, like its worth."`
	PerUserLimit *int           `env:"-" placeholder:"N" help:"How many a user may get: 1 at first, 0 for no limit."`
	OpensAt      *time.Time     `env:"-" placeholder:"TIME" help:"When issuing starts, as in 2030-03-01T10:00+09:00."`
	ClosesAt     *time.Time     `env:"-" placeholder:"TIME" help:"When issuing ends."`
	ExpiresAt    *time.Time     `env:"-" placeholder:"TIME" help:"When redeeming ends, and issuing too."`
	ValidFor     *time.Duration `env:"-" placeholder:"7d" help:"How long a coupon lasts from its issue."`
	Public       *bool          `env:"-" negatable:"" help:"Let shoppers ask with their own tokens."`
	OwnerVisible *bool          `env:"-" negatable:"" help:"Let shoppers see their own coupons, though not public."`

	ReservationTTL *time.Duration `env:"-" placeholder:"10m" help:"Shoppers can only reserve, for this long."`

	Waves waveFlags `embed:"" group:"Waves"`
	reasonFlag
}

type waveFlags struct {
	Daily string    `env:"-" placeholder:"10:00[-12:00]" help:"A wave each day, until the next or the second time."`
	Zone  string    `type:"name" env:"-" help:"The time zone of --daily, such as Asia/Seoul."`
	Days  int       `env:"-" placeholder:"N" help:"How many days --daily runs."`
	From  time.Time `env:"-" placeholder:"TIME" help:"The earliest that --daily may start; now by default."`
	Wave  []string  `env:"-" sep:"none" placeholder:"OPENS,CLOSES,STOCK" help:"One wave; repeat it for each."`

	CarryOver        *bool `env:"-" negatable:"" help:"Give what a wave leaves to the next."`
	PerUserWaveLimit *int  `env:"-" placeholder:"N" help:"How many one user may get in each wave; 0 means no limit."`
}

func usageError(text string) error { return exitError{errors.New(text), exitUsage} }

// daily returns nil without --daily. stock is each wave's.
func (f waveFlags) daily(stock *int64) (*wire.Daily, error) {
	if f.Daily == "" {
		if f.Zone != "" || f.Days != 0 || !f.From.IsZero() {
			return nil, usageError("--zone, --days and --from go with --daily")
		}
		return nil, nil
	}
	if f.Zone == "" || f.Days == 0 || stock == nil {
		return nil, usageError("--daily needs --zone, --days, and --stock for each day")
	}
	at, until, _ := strings.Cut(f.Daily, "-")
	return &wire.Daily{At: at, Until: until, Zone: f.Zone, Days: f.Days, Stock: *stock, From: f.From}, nil
}

// list returns nil without --wave.
func (f waveFlags) list() (*wire.Waves, error) {
	if len(f.Wave) == 0 {
		return nil, nil
	}
	var waves wire.Waves
	for _, text := range f.Wave {
		parts := strings.Split(text, ",")
		if len(parts) != 3 {
			return nil, usageError("--wave takes two times and a stock, with commas between them")
		}
		opensAt, opensErr := typed.Time(parts[0])
		closesAt, closesErr := typed.Time(parts[1])
		stock, stockErr := typed.Int(parts[2])
		for n, err := range []error{opensErr, closesErr, stockErr} {
			if err != nil {
				return nil, usageError("--wave: " + parts[n] + " " + err.Error())
			}
		}
		waves = append(waves, wire.Wave{OpensAt: opensAt, ClosesAt: closesAt, Stock: stock})
	}
	return &waves, nil
}

func (f settingFlags) checkMetadata() error {
	if text := orZero(f.Metadata); text != "" && !jsontext.Value(text).IsValid() {
		return usageError(`--metadata must be a JSON object, such as '{"percent":10}'`)
	}
	return nil
}

func orZero[T any](given *T) (value T) {
	if given != nil {
		value = *given
	}
	return value
}

type campaignCreate struct {
	campaignArg
	Stock *int64 `env:"-" placeholder:"N" help:"How many coupons to generate; with --daily, how many each day gives."`
	Pool  bool   `env:"-" help:"Hand out imported codes instead."`
	settingFlags
}

func (c *campaignCreate) Run(s *session) error {
	daily, err := c.Waves.daily(c.Stock)
	waves, wavesErr := c.Waves.list()
	if err := cmp.Or(err, wavesErr, c.checkMetadata()); err != nil {
		return err
	}
	spec := wire.CampaignSpec{
		Name: orZero(c.Name), Metadata: wire.Metadata(orZero(c.Metadata)), PerUserLimit: c.PerUserLimit,
		OpensAt: orZero(c.OpensAt), ClosesAt: orZero(c.ClosesAt), ExpiresAt: orZero(c.ExpiresAt),
		ValidFor: wire.Duration(orZero(c.ValidFor)), Public: orZero(c.Public), OwnerVisible: orZero(c.OwnerVisible),
		Daily: daily, Waves: waves, ReservationTTL: wire.Duration(orZero(c.ReservationTTL)),
		CarryOver: orZero(c.Waves.CarryOver), PerUserWaveLimit: orZero(c.Waves.PerUserWaveLimit),
	}
	if c.Pool {
		spec.Codes = "pool"
	}
	switch {
	case daily != nil:
	case c.Pool && c.Stock != nil:
		return usageError("--stock and --pool cannot be used together, except with --daily")
	case !c.Pool && c.Stock == nil && waves == nil:
		return usageError("a campaign needs --stock or --pool")
	default:
		spec.Stock = c.Stock
	}
	created, err := valueOf(s.CreateCampaign(s, c.Campaign, spec))
	if created.Waves != nil {
		return s.printSettings(created, err) // so that a wrong first day or zone is seen at once
	}
	return s.printCampaign(created, err)
}

const clearableSettings = "name,metadata,opens-at,closes-at,expires-at,valid-for,reservation-ttl"

type campaignUpdate struct {
	campaignArg
	settingFlags
	Stock *int64   `env:"-" group:"Waves" placeholder:"N" help:"How many each day of --daily gives."`
	Clear []string `env:"-" placeholder:"SETTING" enum:"${clearable}" help:"Unset a time, duration, name or metadata."`

	IfVersion string `env:"-" placeholder:"VERSION" help:"Only if it still has the version that show printed."`
}

func (*campaignUpdate) Help() string {
	return `What is not given stays as it is, and --clear removes a setting.
--daily replaces the waves that have not opened, and --days counts those that have.
--wave replaces them all, and must repeat those that have opened.`
}

// changeOf returns a setting's new value, null to clear it, or nothing to keep it.
func changeOf[T any](c *campaignUpdate, setting string, given *T) nullable.Nullable[T] {
	if given != nil {
		return nullable.NewNullableWithValue(*given)
	}
	if slices.Contains(c.Clear, setting) {
		return nullable.NewNullNullable[T]()
	}
	return nil
}

func (c *campaignUpdate) Run(s *session, command *kong.Context) error {
	daily, err := c.Waves.daily(c.Stock)
	waves, wavesErr := c.Waves.list()
	if err := cmp.Or(err, wavesErr, c.checkMetadata()); err != nil {
		return err
	}
	if daily == nil && c.Stock != nil {
		return usageError("--stock goes with --daily; change the stock with top-up or reduce")
	}
	for _, setting := range c.Clear {
		if given(command, setting) {
			return usageError("--" + setting + " is both given and cleared")
		}
	}
	update := wire.CampaignUpdate{
		Name:           changeOf(c, "name", c.Name),
		Metadata:       changeOf(c, "metadata", (*wire.Metadata)(c.Metadata)),
		OpensAt:        changeOf(c, "opens-at", c.OpensAt),
		ClosesAt:       changeOf(c, "closes-at", c.ClosesAt),
		ExpiresAt:      changeOf(c, "expires-at", c.ExpiresAt),
		ValidFor:       changeOf(c, "valid-for", (*wire.Duration)(c.ValidFor)),
		ReservationTTL: changeOf(c, "reservation-ttl", (*wire.Duration)(c.ReservationTTL)),
		PerUserLimit:   c.PerUserLimit, Public: c.Public, OwnerVisible: c.OwnerVisible,
		Daily: daily, Waves: waves, CarryOver: c.Waves.CarryOver, PerUserWaveLimit: c.Waves.PerUserWaveLimit,
	}
	if reflect.ValueOf(update).IsZero() {
		return usageError("give a setting to change; --help lists them")
	}
	version := c.IfVersion
	if version == "" {
		current, err := s.Campaign(s, c.Campaign)
		if err != nil {
			return err
		}
		version = current.Version
	}
	return s.printSettings(s.UpdateCampaign(s, c.Campaign, update, client.IfVersion(version)))
}
