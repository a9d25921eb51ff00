package line

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/batch"
	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

const (
	// beatInterval is the most that a lost message costs. It is well under SILENCE in lua/core/store/context.lua.
	beatInterval = 500 * time.Millisecond
	// catchUpInterval is how often a heartbeat beats while it waits for its own waiters to ask again.
	catchUpInterval = 10 * time.Millisecond
	// retryPause is the time from a beat that has failed to the next.
	retryPause = 50 * time.Millisecond
	// recheckChunk is the most waiters that ask again together when they all must.
	recheckChunk = 256
	// unheardLife is how long an unheard caller is remembered. It outlasts the batch that may yet take its place.
	unheardLife = time.Minute
)

// epoch is where a heartbeat's stamp counts from.
var epoch = time.Now()

// StampTime returns when the heartbeat with this stamp was sent, or a little earlier.
func StampTime(stamp int64) time.Time { return epoch.Add(time.Duration(stamp) * time.Millisecond) }

// heartbeats has a heartbeat for each scope in which this process has waiters.
type heartbeats struct {
	lines *Lines

	mu      sync.Mutex
	byScope map[link.Scope]*heartbeat
	// unheard has, for scopes with no heartbeat, the handles of callers that have gone without hearing of a place.
	unheard map[link.Scope]map[string]struct{}
}

// heartbeat beats for all of a process's waiters in a scope. It keeps their places,
// brings the wake-ups that they missed, repairs what a failover has lost, and fires the scope's timers.
type heartbeat struct {
	lines  *Lines
	scope  link.Scope
	sooner chan struct{}

	// Guarded by heartbeats.mu.
	waiters map[string]member // by id
	joins   int64
	nextAt  time.Time
	// These have come and gone since the latest beat began.
	placedIDs       []string
	departedHandles []string

	// These belong to run.
	stamp      int64 // of the latest beat
	hasFailed  bool  // that beat
	lastBatch  int64 // the number of the process's latest batch when that beat ended
	wakeCursor string
	repair     repair
	resumed    int64 // the latest grace that it has answered
	toRecheck  []string
	chunk      int
	asking     []string // the chunk of toRecheck that has been prompted
}

// member is one of a heartbeat's waiters.
type member struct {
	order   int64 // of joining
	mailbox *mailbox
	key     string // of its place
}

// join has a waiter's place kept until it leaves. 'placed' is when the step that took the place was sent.
func (all *heartbeats) join(s link.Scope, id string, box *mailbox, placed time.Time) *heartbeat {
	all.mu.Lock()
	defer all.mu.Unlock()
	h := all.byScope[s]
	if h == nil {
		h = &heartbeat{
			lines:   all.lines,
			scope:   s,
			sooner:  make(chan struct{}, 1),
			waiters: map[string]member{},
			nextAt:  placed.Add(beatInterval),
		}
		h.departedHandles = slices.Collect(maps.Keys(all.unheard[s]))
		delete(all.unheard, s)
		all.byScope[s] = h
		all.lines.callers.Go(h.run) // the waiter is itself a caller, so Close cannot have stopped waiting
	}
	h.joins++
	h.waiters[id] = member{order: h.joins, mailbox: box}
	return h
}

// notePlace has the next beat check that the place which a waiter has been told of has survived.
func (h *heartbeat) notePlace(id string, place corescript.QueuedView) {
	all := &h.lines.heartbeats
	all.mu.Lock()
	defer all.mu.Unlock()
	waiter := h.waiters[id]
	waiter.key = place.Key
	h.waiters[id] = waiter
	// One that polls finds out for itself, and may have no place of its own.
	if !place.MustPoll {
		h.placedIDs = append(h.placedIDs, id)
	}
}

func (h *heartbeat) leave(id string) {
	all := &h.lines.heartbeats
	all.mu.Lock()
	defer all.mu.Unlock()
	h.departedHandles = append(h.departedHandles, handleOf(id, h.waiters[id].key))
	delete(h.waiters, id)
}

