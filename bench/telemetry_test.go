package bench

import (
	"bytes"
	"fmt"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/ticket"
)

// profiledSpans is the length of each profile, which gives about 1,000 samples.
const profiledSpans = 50

// BenchmarkTelemetryOff shows what OpenTelemetry costs a program that has no provider. Rates vary by more than that
// from run to run, so it is read from a CPU profile. Redis's CPU is not counted, which can only raise the share.
func BenchmarkTelemetryOff(b *testing.B) {
	ctx := b.Context()
	redis := redistest.Start(b)
	st := redis.Store()
	coupons := newDrop(b, redis, st, coupon.CampaignSpec{Stock: plenty, PerUserLimit: coupon.Unlimited})
	locker, err := lock.New(st, lock.Config{})
	require.NoError(b, err)
	tickets, err := ticket.New(st, ticket.Config{})
	require.NoError(b, err)
	_, _, err = tickets.CreateSequence(ctx, "orders", ticket.SequenceSpec{})
	require.NoError(b, err)

	fmt.Println("\nThe share of this process's CPU that is spent on telemetry, with no provider")
	campaigns := []string{"drop"}
	reportShare(b, "issuing", func(_ int, n int64) error {
		_, err := coupons.Issue(ctx, coupon.Request{User: numbered("user-", n), Campaigns: campaigns})
		return err
	})
	reportShare(b, "locking", func(worker int, _ int64) error {
		lease, err := locker.Acquire(ctx, numbered("key-", int64(worker)))
		if err != nil {
			return err
		}
		return lease.Release(ctx)
	})
	reportShare(b, "creating tickets", func(int, int64) error {
		_, err := tickets.Create(ctx, ticket.CreateRequest{Sequence: "orders"})
		return err
	})
}

func reportShare(b *testing.B, name string, work func(worker int, n int64) error) {
	var written bytes.Buffer
	require.NoError(b, pprof.StartCPUProfile(&written))
	for range profiledSpans {
		saturate(b, callers, work)
	}
	pprof.StopCPUProfile()
	parsed, err := profile.Parse(&written)
	require.NoError(b, err)
	var all, inTelemetry int64
	for _, sample := range parsed.Sample {
		all += sample.Value[0]
		if slices.ContainsFunc(sample.Location, isTelemetry) {
			inTelemetry += sample.Value[0]
		}
	}
	what := fmt.Sprintf("%s, %d of %d samples, in percent", name, inTelemetry, all)
	atMost(what, 100*float64(inTelemetry)/float64(all), 2)
}

func isTelemetry(location *profile.Location) bool {
	return slices.ContainsFunc(location.Line, func(line profile.Line) bool {
		file := line.Function.Filename
		return strings.Contains(file, "/internal/telemetry/") || strings.HasSuffix(file, "/trace.go")
	})
}

// BenchmarkTelemetryOn shows what exporting costs a server.
func BenchmarkTelemetryOn(b *testing.B) {
	redis := redistest.Start(b)
	st := redis.Store()
	relay := redistest.NewRelay(b, redis.Addr(), time.Millisecond)
	collector := apitest.NewCollector(b)
	with := func(env ...string) func() float64 {
		server := serve(b, slices.Concat(withKey, env), "--redis", relay)
		return func() float64 {
			issuer := newDrop(b, redis, st, coupon.CampaignSpec{Stock: plenty, PerUserLimit: coupon.Unlimited})
			rate, count := load{connections: callers}.hammer(b, server.URL, 201)
			audited(b, issuer, count)
			return rate
		}
	}
	endpoint := "OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL
	const sampler = "OTEL_TRACES_SAMPLER=parentbased_traceidratio"
	rates := race("Issuing over HTTP while exporting spans, with Redis 1 ms away",
		rival{"no exporter", with()},
		rival{"1% of requests", with(endpoint, sampler, "OTEL_TRACES_SAMPLER_ARG=0.01")},
		rival{"every request", with(endpoint)})
	require.NotEmpty(b, collector.Received("/v1/traces"))
	fmt.Printf("  against no exporter: %.2f for 1%%, %.2f for every request\n", rates[1], rates[2])
}
