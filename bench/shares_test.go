package bench

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

// sharers is four stores, which stand for processes, at some distance from one Redis.
func sharers(b *testing.B, distance time.Duration) (lockers []*lock.Locker) {
	server := newSite(b, distance)
	for range lockClients {
		locker, err := lock.New(redistest.Open(b, "redis://"+server.address, store.Config{}), lock.Config{})
		require.NoError(b, err)
		lockers = append(lockers, locker)
	}
	return lockers
}

const sharingCrowd = 1000

// permitUse returns the share of the time in which the permits' holders were at work, once the line has formed.
func permitUse(b *testing.B, lockers []*lock.Locker) float64 {
	const permits, hold, warmUp, length = 8, 10 * time.Millisecond, 500 * time.Millisecond, 3 * time.Second
	req := lock.Request{Permits: []lock.Permit{{Key: "partner", Weight: 1, Limit: permits}}}
	start := time.Now().Add(warmUp)
	end := start.Add(length)
	var inside, worked atomic.Int64
	drive(b, sharingCrowd, func(int64) bool { return time.Now().Before(end) }, func(worker int, _ int64) error {
		return lockers[worker%len(lockers)].DoWith(background, req, func(context.Context, *lock.Lease) error {
			defer inside.Add(-1)
			if inside.Add(1) > permits {
				return fmt.Errorf("more than %d holders", permits)
			}
			from := time.Now()
			if from.After(end) {
				return nil
			}
			time.Sleep(hold)
			worked.Add(int64(max(min(time.Since(start), length)-max(from.Sub(start), 0), 0)))
			return nil
		})
	})
	return float64(worked.Load()) / float64(permits*length)
}

// admission returns the time from a writer's call to release until the last of the readers behind it has its lease.
func admission(b *testing.B, lockers []*lock.Locker) time.Duration {
	writer, err := lockers[0].Acquire(background, "prices")
	require.NoError(b, err)
	var readers sync.WaitGroup
	admitted := make([]time.Time, sharingCrowd)
	for n := range admitted {
		readers.Go(func() {
			_, err := lockers[n%len(lockers)].AcquireWith(background, lock.Request{Shared: []string{"prices"}})
			admitted[n] = time.Now()
			require.NoError(b, err)
		})
	}
	redistest.Eventually(b, "the line", func() bool {
		status, _ := lockers[0].Inspect(background, "prices")
		return status.Waiting == sharingCrowd
	})
	start := time.Now()
	require.NoError(b, writer.Release(background))
	readers.Wait()
	for _, locker := range lockers {
		require.NoError(b, locker.ReleaseAll(background))
	}
	return slices.MaxFunc(admitted, time.Time.Compare).Sub(start)
}

func BenchmarkShares(b *testing.B) {
	for _, distance := range []time.Duration{0, time.Millisecond} {
		lockers := sharers(b, distance)
		var use, waits []float64
		for range *rounds {
			use = append(use, permitUse(b, lockers))
			waits = append(waits, millis(admission(b, lockers)))
		}
		fmt.Printf("\n1,000 callers, with Redis %s away\n", distance)
		atLeast("share of the time that 8 permits, held for 10 ms, are in use", median(use), 0.9)
		atMost("ms to admit them all as readers behind a writer", median(waits), 100)
	}
}
