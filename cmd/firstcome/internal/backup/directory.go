//go:build unix

package backup

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/embedded"
	"github.com/firstcome-go/firstcome/internal/aof"
	"github.com/firstcome-go/firstcome/internal/wholefile"
	"github.com/firstcome-go/firstcome/store"
)

// openTries is far more than the two times that one rewrite changes the manifest.
const openTries = 10

// SaveDirectory copies a private Redis's files to a new file, whether or not it is serving.
// The copy has every write that was acknowledged before it began.
func SaveDirectory(ctx context.Context, dir, path string) error {
	return create(path, func(archive *zip.Writer, held *contents) error { return copyFiles(ctx, dir, archive, held) })
}

// MoveDirectory is [SaveDirectory] once it has sealed all of the data.
func MoveDirectory(ctx context.Context, dir, path string) error {
	if !embedded.HoldsData(dir) {
		return fmt.Errorf("%s holds no data; check --data-dir, or pass --redis", dir)
	}
	hasSealed := false
	err := create(path, func(archive *zip.Writer, held *contents) error {
		held.Moved = true
		err := WithDirectory(ctx, dir, "", func(st *store.Store) error {
			hasSealed = true
			return eachHistory(ctx, st, func(conn *redis.Conn, history string) error {
				return sealAt(ctx, conn, history)
			})
		})
		if err != nil {
			return err
		}
		return copyFiles(ctx, dir, archive, held)
	})
	if err != nil && hasSealed {
		return failedMove(err)
	}
	return err
}

// WithDirectory reaches the Redis of a data directory: that of a running server if it can, and else one of its own.
func WithDirectory(ctx context.Context, dir, prefix string, use func(*store.Store) error) error {
	url, isRunning := embedded.Running(dir)
	if !isRunning {
		return withPrivate(ctx, dir, prefix, use)
	}
	config := store.Config{Prefix: prefix, ManualMigration: true, Logger: slog.New(slog.DiscardHandler)}
	st, err := store.Open(ctx, url, config)
	if err != nil {
		return err
	}
	return errors.Join(use(st), st.Close())
}

func copyFiles(ctx context.Context, dir string, archive *zip.Writer, held *contents) error {
	files, err := openFiles(filepath.Join(dir, embedded.AOFDirectory))
	if err != nil {
		return err
	}
	defer files.close()
	for _, file := range files {
		held.Files = append(held.Files, file.name)
		entry, err := archive.Create(entryOf(file.name))
		if err != nil {
			return err
		}
		if _, err := io.CopyN(entry, interruptible{ctx, file.content}, file.size); err != nil {
			return err
		}
	}
	return nil
}

func entryOf(name string) string { return path.Join(embedded.AOFDirectory, name) }

// openFile is a file as far as it went when it was opened. Redis only appends, and
// a file that it deletes stays readable. If that cuts a write short, loading drops the whole of that write.
type openFile struct {
	name    string
	content io.ReadCloser
	size    int64
}

type fileSet []openFile

func (s fileSet) close() {
	for _, file := range s {
		_ = file.content.Close()
	}
}

// openFiles returns the manifest and its files as of one moment.
func openFiles(dir string) (fileSet, error) {
	manifestPath := filepath.Join(dir, aof.Manifest)
	for range openTries {
		manifest, err := os.ReadFile(manifestPath)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("no private Redis has run in %s; check --data-dir, or pass --redis",
				filepath.Dir(dir))
		}
		if err != nil {
			return nil, err
		}
		files, err := openListed(dir, manifest)
		// A rewrite changes the manifest before it writes to a new file or deletes an old one.
		// So while the manifest is the same, these files are all of the data.
		if again, _ := os.ReadFile(manifestPath); bytes.Equal(manifest, again) {
			return files, err
		}
		files.close()
	}
	return nil, errors.New("the private Redis keeps rewriting its files; try again")
}

func openListed(dir string, manifest []byte) (fileSet, error) {
	listed, err := aof.Listed(manifest)
	if err != nil {
		return nil, err
	}
	files := fileSet{{aof.Manifest, io.NopCloser(bytes.NewReader(manifest)), int64(len(manifest))}}
	for _, part := range listed {
		file, err := os.Open(filepath.Join(dir, part.Name))
		if err != nil {
			files.close()
			return nil, err
		}
		info, err := file.Stat()
		if err != nil {
			files.close()
			return nil, errors.Join(err, file.Close())
		}
		files = append(files, openFile{part.Name, file, info.Size()})
	}
	return files, nil
}

// unpack makes an empty directory into a data directory.
func (f *File) unpack(ctx context.Context, dir string) error {
	dir = filepath.Join(dir, embedded.AOFDirectory)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for _, name := range f.held.Files {
		if name != filepath.Base(name) || !filepath.IsLocal(name) {
			return f.damaged(fmt.Errorf("%q is not the name of a file", name))
		}
		entry, err := f.archive.Open(entryOf(name))
		if err != nil {
			return f.damaged(err)
		}
		err = wholefile.Create(filepath.Join(dir, name), func(w io.Writer) error {
			_, err := io.Copy(w, interruptible{ctx, entry})
			return err
		})
		if err := errors.Join(err, entry.Close()); err != nil {
			return err
		}
	}
	return nil
}
