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

// migration is one call of [Options.Migrate]. All who meet the scope's earlier format meanwhile share it.
// If the scope is still in that format when they send again, that starts another.
type migration struct {
	Pause
	// These are set before the pause ends. interruption is an error that trying again may cure.
	ended        time.Time
	interruption error
}

// migrations has each scope's migration, until the pause after it has passed.
type migrations struct {
	mu      sync.Mutex
	byScope map[scopeName]*migration
}

// scopeName is equal for one scope, even if its program has been compiled twice.
type scopeName struct{ kind, name string }

func nameOf(scope Scope) scopeName { return scopeName{scope.Program.kind, scope.Name} }

// migrationOf returns the migration to wait for, after an attempt that began at sent has met an earlier format.
func (l *Link) migrationOf(scope Scope, sent time.Time) *Pause {
	name := nameOf(scope)
	l.migrations.mu.Lock()
	last := l.migrations.byScope[name]
	// An attempt that began before the last one ended may have been refused before that too, so it proves nothing.
	if last != nil && (!last.HasEnded() || last.HasFailed() || sent.Before(last.ended)) {
		l.migrations.mu.Unlock()
		return &last.Pause
	}
	done := make(chan struct{})
	m := &migration{Pause: Pause{done: done}}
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
		close(done)
		backoff.Sleep(l.closing, migrationPause)
		l.migrations.forget(name, m)
	})
	return &m.Pause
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

func (m *migration) end(err error) {
	known, isKnown := errors.AsType[*fault.Error](err)
	switch {
	case isKnown && known.Code != fault.Unavailable.Code && known.Code != fault.OutcomeUnknown.Code:
		m.failure = known
	case err != nil:
		// Only the text is kept. The migration's doubt about a write of its own is no doubt about any call.
		m.interruption = errors.New(err.Error())
	}
	m.ended = time.Now()
}

func (all *migrations) forget(scope scopeName, m *migration) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byScope[scope] == m {
		delete(all.byScope, scope)
	}
}
