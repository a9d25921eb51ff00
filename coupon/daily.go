package coupon

import (
	"cmp"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/typed"
)

// Daily describes one wave for each local day, however long that day is.
type Daily struct {
	// At is when each wave opens, as in "10:00".
	At string
	// Until is when each closes. By default that is when the next opens. One at or before At is on the next day.
	Until string
	// Zone is an IANA name, such as "Asia/Seoul". A program that runs where
	// the system has no zone database must import time/tzdata.
	Zone string
	// Days is from 1 to 1,000. In an update it counts the waves that have opened since From, so that the same
	// schedule can be saved again on any day.
	Days int
	// Stock is each wave's.
	Stock int64
	// From is the earliest that the first wave may open. By default it is now, or the campaign's OpensAt
	// if that is later. In an update the waves go on from the day of the first that is replaced.
	From time.Time
}

// Waves returns the waves. A time that a change of the clocks skips counts as the moment of that change,
// and one that happens twice as its first.
func (d Daily) Waves() (Waves, error) {
	opens, err := readClock("at", d.At)
	closes, untilErr := readClock("until", cmp.Or(d.Until, d.At))
	zone, zoneErr := loadZone(d.Zone)
	err = cmp.Or(err, untilErr, zoneErr, check.Range("days", d.Days, 1, maxWaves), check.Time("from", d.From))
	if err != nil {
		return nil, err
	}
	if d.Stock < 1 || d.Stock > maxStock {
		return nil, fault.Field("daily", "needs a stock for each wave, between 1 and %d", int64(maxStock))
	}
	if closes <= opens {
		closes += 24 * time.Hour
	}
	from := d.From
	if from.IsZero() {
		from = time.Now()
	}
	var waves Waves
	for date := dateOf(from, zone); len(waves) < d.Days; date = date.AddDate(0, 0, 1) {
		wave := Wave{OpensAt: whenClocksShow(date.Add(opens), zone), Stock: d.Stock}
		wave.ClosesAt = whenClocksShow(date.Add(closes), zone)
		if !wave.ClosesAt.After(wave.OpensAt) {
			// The change skips the whole wave. It then starts with the change, and lasts as long as on other days.
			wave.ClosesAt = wave.OpensAt.Add(closes - opens)
		}
		if !wave.OpensAt.Before(from) {
			waves = append(waves, wave)
		}
	}
	return waves, nil
}

// dateOf returns the start of a moment's local day, as a reading for [whenClocksShow].
func dateOf(t time.Time, zone *time.Location) time.Time {
	year, month, day := t.In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// identity stands for the waves in a digest, so that a repeat on a later day is still the same request.
func (d Daily) identity() []string {
	return []string{"daily", d.At, d.Until, d.Zone, codec.Int(d.Days), codec.Int(d.Stock), codec.Time(d.From)}
}

func readClock(field, text string) (time.Duration, error) {
	sinceMidnight, err := typed.Clock(text)
	if err != nil {
		return 0, fault.Field(field, "%v", err)
	}
	return sinceMidnight, nil
}

func loadZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	// Go takes these for UTC and for the machine's own zone, which the caller may never have meant.
	if err != nil || name == "" || name == "Local" || name == "localtime" {
		return nil, fault.Field("zone",
			"must be the IANA name of a time zone, such as Asia/Seoul or UTC, not %.64q", name)
	}
	return zone, nil
}

// whenClocksShow returns the first moment at which a zone's clocks show a reading or a later one. The reading
// is given as if it were in UTC. [time.Date] makes no promise about one that is skipped or repeated.
func whenClocksShow(reading time.Time, zone *time.Location) time.Time {
	const beyondAnyOffset = 26 * time.Hour
	for start := reading.Add(-beyondAnyOffset).In(zone); ; {
		_, offset := start.Zone()
		_, end := start.ZoneBounds()
		moment := reading.Add(-time.Duration(offset) * time.Second)
		if moment.Before(start) {
			return start.UTC()
		}
		// Go can end a year's last stretch before the time that it was asked about.
		if !end.After(start) || moment.Before(end) {
			return moment
		}
		start = end
	}
}
