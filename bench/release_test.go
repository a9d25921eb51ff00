package bench

import (
	"cmp"
	"flag"
	"fmt"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// shortRoundsPerRound multiplies -rounds. The builds differ little, so it takes many pairs to tell them apart.
const shortRoundsPerRound = 3

var base = flag.String("base", "", "a checkout to compare with, in place of the latest release")

// comparison is a workload of the driver. Both builds do the same number of operations, and so store as much.
type comparison struct {
	name       string
	workload   string
	callers    int
	operations int
	maxCPU     float64 // the target for Redis's CPU, against the release's
}

var comparisons = []comparison{
	{"LoneIssue", "issue", 1, 1500, 0.7},
	{"LoneLock", "lock", 1, 1000, 1},
	{"LoneCreate", "create", 1, 1500, 1},
	{"LoneClaim", "claim", 1, 750, 1},
	{"BatchIssue", "issue", callers, 20_000, 1},
	{"BatchLock", "lock", callers, 10_000, 1},
	{"BatchCreate", "create", callers, 15_000, 1},
	{"BatchClaim", "claim", callers, 5000, 1},
	{"Contended", "contend", 64, 1500, 1},
}

// BenchmarkRelease compares this checkout's library with the latest release's, through one driver built on each.
func BenchmarkRelease(b *testing.B) {
	sources, err := filepath.Glob(filepath.Join(apitest.Root(), "bench", "driver", "*.go"))
	require.NoError(b, err)
	release := apitest.Build(b, cmp.Or(*base, apitest.ReleaseSource(b)), sources...)
	current := apitest.Build(b, apitest.Root(), sources...)
	for _, c := range comparisons {
		b.Run(c.name, func(b *testing.B) { c.compare(b, release, current) })
	}
}

func (c comparison) compare(b *testing.B, release, current string) {
	server := redistest.Start(b)
	entrant := func(name, driver string, costs *[]float64) rival {
		return rival{name, func() float64 {
			rate, cost := c.run(b, server, driver)
			*costs = append(*costs, cost)
			return rate
		}}
	}
	var releaseCosts, currentCosts []float64
	rates := raceOver(*rounds*shortRoundsPerRound, c.name+", against the latest release",
		entrant("the release", release, &releaseCosts),
		entrant("this checkout", current, &currentCosts))
	cost := medianRatio(currentCosts, releaseCosts)
	fmt.Printf("  Redis CPU for one operation: %.1f µs in the release, %.1f µs in this checkout\n",
		median(releaseCosts), median(currentCosts))
	atMost("Redis CPU against the release's", cost, c.maxCPU)
	atLeast("rate against the release's", rates[1], 1)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cost, "cpu/release")
	b.ReportMetric(rates[1], "rate/release")
}

// run returns one run's operations per second, and Redis's CPU microseconds for each.
func (c comparison) run(b *testing.B, server *redistest.Server, driver string) (rate, cost float64) {
	// A flush would leave the last run's scripts, Lua heap and allocated pages behind.
	server.Restart()
	output, err := apitest.Command(nil, driver,
		"-redis", server.Addr(),
		"-workload", c.workload,
		"-callers", strconv.Itoa(c.callers),
		"-operations", strconv.Itoa(c.operations),
	).CombinedOutput()
	require.NoError(b, err, string(output))
	_, err = fmt.Sscan(string(output), &rate, &cost)
	require.NoError(b, err, string(output))
	return rate, cost
}
