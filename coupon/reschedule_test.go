package coupon_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

const day = 24 * time.Hour

// runningWeek is a drop of seven days that opens at 10:00, on its third day. Its zone is one in which it is past noon.
type runningWeek struct {
	*drop
	daily coupon.Daily
	today time.Time // when today's wave opened
}

func newRunningWeek(t *testing.T, until string) runningWeek {
	name := []string{"Etc/GMT-12", "Etc/GMT-6", "UTC", "Etc/GMT+6"}[time.Now().UTC().Hour()/6]
	zone, err := time.LoadLocation(name)
	require.NoError(t, err)
	year, month, date := time.Now().In(zone).Date()
	w := runningWeek{drop: newDrop(t), today: time.Date(year, month, date, 10, 0, 0, 0, zone)}
	w.daily = coupon.Daily{At: "10:00", Until: until, Zone: name, Days: 7, Stock: 10}
	begun := w.daily
	begun.From = w.today.Add(-2 * day)
	w.create("week", coupon.CampaignSpec{Daily: begun})
	return w
}

func (w runningWeek) save(daily coupon.Daily) (coupon.Waves, error) {
	c, err := w.tryUpdate("week", coupon.CampaignUpdate{Daily: &daily})
	if err != nil {
		return nil, err
	}
	w.audited("week")
	return *c.Waves, nil
}

func TestSavingADailyScheduleAgainChangesNothing(t *testing.T) {
	t.Parallel()
	for _, until := range []string{"", "11:00"} {
		w := newRunningWeek(t, until)
		before := w.campaign("week")
		sinceItsStart := w.daily
		sinceItsStart.From = w.today.Add(-2 * day)
		for _, daily := range []coupon.Daily{w.daily, sinceItsStart} {
			waves, err := w.save(daily)
			require.NoError(t, err)
			assert.Equal(t, *before.Waves, waves)
		}
	}
}

func TestMovingADailyDropLosesNoDayAndAddsNone(t *testing.T) {
	t.Parallel()
	for at, shift := range map[string]time.Duration{"09:00": -time.Hour, "23:00": 13 * time.Hour} {
		w := newRunningWeek(t, "")
		w.win("u", "", "week")
		w.daily.At = at
		waves, err := w.save(w.daily)
		require.NoError(t, err)

		require.Len(t, waves, 7)
		for n, wave := range waves[3:] {
			assert.WithinDuration(t, w.today.Add(time.Duration(n+1)*day+shift), wave.OpensAt, 0, at)
		}
		assert.WithinDuration(t, w.today.Add(day+min(shift, 0)), waves[2].ClosesAt, 0, at)
		assert.EqualValues(t, 1, waves[2].Taken)
	}
}

func TestDaysCountTheWavesThatHaveOpened(t *testing.T) {
	t.Parallel()
	w := newRunningWeek(t, "")
	w.daily.Days = 2
	_, err := w.save(w.daily)
	require.ErrorIs(t, err, store.ErrInvalid)
	require.ErrorContains(t, err, "3 waves that have opened")

	w.daily.Days = 3
	waves, err := w.save(w.daily)
	require.NoError(t, err)
	assert.Len(t, waves, 3)

	w.daily.Days = 4
	w.daily.At = "09:00"
	waves, err = w.save(w.daily)
	require.NoError(t, err)
	require.Len(t, waves, 4)
	assert.WithinDuration(t, w.today.Add(day-time.Hour), waves[3].OpensAt, 0)

	w.daily.From = w.today.Add(10 * day)
	waves, err = w.save(w.daily)
	require.NoError(t, err)
	assert.Len(t, waves, 3+4, "a schedule that starts later has all its days")
}

func TestMovingTodaysWaveIntoThePastIsRefused(t *testing.T) {
	t.Parallel()
	w := newRunningWeek(t, "")
	tonight := w.daily
	tonight.At = "23:00"
	w.create("tonight", coupon.CampaignSpec{Daily: tonight})

	_, err := w.tryUpdate("tonight", coupon.CampaignUpdate{Daily: &w.daily})
	require.ErrorIs(t, err, store.ErrInvalid)
	assert.ErrorContains(t, err, w.today.Format(time.DateOnly)+" to a time that has passed")
}

func TestARepeatOfADailyUpdateIsAReplayThoughItCouldNotBeMadeNow(t *testing.T) {
	t.Parallel()
	w := newRunningWeek(t, "")
	w.daily.Stock = 20
	req := coupon.UpdateRequest{Campaign: "week", IfVersion: w.campaign("week").Version, IdempotencyKey: "k"}
	req.Daily = &w.daily
	first, err := w.UpdateCampaign(t.Context(), req)
	require.NoError(t, err)
	again, err := w.UpdateCampaign(t.Context(), req)
	require.NoError(t, err)
	assert.True(t, again.Replayed)
	assert.Equal(t, first.Campaign, again.Campaign)
}
