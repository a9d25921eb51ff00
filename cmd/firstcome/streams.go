//go:build unix

package main

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/firstcome-go/firstcome/internal/harmless"
)

// Whatever may hold users' text is printed through these. Each write must be of whole characters.
var (
	stdout = filter{os.Stdout, harmless.Text}
	stderr = filter{os.Stderr, harmless.Text}

	jsonStdout = filter{os.Stdout, harmless.JSON}
	jsonStderr = filter{os.Stderr, harmless.JSON}
)

type filter struct {
	file  *os.File
	clean func(string) string
}

func (f filter) Write(text []byte) (int, error) {
	if _, err := f.file.WriteString(f.clean(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// printf is for messages, whose reader cannot be told if they fail to arrive.
func (f filter) printf(format string, args ...any) { _, _ = fmt.Fprintf(f, format, args...) }

// showExport returns a writer that makes a file fit for a terminal, wherever its writes divide a character.
func showExport(terminal io.Writer) io.WriteCloser {
	isReturn := runes.Predicate(func(r rune) bool { return r == '\r' })
	return transform.NewWriter(terminal, transform.Chain(runes.Remove(isReturn), runes.Map(harmless.Rune)))
}
