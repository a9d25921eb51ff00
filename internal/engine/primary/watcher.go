package primary

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/redisenv"
)

const (
	// lookInterval is the time between looks at a primary, and urgentInterval the same while writes are held.
	lookInterval   = 500 * time.Millisecond
	urgentInterval = 100 * time.Millisecond
	// lookTimeout bounds each round trip of a look.
	lookTimeout = 2 * time.Second
)

// Watcher keeps the status of one primary. With Sentinel, that is whichever node is the primary.
type Watcher struct {
	all     *Primaries
	address string
	wake    chan struct{}

	// current is nil while a write must first have the primary looked at.
	current atomic.Pointer[Status]
	// mu is held to change current, and guards latest, which is current or what it last was.
	mu     sync.Mutex
	latest Status

	// isReasserting says that leases have been reasserted since the last look.
	isReasserting atomic.Bool
	// answeredAt is when the node last answered a look. It is nil before that, and once it is known to be replaced.
	answeredAt atomic.Pointer[time.Time]

	// looking has a token during a look, and guards the rest.
	looking  chan struct{}
	judgedAt time.Time
	// prolonged is how much this process has added to the present grace.
	prolonged time.Duration
}

func newWatcher(all *Primaries, address string) *Watcher {
	w := &Watcher{all: all, address: address, wake: make(chan struct{}, 1), looking: make(chan struct{}, 1)}
	w.latest.needs = all.config.Needs
	return w
}

// Known returns the status, or nil if it would take a look to know it.
func (w *Watcher) Known() *Status { return w.current.Load() }

// Status returns the status, having looked at the primary if need be.
func (w *Watcher) Status(ctx context.Context) (*Status, error) {
	for {
		if status := w.current.Load(); status != nil {
			return status, nil
		}
		err := w.inTurn(ctx, func() error {
			if w.current.Load() != nil {
				return nil // the look that it waited for has done it
			}
			return w.look(ctx)
		})
		if err != nil {
			return nil, err
		}
	}
}

// NoteChanged is for a script that has found Redis in another epoch than the one given.
func (w *Watcher) NoteChanged(epoch string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.latest.Epoch == epoch {
		w.replace(nil)
	}
}

// NoteAcks is for a write, sent at some time, that too few replicas acknowledged. It holds back the writes that
// would follow. Redis then sees an outage like any other, in which no waiter loses its turn.
func (w *Watcher) NoteAcks(acks int, sent time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if status := w.current.Load(); status != nil && acks < status.acking {
		next := *status
		next.noteAcking(acks, sent)
		w.replace(&next)
	}
	w.lookSoon()
}

func (w *Watcher) lookSoon() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// replace sets the status, or withdraws it. The caller holds mu.
func (w *Watcher) replace(next *Status) {
	if next != nil {
		next.replaced = make(chan struct{})
		w.latest = *next
	}
	if previous := w.current.Swap(next); previous != nil {
		close(previous.replaced)
	}
}

func (w *Watcher) lastKnown() Status {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.latest
}

func (w *Watcher) inTurn(ctx context.Context, work func() error) error {
	select {
	case w.looking <- struct{}{}:
		defer func() { <-w.looking }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// run looks at the primary again and again. So even a process that is idle soon learns of a new epoch.
func (w *Watcher) run() {
	config := w.all.config
	for {
		select {
		case <-time.After(w.untilNextLook()):
		case <-w.wake:
		case <-config.Closing.Done():
			return
		}
		err := w.inTurn(config.Closing, func() error { return w.look(config.Closing) })
		if errors.Is(err, errNoSlot) {
			w.retire()
			return
		}
		if err == nil {
			w.lowerCountIfSafe(config.Closing)
		}
	}
}

func (w *Watcher) untilNextLook() time.Duration {
	status := w.lastKnown()
	switch {
	case status.isShort() && time.Since(status.fellAt) < ackPatience:
		return urgentInterval
	case status.IsInGrace() && w.current.Load() != nil:
		return min(time.Until(status.graceUntil), lookInterval)
	case status.isHidden && !status.isShort():
		return judgeInterval
	}
	return lookInterval
}

var errNoSlot = errors.New("the node no longer owns a slot")

// retire is for a Cluster's node that has been replaced. A trip that has just been
// given this watcher finds no status, fails to look, and tries again with the new owner.
func (w *Watcher) retire() {
	w.all.byAddress.CompareAndDelete(w.address, w)
	w.mu.Lock()
	w.replace(nil)
	w.mu.Unlock()
	w.all.config.OnChange()
}

// locate returns the node, and the key of its record.
func (w *Watcher) locate(ctx context.Context) (*redis.Client, string, error) {
	config := w.all.config
	node, key, err := redisenv.RecordAt(ctx, config.Client, w.address, config.Needs.Prefix)
	if err != nil {
		return nil, "", err
	}
	if node == nil {
		return nil, "", errNoSlot
	}
	return node.WithTimeout(lookTimeout), key, nil
}
