package link

import (
	"strings"
	"sync"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/primary"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

const (
	// maxPositions bounds the scopes of which a process keeps a position. Past it, one is dropped for each new one.
	maxPositions = 100_000
	// positionMark starts what follows the steps' replies: see lua/core/batch/guard.lua.
	positionMark = codec.StepSeparator + "@"
)

// Position is how far a scope had come at this process's last acknowledged batch. See lua/core/store/history.lua.
type Position struct {
	Scope Scope
	corescript.PositionView
	// FoundIn is the latest epoch in which the scope is known to have had it. It is sent only after a break.
	FoundIn string
}

type position struct {
	Position
	number    int64 // of the batch
	isStopped bool
}

type positions struct {
	mu      sync.Mutex
	byScope map[scopeName]*position
}

// unchecked returns the position that a batch must carry to a primary, which is zero if none.
func (all *positions) unchecked(scope Scope, status *primary.Status) corescript.PositionView {
	all.mu.Lock()
	defer all.mu.Unlock()
	if p := all.byScope[nameOf(scope)]; p != nil && !status.Continues(p.FoundIn) {
		return p.PositionView
	}
	return corescript.PositionView{}
}

// cutPosition splits a script's result. The position is empty for a stopped scope.
func cutPosition(result string) (replies, position string, found bool) {
	last := strings.LastIndex(result, codec.StepSeparator)
	if last < 0 || !strings.HasPrefix(result[last:], positionMark) {
		return result, "", false
	}
	return result[:last], result[last+len(positionMark):], true
}

// note takes what followed a batch's replies, and reports whether the scope has been found stopped.
func (all *positions) note(scope Scope, number int64, text string, keep bool) (isNewlyStopped bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	p := all.entry(scope)
	wasStopped := p.isStopped
	p.isStopped = text == ""
	if p.isStopped || !keep {
		return p.isStopped && !wasStopped
	}
	// Flights can land in any order. Points compare only within an epoch.
	seen := corescript.ReadPositionView(codec.FieldsOf(text))
	switch {
	case seen.Epoch == p.Epoch && seen.Point > p.Point:
		p.Point = seen.Point
		p.Next = seen.Next
		p.FoundIn = p.Epoch
	case seen.Epoch != p.Epoch && number > p.number:
		p.PositionView = seen
		p.Epoch = strings.Clone(seen.Epoch) // or it would keep the whole reply
		p.FoundIn = p.Epoch
	}
	p.number = max(p.number, number)
	return false
}

// entry is called with mu held.
func (all *positions) entry(scope Scope) *position {
	name := nameOf(scope)
	if p := all.byScope[name]; p != nil {
		return p
	}
	if len(all.byScope) >= maxPositions {
		for victim := range all.byScope {
			delete(all.byScope, victim)
			break
		}
	}
	p := &position{Position: Position{Scope: scope}}
	all.byScope[name] = p
	return p
}

// Positions returns every position that the process has.
func (l *Link) Positions() []Position {
	l.positions.mu.Lock()
	defer l.positions.mu.Unlock()
	list := make([]Position, 0, len(l.positions.byScope))
	for _, p := range l.positions.byScope {
		if p.Epoch != "" {
			list = append(list, p.Position)
		}
	}
	return list
}

// NoteChecked notes that a position was found in an epoch, or that the scope was stopped for lack of it.
func (l *Link) NoteChecked(checked Position, epoch string) {
	l.positions.ifStill(checked, func(p *position) { p.FoundIn = epoch })
}

// ForgetPosition drops a position that a flush has removed.
func (l *Link) ForgetPosition(gone Position) {
	l.positions.ifStill(gone, func(*position) { delete(l.positions.byScope, nameOf(gone.Scope)) })
}

// ifStill changes a scope's entry, unless a batch has brought another position meanwhile.
func (all *positions) ifStill(was Position, change func(*position)) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if p := all.byScope[nameOf(was.Scope)]; p != nil && p.PositionView == was.PositionView {
		change(p)
	}
}
