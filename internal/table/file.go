// Package table reads files as people and spreadsheets save them, and writes
// exports. What it cannot read for certain, it refuses by line and cause.
package table

import (
	"crypto/sha256"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/harmless"
)

const (
	// MaxFileBytes bounds a file as sent.
	MaxFileBytes = 256 << 20
	// MaxRows bounds the rows that have something in them.
	MaxRows = 5_000_000
	// maxCells is the width of a spreadsheet.
	maxCells = 16_384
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

// File is a copy of an upload, which can be read many times, so that it can be
// checked whole before anything is written.
type File struct {
	// Digest identifies the content.
	Digest string
	// JSONLines is set when each row is one cell that holds a line of JSON.
	JSONLines bool
	// Sheet is the one that is read, of a workbook.
	Sheet string

	content *io.SectionReader
	rows    iter.Seq2[Row, error]
	closers []func() error

	openingNotes, readingNotes []string
	mergedDown                 map[int]string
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
	head := make([]byte, 8)
	_, _ = f.content.ReadAt(head, 0)
	if err := refuseBinary(string(head)); err != nil {
		return nil, err
	}
	if string(head[:4]) == "PK\x03\x04" {
		return f, f.openWorkbook(options)
	}
	return f, f.openText(options)
}

func (f *File) copy(r io.Reader) error {
	hash := sha256.New()
	kept := f.newSpool()
	size, err := io.Copy(io.MultiWriter(hash, kept), io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return err
	}
	if size > MaxFileBytes {
		return fault.Oversize("file", MaxFileBytes)
	}
	f.Digest = string(hash.Sum(nil))
	f.content, err = kept.finish()
	return err
}

func (f *File) newSpool() *spool {
	s := &spool{}
	f.closers = append(f.closers, s.close)
	return s
}

func (f *File) reader() *io.SectionReader { return io.NewSectionReader(f.content, 0, f.content.Size()) }

// Close frees the copy.
func (f *File) Close() {
	for _, closer := range slices.Backward(f.closers) {
		_ = closer()
	}
}

// Rows reads the file from its start. An error ends it.
func (f *File) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		count := 0
		for row, err := range f.rows {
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
func (f *File) Notes() []string { return slices.Concat(f.openingNotes, f.readingNotes) }

// MergedDown returns a range of a column's cells that a workbook shows as one, of which only the
// first has the value; or "". Like Notes, it is known once Rows has reached its end.
func (f *File) MergedDown(column int) string { return f.mergedDown[column] }

// Sample returns the first rows. Having none is an error.
func (f *File) Sample() ([]Row, error) {
	first, err := sample(f.rows)
	if err == nil && len(first) == 0 {
		return nil, errEmpty
	}
	return first, err
}

var errEmpty = fault.Field("file", "is empty")

func sample(rows iter.Seq2[Row, error]) (first []Row, _ error) {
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
