//go:build unix

package embedded

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// othersAccess is every permission of the group and of other users.
const othersAccess = 0o077

// makePrivate keeps other users from a data directory, whose files hold every code.
func makePrivate(dir string) error {
	// Redis makes its files readable by all unless the mask that it inherits says otherwise.
	syscall.Umask(othersAccess)
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	// A directory that is meant to be shared, as /tmp is, or that belongs to someone else, as a
	// mounted volume may, stays as it is. The data in it is private all the same.
	if info.Mode()&fs.ModeSticky == 0 {
		if err := closeToOthers(dir); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	appended, err := os.ReadDir(filepath.Join(dir, AOFDirectory))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	names := []string{AOFDirectory, snapshot, singleAOF, serverLock, redisLock, redisLog}
	for _, file := range appended {
		names = append(names, filepath.Join(AOFDirectory, file.Name()))
	}
	for _, name := range names {
		if err := closeToOthers(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func closeToOthers(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Mode()&othersAccess == 0 {
		return err
	}
	return os.Chmod(path, info.Mode()&^othersAccess)
}
