package bench

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// settleTime lets idle readers reach their steady pace before the measurement starts.
const settleTime = 500 * time.Millisecond

func BenchmarkReaders(b *testing.B) {
	server := redistest.Start(b)
	for _, distance := range []time.Duration{0, time.Millisecond} {
		st := storeAt(b, urlAt(b, server, distance))
		idle, err := coupon.New(st, coupon.Config{Namespace: "idle"})
		require.NoError(b, err)
		beside := func(name string, readers int, read func(context.Context, *coupon.Issuer) error) rival {
			return rival{name, func() float64 {
				issuer := newDrop(b, server, st, coupon.CampaignSpec{Stock: plenty})
				ctx, cancel := context.WithCancel(background)
				var group sync.WaitGroup
				defer group.Wait()
				defer cancel()
				for range readers {
					group.Go(func() {
						for ctx.Err() == nil {
							if err := read(ctx, issuer); err != nil && ctx.Err() == nil {
								b.Error(err)
								return
							}
						}
					})
				}
				time.Sleep(settleTime)
				rate, _ := saturate(b, callers, issueTo(issuer))
				return rate
			}}
		}
		rates := race("Issuing, 256 callers, Redis "+distance.String()+" away",
			beside("alone", 0, nil),
			beside("beside 512 who read the campaign", 512, func(ctx context.Context, issuer *coupon.Issuer) error {
				_, err := issuer.Campaign(ctx, drop[0])
				return err
			}),
			beside("beside 3,000 idle event polls", 3000, func(ctx context.Context, _ *coupon.Issuer) error {
				_, err := idle.Events(ctx, coupon.EventQuery{Wait: 30 * time.Second})
				return err
			}))
		atLeast("rate kept beside readers", rates[1], 0.25)
		atLeast("rate kept beside polls", rates[2], 0.9)
	}
}
