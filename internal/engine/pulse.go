package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

const (
	// beatInterval is the most that a lost message costs. It is well under SILENCE in lua/core/store/context.lua.
	beatInterval = 500 * time.Millisecond
	// processLife is HEARTBEAT there.
	processLife = 2500 * time.Millisecond
	// catchUpInterval is how often a pulse beats while it waits for its own waiters to ask again.
	catchUpInterval = 10 * time.Millisecond
	// recheckChunk is the most waiters that ask again together when they all must.
	recheckChunk = 256
)

// epoch is where a heartbeat's stamp counts from.
var epoch = time.Now()

// StampTime returns when the heartbeat with this stamp was sent, or a little earlier.
func StampTime(stamp int64) time.Time { return epoch.Add(time.Duration(stamp) * time.Millisecond) }

// pulses has a pulse for each scope in which this process has waiters.
type pulses struct {
	mu      sync.Mutex
	byScope map[Scope]*pulse
}

// pulse is the one heartbeat of a process's waiters in a scope. It keeps their places,
// brings the wake-ups that they missed, and fires the scope's timers.
type pulse struct {
	scope  Scope
	sooner chan struct{}

	// Guarded by pulses.mu.
	waiters map[string]member // by id
	joins   int64
	nextAt  time.Time
	recheck bool // every waiter must ask again

	// These belong to run.
	began     time.Time
	since     int64
	cursor    string
	resumed   int64 // the latest grace that it has answered
	toRecheck []string
	chunk     int
	asking    []string // the chunk of toRecheck that has been prompted
}

// member is one of a pulse's waiters.
type member struct {
	order   int64 // of joining
	mailbox *mailbox
}

// join has a waiter's place kept until it leaves. 'placed' is when the step that took the place was sent.
func (all *pulses) join(s Scope, id string, box *mailbox, placed time.Time) *pulse {
	all.mu.Lock()
	defer all.mu.Unlock()
	p := all.byScope[s]
	if p == nil {
		p = &pulse{
			scope:   s,
			sooner:  make(chan struct{}, 1),
			waiters: map[string]member{},
			nextAt:  placed.Add(beatInterval),
			began:   placed,
		}
		all.byScope[s] = p
		s.engine.callers.Go(p.run) // the waiter is itself a caller, so Close cannot have stopped waiting
	}
	p.joins++
	p.waiters[id] = member{order: p.joins, mailbox: box}
	return p
}

func (p *pulse) leave(id string) {
	all := &p.scope.engine.pulses
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(p.waiters, id)
}

func (all *pulses) recheckAll() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, p := range all.byScope {
		p.recheck = true
		p.advance(time.Now())
	}
}

// beatWithin brings the next heartbeat forward, if need be.
func (p *pulse) beatWithin(d time.Duration) {
	all := &p.scope.engine.pulses
	all.mu.Lock()
	defer all.mu.Unlock()
	p.advance(time.Now().Add(d))
}

// advance is called with pulses.mu held.
func (p *pulse) advance(at time.Time) {
	if at.Before(p.nextAt) {
		p.nextAt = at
		select {
		case p.sooner <- struct{}{}:
		default:
		}
	}
}

func (p *pulse) run() {
	for lastJoins := int64(0); ; {
		p.awaitBeat()
		active, joins := p.beginBeat(lastJoins)
		lastJoins = joins
		if active {
			p.beat()
			continue
		}
		// Without this the scope would take the silence that follows for an outage.
		ctx, cancel := context.WithTimeout(context.Background(), beatInterval)
		_, _ = p.send(ctx, false)
		cancel()
		return
	}
}

func (p *pulse) awaitBeat() {
	e := p.scope.engine
	for {
		e.pulses.mu.Lock()
		left := time.Until(p.nextAt)
		e.pulses.mu.Unlock()
		if left <= 0 {
			return
		}
		select {
		case <-time.After(left):
		case <-p.sooner:
		case <-e.closing.Done():
			time.Sleep(time.Millisecond) // for the waiters to leave
			return
		}
	}
}

// beginBeat reports whether the pulse goes on. It lingers for one heartbeat after its last
// waiter, so that a line which keeps emptying does not keep ending it.
func (p *pulse) beginBeat(lastJoins int64) (active bool, joins int64) {
	e := p.scope.engine
	e.pulses.mu.Lock()
	defer e.pulses.mu.Unlock()
	if len(p.waiters) == 0 && (p.joins == lastJoins || e.closing.Err() != nil) {
		delete(e.pulses.byScope, p.scope)
		return false, p.joins
	}
	p.nextAt = time.Now().Add(beatInterval)
	if p.recheck {
		p.recheck = false
		byArrival := func(a, b string) int { return cmp.Compare(p.waiters[a].order, p.waiters[b].order) }
		p.toRecheck = slices.SortedFunc(maps.Keys(p.waiters), byArrival)
		p.chunk = 1
	}
	return true, p.joins
}

func (p *pulse) send(ctx context.Context, active bool) (codec.Reply, error) {
	beat := corescript.Beat{Stamp: time.Since(epoch).Milliseconds(), Cursor: p.cursor, Active: active}
	return p.scope.by(beatSender).Do(ctx, beat.Step())
}

func (p *pulse) beat() {
	e := p.scope.engine
	reply, err := p.send(e.closing, true)
	if err != nil {
		p.beatWithin(outagePause)
		return
	}
	answer := corescript.ReadBeatView(reply.Part())
	p.cursor = answer.Cursor
	p.noteSince(answer.Since)
	e.subscriber.prompt(codec.Items(reply, func(f codec.Fields) string { return f.Text() }))
	p.beatWithin(max(answer.DueIn, time.Millisecond))
	if answer.Grace != 0 {
		p.resume(answer.Grace)
	} else {
		p.continueRecheck()
	}
}

// noteSince has every waiter ask again if this process may have lapsed, as some will have lost their places.
func (p *pulse) noteSince(since int64) {
	lapsed := since != p.since
	if p.since == 0 {
		lapsed = time.Since(p.began) >= processLife
	}
	p.since = since
	if lapsed {
		all := &p.scope.engine.pulses
		all.mu.Lock()
		defer all.mu.Unlock()
		p.recheck = true
		p.advance(time.Now())
	}
}

// resume lets the scope's lines move again after an outage, once each waiter whose turn had come has it.
func (p *pulse) resume(grace int64) {
	p.beatWithin(catchUpInterval) // the first heartbeat after the grace moves the lines
	if grace != p.resumed && p.isSettled() {
		// This goes behind the steps that are owed for the waiters who gave up during the outage.
		p.scope.DoInBackground(corescript.Resume{Grace: grace}.Step())
		p.resumed = grace
	}
}

func (p *pulse) isSettled() bool {
	all := &p.scope.engine.pulses
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, waiter := range p.waiters {
		if waiter.mailbox.unsettled.Load() {
			return false
		}
	}
	return true
}

// continueRecheck prompts a chunk at a time, so that the crowd does not get ahead of a waiter whose turn comes.
// A chunk asks in no set order. The first ones are small, so that whatever is free goes to the oldest waiters.
func (p *pulse) continueRecheck() {
	if len(p.toRecheck) == 0 {
		return
	}
	subscriber := &p.scope.engine.subscriber
	p.asking = subscriber.unsettled(p.asking)
	if len(p.asking) == 0 {
		size := min(len(p.toRecheck), p.chunk)
		p.chunk = min(4*p.chunk, recheckChunk)
		p.asking = subscriber.prompt(p.toRecheck[:size])
		p.toRecheck = p.toRecheck[size:]
	}
	p.beatWithin(catchUpInterval)
}
