package coupon_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
)

func TestDailyGivesOneWaveForEachLocalDay(t *testing.T) {
	for _, name := range []string{
		"Asia/Seoul", "America/New_York", "Europe/Berlin", "America/Santiago", "America/Havana", "Australia/Lord_Howe",
	} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		for _, at := range []string{"00:00", "01:30", "02:30", "10:00", "23:30"} {
			// These years reach past the zones' listed changes, into those that follow from a rule.
			from := time.Date(2039, 1, 1, 0, 0, 0, 0, zone)
			waves, err := coupon.Daily{At: at, Zone: name, Days: 1000, Stock: 1, From: from}.Waves()
			require.NoError(t, err)
			require.Len(t, waves, 1000)
			for n, wave := range waves {
				day := time.Date(2039, 1, 1+n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
				const layout = "2006-01-02 15:04"
				require.GreaterOrEqual(t, wave.OpensAt.In(zone).Format(layout), day+" "+at, name)
				require.Less(t, wave.OpensAt.Add(-time.Second).In(zone).Format(layout), day+" "+at, name)
				require.InDelta(t, 24, wave.ClosesAt.Sub(wave.OpensAt).Hours(), 1, "%s %s %s", name, day, at)
				if n > 0 {
					require.True(t, waves[n-1].ClosesAt.Equal(wave.OpensAt))
				}
			}
		}
	}
}

func TestDailyWavesLastAsLongAsTheirDays(t *testing.T) {
	hours := func(daily coupon.Daily, from string) (lengths []float64) {
		daily.From, _ = time.Parse(time.RFC3339, from)
		daily.Zone = "America/New_York"
		daily.Days = 3
		daily.Stock = 1
		waves, err := daily.Waves()
		require.NoError(t, err)
		for _, wave := range waves {
			lengths = append(lengths, wave.ClosesAt.Sub(wave.OpensAt).Hours())
		}
		return lengths
	}
	assert.Equal(t, []float64{24, 23, 24}, hours(coupon.Daily{At: "00:00"}, "2030-03-09T00:00:00-05:00"))
	assert.Equal(t, []float64{25, 24, 24}, hours(coupon.Daily{At: "00:00"}, "2030-11-02T00:00:01-04:00"))
	assert.Equal(t, []float64{4, 4, 4}, hours(coupon.Daily{At: "22:00", Until: "2:00"}, "2030-06-01T00:00:00Z"))
	skipped := coupon.Daily{At: "02:00", Until: "02:30"}
	assert.Equal(t, []float64{0.5, 0.5, 0.5}, hours(skipped, "2030-03-09T00:00:00-05:00"))
}
