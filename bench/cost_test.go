package bench

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// spent is a reading of the clock and of processor time, in microseconds.
type spent struct{ clock, redis, scripts, commands, caller float64 }

func readSpent(b *testing.B, server *redistest.Server) spent {
	var own syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &own))
	s := spent{clock: float64(time.Now().UnixMicro()), caller: float64(own.Utime.Nano()+own.Stime.Nano()) / 1000}
	for _, field := range []string{"used_cpu_user", "used_cpu_sys"} {
		seconds, err := strconv.ParseFloat(server.Info("CPU", field), 64)
		require.NoError(b, err)
		s.redis += seconds * 1e6
	}
	for name, stats := range server.Client.InfoMap(background, "commandstats").Val()["Commandstats"] {
		var calls, micros float64
		_, err := fmt.Sscanf(stats, "calls=%f,usec=%f", &calls, &micros)
		require.NoError(b, err)
		if strings.HasPrefix(name, "cmdstat_eval") {
			s.scripts += micros
		} else {
			s.commands += micros
		}
	}
	return s
}

// BenchmarkCost shows where the time of one operation goes.
func BenchmarkCost(b *testing.B) {
	near := newSite(b, 0)
	server := near.Server
	fmt.Printf("\n%-38s %8s %8s %10s %11s %8s\n",
		"Microseconds for one operation", "clock", "Redis", "in scripts", "in commands", "callers")
	show := func(name string, run func() int64) {
		before, count := readSpent(b, server), float64(run())
		after := readSpent(b, server)
		fmt.Printf("  %-36s %8.1f %8.1f %10.1f %11.1f %8.1f\n", name,
			(after.clock-before.clock)/count, (after.redis-before.redis)/count,
			(after.scripts-before.scripts)/count, (after.commands-before.commands)/count,
			(after.caller-before.caller)/count)
	}
	const total = 100_000
	crowd := func(work func(int, int64) error) func() int64 {
		return func() int64 {
			repeat(b, callers, total, work)
			return total
		}
	}
	show("issuing", crowd(issueTo(newDrop(b, server, server.Store(), coupon.CampaignSpec{Stock: plenty}))))
	show("issuing, one caller", func() int64 {
		_, count := saturate(b, 1, issueTo(newDrop(b, server, server.Store(), coupon.CampaignSpec{Stock: plenty})))
		return count
	})
	show("creating a ticket", crowd(newDesk(b, server).create))
	server.Do("flushall")
	for _, peer := range lockers(b, near)[:2] {
		locking := func(contenders int, keyOf func(int) string) func() int64 {
			return func() int64 { return int64(len(contend(b, near, peer, contenders, keyOf).waits)) }
		}
		show(peer.name+", one caller", locking(1, ownKey))
		show(peer.name+", 64 on one key", locking(64, hotKey))
		show(peer.name+", 256 on their own", locking(callers, ownKey))
	}
}
