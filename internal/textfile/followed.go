package textfile

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// recheckAfter is the longest that a change goes unnoticed.
	recheckAfter = time.Second
	// loadWait is how long callers wait for a load. A file on a stalled mount must not stop them.
	loadWait = time.Second
)

// Followed is a value that comes from files which may change. It is safe for concurrent use.
type Followed[T any] struct {
	load   func() (T, error)
	report func(error)

	latest      atomic.Pointer[loaded[T]]
	mu          sync.Mutex
	loading     context.Context // ends when the load under way does, or has taken too long; nil if there is none
	lastFailure string          // used only by that load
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
	if loading := f.startLoad(); loading != nil {
		<-loading.Done()
	}
	return f.latest.Load().value
}

// startLoad returns nil if a load has just ended.
func (f *Followed[T]) startLoad() context.Context {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.loading != nil || time.Since(f.latest.Load().at) < recheckAfter {
		return f.loading
	}
	loading, end := context.WithTimeout(context.Background(), loadWait)
	f.loading = loading
	go func() {
		defer end()
		f.reload()
	}()
	return loading
}

func (f *Followed[T]) reload() {
	value, err := f.load()
	if err != nil {
		value = f.latest.Load().value
	}
	f.noteFailure(err)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.latest.Store(&loaded[T]{value, time.Now()})
	f.loading = nil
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
