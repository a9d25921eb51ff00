package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

// cost is what a command took.
type cost struct{ seconds, megabytes float64 }

// costOf runs firstcome. Its memory is read while it runs, as the figure at its exit
// would include the process that started it and any Redis that it did.
func costOf(b *testing.B, args ...string) cost {
	start := time.Now()
	process := apitest.Start(b, apitest.Command(mayLoseData(nil), apitest.Binary(b), args...))
	exited := make(chan int)
	go func() { exited <- process.Wait() }()
	var peak float64
	for {
		select {
		case status := <-exited:
			require.Zero(b, status, process.Output())
			return cost{time.Since(start).Seconds(), peak}
		case <-time.After(10 * time.Millisecond):
			peak = max(peak, peakSoFar(process))
		}
	}
}

// copies backs up and restores a private Redis of that many coupons, each with its own user and idempotency key.
func copies(b *testing.B, size int64) map[string]cost {
	dir, err := os.MkdirTemp("/tmp", "firstcome") // short enough for a socket
	require.NoError(b, err)
	defer func() { _ = os.RemoveAll(dir) }()
	server := serve(b, nil, "--data-dir", dir)
	socket := "unix://" + filepath.Join(dir, "redis.sock")
	issuer, err := coupon.New(redistest.Open(b, socket, store.Config{}), coupon.Config{})
	require.NoError(b, err)
	_, _, err = issuer.CreateCampaign(background, "drop", coupon.CampaignSpec{Stock: size})
	require.NoError(b, err)
	repeat(b, 4*callers, size, func(_ int, n int64) error {
		req := coupon.Request{User: numbered("user-", n), Campaigns: []string{"drop"},
			IdempotencyKey: numbered("key-", n)}
		_, err := issuer.Issue(background, req)
		return err
	})
	target := redistest.Start(b)
	defer target.Kill()
	far := redistest.NewRelay(b, target.Addr(), time.Millisecond)
	files, scopes := filepath.Join(dir, "files.zip"), filepath.Join(dir, "scopes.zip")
	costs := map[string]cost{copyJobs[0]: costOf(b, "backup", files, "--data-dir", dir)}
	server.Signal(syscall.SIGTERM)
	server.Wait()
	costs[copyJobs[1]] = costOf(b, "restore", files, "--data-dir", filepath.Join(dir, "new"))
	costs[copyJobs[2]] = costOf(b, "restore", files, "--redis", far, "--allow-data-loss")
	costs[copyJobs[3]] = costOf(b, "backup", scopes, "--redis", far)
	target.Do("flushall", "sync")
	costs[copyJobs[4]] = costOf(b, "restore", scopes, "--redis", far, "--allow-data-loss")
	return costs
}

var copyJobs = []string{
	"backing up a private Redis",
	"restoring that to a directory",
	"restoring that to a Redis 1 ms away",
	"backing up from there",
	"restoring that to a Redis 1 ms away again",
}

func BenchmarkBackup(b *testing.B) {
	small, large := copies(b, 100_000), copies(b, 1_000_000)
	fmt.Println("\nCopying 100,000 coupons and 1,000,000; each restore includes its audit")
	for _, job := range copyJobs {
		fmt.Printf("  %s: %.1f s and %.1f s\n", job, small[job].seconds, large[job].seconds)
		atMost("ten times the coupons", large[job].seconds/small[job].seconds, 12)
		atMost("peak MB", large[job].megabytes, 200)
	}
}
