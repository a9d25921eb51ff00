package link

import (
	"errors"
	"sync"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// MigrationWait is for how long a call that does not wait out outages waits
	// for a migration. That is as long as it waits for its scope's slot to move.
	MigrationWait = ResendTime
	// migrationPause is the least time from the end of a scope's migration to the start of its next.
	migrationPause = time.Second
)

// Migration is one call of [Options.Migrate]. All who meet the scope's earlier format meanwhile share it.
type Migration struct {
	// inProgress is what a call is told that stops waiting for it.
	inProgress *fault.Error

	done chan struct{}
	// These are set before done is closed.
	ended time.Time
	// failure is an error that trying again at once would not cure, and interruption is any other.
	failure      *fault.Error
	interruption error
}

// Done is closed when it has ended. Unless it has failed, whoever waited should then send again.
// If the scope is still in the earlier format, that starts another.
func (m *Migration) Done() <-chan struct{} { return m.done }

// HasEnded reports whether [Migration.Done] is closed.
func (m *Migration) HasEnded() bool {
	select {
	case <-m.done:
		return true
	default:
		return false
	}
}

// HasFailed reports whether it has ended with an error that the calls which wait for it should get.
func (m *Migration) HasFailed() bool { return m.HasEnded() && m.failure != nil }

// Refusal is what a call is told that it has kept from running.
func (m *Migration) Refusal() *fault.Error {
	if m.HasFailed() {
		return m.failure
	}
	return m.inProgress
}

// migrations has each scope's migration, until the pause after it has passed.
type migrations struct {
	mu      sync.Mutex
	byScope map[scopeName]*Migration
}

// scopeName is equal for one scope, even if its program has been compiled twice.
type scopeName struct{ kind, name string }

// migrationOf returns the migration to wait for, after an attempt that began at sent has met an earlier format.
func (l *Link) migrationOf(scope Scope, sent time.Time) *Migration {
	name := scopeName{scope.Program.kind, scope.Name}
	l.migrations.mu.Lock()
	last := l.migrations.byScope[name]
	// An attempt that began before the last one ended may have been refused before that too, so it proves nothing.
	if last != nil && (!last.HasEnded() || last.HasFailed() || sent.Before(last.ended)) {
		l.migrations.mu.Unlock()
		return last
	}
	m := &Migration{done: make(chan struct{})}
	m.inProgress = fault.New(fault.Unavailable, "%s is being migrated to the current format; nothing was done", name)
	var notBefore time.Time
	if last != nil {
		notBefore = last.ended.Add(migrationPause)
		m.inProgress = fault.Wrap(m.inProgress, last.interruption)
	}
	l.migrations.byScope[name] = m
	l.migrations.mu.Unlock()

	l.Go(func() {
		backoff.Sleep(l.closing, time.Until(notBefore))
		m.end(l.migrate(name))
		backoff.Sleep(l.closing, migrationPause)
		l.migrations.forget(name, m)
	})
	return m
}

func (s scopeName) String() string { return "the scope " + s.kind + ":" + s.name }

// migrate is the one place that calls [Options.Migrate].
func (l *Link) migrate(scope scopeName) error {
	if l.options.Migrate == nil {
		return fault.New(fault.Unsupported, "%s is stored in an earlier format; run `firstcome migrate`", scope)
	}
	if l.IsClosing() {
		return fault.StoreClosed
	}
	err := l.options.Migrate(l.closing, scope.kind, scope.name)
	if err != nil && l.IsClosing() {
		return fault.StoreClosed
	}
	return err
}

func (m *Migration) end(err error) {
	known, isKnown := errors.AsType[*fault.Error](err)
	switch {
	case isKnown && known.Code != fault.Unavailable.Code && known.Code != fault.OutcomeUnknown.Code:
		m.failure = known
	case err != nil:
		// Only the text is kept. The migration's doubt about a write of its own is no doubt about any call.
		m.interruption = errors.New(err.Error())
	}
	m.ended = time.Now()
	close(m.done)
}

func (all *migrations) forget(scope scopeName, m *Migration) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byScope[scope] == m {
		delete(all.byScope, scope)
	}
}
