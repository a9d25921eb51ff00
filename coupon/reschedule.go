package coupon

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// longestDay is one on which the clocks go back.
const longestDay = 25 * time.Hour

// planDaily returns all the waves that a campaign is to have after an update with [Daily].
// The script refuses them if a wave has opened or changed since this read.
func (i *Issuer) planDaily(ctx context.Context, req UpdateRequest) (Waves, error) {
	c, err := i.Campaign(ctx, req.Campaign)
	if err != nil {
		return nil, err
	}
	if req.IfVersion != "" && req.IfVersion != c.Version {
		return nil, fault.Stale
	}
	zone, err := loadZone(req.Daily.Zone)
	if err != nil {
		return nil, err
	}
	r := rescheduling{daily: *req.Daily, zone: zone, now: c.AsOf, opensAt: *cmp.Or(req.OpensAt, &c.OpensAt)}
	for _, wave := range orZero(c.Waves) {
		if wave.OpensAt.After(c.AsOf) && wave.Taken == 0 {
			r.replaced = append(r.replaced, wave)
		} else {
			r.opened = append(r.opened, wave)
		}
	}
	return r.waves()
}

// rescheduling is a campaign's waves, and the daily ones that are to replace those which have not opened.
type rescheduling struct {
	daily            Daily
	zone             *time.Location
	opened, replaced Waves
	now              time.Time
	opensAt          time.Time // the campaign's own
}

func (r rescheduling) waves() (Waves, error) {
	done := 0
	for _, wave := range r.opened {
		if !wave.OpensAt.Before(r.daily.From) {
			done++
		}
	}
	if done > r.daily.Days {
		return nil, fault.Field("days", "counts the %d waves that have opened; give more days, or give from", done)
	}
	if done == r.daily.Days {
		return r.opened, nil
	}

	rest := r.daily
	rest.Days -= done
	goesOn := rest.From.IsZero() || done > 0
	if goesOn {
		rest.From = r.nextStart()
	}
	added, err := rest.Waves()
	if err != nil {
		return nil, err
	}
	first := added[0].OpensAt
	if goesOn && first.Before(r.now) {
		return nil, fault.Field("daily", "would move the wave of %s to a time that has passed; "+
			"give from to start on a later day", first.In(r.zone).Format(time.DateOnly))
	}

	all := slices.Concat(r.opened, added)
	// A drop that moves to an earlier hour would overlap the open wave, which gives way.
	if last := len(r.opened) - 1; last >= 0 && first.After(r.now) && first.Before(all[last].ClosesAt) {
		all[last].ClosesAt = first
	}
	return all, checkWaves("daily", all)
}

// nextStart returns the earliest opening of the new waves, such that no day loses its wave or gets a second.
func (r rescheduling) nextStart() time.Time {
	bounds := []time.Time{r.opensAt}
	switch {
	case len(r.replaced) > 0:
		bounds = append(bounds, r.startOfDay(r.replaced[0].OpensAt, 0))
	case len(r.opened) > 0:
		last := r.opened[len(r.opened)-1]
		bounds = append(bounds, r.now, r.startOfDay(last.OpensAt, 1))
		if last.ClosesAt.Sub(last.OpensAt) > longestDay {
			bounds = append(bounds, last.ClosesAt) // it is not a daily wave, so it keeps all its time
		}
	default:
		bounds = append(bounds, r.now)
	}
	return slices.MaxFunc(bounds, time.Time.Compare)
}

// startOfDay returns when the local day begins that is so many days after a moment's.
func (r rescheduling) startOfDay(t time.Time, daysLater int) time.Time {
	return whenClocksShow(dateOf(t, r.zone).AddDate(0, 0, daysLater), r.zone)
}
