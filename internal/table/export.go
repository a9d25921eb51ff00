package table

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// The formats of an export.
const (
	CSV       = "csv"
	JSONLines = "jsonl"
)

// Export describes how items are written.
type Export[T any] struct {
	Format, Delimiter string
	// Header is left out if empty.
	Header []string
	Cells  func(T) []string
}

// Write streams items, and returns how many it wrote. It writes nothing until
// the first has been fetched, so that an early error can still be reported plainly.
func (e Export[T]) Write(w io.Writer, items iter.Seq2[T, error]) (count int64, err error) {
	buffered := bufio.NewWriterSize(w, 64<<10)
	write, err := e.writer(buffered)
	if err != nil {
		return 0, err
	}
	for item, err := range items {
		if err == nil {
			err = write(item)
		}
		if err != nil {
			return count, err
		}
		count++
	}
	return count, buffered.Flush()
}

func (e Export[T]) writer(w *bufio.Writer) (func(T) error, error) {
	switch e.Format {
	case JSONLines:
		if e.Delimiter != "" {
			return nil, fault.Field("delimiter", "is for %s, and the format is %s", CSV, JSONLines)
		}
		encoder := jsontext.NewEncoder(w, jsontext.PreserveRawStrings(true))
		return func(item T) error { return json.MarshalEncode(encoder, &item) }, nil
	case CSV:
	default:
		return nil, fault.Field("format", "must be %s or %s", CSV, JSONLines)
	}
	delimiter, err := parseDelimiter(cmp.Or(e.Delimiter, ","))
	if err != nil || delimiter == "" {
		return nil, cmp.Or[error](err, fault.Field("delimiter", "is needed for an export"))
	}
	rows := csv.NewWriter(w) // shares w's buffer
	rows.Comma, rows.UseCRLF = []rune(delimiter)[0], spreadsheetOpens(delimiter)
	if rows.UseCRLF {
		_, _ = w.WriteString("\ufeff") // without it, Excel reads UTF-8 as a legacy encoding
	}
	if len(e.Header) > 0 {
		_ = rows.Write(e.Header)
	}
	return func(item T) error {
		cells := e.Cells(item)
		for i, cell := range cells {
			if rows.UseCRLF && couldBeFormula(cell) {
				cells[i] = "'" + cell
			} else if !rows.UseCRLF && strings.ContainsAny(cell, "\r\n") {
				return fault.Field("delimiter", "%q cannot carry the line break in the row of %s; use a comma or JSON Lines", delimiter, cells[0])
			}
		}
		return rows.Write(cells)
	}, nil
}

// spreadsheetOpens also holds for a file of one column, which has no delimiter.
func spreadsheetOpens(delimiter string) bool {
	return delimiter == "" || strings.ContainsAny(delimiter, ",;\t")
}

// couldBeFormula also holds for text that is already behind apostrophes, so
// that adding one more is always undone exactly by unguard.
func couldBeFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "' ")
	return strings.IndexAny(cell, "=+-@\t\r＝＋－＠") == 0
}

// unguard undoes the ways in which text is kept from a spreadsheet's interpretation.
func unguard(cell string) string {
	if len(cell) >= 3 && strings.HasPrefix(cell, `="`) && strings.IndexByte(cell[2:], '"') == len(cell)-3 {
		return cell[2 : len(cell)-1]
	}
	if strings.HasPrefix(cell, "'") && couldBeFormula(cell) {
		return cell[1:]
	}
	return cell
}

// Time formats a cell; the zero time is empty.
func Time(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}
