package redistest

import (
	"syscall"
	"time"
)

// sleepExactly goes to the kernel, as Go's own timers can be a millisecond late when a process is idle.
func sleepExactly(d time.Duration) {
	for end := time.Now().Add(d); d > 0; d = time.Until(end) {
		span := syscall.NsecToTimespec(d.Nanoseconds())
		_ = syscall.Nanosleep(&span, nil) // a signal cuts it short, and then the loop goes on
	}
}
