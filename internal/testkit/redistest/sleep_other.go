//go:build !linux

package redistest

import "time"

func sleepExactly(d time.Duration) { time.Sleep(d) }
