package bench

import (
	"log/slog"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/inprocess"
	"github.com/firstcome-go/firstcome/store"
)

// journalCoupons is enough for a compaction to fall within each run.
const journalCoupons = 100_000

func BenchmarkJournal(b *testing.B) {
	quiet := slog.New(slog.DiscardHandler)
	issue := func(url string) float64 {
		st, err := store.Open(background, url, store.Config{Logger: quiet})
		require.NoError(b, err)
		defer func() { _ = st.Close() }()
		issuer, err := coupon.New(st, coupon.Config{})
		require.NoError(b, err)
		_, _, err = issuer.CreateCampaign(background, drop[0], coupon.CampaignSpec{Stock: plenty})
		require.NoError(b, err)
		rate := repeat(b, callers, journalCoupons, issueTo(issuer))
		campaign, err := issuer.Campaign(background, drop[0])
		require.NoError(b, err)
		require.EqualValues(b, journalCoupons, campaign.Issued)
		return rate
	}
	rates := raceOver(longRounds(), "Issuing 100,000 coupons on the in-process engine",
		rival{"with no journal", func() float64 {
			engine, err := miniredis.Run()
			require.NoError(b, err)
			defer engine.Close()
			return issue("redis://" + engine.Addr())
		}},
		rival{"with its journal", func() float64 {
			engine, err := inprocess.Start(background, b.TempDir(), quiet)
			require.NoError(b, err)
			defer func() { _ = engine.Close() }()
			return issue(engine.URL)
		}})
	atLeast("rate kept with the journal", rates[1]/rates[0], 0.7)
}
