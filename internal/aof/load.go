//go:build unix

package aof

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
)

const restoreAdvice = "restore a backup to a new --data-dir"

// ErrSnapshot is for a file that begins with a snapshot in the binary format of Redis or Valkey.
var ErrSnapshot = errors.New("it is a binary snapshot")

// Repair checks a directory's files, and cuts off a last write that a crash left unfinished.
// Damage anywhere else is for a person to judge, as a cut there would discard acknowledged writes.
func Repair(ctx context.Context, dir string, log *slog.Logger) error {
	files, err := ReadManifest(dir)
	if err != nil {
		return err
	}
	for i, file := range files {
		path := filepath.Join(dir, file.Name)
		whole, err := scanFile(ctx, path, nil)
		switch {
		case errors.Is(err, ErrSnapshot), errors.Is(err, fs.ErrNotExist):
			// Whoever loads the file judges it. Redis may have yet to move it here from an earlier version's place.
		case errors.Is(err, errUnfinished) && i == len(files)-1:
			log.Warn("the last write before a crash is incomplete and was never acknowledged; removing it")
			return cut(path, whole)
		case err != nil:
			return explain(path, whole, err)
		}
	}
	return nil
}

func cut(path string, size int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Truncate(size), file.Sync(), file.Close())
}

// Replay passes each command of some repaired files to run, with its name in capitals.
// After an error, whatever has run must be discarded.
func Replay(ctx context.Context, dir string, files []File, run func(args []string) error) error {
	for _, file := range files {
		path := filepath.Join(dir, file.Name)
		if whole, err := scanFile(ctx, path, run); err != nil {
			return explain(path, whole, err)
		}
	}
	return nil
}

func explain(path string, whole int64, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing; put it back, or %s", path, restoreAdvice)
	}
	if slices.Contains([]error{errUnfinished, errMalformed, errChecksum, errOverrun}, err) {
		return fmt.Errorf("%s is damaged after byte %d (%w), and is left as it is; %s", path, whole, err, restoreAdvice)
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}

// scanFile also returns how many of the file's bytes hold whole writes.
func scanFile(ctx context.Context, path string, visit func([]string) error) (whole int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	written, err := sizeBeforeZeros(file, size)
	if err != nil {
		return 0, err
	}
	s := newScanner(file, written, visit)
	start, _ := s.in.Peek(len("VALKEY")) // a shorter file is no snapshot
	if bytes.HasPrefix(start, []byte("REDIS")) || bytes.HasPrefix(start, []byte("VALKEY")) {
		return 0, ErrSnapshot
	}
	err = s.run(ctx)
	if err == nil && written < size {
		err = errUnfinished
	}
	return s.whole, err
}

// sizeBeforeZeros leaves out the zeros at a file's end. A power cut can store a file's new size without its new bytes.
func sizeBeforeZeros(file *os.File, size int64) (int64, error) {
	for size > 0 {
		block := make([]byte, min(size, readBytes))
		size -= int64(len(block))
		if _, err := file.ReadAt(block, size); err != nil {
			return 0, err
		}
		if written := bytes.TrimRight(block, "\x00"); len(written) > 0 {
			return size + int64(len(written)), nil
		}
	}
	return 0, nil
}
