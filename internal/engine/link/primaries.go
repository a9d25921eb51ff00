package link

import (
	"context"
	"sync"

	"github.com/firstcome-go/firstcome/internal/engine/primary"
)

// Primaries returns what watches the primaries.
func (l *Link) Primaries() *primary.Primaries { return l.primaries }

// NextChange is closed when a primary next restarts or is replaced, and so may have lost writes.
func (l *Link) NextChange() <-chan struct{} { return l.changes.next() }

// NextFlush is closed when a primary is next found to have been emptied on purpose.
func (l *Link) NextFlush() <-chan struct{} { return l.flushes.next() }

// WatcherOf returns the watcher of a scope's primary.
func (l *Link) WatcherOf(ctx context.Context, scope Scope) (*primary.Watcher, error) {
	node, err := l.owner(ctx, KeyStem(l.options.Prefix, scope.Program.kind, scope.Name))
	if err != nil {
		return nil, err
	}
	return l.primaries.Of(node), nil
}

// TrustsMessages reports whether a message about a scope can stand for a reply. It cannot if replicas must have
// the write behind it, or if that write may have been lost.
func (l *Link) TrustsMessages(scope Scope) bool {
	watcher, err := l.WatcherOf(l.closing, scope)
	if err != nil {
		return false
	}
	status := watcher.Known()
	return status != nil && status.Acks(scope.Program.durable) == 0 && !status.IsInGrace()
}

// signal wakes any number of goroutines, again and again.
type signal struct {
	mu     sync.Mutex
	raised chan struct{}
}

func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.raised == nil {
		s.raised = make(chan struct{})
	}
	return s.raised
}

func (s *signal) raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.raised != nil {
		close(s.raised)
		s.raised = nil
	}
}
