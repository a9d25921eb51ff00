//go:build unix

package admission

import "syscall"

// Descriptors returns how many files and sockets the process may have open, up to a million.
func Descriptors() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return 1024
	}
	return int(min(limit.Cur, 1<<20))
}
