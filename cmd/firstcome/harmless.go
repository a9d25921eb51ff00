//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// Whatever may hold users' text is printed through these. Each write must be of whole characters.
var (
	stdout = filter{os.Stdout, replaceHarmful}
	stderr = filter{os.Stderr, replaceHarmful}

	jsonStdout = filter{os.Stdout, escapeHarmful}
	jsonStderr = filter{os.Stderr, escapeHarmful}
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

// isHarmful holds for the characters with which users' text could command a terminal, or reorder or break a line.
func isHarmful(r rune) bool {
	return r != '\t' && r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func harmless(r rune) rune {
	if isHarmful(r) {
		return unicode.ReplacementChar
	}
	return r
}

func replaceHarmful(text string) string { return strings.Map(harmless, text) }

// escapeHarmful keeps the value of compact JSON, in which such characters can only be inside strings.
func escapeHarmful(json string) string {
	if !strings.ContainsFunc(json, isHarmful) {
		return json
	}
	var escaped strings.Builder
	for _, r := range json {
		if isHarmful(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// showExport returns a writer that makes a file fit for a terminal, wherever its writes divide a character.
func showExport(terminal io.Writer) io.WriteCloser {
	isReturn := runes.Predicate(func(r rune) bool { return r == '\r' })
	return transform.NewWriter(terminal, transform.Chain(runes.Remove(isReturn), runes.Map(harmless)))
}
