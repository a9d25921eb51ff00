// Package table holds the rows of an import, wherever they were read from, and writes exports.
package table

import (
	"fmt"
	"iter"
	"slices"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/harmless"
)

const (
	// MaxRows bounds the rows that have something in them.
	MaxRows = 5_000_000
	// MaxCells is the width of a spreadsheet.
	MaxCells = 16_384
	// MaxRowBytes bounds a row, with room for a ticket's largest payload once quoted.
	MaxRowBytes = 2 << 20
	// SampleRows is how many rows are looked at to tell a file's shape, unless fewer take sampleBytes.
	SampleRows  = 50
	sampleBytes = 8 << 20
)

// Options says what is known of a file. The zero value detects everything.
type Options struct {
	Delimiter, Encoding, Sheet string
	// Heading is a cell expected in the header, which helps to pick a delimiter or sheet.
	Heading string
}

// File is the content of an import. It can be read many times, so that it can be
// checked whole before anything is written.
type File struct {
	// Digest identifies the content.
	Digest string
	// JSONLines is set when each row is one cell that holds a line of JSON.
	JSONLines bool
	// IsVerbatim is set for an export which says that all its rows are to be taken as they are.
	IsVerbatim bool
	// Sheet is the one that is read, of a workbook.
	Sheet string

	// Scan reads the rows from the start, with no limit. Use [File.Rows].
	Scan iter.Seq2[Row, error]
	// Close frees what Scan needs.
	Close func()

	// OpeningNotes and ReadingNotes are the two parts of [File.Notes]. Each Scan that reaches the end sets the second.
	OpeningNotes, ReadingNotes []string
	// MergedDown has the lowest merge that joins rows, by its column. It is known once Rows has reached its end.
	MergedDown map[int]Merge
}

// Merge is a range of cells that a workbook shows as one, of which only the first has the value.
type Merge struct {
	// Range is as in B2:B4, which starts on Line 2.
	Range string
	Line  int
}

// Rows reads the file from its start. An error ends it.
func (f *File) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		count := 0
		for row, err := range f.Scan {
			count++
			if count > MaxRows+SampleRows { // which leaves room for a title and a header
				err = fault.New(fault.TooLarge, "file line %d is past the limit of %d rows", row.Line, MaxRows)
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// Notes says what a person might not expect of how the file was read. It is complete once Rows has reached its end.
func (f *File) Notes() []string { return slices.Concat(f.OpeningNotes, f.ReadingNotes) }

// Sample returns the first rows. Having none is an error.
func (f *File) Sample() ([]Row, error) {
	first, err := Sample(f.Scan)
	if err == nil && len(first) == 0 {
		return nil, ErrEmpty
	}
	return first, err
}

// ErrEmpty is the error for a file with no rows.
var ErrEmpty = fault.Field("file", "is empty")

// Sample returns as many of the first rows as tell a file's shape, or those that come before an error.
func Sample(rows iter.Seq2[Row, error]) (first []Row, _ error) {
	size := 0
	for row, err := range rows {
		if err != nil {
			return first, err
		}
		first = append(first, row)
		for _, cell := range row.Cells {
			size += len(cell)
		}
		if len(first) == SampleRows || size > sampleBytes {
			break
		}
	}
	return first, nil
}

// Problem is the error for something wrong on a line. It may repeat the file's text, and is bound for a log.
func Problem(line int, format string, args ...any) error {
	return fault.Field("file", "line %d: %s", line, harmless.Text(fmt.Sprintf(format, args...)))
}

// RowTooLarge is the error for a row that passes MaxCells or MaxRowBytes.
func RowTooLarge(line int) error {
	return fault.New(fault.TooLarge, "file line %d ends a row of more than %d cells or %d bytes",
		line, MaxCells, MaxRowBytes)
}
