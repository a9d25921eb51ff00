//go:build unix

package inprocess

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/firstcome-go/firstcome/internal/aof"
	"github.com/firstcome-go/firstcome/internal/wholefile"
)

// files is the journal on disk. Every change to the set of files is one replacement of the manifest, made after
// the files that it adds are on disk, and before those that it drops are deleted. A backup relies on that too.
type files struct {
	dir    string
	listed []aof.File
	// last is the file being appended to, and lastBytes is how much of it is known to be on disk.
	last      *os.File
	lastBytes int64
	sync      func(*os.File) error
}

// openFiles makes a repaired directory ready for appending.
func openFiles(dir string, listed []aof.File, sync func(*os.File) error) (*files, error) {
	f := &files{dir: dir, listed: listed, sync: sync}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// A process that was killed may have left changes that are not on disk yet, and we have just read them.
	// So the directories are synced, before any file is deleted on the word of the manifest, and the last file too.
	for _, directory := range []string{dir, filepath.Dir(dir)} {
		if err := wholefile.SyncDirectory(directory); err != nil {
			return nil, err
		}
	}
	if err := aof.RemoveUnlisted(dir, listed); err != nil {
		return nil, err
	}
	if len(listed) == 0 || listed[len(listed)-1].Kind == aof.Base {
		return f, f.startIncrement()
	}
	last, err := os.OpenFile(f.path(listed[len(listed)-1]), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return nil, err
	}
	f.last = last
	f.lastBytes, err = last.Seek(0, io.SeekEnd)
	if err := errors.Join(err, last.Sync()); err != nil {
		return nil, errors.Join(err, last.Close())
	}
	return f, nil
}

func (f *files) path(file aof.File) string { return filepath.Join(f.dir, file.Name) }

// append returns once a frame is on disk.
func (f *files) append(frame []byte) error {
	_, err := f.last.Write(frame)
	if err == nil {
		err = f.sync(f.last)
	}
	if err != nil {
		// After a failed sync, the system may go on showing bytes that it will never store.
		return errors.Join(err, f.last.Truncate(f.lastBytes))
	}
	f.lastBytes += int64(len(frame))
	return nil
}

// startIncrement has later writes go to a new file, so that the files before it no longer change.
func (f *files) startIncrement() error {
	next := aof.Next(f.listed, aof.Increment)
	file, err := os.OpenFile(f.path(next), os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), wholefile.SyncDirectory(f.dir)); err != nil {
		return errors.Join(err, file.Close())
	}
	if err := f.list(append(slices.Clone(f.listed), next)); err != nil {
		return errors.Join(err, file.Close())
	}
	previous := f.last
	f.last = file
	f.lastBytes = 0
	if previous == nil {
		return nil
	}
	return previous.Close()
}

// sealed returns the files that no longer change.
func (f *files) sealed() []aof.File { return f.listed[:len(f.listed)-1] }

// writeBase makes one file with the data of some sealed files. It loads them into a keyspace of its own,
// which costs memory for a while, but never holds up a command.
func writeBase(ctx context.Context, dir string, sealed []aof.File) error {
	data, err := newKeyspace()
	if err != nil {
		return err
	}
	defer data.redis.Close()
	replay := func(args []string) error {
		runtime.Gosched() // on two cores, a sync or a reply would otherwise wait up to 10 ms for this to be preempted
		return data.replay(args)
	}
	if err := aof.Replay(ctx, dir, sealed, replay); err != nil {
		return err
	}
	path := filepath.Join(dir, aof.Next(sealed, aof.Base).Name)
	return wholefile.Create(path, func(w io.Writer) error { return data.dump(ctx, w) })
}

// adoptBase puts the file of writeBase in the place of the sealed files.
func (f *files) adoptBase() error {
	if err := f.list([]aof.File{aof.Next(f.sealed(), aof.Base), f.listed[len(f.listed)-1]}); err != nil {
		return err
	}
	return aof.RemoveUnlisted(f.dir, f.listed)
}

func (f *files) list(listed []aof.File) error {
	if err := aof.WriteManifest(f.dir, listed); err != nil {
		return err
	}
	f.listed = listed
	return nil
}

// bytesOf returns the size of the listed files of one kind.
func (f *files) bytesOf(kind aof.Kind) (int64, error) {
	var total int64
	for _, file := range f.listed {
		info, err := os.Stat(f.path(file))
		if err != nil {
			return 0, err
		}
		if file.Kind == kind {
			total += info.Size()
		}
	}
	return total, nil
}
