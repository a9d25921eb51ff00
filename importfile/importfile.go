// Package importfile reads files as people and spreadsheets save them, for the imports of coupon and ticket.
// What it cannot read for certain, it refuses by line and cause.
//
// It is a package of its own so that only a program which imports files links the readers of workbooks and of
// legacy encodings.
package importfile

import (
	"crypto/sha256"
	"io"
	"slices"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
	"github.com/firstcome-go/firstcome/rows"
)

// MaxBytes bounds a file as sent.
const MaxBytes = 256 << 20

// Rows returns the rows of a file of text, CSV, JSON Lines or xlsx, for one import. The import's request may name the
// file's encoding, delimiter or sheet.
//
// The import reads r to its end before it writes anything, and keeps a copy while it runs. A copy of more than 1 MiB
// is kept in a temporary file.
func Rows(r io.Reader) rows.Source {
	if r == nil {
		return nil // which an import refuses
	}
	return func(options table.Options) (*table.File, error) { return open(r, options) }
}

// upload is a file that has been copied, so that it can be read many times.
type upload struct {
	table.File
	content *io.SectionReader
	spools  []*spool
}

// open copies a file and works out how to read it.
func open(r io.Reader, options table.Options) (*table.File, error) {
	u := &upload{}
	u.Close = u.closeSpools
	err := u.copy(r)
	if err == nil {
		err = u.openFormat(options)
	}
	if err != nil {
		u.Close()
		return nil, err
	}
	return &u.File, nil
}

func (u *upload) copy(r io.Reader) error {
	hash := sha256.New()
	kept := u.newSpool()
	size, err := io.Copy(io.MultiWriter(hash, kept), io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return err
	}
	if size > MaxBytes {
		return fault.Oversize("file", MaxBytes)
	}
	u.Digest = string(hash.Sum(nil))
	u.content, err = kept.finish()
	return err
}

func (u *upload) openFormat(options table.Options) error {
	head := make([]byte, 8)
	_, _ = u.content.ReadAt(head, 0)
	if err := refuseBinary(string(head)); err != nil {
		return err
	}
	if string(head[:4]) == "PK\x03\x04" {
		return u.openWorkbook(options)
	}
	return u.openText(options)
}

func (u *upload) reader() *io.SectionReader {
	return io.NewSectionReader(u.content, 0, u.content.Size())
}

func (u *upload) newSpool() *spool {
	s := &spool{}
	u.spools = append(u.spools, s)
	return s
}

func (u *upload) closeSpools() {
	for _, s := range slices.Backward(u.spools) {
		_ = s.close()
	}
}
