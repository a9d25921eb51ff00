package bench

import (
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// writeChart draws each lock's waits, from the median to the longest, on a logarithmic scale.
func writeChart(b *testing.B, peers []locker, runs []waiting) {
	const left, decade, row, top = 220, 110, 28, 64
	x := func(ms float64) float64 { return left + decade*(math.Log10(max(ms, 0.1))+1) }
	bottom := top + row*len(peers)
	svg := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 815 %d" `+
		`font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="12" y="24" font-weight="bold">Wait for one key among 64 contenders: `+
		`from the median, through p99 (the dot), to the longest</text>
`, bottom+10)
	for ms := 0.1; ms <= 10_000; ms *= 10 {
		svg += fmt.Sprintf(`<path d="M%.0f %dV%d" stroke="#ddd"/>`+
			`<text x="%[1]f" y="%[4]d" text-anchor="middle" fill="#555">%[5]g ms</text>`+"\n",
			x(ms), top-8, bottom, top-14, ms)
	}
	for i, peer := range peers {
		y, colour, at := top+row*i+row/2, "#64748b", func(p float64) float64 { return x(millis(runs[i].percentile(p))) }
		if i == 0 {
			colour = "#059669"
		}
		svg += fmt.Sprintf(`<text x="12" y="%d">%s</text><path d="M%.1f %dH%.1f" stroke="%s" stroke-width="4"/>`+
			`<circle cx="%.1f" cy="%[4]d" r="6" fill="%[6]s"/>`+"\n",
			y+4, peer.name, at(50), y, at(100), colour, at(99))
	}
	require.NoError(b, os.WriteFile("../docs/waits.svg", []byte(svg+"</svg>\n"), 0o644))
}
