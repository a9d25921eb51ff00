package engine

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/backoff"
)

// The agenda is a sorted set that scores scopes by when a server should next tick them. A script cannot
// write it, as it is in another Cluster slot. So each process lists the scopes that it uses, and a tick
// takes a scope off once nothing in it can fall due. A lost entry only leaves the work to the next call.

const (
	// listingPause is the least time between two listings by one process. It is short
	// enough for the first tick to come within a second of the shortest reservation's lapse.
	listingPause = 300 * time.Millisecond
	// listingDelay is how long after a listing its scopes are due. It is past the next
	// listing, so that the tick also covers what a process did just before it died.
	listingDelay = listingPause + listingPause/2
	// maxRelisted bounds the scopes that are kept for another try after a listing has failed.
	maxRelisted = 10_000
)

func (e *Engine) agendaKey() string { return e.options.Prefix + ":{agenda}:due" }

func (s Scope) agendaName() string { return s.program.kind + ":" + s.name }

// redisTime converts a time to Redis's clock, in ms.
func (e *Engine) redisTime(t time.Time) int64 { return t.UnixMilli() + e.skew.Load() }

// List puts a scope on the agenda now. That is for one whose data came by other means than steps.
func (e *Engine) List(kind, name string) error {
	return e.list([]Scope{e.Scope(programsByKind()[kind], name)})
}

// listForAgenda has a scope listed soon. The caller holds mu.
func (e *Engine) listForAgenda(s Scope) {
	if e.unlisted == nil {
		e.unlisted = map[Scope]struct{}{}
		e.workers.Go(e.keepListing)
	}
	e.unlisted[s] = struct{}{}
}

// keepListing ends when a pause has passed in which no scope was used.
func (e *Engine) keepListing() {
	for scopes := e.takeUnlisted(); len(scopes) > 0; scopes = e.takeUnlisted() {
		if e.list(scopes) != nil && e.closing.Err() == nil {
			e.mu.Lock()
			for _, s := range scopes[:min(len(scopes), maxRelisted)] {
				e.listForAgenda(s)
			}
			e.mu.Unlock()
		}
		backoff.Sleep(e.closing, listingPause)
	}
}

func (e *Engine) takeUnlisted() (scopes []Scope) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for s := range e.unlisted {
		if b := e.batchers[s]; b != nil {
			b.listed = false
		}
		scopes = append(scopes, s)
	}
	clear(e.unlisted)
	if len(scopes) == 0 {
		e.unlisted = nil
	}
	return scopes
}

func (e *Engine) list(scopes []Scope) error {
	ctx, cancel := context.WithTimeout(context.Background(), attemptTimeout)
	defer cancel()
	node, err := e.primary(ctx, e.agendaKey())
	if err != nil {
		return err
	}
	due := float64(e.redisTime(time.Now().Add(listingDelay)))
	members := make([]redis.Z, len(scopes))
	for i, s := range scopes {
		members[i] = redis.Z{Score: due, Member: s.agendaName()}
	}
	if err := node.ZAddLT(ctx, e.agendaKey(), members...).Err(); err != nil {
		e.reloadSlots()
		return err
	}
	return nil
}
