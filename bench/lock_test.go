package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

const (
	lockClients  = 4
	lockDeadline = 3 * time.Second
)

// waiting is what one run of contenders saw.
type waiting struct {
	rate     float64
	waits    []time.Duration // sorted; a timeout counts as the time that it waited
	timeouts int64
}

func (w waiting) percentile(p float64) time.Duration {
	return w.waits[int(float64(len(w.waits)-1)*p/100)]
}

func hotKey(int) string        { return "hot" }
func ownKey(worker int) string { return numbered("key-", int64(worker)) }

// contend has callers add one to a counter, by GET and SET, under the key's lock.
func contend(b *testing.B, server site, peer locker, contenders int, keyOf func(worker int) string) waiting {
	server.Do("flushall")
	clients := min(lockClients, contenders)
	locks, data := make([]acquire, clients), make([]*redis.Client, clients)
	for i := range clients {
		var done func()
		locks[i], done = peer.connect()
		data[i] = redis.NewClient(&redis.Options{Addr: server.address})
		defer func() {
			done()
			_ = data[i].Close()
		}()
	}
	var (
		result       waiting
		mu           sync.Mutex
		held, inSpan atomic.Int64
	)
	end := time.Now().Add(*span)
	if keyOf(0) == keyOf(1) {
		end = time.Now().Add(lockDeadline) // so that a starved waiter can time out
	}
	start := time.Now()
	drive(b, contenders, func(int64) bool { return time.Now().Before(end) }, func(worker int, _ int64) error {
		ctx, cancel := context.WithTimeout(background, lockDeadline)
		defer cancel()
		key, asked := keyOf(worker), time.Now()
		release, err := locks[worker%clients](ctx, key)
		waited := time.Since(asked)
		mu.Lock()
		if result.waits = append(result.waits, waited); err != nil {
			result.timeouts++
		}
		mu.Unlock()
		if err != nil {
			return nil
		}
		count, err := data[worker%clients].Get(background, "count:"+key).Int64()
		if held.Add(1); errors.Is(err, redis.Nil) {
			err = nil
		}
		if time.Now().Before(end) {
			inSpan.Add(1) // stragglers add their waits, but do not dilute the rate
		}
		return cmp.Or(err, data[worker%clients].Set(background, "count:"+key, count+1, 0).Err(), release())
	})
	var counted int64
	for _, key := range server.Client.Keys(background, "count:*").Val() {
		count, _ := server.Client.Get(background, key).Int64()
		counted += count
	}
	require.Equal(b, held.Load(), counted, "%s lost updates", peer.name)
	slices.Sort(result.waits)
	result.rate = float64(inSpan.Load()) / end.Sub(start).Seconds()
	return result
}

func BenchmarkLockContended(b *testing.B) {
	for _, c := range []struct {
		contenders int
		distance   time.Duration
	}{{64, 0}, {64, time.Millisecond}, {1024, 0}} {
		b.Run(fmt.Sprint(c.contenders, "at", c.distance), func(b *testing.B) {
			server := newSite(b, c.distance)
			peers := lockers(b, server)
			rates, typical := raceForOneKey(b, server, peers, c.contenders)
			best := 1 + slices.Index(rates[1:], slices.Max(rates[1:]))
			p99Share := float64(typical[0].percentile(99)) / float64(typical[best].percentile(99))
			if c.distance == 0 {
				atLeast("rate against redsync's", rates[0]/rates[1], 1)
				fmt.Printf("  => against the fastest peer: rate %.2f, p99 %.2f\n", rates[0]/rates[best], p99Share)
				return
			}
			writeChart(b, peers, typical)
			atLeast("rate against the fastest peer's", rates[0]/rates[best], 1.2)
			atMost("p99 against that peer's", p99Share, 0.2)
		})
	}
}

// raceForOneKey returns each peer's rate against the first's, and its run with the median p99.
func raceForOneKey(b *testing.B, server site, peers []locker, contenders int) (rates []float64, typical []waiting) {
	runs := make([][]waiting, len(peers))
	rivals := make([]rival, len(peers))
	for i, peer := range peers {
		rivals[i] = rival{peer.name, func() float64 {
			runs[i] = append(runs[i], contend(b, server, peer, contenders, hotKey))
			return runs[i][len(runs[i])-1].rate
		}}
	}
	title := fmt.Sprintf("%d contenders on one key, %v away", contenders, server.distance)
	rates = raceOver(longRounds(), title, rivals...)
	for i, peer := range peers {
		slices.SortFunc(runs[i], func(a, b waiting) int { return cmp.Compare(a.percentile(99), b.percentile(99)) })
		run := runs[i][len(runs[i])/2]
		typical = append(typical, run)
		fmt.Printf("  %-36s wait p50 %7.1f ms  p99 %7.1f ms  max %7.1f ms  timeouts %d\n", peer.name,
			millis(run.percentile(50)), millis(run.percentile(99)), millis(run.percentile(100)), run.timeouts)
	}
	worst := slices.MaxFunc(runs[0], func(a, b waiting) int { return cmp.Compare(a.timeouts, b.timeouts) })
	atMost("timeouts in the worst run", float64(worst.timeouts), 0)
	return rates, typical
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

func BenchmarkLockFree(b *testing.B) {
	for _, c := range []struct {
		contenders int
		distance   time.Duration
		target     float64
	}{{1, 0, 0.9}, {1, time.Millisecond, 0.9}, {callers, 0, 2}} {
		b.Run(fmt.Sprint(c.contenders, "at", c.distance), func(b *testing.B) {
			server := newSite(b, c.distance)
			var rivals []rival
			for _, peer := range lockers(b, server) {
				if !peer.retryTuned {
					run := func() float64 { return contend(b, server, peer, c.contenders, ownKey).rate }
					rivals = append(rivals, rival{peer.name, run})
				}
			}
			rates := race(fmt.Sprintf("%d callers, each on its own key, %v away", c.contenders, c.distance), rivals...)
			atLeast("against redsync", rates[0]/rates[1], c.target)
		})
	}
}
