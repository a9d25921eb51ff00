//go:build unix

// Package backup copies firstcome's data to a file and back. docs/backup.md describes the file.
package backup

import (
	"archive/zip"
	"cmp"
	"compress/flate"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/scopes"
	"github.com/firstcome-go/firstcome/internal/wholefile"
)

const (
	// format rises when an older build would misread a backup.
	format       = 1
	contentsName = "firstcome-backup.json"
	// maxContentsBytes is enough for 100,000 scopes.
	maxContentsBytes = 64 << 20
)

// contents says what a backup holds: either Files or Scopes.
type contents struct {
	Format  int       `json:"format"`
	ID      string    `json:"id"`
	TakenAt time.Time `json:"taken_at"`
	// Moved says that the source was sealed first.
	Moved bool `json:"moved,omitzero"`
	// Files are those of a private Redis.
	Files  []string     `json:"files,omitempty"`
	Scopes []savedScope `json:"scopes,omitempty"`
}

type savedScope struct {
	scopes.Scope
	Keys []savedKey `json:"keys"`
}

type savedKey struct {
	Name   string `json:"name"` // without the scope's stem
	Type   string `json:"type"`
	Size   int64  `json:"size"` // in fields, members or entries
	LifeMS int64  `json:"life_ms,omitzero"`
	Entry  string `json:"entry"` // of the zip file, which holds its chunks
}

// create writes a backup, which appears only once it is whole.
func create(path string, fill func(*zip.Writer, *contents) error) error {
	errTaken := fmt.Errorf("%s exists, and a backup never replaces a file", path)
	if _, err := os.Lstat(path); err == nil {
		return errTaken
	}
	return wholefile.Create(path, func(file io.Writer) error {
		archive := zip.NewWriter(file)
		archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
			return flate.NewWriter(w, flate.BestSpeed)
		})
		held := contents{Format: format, ID: rand.Text(), TakenAt: time.Now().UTC()}
		if err := fill(archive, &held); err != nil {
			return err
		}
		entry, err := archive.Create(contentsName)
		if err != nil {
			return err
		}
		if err := cmp.Or(json.MarshalWrite(entry, held), archive.Close()); err != nil {
			return err
		}
		// Another backup may have taken the name meanwhile. Only one can make this file, which ours then replaces.
		placeholder, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return errTaken
		}
		return cmp.Or(err, placeholder.Close())
	})
}

// File is an open backup.
type File struct {
	path    string
	archive *zip.ReadCloser
	held    contents
	// isMove says that both the backup and the restore are those of a move.
	isMove bool
}

// Open opens a backup, and checks that it is whole.
func Open(ctx context.Context, path string) (*File, error) {
	archive, err := zip.OpenReader(path)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a backup made by firstcome, or is cut short", path)
	}
	f := &File{path: path, archive: archive}
	if err := f.readContents(ctx); err != nil {
		return nil, errors.Join(err, archive.Close())
	}
	return f, nil
}

func (f *File) readContents(ctx context.Context) error {
	entry, err := f.archive.Open(contentsName)
	if err != nil {
		return fmt.Errorf("%s is not a backup made by firstcome: it has no %s at its top", f.path, contentsName)
	}
	defer func() { _ = entry.Close() }()
	if err := json.UnmarshalRead(io.LimitReader(entry, maxContentsBytes), &f.held); err != nil {
		return f.damaged(err)
	}
	if f.held.Format != format {
		return fmt.Errorf("%s has format %d and this build reads format %d; upgrade firstcome", f.path, f.held.Format,
			format)
	}
	return f.verify(ctx)
}

// verify reads every entry once, which checks its checksum.
func (f *File) verify(ctx context.Context) error {
	for _, file := range f.archive.File {
		entry, err := file.Open()
		if err != nil {
			return f.damaged(err)
		}
		_, err = io.Copy(io.Discard, interruptible{ctx, entry})
		if err = cmp.Or(err, entry.Close()); err != nil {
			return cmp.Or(context.Cause(ctx), f.damaged(err))
		}
	}
	return nil
}

func (f *File) damaged(cause error) error { return fmt.Errorf("%s is damaged: %w", f.path, cause) }

// TakenAt returns when the backup began.
func (f *File) TakenAt() time.Time { return f.held.TakenAt }

// FinishMove has what the backup sealed start running when it is restored. It reports false if it sealed nothing.
func (f *File) FinishMove() bool {
	f.isMove = f.held.Moved
	return f.isMove
}

// Close closes the file.
func (f *File) Close() error { return f.archive.Close() }

// interruptible ends a long copy when its context does.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if r.ctx.Err() != nil {
		return 0, context.Cause(r.ctx)
	}
	return r.Reader.Read(p)
}
