// Package table reads files as people and spreadsheets save them, and writes
// exports. What it cannot read for certain, it refuses by line and cause.
package table

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// MaxFileBytes bounds a file as sent.
	MaxFileBytes = 256 << 20
	// inMemoryBytes is the size past which a file is kept on disk.
	inMemoryBytes = 1 << 20
	// SampleRows is how many rows are looked at to tell a file's shape.
	SampleRows = 50
)

// Options says what is known of a file. The zero value detects everything.
type Options struct {
	Delimiter, Encoding, Sheet string
	// Heading is a cell expected in the header, which helps to pick a delimiter or sheet.
	Heading string
}

// Row is a row that has something in it. Its cells are trimmed.
type Row struct {
	Line  int
	Cells []string
	// Unsplit is set when a file seemed to have one column, but this row holds a common delimiter.
	Unsplit bool
}

// Cell returns a cell, or "" if the row is shorter.
func (r Row) Cell(i int) string {
	if i < 0 || i >= len(r.Cells) {
		return ""
	}
	return r.Cells[i]
}

// Find returns the place of a heading in any letter case, or -1.
func (r Row) Find(heading string) int {
	return slices.IndexFunc(r.Cells, func(cell string) bool { return heading != "" && strings.EqualFold(cell, heading) })
}

// File is a copy of an upload, which can be read many times, so that it can be
// checked whole before anything is written.
type File struct {
	// Digest identifies the content.
	Digest string
	// JSONLines is set when each row is one cell that holds a line of JSON.
	JSONLines bool

	content *io.SectionReader
	rows    iter.Seq2[Row, error]
	closers []func() error
}

// Open copies a file and works out how to read it.
func Open(r io.Reader, options Options) (_ *File, err error) {
	f := &File{}
	defer func() {
		if err != nil {
			f.Close()
		}
	}()
	if err := f.copy(r); err != nil {
		return nil, err
	}
	head := make([]byte, 4)
	_, _ = f.content.ReadAt(head, 0)
	switch string(head) {
	case "PK\x03\x04":
		err = f.openWorkbook(options)
	case "\xd0\xcf\x11\xe0":
		err = fault.Field("file", "is an old .xls workbook or has a password; save it as xlsx or CSV")
	default:
		err = f.openText(options)
	}
	return f, err
}

func (f *File) copy(r io.Reader) error {
	hash := sha256.New()
	r = io.TeeReader(io.LimitReader(r, MaxFileBytes+1), hash)
	start, err := io.ReadAll(io.LimitReader(r, inMemoryBytes))
	if err != nil {
		return err
	}
	f.content = io.NewSectionReader(bytes.NewReader(start), 0, int64(len(start)))
	if len(start) == inMemoryBytes {
		disk, err := os.CreateTemp("", "firstcome-import")
		if err != nil {
			return err
		}
		// Where an open file can be removed, not even a crash leaves codes on disk.
		_ = os.Remove(disk.Name())
		f.closers = append(f.closers, func() error { return errors.Join(disk.Close(), os.Remove(disk.Name())) })
		size, err := io.Copy(disk, io.MultiReader(bytes.NewReader(start), r))
		if err != nil {
			return err
		}
		if size > MaxFileBytes {
			return fault.Oversize("file", MaxFileBytes)
		}
		f.content = io.NewSectionReader(disk, 0, size)
	}
	f.Digest = string(hash.Sum(nil))
	return nil
}

func (f *File) reader() *io.SectionReader { return io.NewSectionReader(f.content, 0, f.content.Size()) }

// Close frees the copy.
func (f *File) Close() {
	for _, closer := range slices.Backward(f.closers) {
		_ = closer()
	}
}

// Rows reads the file from its start. An error ends it.
func (f *File) Rows() iter.Seq2[Row, error] { return f.rows }

// Sample returns the first rows.
func (f *File) Sample() ([]Row, error) { return sample(f.rows) }

func sample(rows iter.Seq2[Row, error]) (first []Row, _ error) {
	for row, err := range rows {
		if err != nil {
			return first, err
		}
		if first = append(first, row); len(first) == SampleRows {
			break
		}
	}
	return first, nil
}

// Problem is the error for something wrong on a line.
func Problem(line int, format string, args ...any) error {
	return fault.Field("file", "line %d: "+format, append([]any{line}, args...)...)
}

// trim also removes the invisible characters that come with pasted text.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\x1a' })
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}
