// Driver runs one workload on an empty Redis, checks the outcome, and prints what the work cost.
//
// BenchmarkRelease builds it against this checkout and against the latest release, so it may use only the
// public API that both have. It prints the operations per second, and Redis's CPU microseconds for each.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"
)

const (
	// warmUpShare is the part of a run that goes before it, unmeasured, to load scripts and open connections.
	warmUpShare = 10
	// timeLimit ends a run that hangs.
	timeLimit = 2 * time.Minute
)

// settings describes a run.
type settings struct {
	address  string
	workload string
	callers  int
	measured int64 // operations
}

func (s settings) warmUp() int64 { return s.measured / warmUpShare }
func (s settings) total() int64  { return s.warmUp() + s.measured }

func main() {
	var s settings
	flag.StringVar(&s.address, "redis", "", "host:port of an empty Redis")
	flag.StringVar(&s.workload, "workload", "", "issue, lock, contend, create or claim")
	flag.IntVar(&s.callers, "callers", 1, "concurrent callers")
	flag.Int64Var(&s.measured, "operations", 1000, "operations to measure")
	flag.Parse()
	if err := run(s); err != nil {
		log.Fatal(err)
	}
}

func run(s settings) error {
	// The context has no deadline, as one would be sent along with every call that can wait.
	ctx := context.Background()
	time.AfterFunc(timeLimit, func() { log.Fatalf("the run took more than %s", timeLimit) })
	prepare, known := workloads[s.workload]
	if !known || s.address == "" {
		return fmt.Errorf("need -redis and a known -workload, not %q and %q", s.address, s.workload)
	}
	work, err := prepare(ctx, s)
	if err != nil {
		return err
	}
	if err := repeat(s.callers, 1, s.warmUp(), work.operate); err != nil {
		return err
	}

	observer := redis.NewClient(&redis.Options{Addr: s.address})
	before, err := redisSeconds(ctx, observer)
	if err != nil {
		return err
	}
	start := time.Now()
	if err := repeat(s.callers, s.warmUp()+1, s.total(), work.operate); err != nil {
		return err
	}
	elapsed := time.Since(start)
	after, err := redisSeconds(ctx, observer)
	if err != nil {
		return err
	}

	if err := work.verify(); err != nil {
		return err
	}
	count := float64(s.measured)
	fmt.Println(count/elapsed.Seconds(), (after-before)*1e6/count)
	return nil
}

// repeat has the callers share the operations numbered first to last.
func repeat(callers int, first, last int64, operate func(caller int, n int64) error) error {
	var next atomic.Int64
	next.Store(first - 1)
	var group errgroup.Group
	for caller := range callers {
		group.Go(func() error {
			for n := next.Add(1); n <= last; n = next.Add(1) {
				if err := operate(caller, n); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// redisSeconds returns the processor time that Redis has used.
func redisSeconds(ctx context.Context, observer *redis.Client) (float64, error) {
	info := observer.InfoMap(ctx, "cpu")
	if info.Err() != nil {
		return 0, info.Err()
	}
	var total float64
	for _, field := range []string{"used_cpu_user", "used_cpu_sys"} {
		seconds, err := strconv.ParseFloat(info.Item("CPU", field), 64)
		if err != nil {
			return 0, err
		}
		total += seconds
	}
	return total, nil
}
