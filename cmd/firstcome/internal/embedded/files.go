//go:build unix

package embedded

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/firstcome-go/firstcome/internal/wholefile"
)

// The files that Redis keeps in a data directory.
const (
	// AOFDirectory holds the manifest, and the files that it lists.
	AOFDirectory = "appendonlydir"
	snapshot     = "dump.rdb"
	// singleAOF is where versions before 7 kept their data. Redis moves it into AOFDirectory.
	singleAOF = "appendonly.aof"
)

// The files that the server keeps there.
const (
	serverLock = "server.lock"
	redisLock  = "redis.lock"
	redisLog   = "redis.log"
	socketName = "redis.sock"
)

const snapshotIgnored = snapshot + " is ignored, as the directory also has an append-only file"

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func holdsAOF(dir string) bool { return exists(dir, AOFDirectory) || exists(dir, singleAOF) }

// HoldsData reports whether a directory has any file that Redis would load.
func HoldsData(dir string) bool { return holdsAOF(dir) || exists(dir, snapshot) }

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
