//go:build unix

package aof

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/firstcome-go/firstcome/internal/wholefile"
)

// Manifest lists the files that make up the data, the one being appended to last.
const Manifest = "appendonly.aof.manifest"

// Kind is a file's type in the manifest.
type Kind string

const (
	// Base holds all the data as of one moment.
	Base Kind = "b"
	// Increment holds the writes that came after the file before it.
	Increment Kind = "i"
	// history is replaced by a rewrite, and about to be deleted.
	history Kind = "h"
)

// File is one line of a manifest.
type File struct {
	Name string
	Kind Kind
	seq  int
}

// Next returns the file of a kind that comes after these, named as Redis would name it.
func Next(files []File, kind Kind) File {
	seq := 1
	for _, file := range files {
		if file.Kind == kind {
			seq = max(seq, file.seq+1)
		}
	}
	word := "incr"
	if kind == Base {
		word = "base"
	}
	return File{Name: fmt.Sprintf("appendonly.aof.%d.%s.aof", seq, word), Kind: kind, seq: seq}
}

// Listed returns the files that a manifest lists and Redis would load, in order.
func Listed(manifest []byte) ([]File, error) {
	var files []File
	for line := range strings.Lines(string(manifest)) {
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(line, "#") {
			continue
		}
		seq, err := strconv.Atoi(valueAfter(fields, "seq"))
		file := File{Name: valueAfter(fields, "file"), Kind: Kind(valueAfter(fields, "type")), seq: seq}
		knownKind := file.Kind == Base || file.Kind == Increment || file.Kind == history
		if err != nil || !knownKind || file.Name != filepath.Base(file.Name) {
			return nil, fmt.Errorf("%s has a line that names no file: %.200q; %s", Manifest, line, restoreAdvice)
		}
		if file.Kind != history {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s lists no file; %s", Manifest, restoreAdvice)
	}
	return files, nil
}

func valueAfter(fields []string, key string) string {
	at := slices.Index(fields, key)
	if at < 0 || at == len(fields)-1 {
		return ""
	}
	return fields[at+1]
}

// ReadManifest returns the files of a directory. There are none if nothing was ever stored in it.
func ReadManifest(dir string) ([]File, error) {
	manifest, err := os.ReadFile(filepath.Join(dir, Manifest))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, refuseUnlistedData(dir)
	}
	if err != nil {
		return nil, err
	}
	return Listed(manifest)
}

// refuseUnlistedData keeps a directory that has lost its manifest from opening as an empty one.
func refuseUnlistedData(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return err
		}
		extension := filepath.Ext(entry.Name())
		if info.Size() > 0 && (extension == ".aof" || extension == ".rdb") {
			return fmt.Errorf("%s holds data, but no %s; put that file back, or %s", dir, Manifest, restoreAdvice)
		}
	}
	return err
}

// WriteManifest replaces a directory's manifest in one step, and waits until that is on disk.
func WriteManifest(dir string, files []File) error {
	var text strings.Builder
	for _, file := range files {
		fmt.Fprintf(&text, "file %s seq %d type %s\n", file.Name, file.seq, file.Kind)
	}
	return wholefile.Create(filepath.Join(dir, Manifest), func(w io.Writer) error {
		_, err := io.WriteString(w, text.String())
		return err
	})
}

// ownName matches the names of [Next], and those of files that were being written.
var ownName = regexp.MustCompile(`^appendonly\.aof\.(\d+\.(base|incr)\.aof|.*\.partial)$`)

// RemoveUnlisted deletes the files that a compaction has replaced, or did not finish.
func RemoveUnlisted(dir string, files []File) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		listed := slices.ContainsFunc(files, func(file File) bool { return file.Name == entry.Name() })
		if !listed && ownName.MatchString(entry.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
