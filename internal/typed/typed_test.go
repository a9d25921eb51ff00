package typed_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/typed"
)

func TestInt(t *testing.T) {
	for text, want := range map[string]int64{
		"0100": 100, "0089": 89, "0": 0, "-007": -7, "+5": 5, "\u300012\u00a0": 12, "１００": 100, "1_000": 1000,
		"0_100": 100, "0x10": 16, "1200.0": 1200, "0.00": 0,
	} {
		got, err := typed.Int(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "1,000", "1.000", "1.5", ".0", "1e3", "10k", "1 000", "ten"} {
		_, err := typed.Int(text)
		require.ErrorContains(t, err, "such as 1000", text)
	}
	_, err := typed.Int("99999999999999999999")
	assert.ErrorContains(t, err, "too large")
}

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"30d": 720 * time.Hour, "1.5d": 36 * time.Hour, "1d12h": 36 * time.Hour, "-1d": -24 * time.Hour,
		"0": 0, "90s\u00a0": 90 * time.Second, "５m": 5 * time.Minute,
	} {
		got, err := typed.Duration(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "30", "1M", "1y", "d", "1d2", "999999999d", "1:30"} {
		_, err := typed.Duration(text)
		require.ErrorContains(t, err, `"30d"`, text)
	}
}

func TestTime(t *testing.T) {
	want := time.Date(2030, 3, 1, 1, 0, 0, 0, time.UTC)
	for _, text := range []string{
		"2030-03-01T10:00:00+09:00", "2030-03-01 10:00+09:00", "2030-03-01 10:00:00+09", "2030-03-01T10:00+0900",
		"2030/3/1 10:00 +09:00", "2030-03-01 10:00:00.000 +0900 KST", "2030-03-01 1:00 UTC", "2030-03-01t01:00z",
		"2030-03-01 10:00 GMT+9", "2030-02-28 19:30-05:30",
	} {
		got, err := typed.Time(text)
		require.NoError(t, err, text)
		assert.True(t, want.Equal(got), text)
	}
	for text, cause := range map[string]string{
		"2030-03-01 10:00":        `needs an offset from UTC, such as "2030-03-01T10:00:00+09:00"`,
		"2030-03-01":              "needs an offset",
		"2030-03-01 10:00 IST":    "needs an offset",
		"2030-03-01 10:00 PM +09": "24-hour clock",
		"2030-03-01 10:00 +09 PM": "24-hour clock",
		"2030-03-01 10:00+24":     "an offset",
		"01/03/2030 10:00+09:00":  "year first",
		"tomorrow":                "year first",
		"2030-02-30 10:00Z":       "not a time that exists",
	} {
		_, err := typed.Time(text)
		require.ErrorContains(t, err, cause, text)
	}
}
