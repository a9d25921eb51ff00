package main

import (
	"context"
	"fmt"
	"time"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

// An hour of waves, each so small that a few private windows can sell it out.
const (
	waveCount  = 30
	waveStock  = 3
	wavePeriod = 2 * time.Minute
	waveLength = 90 * time.Second
)

// holdTime is short so that an expiry can be watched.
const holdTime = 2 * time.Minute

// createCampaign makes a new campaign at each start, as waves that have opened cannot be moved. It returns the id.
func createCampaign(ctx context.Context, st *store.Store, opensIn time.Duration) (string, error) {
	issuer, err := coupon.New(st, coupon.Config{})
	if err != nil {
		return "", err
	}
	now := time.Now()
	id := fmt.Sprintf("drop-%d", now.UnixMilli())
	waves := wavesFrom(now.Add(opensIn))
	_, _, err = issuer.CreateCampaign(ctx, id, coupon.CampaignSpec{
		Name:             "Coffee hour",
		Metadata:         `{"worth": "$5 off", "terms": "On any order of $20 or more"}`,
		Public:           true,
		ValidFor:         7 * 24 * time.Hour,
		Waves:            &waves,
		PerUserWaveLimit: 1,
	})
	return id, err
}

// createCheckoutCampaign makes the campaign that is paid for. It has no waves, which would rule out a waiting list.
func createCheckoutCampaign(ctx context.Context, st *store.Store, stock int64) (string, error) {
	issuer, err := coupon.New(st, coupon.Config{})
	if err != nil {
		return "", err
	}
	id := fmt.Sprintf("pass-%d", time.Now().UnixMilli())
	_, _, err = issuer.CreateCampaign(ctx, id, coupon.CampaignSpec{
		Name:         "Tasting pass",
		Metadata:     `{"worth": "A tasting for two", "terms": "On any Saturday"}`,
		Stock:        stock,
		PerUserLimit: 1,
		ValidFor:     30 * 24 * time.Hour,
		// A shopper's token can reserve only with both of these.
		Public:         true,
		ReservationTTL: holdTime,
	})
	return id, err
}

func wavesFrom(opensAt time.Time) coupon.Waves {
	var waves coupon.Waves
	for range waveCount {
		waves = append(waves, coupon.Wave{
			OpensAt:  opensAt,
			ClosesAt: opensAt.Add(waveLength),
			Stock:    waveStock,
		})
		opensAt = opensAt.Add(wavePeriod)
	}
	return waves
}
