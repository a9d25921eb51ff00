package redistest

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// sleeper sleeps on a kernel timer. Go's own timers can be a millisecond late when a process is idle,
// and a goroutine in nanosleep keeps a processor from the clients that are being measured.
type sleeper struct {
	descriptor int
	timer      *os.File
}

func newSleeper() (*sleeper, error) {
	descriptor, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return &sleeper{descriptor, os.NewFile(uintptr(descriptor), "timer")}, nil
}

func (s *sleeper) sleep(d time.Duration) error {
	if d <= 0 {
		return nil
	}
	setting := unix.ItimerSpec{Value: unix.NsecToTimespec(d.Nanoseconds())}
	if err := unix.TimerfdSettime(s.descriptor, 0, &setting, nil); err != nil {
		return err
	}
	var expiries [8]byte
	_, err := s.timer.Read(expiries[:])
	return err
}

func (s *sleeper) close() { _ = s.timer.Close() }
