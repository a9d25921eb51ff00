//go:build unix

package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets the heap grow by about 48 MB between collections, unless GOGC is set.
// Go's default of doubling collects a quiet server's few megabytes dozens of times a
// second, and doubles the memory of one with ten thousand connections.
func paceCollector() {
	const headroom, minPercent, maxPercent = 48 << 20, 60, 800
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*headroom/(live[0].Value.Uint64()+1), minPercent), maxPercent)))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{}) // runs after the next collection
}
