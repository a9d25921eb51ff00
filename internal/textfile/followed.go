package textfile

import (
	"sync"
	"sync/atomic"
	"time"
)

// recheckAfter is the longest that a change goes unnoticed.
const recheckAfter = time.Second

// Followed is a value that comes from files which may change. It is safe for concurrent use.
type Followed[T any] struct {
	load   func() (T, error)
	report func(error)

	latest      atomic.Pointer[loaded[T]]
	mu          sync.Mutex // held while loading
	lastFailure string
}

type loaded[T any] struct {
	value T
	at    time.Time
}

// Follow loads a value now, and again when it is asked for and is over a second old.
// If a later load fails, the last good value stays, and report hears of each new failure once.
func Follow[T any](load func() (T, error), report func(error)) (*Followed[T], error) {
	value, err := load()
	if err != nil {
		return nil, err
	}
	f := &Followed[T]{load: load, report: report}
	f.latest.Store(&loaded[T]{value, time.Now()})
	return f, nil
}

// Get returns the value.
func (f *Followed[T]) Get() T {
	if latest := f.latest.Load(); time.Since(latest.at) < recheckAfter {
		return latest.value
	}
	// Callers that arrive during a load wait for it. After a quiet hour the old value may be an hour out of date.
	f.mu.Lock()
	defer f.mu.Unlock()
	latest := f.latest.Load()
	if time.Since(latest.at) < recheckAfter {
		return latest.value
	}
	value, err := f.load()
	if err != nil {
		value = latest.value
	}
	f.noteFailure(err)
	f.latest.Store(&loaded[T]{value, time.Now()})
	return value
}

func (f *Followed[T]) noteFailure(err error) {
	if err == nil {
		f.lastFailure = ""
		return
	}
	if err.Error() != f.lastFailure {
		f.lastFailure = err.Error()
		f.report(err)
	}
}
