package ticket

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/table"
)

// maxSortedBytes bounds the rows that an import sorts in memory.
const maxSortedBytes = 32 << 20

// groupOrder has an import write the unfinished tickets of groups in number order. Each chunk
// can be claimed as soon as it is in, so a later ticket would otherwise run before an earlier one.
type groupOrder struct {
	highest int64
	bytes   int
	// unsortedLine is the first that has a lower number than one above it, or 0.
	unsortedLine int
}

type encodedRow struct {
	number int64
	text   string
}

func (e entry) awaitsTurn() bool {
	return e.row.Group != "" && (e.state == Waiting || e.state == Failed)
}

func (e entry) encode() string { return strings.Join(e.row.Fields(), codec.FieldSeparator) }

// note takes each row of the survey.
func (o *groupOrder) note(e entry) {
	if !e.awaitsTurn() {
		return
	}
	if e.row.Number < o.highest {
		o.unsortedLine = cmp.Or(o.unsortedLine, e.line)
	}
	o.highest = max(o.highest, e.row.Number)
	o.bytes += len(e.encode())
}

func (o *groupOrder) check() error {
	if o.unsortedLine == 0 || o.bytes <= maxSortedBytes {
		return nil
	}
	return table.Problem(o.unsortedLine,
		"is out of number order, and the unfinished tickets of groups are over %d MiB; sort the file by id",
		maxSortedBytes>>20)
}

// rows encodes entries, in the order in which to write them.
func (o *groupOrder) rows(entries iter.Seq2[entry, error]) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		var held []encodedRow
		for e, err := range entries {
			if err == nil && o.unsortedLine > 0 && e.awaitsTurn() {
				held = append(held, encodedRow{e.row.Number, e.encode()})
			} else if !yield(e.encode(), err) {
				return
			}
		}
		slices.SortFunc(held, func(a, b encodedRow) int { return cmp.Compare(a.number, b.number) })
		for _, row := range held {
			if !yield(row.text, nil) {
				return
			}
		}
	}
}
