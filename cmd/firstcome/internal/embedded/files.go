//go:build unix

package embedded

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/wholefile"
)

// The files that Redis keeps in a data directory.
const (
	// AOFDirectory holds the manifest, and the files that it lists.
	AOFDirectory = "appendonlydir"
	// Manifest lists the files that make up the data, the one being appended to last.
	Manifest = "appendonly.aof.manifest"
	snapshot = "dump.rdb"
	// singleAOF is where versions before 7 kept their data. Redis moves it into AOFDirectory.
	singleAOF = "appendonly.aof"
)

// The files that the server keeps there.
const (
	serverLock = "server.lock"
	redisLock  = "redis.lock"
	redisLog   = "redis.log"
)

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func holdsAOF(dir string) bool { return exists(dir, AOFDirectory) || exists(dir, singleAOF) }

// HoldsData reports whether a directory has any file that Redis would load.
func HoldsData(dir string) bool { return holdsAOF(dir) || exists(dir, snapshot) }

// Listed returns the files that a manifest lists and Redis would load, in order.
func Listed(manifest []byte) ([]string, error) {
	var names []string
	for line := range strings.Lines(string(manifest)) {
		fields := strings.Fields(line)
		if len(fields) == 0 || strings.HasPrefix(line, "#") {
			continue
		}
		name := valueAfter(fields, "file")
		if name == "" || name != filepath.Base(name) {
			return nil, fmt.Errorf("%s has a line that names no file: %.200q", Manifest, line)
		}
		const history = "h" // replaced by a rewrite, and about to be deleted
		if valueAfter(fields, "type") != history {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s lists no file", Manifest)
	}
	return names, nil
}

func valueAfter(fields []string, key string) string {
	at := slices.Index(fields, key)
	if at < 0 || at == len(fields)-1 {
		return ""
	}
	return fields[at+1]
}

// lastAOF returns the path of the file that Redis appends to.
func lastAOF(dir string) (string, error) {
	manifest, err := os.ReadFile(filepath.Join(dir, AOFDirectory, Manifest))
	if err != nil {
		return "", err
	}
	names, err := Listed(manifest)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, AOFDirectory, names[len(names)-1]), nil
}

// adoptSnapshot has Redis start from dump.rdb, which it ignores when told to keep an append-only file.
// Such a file may begin with a snapshot, so a copy under that name is one.
func adoptSnapshot(dir string) error {
	source, err := os.Open(filepath.Join(dir, snapshot))
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	return wholefile.Create(filepath.Join(dir, singleAOF), func(w io.Writer) error {
		size, err := io.Copy(w, source)
		if err == nil && size == 0 {
			return fmt.Errorf("%s is empty; copy it again, or remove it", source.Name())
		}
		return err
	})
}

// abandonSnapshot removes what adoptSnapshot and Redis made of a snapshot that did not load.
func abandonSnapshot(dir string) error {
	return errors.Join(os.RemoveAll(filepath.Join(dir, singleAOF)), os.RemoveAll(filepath.Join(dir, AOFDirectory)))
}
