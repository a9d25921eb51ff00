package read

import (
	"context"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

const (
	// Each watch of a [Reread] makes all such pause for at least this long, which bounds them to 500 reads per second.
	pausePerReread = 2 * time.Millisecond
	// recountTime is how often a watch that pauses for the others' sake looks whether they are still there.
	recountTime = time.Second
	// pauseAfterSubjects follows each read that names subjects, as a round can have many.
	pauseAfterSubjects = 10 * time.Millisecond
)

// watches is a process's watches.
type watches struct {
	// rereads counts those of a [Reread].
	rereads atomic.Int64

	mu    sync.Mutex
	byKey map[readKey]*watch
}

// watch repeats one probe for all the pollers who share it. It lasts while it has any.
type watch struct {
	reader *Reader
	key    readKey
	plan   plan
	stop   context.CancelFunc

	// Guarded by watches.mu.
	pollers map[string]map[chan struct{}]struct{} // by subject
	// after is the earliest point in the scope's history that a poller needs the changes since.
	after int64
}

// watch returns a channel that is closed once the poll's subject may have changed
// since a point in the scope's history. The caller must call leave once.
func (r *Reader) watch(scope link.Scope, poll Poll, after int64) (_ <-chan struct{}, leave func()) {
	plan := poll.Probe.plan()
	key := readKey{scope: scope}
	if plan.own != nil {
		key = keyOf(scope, *plan.own, false)
	}
	changed := make(chan struct{})
	ctx := r.link.Closing()

	r.watches.mu.Lock()
	w, running := r.watches.byKey[key]
	if !running {
		w = &watch{reader: r, key: key, plan: plan, after: after, pollers: map[string]map[chan struct{}]struct{}{}}
		ctx, w.stop = context.WithCancel(ctx)
		r.watches.byKey[key] = w
	}
	// A read may already have passed the poller's point. Going back at worst wakes others for nothing.
	w.after = min(w.after, after)
	if w.pollers[poll.Subject] == nil {
		w.pollers[poll.Subject] = map[chan struct{}]struct{}{}
	}
	w.pollers[poll.Subject][changed] = struct{}{}
	r.watches.mu.Unlock()

	if !running {
		r.link.Go(func() { w.run(ctx) })
	}
	return changed, func() { w.leave(poll.Subject, changed) }
}

func (w *watch) leave(subject string, changed chan struct{}) {
	w.reader.watches.mu.Lock()
	defer w.reader.watches.mu.Unlock()
	delete(w.pollers[subject], changed)
	if len(w.pollers[subject]) == 0 {
		delete(w.pollers, subject)
	}
	w.endIfUnused()
}

// endIfUnused may be called again after the watch has ended, when another may have its key.
// The caller holds watches.mu, so nobody joins a watch that has ended.
func (w *watch) endIfUnused() {
	if len(w.pollers) == 0 && w.reader.watches.byKey[w.key] == w {
		w.stop()
		delete(w.reader.watches.byKey, w.key)
	}
}

// run ends when the last poller has gone, or the link closes.
func (w *watch) run(ctx context.Context) {
	if w.plan.own != nil {
		w.reader.watches.rereads.Add(1)
		defer w.reader.watches.rereads.Add(-1)
	}
	pauses := w.plan.pauses
	for w.pause(ctx, pauses.Next()) {
		isBehind := true
		for isBehind && ctx.Err() == nil {
			isBehind = w.round(ctx)
		}
	}
	w.wake(corescript.ChangesView{All: true})
}

// pause sleeps for the watch's own pause, or for as long as the number of its kind demands.
// It reports false if ctx ends.
func (w *watch) pause(ctx context.Context, own time.Duration) bool {
	if w.plan.own == nil {
		return backoff.Sleep(ctx, own)
	}
	start := time.Now()
	for {
		least := time.Duration(w.reader.watches.rereads.Load()) * pausePerReread
		left := max(own, least) - time.Since(start)
		if !backoff.Sleep(ctx, min(left, recountTime)) {
			return false
		}
		if left <= recountTime {
			return true
		}
	}
}

// round probes for every poller. It reports whether there are more changes than one read could bring.
func (w *watch) round(ctx context.Context) (isBehind bool) {
	if w.plan.subjectsInRead == 0 {
		return w.probe(ctx, nil).More
	}
	w.reader.watches.mu.Lock()
	subjects := slices.Collect(maps.Keys(w.pollers))
	w.reader.watches.mu.Unlock()
	for some := range slices.Chunk(subjects, w.plan.subjectsInRead) {
		w.probe(ctx, some)
		backoff.Sleep(ctx, pauseAfterSubjects)
	}
	return false
}

func (w *watch) probe(ctx context.Context, subjects []string) corescript.ChangesView {
	r := w.reader
	r.watches.mu.Lock()
	after := w.after
	w.after = math.MaxInt64 // so that one who joins during the read is not lost in its result
	r.watches.mu.Unlock()

	reply, err := r.Read(ctx, w.key.scope, w.plan.step(subjects, after))
	view := w.plan.changes(reply, err)
	if err != nil {
		view.Through = after
	}
	w.wake(view)
	if view.Due {
		// There may be no server to do this. A failure is tried again after the next read.
		_, _ = r.batchers.Tick(ctx, w.key.scope)
	}
	return view
}

func (w *watch) wake(view corescript.ChangesView) {
	w.reader.watches.mu.Lock()
	defer w.reader.watches.mu.Unlock()
	w.after = min(w.after, view.Through)
	subjects := view.Subjects
	if view.All {
		subjects = slices.Collect(maps.Keys(w.pollers))
	}
	for _, subject := range subjects {
		for changed := range w.pollers[subject] {
			close(changed)
		}
		delete(w.pollers, subject)
	}
	w.endIfUnused()
}
