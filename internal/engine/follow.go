package engine

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

// following repeats one read of a scope's changes for all who wait for something in it to change. So a
// crowd that waits for different things costs Redis no more than one caller. Its fields are guarded by reads.mu.
type following struct {
	// after is the earliest point in the scope's history that a caller needs the changes since.
	after   int64
	callers map[string]map[chan struct{}]struct{}
	stop    context.CancelFunc
}

// Follow returns a channel that is closed once the thing with an id may have changed since a point in the
// scope's history. changes returns the read that replies with a changes view; a scope has only one such.
// The caller must call leave once.
func (s Scope) Follow(id string, after int64, changes func(after int64) codec.Step) (_ <-chan struct{}, leave func()) {
	return s.join(id, after, func(ctx context.Context, f *following) { s.follow(ctx, f, changes) })
}

// FollowByAsking is [Scope.Follow] for a scope that keeps no history. ask returns the
// read that replies with a changes view of those, out of some ids, that the callers wait for.
func (s Scope) FollowByAsking(id string, ask func(ids []string) codec.Step) (_ <-chan struct{}, leave func()) {
	return s.join(id, 0, func(ctx context.Context, f *following) { s.keepAsking(ctx, f, ask) })
}

// join adds a caller. The first one's loop serves them all.
func (s Scope) join(id string, after int64, loop func(context.Context, *following)) (_ <-chan struct{}, leave func()) {
	r, changed := &s.engine.reads, make(chan struct{})
	r.mu.Lock()
	f, running := r.followings[s]
	ctx := s.engine.closing
	if !running {
		f = &following{after: after, callers: map[string]map[chan struct{}]struct{}{}}
		ctx, f.stop = context.WithCancel(ctx)
		r.followings[s] = f
	}
	// A read may already have passed the caller's point. Going back at worst wakes others for nothing.
	f.after = min(f.after, after)
	if f.callers[id] == nil {
		f.callers[id] = map[chan struct{}]struct{}{}
	}
	f.callers[id][changed] = struct{}{}
	r.mu.Unlock()

	if !running {
		s.engine.goUnlessStopped(func() {
			loop(ctx, f)
			r.wake(f, corescript.ChangesView{All: true})
		})
	}
	return changed, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(f.callers[id], changed)
		if len(f.callers[id]) == 0 {
			delete(f.callers, id)
		}
		if len(f.callers) == 0 && r.followings[s] == f {
			f.stop()
			delete(r.followings, s)
		}
	}
}

// follow ends when the last caller has left, or the engine closes. Callers sit out a read that fails.
func (s Scope) follow(ctx context.Context, f *following, changes func(after int64) codec.Step) {
	r := &s.engine.reads
	for isBehind := false; isBehind && ctx.Err() == nil || backoff.Sleep(ctx, maxWatchPause); {
		r.mu.Lock()
		after := f.after
		f.after = math.MaxInt64 // so that one who joins during the read is not lost in its result
		r.mu.Unlock()

		isBehind = s.readChanges(ctx, f, changes(after), after).More
	}
}

// keepAsking goes round the ids that are waited for. It ends as follow does.
func (s Scope) keepAsking(ctx context.Context, f *following, ask func(ids []string) codec.Step) {
	// A read of so many takes Redis about half a millisecond, so these leave it over nine tenths of its time.
	const idsInRead, pauseAfterRead, pauseAfterRound = 500, 10 * time.Millisecond, 40 * time.Millisecond
	r := &s.engine.reads
	for backoff.Sleep(ctx, pauseAfterRound) {
		r.mu.Lock()
		ids := slices.Collect(maps.Keys(f.callers))
		r.mu.Unlock()
		for some := range slices.Chunk(ids, idsInRead) {
			s.readChanges(ctx, f, ask(some), 0)
			backoff.Sleep(ctx, pauseAfterRead)
		}
	}
}

func (s Scope) readChanges(ctx context.Context, f *following, step codec.Step, after int64) corescript.ChangesView {
	view := corescript.ChangesView{Through: after}
	if reply, err := s.Read(ctx, step); err == nil {
		view = corescript.ReadChangesView(reply.Part())
	}
	s.engine.reads.wake(f, view)
	if view.Due {
		// There may be no server to do this. A failure is tried again after the next read.
		_, _ = s.by(tickSender).Do(ctx, corescript.Tick{}.Step())
	}
	return view
}

func (r *reads) wake(f *following, view corescript.ChangesView) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f.after = min(f.after, view.Through)
	wakeCallers := func(id string) {
		for changed := range f.callers[id] {
			close(changed)
		}
		delete(f.callers, id)
	}
	for _, id := range view.Subjects {
		wakeCallers(id)
	}
	if view.All {
		for id := range f.callers {
			wakeCallers(id)
		}
	}
}
