package line

import (
	"sync"

	"github.com/firstcome-go/firstcome/internal/engine/batch"
	"github.com/firstcome-go/firstcome/internal/engine/link"
)

// Lines is a process's waiters, in all scopes.
type Lines struct {
	link       *link.Link
	batchers   *batch.Batchers
	subscriber subscriber
	heartbeats heartbeats
	maxWaiters int
	// callers counts those who may still have to leave a line, and their heartbeats.
	callers sync.WaitGroup
}

// New returns lines whose steps go through batchers.
func New(l *link.Link, batchers *batch.Batchers) *Lines {
	lines := &Lines{link: l, batchers: batchers, maxWaiters: maxWaiters}
	lines.subscriber = subscriber{lines: lines, mailboxes: map[string]*mailbox{}}
	lines.heartbeats = heartbeats{
		lines:   lines,
		byScope: map[link.Scope]*heartbeat{},
		unheard: map[link.Scope]map[string]struct{}{},
	}
	return lines
}

// Close begins to close the link, which ends every wait, and returns once the waiters have left their lines.
func (l *Lines) Close() {
	l.subscriber.mu.Lock() // so that no caller is counted once the wait below has begun
	l.link.BeginClose()
	l.subscriber.mu.Unlock()
	l.callers.Wait()
}
