package lua_test

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
)

// What a random history of locks must come across, or its checks say nothing.
const (
	downgraded      = "a reader beside a downgraded writer"
	limitsDiffer    = "holders with different limits"
	siblingsOverlap = "siblings on one key"
)

var asReader = demand{weight: 1}

func (l *locker) asked(key string) demand {
	if l.demands == nil {
		return demand{}
	}
	return l.demands[slices.Index(l.Keys, key)]
}

func (l *locker) token(key string) int64 { return l.tokens[slices.Index(l.Keys, key)] }

func (l *locker) isNestedIn(outer *locker) bool {
	return l.parent != nil && (l.parent == outer || l.parent.isNestedIn(outer))
}

func (d demand) mayOverlap(other demand) bool {
	return d.weight > 0 && other.weight > 0 && (d.limit > 0) == (other.limit > 0)
}

func (h *lockHistory) isLive(l *locker) bool { return !l.gone && l.until.After(h.clock.now) }

// holdersOf returns all who have been told that they hold a key, or that it is kept for them.
func (h *lockHistory) holdersOf(key string) (holders []*locker) {
	for _, l := range h.granted {
		if slices.Contains(l.Keys, key) && (h.isLive(l) || l.keptUntil.After(h.clock.now)) {
			holders = append(holders, l)
		}
	}
	return holders
}

// requireRoom checks the grants of a key against each other. A writer's counts as a reader's once only readers have it.
func (h *lockHistory) requireRoom(key string) {
	roots, held := map[int64]string{}, map[int64]demand{}
	for _, l := range h.holdersOf(key) {
		token := l.token(key)
		if _, counted := roots[token]; !counted {
			roots[token] = l.root
			held[token] = asReader
		}
		require.Equal(h.t, roots[token], l.root, "two families have one grant of %q", key)
		if h.grants[token].weight > 0 || l.asked(key) != asReader {
			held[token] = h.grants[token]
		}
	}
	var used int64
	for _, grant := range held {
		used += grant.weight
	}
	for token, grant := range held {
		require.True(h.t, grant.limit == 0 || used <= grant.limit, "%q is past a holder's limit", key)
		for otherToken, other := range held {
			if otherToken == token {
				continue
			}
			require.True(h.t, grant.mayOverlap(other), "%q is held as %v and as %v", key, grant, other)
			if h.grants[token].weight == 0 {
				h.counts[downgraded]++
			}
			if grant.limit != other.limit {
				h.counts[limitsDiffer]++
			}
		}
	}
}

// requireSiblingsApart checks a lease against the others of its family that hold a key, unless one is in the other.
func (h *lockHistory) requireSiblingsApart(l *locker, key string) {
	asked := l.asked(key)
	besideIt, lowestLimit := int64(0), asked.limit
	for _, other := range h.holdersOf(key) {
		isRelative := other != l && h.isLive(other) && other.token(key) == l.token(key)
		if !isRelative || other.isNestedIn(l) || l.isNestedIn(other) {
			continue
		}
		require.True(h.t, asked.mayOverlap(other.asked(key)), "siblings hold %q as %v and as %v",
			key, asked, other.asked(key))
		h.counts[siblingsOverlap]++
		if other.parent == l.parent {
			besideIt += other.asked(key).weight
			lowestLimit = min(lowestLimit, other.asked(key).limit)
		}
	}
	if asked.limit == 0 || besideIt == 0 || !slices.Contains(l.parent.Keys, key) {
		return
	}
	// Under a parent that is no permit, the limit is their own only if no ancestor's has taken its place.
	if ofParent := l.parent.asked(key); ofParent.limit > 0 {
		require.LessOrEqual(h.t, besideIt+asked.weight, ofParent.weight, "siblings outweigh their parent on %q", key)
	} else if l.parent.parent == nil {
		require.LessOrEqual(h.t, besideIt+asked.weight, lowestLimit, "siblings are past their limit on %q", key)
	}
}

// requireKeysAsTheirHoldersLeftThem checks that no key admits more or less than it should.
func (h *lockHistory) requireKeysAsTheirHoldersLeftThem(s *scope) {
	for field, record := range s.hash("main") {
		key, isLock := strings.CutPrefix(field, "k")
		if !isLock {
			continue
		}
		reply := s.look(lockscript.Inspect{Key: key}.Step())
		status := lockscript.ReadStatusView(reply.Part())
		fields := strings.Split(record, codec.FieldSeparator)
		if holders := fields[2]; holders != "" {
			h.requireAReasonToBeExclusive(status, strings.Split(holders, codec.ListSeparator))
			continue
		}
		for _, l := range h.holdersOf(key) {
			wasExclusive := h.grants[l.token(key)].weight == 0
			require.False(h.t, wasExclusive && l.asked(key) != asReader, "%q was downgraded under a writer", key)
		}
		if noneHasLapsed := len(fields) > 4 && fields[4] == codec.Int(status.Used); noneHasLapsed {
			require.Equal(h.t, status.Limit, status.Capacity, "%q keeps the limit of a holder that has left", key)
		}
	}
}

func (h *lockHistory) requireAReasonToBeExclusive(status lockscript.StatusView, secrets []string) {
	readers := 0
	for _, l := range h.granted {
		if slices.Contains(secrets, l.Secret) && l.asked(status.Key) == asReader {
			readers++
		}
	}
	goesOn := slices.Equal(status.HolderMarks, []string{"-"})
	require.False(h.t, readers == len(secrets) && goesOn, "only readers hold %q, and it is not shared", status.Key)
}
