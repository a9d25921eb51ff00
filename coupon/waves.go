package coupon

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/model"
)

const maxWaves = 1000

// Wave is a stretch of time with a stock of its own. [model.Wave] has the fields.
type Wave = model.Wave

// Waves is a campaign's waves: from 1 to 1,000, in order, and not overlapping.
type Waves = model.Waves

// CurrentWave is the wave that is open, or else the next that will be. [model.CurrentWave] has the fields.
type CurrentWave = model.CurrentWave

func checkWaves(field string, waves Waves) error {
	if len(waves) == 0 || len(waves) > maxWaves {
		return fault.Field(field, "must have between 1 and %d waves, not %d", maxWaves, len(waves))
	}
	for n, wave := range waves {
		flaw := flawOf(wave)
		if flaw == "" && n > 0 && wave.OpensAt.UnixMilli() < waves[n-1].ClosesAt.UnixMilli() {
			flaw = fmt.Sprintf("opens before wave %d closes; waves must be in order, and not overlap", n)
		}
		if flaw != "" {
			return fault.Field(field, "cannot be used: wave %d %s", n+1, flaw)
		}
	}
	return nil
}

func flawOf(w Wave) string {
	switch {
	case w.OpensAt.IsZero() || w.ClosesAt.IsZero():
		return "needs both opens_at and closes_at"
	case cmp.Or(check.Time("", w.OpensAt), check.Time("", w.ClosesAt)) != nil:
		return "is not between the years 1970 and 9999"
	case w.ClosesAt.UnixMilli() <= w.OpensAt.UnixMilli():
		return "does not close after it opens"
	case w.Stock < 0 || w.Stock > maxStock:
		return fmt.Sprintf("needs a stock between 0 and %d", int64(maxStock))
	}
	return ""
}

func totalStock(waves Waves) (sum int64) {
	for _, wave := range waves {
		sum += wave.Stock
	}
	return sum
}

func encodeWaves(waves Waves) []string {
	items := make([]string, len(waves))
	for n, wave := range waves {
		input := couponscript.WaveInput{OpensAt: wave.OpensAt, ClosesAt: wave.ClosesAt, Stock: wave.Stock}
		items[n] = strings.Join(input.Fields(), codec.FieldSeparator)
	}
	return items
}

// readWaves reads a reply's part that lists waves. It returns nil for an empty one.
func readWaves(part string) *Waves {
	if part == "" {
		return nil
	}
	var waves Waves
	for item := range strings.SplitSeq(part, codec.ListSeparator) {
		v := couponscript.ReadWaveRecord(codec.FieldsOf(item))
		waves = append(waves, Wave{OpensAt: v.OpensAt, ClosesAt: v.ClosesAt, Stock: v.Stock, Taken: v.Taken})
	}
	return &waves
}
