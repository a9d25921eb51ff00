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

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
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
func contend(b *testing.B, server *redistest.Server, peer locker, contenders int, keyOf func(worker int) string) waiting {
	server.Do("flushall")
	clients := min(lockClients, contenders)
	locks, data := make([]acquire, clients), make([]*redis.Client, clients)
	for i := range clients {
		var done func()
		locks[i], done = peer.connect()
		data[i] = redis.NewClient(&redis.Options{Addr: server.Addr()})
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
	server := redistest.Start(b)
	peers := lockers(b, server)
	for _, contenders := range []int{64, 1024} {
		runs := make([][]waiting, len(peers))
		rivals := make([]rival, len(peers))
		for i, peer := range peers {
			rivals[i] = rival{peer.name, func() float64 {
				runs[i] = append(runs[i], contend(b, server, peer, contenders, hotKey))
				return runs[i][len(runs[i])-1].rate
			}}
		}
		rates := raceOver(longRounds(), fmt.Sprintf("%d contenders on one key", contenders), rivals...)
		typical, p99s := make([]waiting, len(peers)), make([]time.Duration, len(peers))
		for i, peer := range peers {
			slices.SortFunc(runs[i], func(a, b waiting) int { return cmp.Compare(a.percentile(99), b.percentile(99)) })
			typical[i] = runs[i][len(runs[i])/2]
			p99s[i] = typical[i].percentile(99)
			fmt.Printf("  %-36s wait p50 %7.1f ms  p99 %7.1f ms  max %7.1f ms  timeouts %d\n", peer.name,
				millis(typical[i].percentile(50)), millis(p99s[i]), millis(typical[i].percentile(100)), typical[i].timeouts)
		}
		if contenders == 64 {
			writeChart(b, peers, typical)
		}
		atMost("timeouts in the worst run", float64(slices.MaxFunc(runs[0], func(a, b waiting) int { return cmp.Compare(a.timeouts, b.timeouts) }).timeouts), 0)
		atMost("p99 against the best peer's", float64(p99s[0])/float64(slices.Min(p99s[1:])), 0.25)
		atLeast("rate against the best peer's", rates[0]/slices.Max(rates[1:]), 1)
		// A peer that starves its waiters for the whole run records few waits, and mostly short ones.
		var served []time.Duration
		for i := 1; i < len(peers); i++ {
			if typical[i].timeouts == 0 {
				served = append(served, p99s[i])
			}
		}
		if len(served) > 0 {
			atMost("p99 against the best peer that timed nobody out", float64(p99s[0])/float64(slices.Min(served)), 0.25)
		}
	}
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

func BenchmarkLockFree(b *testing.B) {
	server := redistest.Start(b)
	peers := slices.DeleteFunc(lockers(b, server), func(peer locker) bool { return peer.retryTuned })
	for _, c := range []struct {
		contenders int
		target     float64
	}{{1, 0.9}, {callers, 2}} {
		var rivals []rival
		for _, peer := range peers {
			rivals = append(rivals, rival{peer.name, func() float64 {
				return contend(b, server, peer, c.contenders, ownKey).rate
			}})
		}
		rates := race(fmt.Sprintf("%d callers, each on its own key", c.contenders), rivals...)
		atLeast("against redsync", rates[0]/rates[1], c.target)
	}
}