// noteUnheard has the next beat check that a caller which has gone without hearing of a place has none.
// Such a place would last as long as the scope's heartbeat, even one that begins just after it was taken.
func (all *heartbeats) noteUnheard(s link.Scope, handle string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if h := all.byScope[s]; h != nil {
		h.departedHandles = append(h.departedHandles, handle)
		// Redis may have noted it as a new waiter, and would then overrule a last beat. So another comes first.
		h.joins++
		return
	}
	if all.unheard[s] == nil {
		all.unheard[s] = map[string]struct{}{}
	}
	all.unheard[s][handle] = struct{}{}
	time.AfterFunc(unheardLife, func() { all.forgetUnheard(s, handle) })
}

func (all *heartbeats) forgetUnheard(s link.Scope, handle string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.unheard[s], handle)
	if len(all.unheard[s]) == 0 {
		delete(all.unheard, s)
	}
}

// beatNow fetches the wake-ups of every scope.
func (all *heartbeats) beatNow() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, h := range all.byScope {
		h.advance(time.Now())
	}
}

// beatWithin brings the next heartbeat forward, if need be.
func (h *heartbeat) beatWithin(d time.Duration) {
	all := &h.lines.heartbeats
	all.mu.Lock()
	defer all.mu.Unlock()
	h.advance(time.Now().Add(d))
}

// advance is called with heartbeats.mu held.
func (h *heartbeat) advance(at time.Time) {
	if at.Before(h.nextAt) {
		h.nextAt = at
		select {
		case h.sooner <- struct{}{}:
		default:
		}
	}
}

func (h *heartbeat) run() {
	lastJoins := int64(0)
	for {
		h.awaitBeat()
		active, joins := h.beginBeat(lastJoins)
		lastJoins = joins
		if active {
			h.beat()
			continue
		}
		// Without this the scope would take the silence that follows for an outage.
		ctx, cancel := context.WithTimeout(context.Background(), beatInterval)
		_, _ = h.send(ctx, false)
		cancel()
		return
	}
}

func (h *heartbeat) awaitBeat() {
	all := &h.lines.heartbeats
	for {
		all.mu.Lock()
		left := time.Until(h.nextAt)
		all.mu.Unlock()
		if left <= 0 {
			return
		}
		select {
		case <-time.After(left):
		case <-h.sooner:
		case <-h.lines.link.Closing().Done():
			time.Sleep(time.Millisecond) // for the waiters to leave
			return
		}
	}
}

// beginBeat reports whether the heartbeat goes on. It lingers for one beat after its last waiter, so that
// a line which keeps emptying does not keep ending it; and while Redis answers, until its checks are made.
func (h *heartbeat) beginBeat(lastJoins int64) (active bool, joins int64) {
	all := &h.lines.heartbeats
	all.mu.Lock()
	defer all.mu.Unlock()
	h.collectChecks()
	// No two beats may have one stamp. It is taken under mu, so that no later heartbeat has an earlier one.
	h.stamp = max(time.Since(epoch).Milliseconds(), h.stamp+1)
	lingers := h.joins != lastJoins || h.repair.isBehind() && !h.hasFailed || h.mayHaveUnheardWaiter()
	if len(h.waiters) == 0 && (!lingers || h.lines.link.IsClosing()) {
		delete(all.byScope, h.scope)
		return false, h.joins
	}
	h.nextAt = time.Now().Add(beatInterval)
	return true, h.joins
}

// mayHaveUnheardWaiter reports whether a call that may have run before the latest beat still has no reply.
// If it took a place, that beat has made Redis forget that the waiter is new, so a last beat would be believed.
// A later call needs no such care: see isOvertaken in lua/core/waiting/presence.lua.
func (h *heartbeat) mayHaveUnheardWaiter() bool {
	return h.lines.batchers.AwaitsReply(h.scope, h.lastBatch)
}

// collectChecks is called with heartbeats.mu held.
func (h *heartbeat) collectChecks() {
	for _, id := range h.placedIDs {
		if waiter, isWaiting := h.waiters[id]; isWaiting {
			h.repair.placed = append(h.repair.placed, handleOf(id, waiter.key))
		}
	}
	h.repair.departed = append(h.repair.departed, h.departedHandles...)
	h.placedIDs = nil
	h.departedHandles = nil
}

