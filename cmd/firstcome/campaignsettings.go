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

// campaignFlags are what both making and changing a campaign take.
type campaignFlags struct {
	Waves waveFlags `embed:"" group:"Waves"`
	settingFlags
	reasonFlag
}

type waveFlags struct {
	Daily string    `env:"-" placeholder:"10:00[-12:00]" help:"A wave each day, until the next or the second time."`
	Zone  string    `type:"name" env:"-" help:"The time zone of --daily, such as Asia/Seoul."`
	Days  int       `env:"-" placeholder:"N" help:"How many days --daily runs."`
	From  time.Time `env:"-" placeholder:"TIME" help:"The earliest that --daily may start; now by default."`
	Wave  []string  `env:"-" sep:"none" placeholder:"OPENS,CLOSES,STOCK" help:"One wave; repeat it for each."`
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
	campaignFlags
}

func (c *campaignCreate) Run(s *session) error {
	daily, err := c.Waves.daily(c.Stock)
	waves, wavesErr := c.Waves.list()
	if err := cmp.Or(err, wavesErr, c.checkMetadata()); err != nil {
		return err
	}
	spec := c.spec()
	spec.Daily = daily
	spec.Waves = waves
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

type campaignUpdate struct {
	campaignArg
	campaignFlags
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
func changeOf[T any](given *T, flag string, cleared []string) nullable.Nullable[T] {
	if given != nil {
		return nullable.NewNullableWithValue(*given)
	}
	if slices.Contains(cleared, flag) {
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
	update := c.update(c.Clear)
	update.Daily = daily
	update.Waves = waves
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
