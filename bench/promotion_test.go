package bench

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

// largestPromotion has 1,000 daily waves, of which the 500th is open, and 4 KiB of metadata.
func largestPromotion() coupon.CampaignSpec {
	const day = 24 * time.Hour
	waves := make(coupon.Waves, 1000)
	for n := range waves {
		opensAt := time.Now().Truncate(time.Hour).Add(time.Duration(n-499) * day)
		waves[n] = coupon.Wave{OpensAt: opensAt, ClosesAt: opensAt.Add(day - time.Hour), Stock: plenty}
	}
	metadata := coupon.Metadata(`{"a":"` + strings.Repeat("x", 4096-8) + `"}`)
	return coupon.CampaignSpec{Waves: &waves, Name: "Ten percent off", Metadata: metadata, Public: true}
}

func withEveryRule(spec coupon.CampaignSpec) coupon.CampaignSpec {
	spec.ValidFor = 7 * 24 * time.Hour
	spec.CarryOver = true
	spec.PerUserWaveLimit = 1
	return spec
}

func specRival(
	b *testing.B, name string, server *redistest.Server, st *store.Store, crowd int, spec coupon.CampaignSpec,
) rival {
	return rival{name, func() float64 {
		issuer := newDrop(b, server, st, spec)
		rate, count := saturate(b, crowd, issueTo(issuer))
		audited(b, issuer, count)
		return rate
	}}
}

func BenchmarkPromotionRate(b *testing.B) {
	server := redistest.Start(b)
	far := redistest.NewRelay(b, server.Addr(), time.Millisecond)
	for _, c := range []struct {
		title string
		store *store.Store
		crowd int
	}{
		{"256 callers on loopback", server.Store(), callers},
		{"2,048 callers 1 ms away", redistest.Open(b, far, store.Config{}), 2048},
		{"a lone caller on loopback", server.Store(), 1},
	} {
		rates := race("Issuing, "+c.title,
			issueRival(b, "a plain campaign", server, c.store, c.crowd),
			specRival(b, "1,000 waves and 4 KiB of metadata", server, c.store, c.crowd, largestPromotion()),
			specRival(b, "and every rule", server, c.store, c.crowd, withEveryRule(largestPromotion())))
		atLeast("with waves and metadata", rates[1], 0.85)
		atLeast("with validity, carry-over and a limit for each wave too", rates[2], 0.85)
	}
}

func BenchmarkPromotionSize(b *testing.B) {
	const coupons = 200_000
	server := redistest.Start(b)
	st := server.Store()
	size := func(spec coupon.CampaignSpec) float64 {
		issuer := newDrop(b, server, st, spec)
		empty := usedMemory(b, server)
		repeat(b, callers, coupons, issueTo(issuer))
		return (usedMemory(b, server) - empty) / coupons
	}
	plain := size(coupon.CampaignSpec{Stock: plenty})
	fmt.Printf("\nBytes more than a plain coupon's %.0f\n", plain)
	valued := coupon.CampaignSpec{Stock: plenty, Metadata: largestPromotion().Metadata, ValidFor: 7 * 24 * time.Hour}
	atMost("with metadata and validity", size(valued)-plain, 20)
	atMost("with metadata and waves", size(largestPromotion())-plain, 20)
	atMost("with everything", size(withEveryRule(largestPromotion()))-plain, 20)
}

func BenchmarkPromotionStatus(b *testing.B) {
	server := redistest.Start(b)
	newDrop(b, server, server.Store(), largestPromotion())
	url := serve(b, nil, "--redis", server.URL(), "--public-status").URL + "/v1/campaigns/drop/status"
	web := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: callers}}
	defer web.CloseIdleConnections()
	const requests = 100_000
	server.Do("config", "resetstat")
	rate := repeat(b, callers, requests, func(int, int64) error {
		response, err := web.Get(url)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("the status is %s", response.Status)
		}
		_, err = io.Copy(io.Discard, response.Body)
		return err
	})
	var scripts float64
	stats := server.Client.InfoMap(background, "commandstats").Item("Commandstats", "cmdstat_evalsha")
	_, err := fmt.Sscanf(stats, "calls=%f", &scripts)
	require.NoError(b, err)
	fmt.Printf("\nThe public status, asked for %.0f times a second\n", rate)
	atMost("scripts a second", scripts/(requests/rate), 4)
}