func (h *heartbeat) send(ctx context.Context, active bool) (codec.Reply, error) {
	time.Sleep(time.Until(StampTime(h.stamp))) // no beat may leave before its stamp
	beat := corescript.Beat{Stamp: h.stamp, WakeCursor: h.wakeCursor, Active: active, Closing: h.lines.link.IsClosing()}
	h.repair.ask(&beat)
	request := batch.Request{Step: beat.Step(), Series: batch.Heartbeats}
	return h.lines.batchers.Do(ctx, h.scope, &request).Reply()
}

func (h *heartbeat) beat() {
	reply, err := h.send(h.lines.link.Closing(), true)
	h.hasFailed = err != nil
	h.lastBatch = h.lines.batchers.LatestNumber()
	if errors.Is(err, fault.Rewound) {
		h.promptAll() // each is then sent away
		return
	}
	if err != nil {
		h.beatWithin(retryPause)
		return
	}
	answer := corescript.ReadBeatView(reply.Part())
	parts := codec.Items(reply, func(part codec.Fields) string { return part.Rest() })
	woken, listed := parts[:answer.Woken], parts[answer.Woken:]
	h.wakeCursor = answer.WakeCursor
	h.lines.subscriber.prompt(woken)
	h.repair.noteAnswer(h.stamp, answer, h.lines.subscriber.unknown(listed))
	if !answer.Intact {
		h.beginRecheck()
	}
	if !h.repair.isDone() {
		answer.DueIn = 0
	}
	h.beatWithin(max(answer.DueIn, time.Millisecond))
	if answer.Grace != 0 {
		h.resume(answer.Grace)
	} else {
		h.continueRecheck()
	}
}

// resume lets the scope's lines move again after an outage, once each waiter whose turn had come has it.
// It also waits for the repair, as a turn would otherwise go to a waiter whose leaving was lost.
func (h *heartbeat) resume(grace int64) {
	h.beatWithin(catchUpInterval) // the first heartbeat after the grace moves the lines
	if grace != h.resumed && h.repair.isDone() && h.isSettled() {
		// This goes behind the steps that abandon the places of those who gave up during the outage.
		h.lines.batchers.DoInBackground(h.scope, corescript.Resume{Grace: grace}.Step())
		h.resumed = grace
	}
}

func (h *heartbeat) isSettled() bool {
	all := &h.lines.heartbeats
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, waiter := range h.waiters {
		if waiter.mailbox.unsettled.Load() {
			return false
		}
	}
	return true
}

func (h *heartbeat) promptAll() {
	all := &h.lines.heartbeats
	all.mu.Lock()
	ids := slices.Collect(maps.Keys(h.waiters))
	all.mu.Unlock()
	h.lines.subscriber.prompt(ids)
}

// beginRecheck has every waiter ask again, as any of them may have lost its place or its wake-up.
func (h *heartbeat) beginRecheck() {
	all := &h.lines.heartbeats
	all.mu.Lock()
	defer all.mu.Unlock()
	byArrival := func(a, b string) int { return cmp.Compare(h.waiters[a].order, h.waiters[b].order) }
	h.toRecheck = slices.SortedFunc(maps.Keys(h.waiters), byArrival)
	h.chunk = 1
}

// continueRecheck prompts a chunk at a time, so that the crowd does not get ahead of a waiter whose turn comes.
// A chunk asks in no set order. The first ones are small, so that whatever is free goes to the oldest waiters.
func (h *heartbeat) continueRecheck() {
	if len(h.toRecheck) == 0 {
		return
	}
	subscriber := &h.lines.subscriber
	h.asking = subscriber.unsettled(h.asking)
	if len(h.asking) == 0 {
		size := min(len(h.toRecheck), h.chunk)
		h.chunk = min(4*h.chunk, recheckChunk)
		h.asking = subscriber.prompt(h.toRecheck[:size])
		h.toRecheck = h.toRecheck[size:]
	}
	h.beatWithin(catchUpInterval)
}
