package engine

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/codec"
)

const (
	// A watch reads at these intervals, doubling from the first to the second.
	minWatchPause, maxWatchPause = 10 * time.Millisecond, 160 * time.Millisecond
	// Each watch makes every watch pause for at least this long, which bounds them all to 500 reads per second.
	pausePerWatch = 2 * time.Millisecond
	// recountTime is how often a watch that pauses for the others' sake looks whether they are still there.
	recountTime = time.Second
)

// watch repeats one read for all who wait for it to bring news. It holds no connection in between.
type watch struct {
	news chan struct{}
	stop context.CancelFunc
	// callers is guarded by reads.mu.
	callers int
}

// Watch returns a channel that is closed once a read fails, or has a reply for which isNews reports true.
// Callers who watch like steps share the reads, and the first one's isNews. Each must call leave once.
func (s Scope) Watch(step codec.Step, isNews func(codec.Reply) bool) (news <-chan struct{}, leave func()) {
	r, key := &s.engine.reads, s.readKey(step, false)
	r.mu.Lock()
	w, running := r.watches[key]
	ctx := s.engine.closing
	if !running {
		w = &watch{news: make(chan struct{})}
		ctx, w.stop = context.WithCancel(ctx)
		r.watches[key] = w
	}
	w.callers++
	r.mu.Unlock()

	if !running {
		s.engine.goUnlessStopped(func() {
			s.awaitNews(ctx, step, isNews)
			r.mu.Lock()
			defer r.mu.Unlock()
			r.endWatch(key, w)
			close(w.news)
		})
	}
	return w.news, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		w.callers--
		if w.callers == 0 {
			r.endWatch(key, w)
		}
	}
}

func (s Scope) awaitNews(ctx context.Context, step codec.Step, isNews func(codec.Reply) bool) {
	pauses := backoff.Backoff{First: minWatchPause, Max: maxWatchPause}
	for s.engine.reads.pause(ctx, pauses.Next()) {
		reply, err := s.Read(ctx, step)
		if err != nil || isNews(reply) {
			return
		}
	}
}

// pause sleeps for a watch's own pause, or for as long as the number of watches demands. It reports false if ctx ends.
func (r *reads) pause(ctx context.Context, own time.Duration) bool {
	start := time.Now()
	for {
		left := max(own, r.leastPause()) - time.Since(start)
		if !backoff.Sleep(ctx, min(left, recountTime)) {
			return false
		}
		if left <= recountTime {
			return true
		}
	}
}

func (r *reads) leastPause() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Duration(len(r.watches)) * pausePerWatch
}

// endWatch may be called twice for a watch, and another may have its key by the second time. The caller holds r.mu.
func (r *reads) endWatch(key readKey, w *watch) {
	w.stop()
	if r.watches[key] == w {
		delete(r.watches, key)
	}
}
