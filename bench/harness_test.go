package bench

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

const callers = 256

var (
	rounds = flag.Int("rounds", 7, "runs of each rival; long runs get half as many")
	span   = flag.Duration("span", 500*time.Millisecond, "length of one run")
)

func TestMain(m *testing.M) {
	gin.SetMode(gin.ReleaseMode)
	if address := os.Getenv("BASELINE"); address != "" {
		serveBaseline(address, os.Getenv("BASELINE_REDIS"))
	}
	if kind := os.Getenv("CROWD"); kind != "" {
		playCrowd(kind, os.Getenv("CROWD_REDIS"))
	}
	apitest.Main(m)
}

// mayLoseData lets the binary use the benchmarks' Redis, which as a rule persists nothing.
func mayLoseData(env []string) []string {
	return append(slices.Clone(env), "FIRSTCOME_ALLOW_DATA_LOSS=true")
}

func serve(b *testing.B, env []string, args ...string) *apitest.Server {
	return apitest.Serve(b, mayLoseData(env), args...)
}

// rival measures one run and returns its rate.
type rival struct {
	name string
	run  func() float64
}

// race runs the rivals in turn, round after round, and prints their median rates. It returns
// each one's rate against the first's in the same round, as the median over the rounds:
// a shared machine's speed drifts too much to compare runs that are far apart.
func race(title string, rivals ...rival) []float64 { return raceOver(*rounds, title, rivals...) }

func longRounds() int { return max(*rounds/2, 1) }

func raceOver(rounds int, title string, rivals ...rival) []float64 {
	samples := make([][]float64, len(rivals))
	for round := range rounds {
		for i := range rivals {
			if round%2 == 1 {
				i = len(rivals) - 1 - i // so that none always follows the same rival
			}
			runtime.GC()
			samples[i] = append(samples[i], rivals[i].run())
		}
	}
	fmt.Printf("\n%s\n", title)
	relative := make([]float64, len(rivals))
	for i, r := range rivals {
		fmt.Printf("  %-52s %9.0f/s  (%.0f to %.0f)\n",
			r.name, median(samples[i]), slices.Min(samples[i]), slices.Max(samples[i]))
		relative[i] = medianRatio(samples[i], samples[0])
	}
	return relative
}

// medianRatio divides each round's sample by the same round's base, and returns the median.
func medianRatio(samples, base []float64) float64 {
	ratios := make([]float64, len(samples))
	for round := range ratios {
		ratios[round] = samples[round] / base[round]
	}
	return median(ratios)
}

func median[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}

func atLeast(what string, value, target float64) {
	verdict(what, value, "at least", target, value >= target)
}
func atMost(what string, value, target float64) {
	verdict(what, value, "at most", target, value <= target)
}

func verdict(what string, value float64, bound string, target float64, met bool) {
	word := "met"
	if !met {
		word = "MISSED"
	}
	fmt.Printf("  => %s: %.2f (target %s %g: %s)\n", what, value, bound, target, word)
}

// saturate has workers call work, with 1, 2, 3..., for one span. It returns the rate and the count.
func saturate(b *testing.B, workers int, work func(worker int, n int64) error) (rate float64, count int64) {
	var stop atomic.Bool
	defer time.AfterFunc(*span, func() { stop.Store(true) }).Stop()
	return drive(b, workers, func(int64) bool { return !stop.Load() }, work)
}

// repeat has workers call work with 1 to total, and returns the rate.
func repeat(b *testing.B, workers int, total int64, work func(worker int, n int64) error) float64 {
	rate, _ := drive(b, workers, func(n int64) bool { return n <= total }, work)
	return rate
}

func drive(b *testing.B, workers int, more func(n int64) bool, work func(worker int, n int64) error) (float64, int64) {
	var group sync.WaitGroup
	var next, done atomic.Int64
	failures := make(chan error, workers+1)
	start := time.Now()
	for worker := range workers {
		group.Go(func() {
			var own int64
			for n := next.Add(1); more(n); n = next.Add(1) {
				if err := work(worker, n); err != nil {
					failures <- err
					break
				}
				own++
			}
			done.Add(own)
		})
	}
	group.Wait()
	elapsed := time.Since(start)
	failures <- nil
	require.NoError(b, <-failures)
	return float64(done.Load()) / elapsed.Seconds(), done.Load()
}

// connect returns a client with a pool of that size, or go-redis's default for 0.
func connect(b *testing.B, server *redistest.Server, pool int) *redis.Client {
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr(), PoolSize: pool})
	b.Cleanup(func() { _ = rdb.Close() })
	return rdb
}

func usedMemory(b *testing.B, server *redistest.Server) float64 {
	used, err := strconv.ParseFloat(server.Info("Memory", "used_memory"), 64)
	require.NoError(b, err)
	return used
}

func numbered(prefix string, n int64) string { return prefix + strconv.FormatInt(n, 10) }
