package table

import (
	"bufio"
	"cmp"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/typed"
)

// The formats of an export.
const (
	CSV       = "csv"
	JSONLines = "jsonl"
)

// VerbatimMark can end a CSV export, after its last row. Other programs see at most an empty line, and no spreadsheet
// keeps it, so a file that has it has not been damaged.
const VerbatimMark = "\r"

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
	delimiter, err := ParseDelimiter(cmp.Or(e.Delimiter, ","))
	if err != nil || delimiter == "" {
		return nil, cmp.Or[error](err, fault.Field("delimiter", "is needed for an export"))
	}
	if spreadsheetOpens(delimiter) {
		_, _ = w.WriteString("\ufeff") // without it, Excel reads UTF-8 as a legacy encoding
	}
	if len(e.Header) > 0 {
		_ = writeRow(w, e.Header, delimiter) // w keeps its error for the next write
	}
	return func(item T) error { return writeRow(w, e.Cells(item), delimiter) }, nil
}

// writeRow does not use encoding/csv, which drops or changes the line breaks within a cell.
func writeRow(w *bufio.Writer, cells []string, delimiter string) error {
	isForSpreadsheets := spreadsheetOpens(delimiter)
	// Other delimiters are quoted too, so that an import cannot take one of them for the file's.
	needsQuotes, end := "\"\r\n"+CommonDelimiters, "\r\n"
	if !isForSpreadsheets {
		needsQuotes, end = `"`+delimiter, "\n"
	}
	for i, cell := range cells {
		if isForSpreadsheets {
			cell = guard(cell, delimiter)
		} else if strings.ContainsAny(cell, "\r\n") {
			return fault.Field("delimiter",
				"%q cannot carry the line break in the row of %s; use a comma or JSON Lines", delimiter, cells[0])
		}
		seemsEmpty := IsNull(cell) || IsError(cell) // quotes say that it is text
		if strings.ContainsAny(cell, needsQuotes) || typed.Trim(cell) != cell || seemsEmpty {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		if i > 0 {
			_, _ = w.WriteString(delimiter)
		}
		_, _ = w.WriteString(cell)
	}
	_, err := w.WriteString(end)
	return err
}

// Time formats a cell; the zero time is empty.
func Time(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}
