//go:build unix

package main

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/firstcome-go/firstcome/internal/harmless"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// newProgress returns a bar that shows only on a terminal. A total of -1 is unknown.
func newProgress(what string, total int64, inBytes bool) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, progressbar.OptionSetDescription(what),
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(isTerminal(os.Stderr)), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionShowCount(), progressbar.OptionShowBytes(inBytes), progressbar.OptionClearOnFinish())
}

// printJSON writes a value as one line.
func printJSON[T any](value T) error {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.PreserveRawStrings(true))
	if err == nil {
		_, err = fmt.Fprintf(jsonStdout, "%s\n", text)
	}
	return err
}

type jsonFlag struct {
	JSON bool `env:"-" help:"Print JSON, one value a line."`
}

// columns lays out a table: a heading and a row, with tabs between cells.
type columns[T any] struct {
	heading string
	row     func(T) string
}

// tableBlock is how many rows are aligned together, which bounds a long list's memory.
const tableBlock = 1000

func printList[T any](format jsonFlag, empty string, layout columns[T], items iter.Seq2[T, error]) error {
	var shown table
	rows := 0
	for item, err := range items {
		if err == nil && format.JSON {
			err = printJSON(item)
		} else if err == nil {
			if rows == 0 && layout.heading != "" {
				shown.add(layout.heading)
			}
			shown.add(harmless.Text(layout.row(item)))
			if rows++; rows%tableBlock == 0 {
				err = shown.flush()
			}
		}
		if err != nil {
			return errors.Join(err, shown.flush())
		}
	}
	if rows == 0 && !format.JSON {
		stderr.printf("%s\n", empty)
	}
	return shown.flush()
}

// printOne prints a value, unless err is set.
func printOne[T any](format jsonFlag, layout columns[T], value T, err error) error {
	return printList(format, "", layout, func(yield func(T, error) bool) { yield(value, err) })
}

// localTime shows the zero time as "-".
func localTime(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Local().Format("2006-01-02 15:04:05 MST")
}
