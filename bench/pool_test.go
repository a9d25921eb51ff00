package bench

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func codeFile(n int) *bytes.Reader {
	file := []byte("code,note\n")
	for i := range n {
		file = fmt.Appendf(file, "P%013X,spring\n", uint64(i)*2654435761)
	}
	return bytes.NewReader(file)
}

// onlyCodes leaves out the notes of a codeFile.
var onlyCodes = client.CodeImport{Column: "code"}

// peakMegabytes is a process's highest resident memory, on Linux.
func peakMegabytes(b *testing.B, p *apitest.Process) float64 {
	peak := peakSoFar(p)
	require.Positive(b, peak)
	return peak
}

var peakLine = regexp.MustCompile(`VmHWM:\s+(\d+)`)

// peakSoFar is 0 once the process has exited.
func peakSoFar(p *apitest.Process) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Cmd.Process.Pid))
	found := peakLine.FindSubmatch(status)
	if found == nil {
		return 0
	}
	kilobytes, _ := strconv.ParseFloat(string(found[1]), 64)
	return kilobytes / 1024
}

func BenchmarkPoolFiles(b *testing.B) {
	redis := redistest.Start(b)
	server, st := serve(b, nil, "--redis", redis.URL()), redis.Store()
	c, err := client.New(client.Config{Servers: []string{server.URL}})
	require.NoError(b, err)
	reset := func() *coupon.Issuer {
		issuer := newDrop(b, redis, st, coupon.CampaignSpec{Stock: plenty, PerUserLimit: coupon.Unlimited})
		_, err := c.CreateCampaign(background, "pool", wire.CampaignSpec{Codes: "pool"})
		require.NoError(b, err)
		return issuer
	}
	var imports, exports []float64
	fmt.Println("\nImporting and exporting CSV through the server")
	for _, size := range []int{100_000, 1_000_000} {
		var in, out []float64
		for range longRounds() {
			reset()
			file, start := codeFile(size), time.Now()
			result, err := c.ImportCodes(background, "pool", file, onlyCodes)
			in, start = append(in, time.Since(start).Seconds()), time.Now()
			require.EqualValues(b, size, result.Value.Added, err)
			rows, err := c.ExportCodes(background, io.Discard, "pool", "csv")
			out = append(out, time.Since(start).Seconds())
			require.EqualValues(b, size, rows, err)
		}
		imports, exports = append(imports, median(in)), append(exports, median(out))
		fmt.Printf("  %9d codes: import %.2f s, export %.2f s\n", size, median(in), median(out))
	}
	atMost("importing ten times the codes", imports[1]/imports[0], 12)
	atMost("exporting ten times the codes", exports[1]/exports[0], 12)

	beside := func(load func(context.Context)) func() float64 {
		return func() float64 {
			issuer := reset()
			ctx, cancel := context.WithCancel(background)
			defer cancel()
			load(ctx)
			rate, _ := saturate(b, callers, issueTo(issuer))
			return rate
		}
	}
	file := codeFile(1_000_000)
	rates := raceOver(longRounds(), "A drop on another campaign", rival{"alone", beside(func(context.Context) {})},
		rival{"beside an import", beside(func(ctx context.Context) {
			go func() {
				_, _ = c.ImportCodes(ctx, "pool", io.NewSectionReader(file, 0, file.Size()), onlyCodes)
			}()
			redistest.Eventually(b, "the first codes", func() bool {
				pool, _ := c.Campaign(ctx, "pool")
				return pool.Stock > 0
			})
		})},
		rival{"beside exports", beside(func(ctx context.Context) {
			_, err := c.ImportCodes(ctx, "pool", codeFile(100_000), onlyCodes)
			require.NoError(b, err)
			go func() {
				for ctx.Err() == nil {
					_, _ = c.ExportCodes(ctx, io.Discard, "pool", "csv")
				}
			}()
		})})
	atLeast("rate kept beside an import", rates[1]/rates[0], 0.5)
	atLeast("rate kept beside exports", rates[2]/rates[0], 0.5)
	atMost("the server's peak memory in MB", peakMegabytes(b, server.Process), 200)
}

func BenchmarkPoolIssue(b *testing.B) {
	const stock = 100_000
	server := redistest.Start(b)
	st := server.Store()
	from := func(spec coupon.CampaignSpec) func() float64 {
		return func() float64 {
			issuer := newDrop(b, server, st, spec)
			if spec.Codes == coupon.Pool {
				codes := importfile.Rows(codeFile(stock))
				_, err := issuer.ImportCodes(background, codes, coupon.ImportRequest{Campaign: drop[0], Column: "code"})
				require.NoError(b, err)
			}
			defer audited(b, issuer, stock)
			return repeat(b, callers, stock, issueTo(issuer))
		}
	}
	rates := race("Issuing 100,000 coupons",
		rival{"generated", from(coupon.CampaignSpec{Stock: stock})},
		rival{"from a pool", from(coupon.CampaignSpec{Codes: coupon.Pool})})
	atLeast("a pool against generated codes", rates[1]/rates[0], 0.8)
}
