// Package rows supplies the rows that coupon and ticket import. It reads no files: package importfile does that.
package rows

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
	"github.com/firstcome-go/firstcome/internal/typed"
)

// Source gives an import its rows. Get one from [Of], or from importfile.Rows.
type Source func(table.Options) (*table.File, error)

// Of returns rows that are in memory, each of which is a list of cells. They must not change while an import runs.
//
// An import treats them as the lines of a CSV file: it looks for a header, skips empty rows, and reports a problem by
// its line, counting from 1.
func Of(rows [][]string) Source {
	return func(options table.Options) (*table.File, error) {
		if err := refuseFileSettings(options); err != nil {
			return nil, err
		}
		hash := sha256.New()
		for n, cells := range rows {
			if err := checkRow(n+1, cells); err != nil {
				return nil, err
			}
			fmt.Fprintf(hash, "%q", cells)
		}
		scan := func(yield func(table.Row, error) bool) {
			for n, cells := range rows {
				row := trimmed(n+1, cells)
				if !table.Blank(row.Cells) && !yield(row, nil) {
					return
				}
			}
		}
		return &table.File{Digest: string(hash.Sum(nil)), Scan: scan, Close: func() {}}, nil
	}
}

func refuseFileSettings(options table.Options) error {
	const problem = "applies only to files"
	switch {
	case options.Delimiter != "":
		return fault.Field("delimiter", problem)
	case options.Encoding != "":
		return fault.Field("encoding", problem)
	case options.Sheet != "":
		return fault.Field("sheet", problem)
	}
	return nil
}

// checkRow holds a row to the limits of a file's rows.
func checkRow(line int, cells []string) error {
	size := 0
	for _, cell := range cells {
		if !utf8.ValidString(cell) || strings.ContainsRune(cell, 0) {
			return table.Problem(line, "is not UTF-8 text")
		}
		size += len(cell)
	}
	if len(cells) > table.MaxCells || size > table.MaxRowBytes {
		return table.RowTooLarge(line)
	}
	return nil
}

func trimmed(line int, cells []string) table.Row {
	row := table.Row{Line: line, Cells: make([]string, len(cells))}
	for n, cell := range cells {
		row.Cells[n] = typed.Trim(cell)
		if row.Cells[n] == cell {
			continue
		}
		if row.Untrimmed == nil {
			row.Untrimmed = map[int]string{}
		}
		row.Untrimmed[n] = cell
	}
	return row
}
