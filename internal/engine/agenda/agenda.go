package agenda

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/engine/batch"
	"github.com/firstcome-go/firstcome/internal/engine/link"
)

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

// Agenda lists the scopes that this process uses, and in a server ticks those that are due.
type Agenda struct {
	link     *link.Link
	batchers *batch.Batchers
	key      string
	lister   sync.WaitGroup

	// mu is taken with a batcher's mutex held, so no batcher may be called under it.
	mu sync.Mutex
	// unlisted has the scopes that have been used since the last listing. It is nil while keepListing is not running.
	unlisted map[link.Scope]struct{}
}

// New returns an agenda that lists each scope in which batchers are given a call.
func New(l *link.Link, batchers *batch.Batchers) *Agenda {
	a := &Agenda{link: l, batchers: batchers, key: l.Options().Prefix + ":{agenda}:due"}
	batchers.OnUse(a.listSoon)
	return a
}

// List puts a scope on the agenda now. That is for one whose data came by other means than steps.
func (a *Agenda) List(kind, name string) error {
	return a.list([]link.Scope{{Program: programsByKind()[kind], Name: name}})
}

// Close waits for the last listing. The batchers must have been closed.
func (a *Agenda) Close() { a.lister.Wait() }

// redisTime converts a time to Redis's clock, in ms.
func (a *Agenda) redisTime(t time.Time) int64 { return t.UnixMilli() + a.link.Skew() }

func (a *Agenda) listSoon(s link.Scope) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.unlisted == nil {
		a.unlisted = map[link.Scope]struct{}{}
		a.lister.Go(a.keepListing)
	}
	a.unlisted[s] = struct{}{}
}

// keepListing ends when a pause has passed in which no scope was used.
func (a *Agenda) keepListing() {
	for {
		scopes := a.takeUnlisted()
		if len(scopes) == 0 {
			return
		}
		// A call that comes before this is not reported, and need not be: the listing below comes after it.
		for _, s := range scopes {
			a.batchers.ReportNextUse(s)
		}
		if a.list(scopes) != nil && !a.link.IsClosing() {
			for _, s := range scopes[:min(len(scopes), maxRelisted)] {
				a.listSoon(s)
			}
		}
		backoff.Sleep(a.link.Closing(), listingPause)
	}
}

func (a *Agenda) takeUnlisted() []link.Scope {
	a.mu.Lock()
	defer a.mu.Unlock()
	scopes := slices.Collect(maps.Keys(a.unlisted))
	clear(a.unlisted)
	if len(scopes) == 0 {
		a.unlisted = nil
	}
	return scopes
}

func (a *Agenda) list(scopes []link.Scope) error {
	ctx, cancel := context.WithTimeout(context.Background(), link.AttemptTimeout)
	defer cancel()
	node, err := a.link.Primary(ctx, a.key)
	if err != nil {
		return err
	}
	due := float64(a.redisTime(time.Now().Add(listingDelay)))
	members := make([]redis.Z, len(scopes))
	for i, s := range scopes {
		members[i] = redis.Z{Score: due, Member: s.Program.Kind() + ":" + s.Name}
	}
	if err := node.ZAddLT(ctx, a.key, members...).Err(); err != nil {
		a.link.ReloadSlots()
		return err
	}
	return nil
}
