//go:build unix

// Package scopes finds the namespaces and sequences that a Redis has, for the commands that work on them whole.
package scopes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/store"
)

const (
	// commandTimeout outlasts a stall of Redis, which would otherwise end a long copy.
	commandTimeout = 30 * time.Second
	// scanCount is about how many keys one SCAN looks at.
	scanCount = 1000
)

// Scope is the coupons of a namespace, the locks of a namespace, or a sequence.
type Scope struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

var keysByKind = map[string][]string{
	lua.Coupon.Kind: lua.Coupon.Keys,
	lua.Lock.Kind:   lua.Lock.Keys,
	lua.Ticket.Kind: lua.Ticket.Keys,
}

func (s Scope) String() string {
	if s.Kind == lua.Ticket.Kind {
		return fmt.Sprintf("the sequence %q", s.Name)
	}
	return fmt.Sprintf("the %ss of the namespace %q", s.Kind, s.Name)
}

// KeyNames returns the name of every key that the scope may have.
func (s Scope) KeyNames() []string { return keysByKind[s.Kind] }

// Stem returns what the scope's keys start with.
func (s Scope) Stem(st *store.Store) string {
	return engine.KeyStem((*engine.Engine)(st).Options().Prefix, s.Kind, s.Name)
}

// AllKeys returns every key that the scope may have.
func (s Scope) AllKeys(st *store.Store) []string {
	var keys []string
	for _, name := range keysByKind[s.Kind] {
		keys = append(keys, s.Stem(st)+name)
	}
	return keys
}

// leftovers are the keys that can outlast a scope that was deleted or lost.
var leftovers = []string{"history", "temporary", "sweep"}

// LastingKeys returns the keys of which any one means that the scope exists.
func (s Scope) LastingKeys(st *store.Store) []string {
	return slices.DeleteFunc(s.AllKeys(st), func(key string) bool {
		return slices.Contains(leftovers, strings.TrimPrefix(key, s.Stem(st)))
	})
}

// KeepsHistory reports whether the scope is of a kind that can be stopped.
func (s Scope) KeepsHistory() bool { return s.Kind != lua.Lock.Kind }

// Primary returns the node that has the scope.
func (s Scope) Primary(ctx context.Context, st *store.Store) (*redis.Client, error) {
	node, err := (*engine.Engine)(st).Primary(ctx, s.Stem(st))
	if err != nil {
		return nil, err
	}
	return node.WithTimeout(commandTimeout), nil
}

// CheckKey refuses the name of a key that this build does not know.
func (s Scope) CheckKey(name string) error {
	if !slices.Contains(keysByKind[s.Kind], name) {
		return fmt.Errorf("this build does not know the key %.40q of %s; upgrade firstcome", name, s)
	}
	return nil
}

// Selection names what to work on. The zero value is everything.
type Selection struct{ Namespaces, Sequences []string }

// IsEverything reports whether it names nothing.
func (s Selection) IsEverything() bool { return len(s.Namespaces)+len(s.Sequences) == 0 }

// Has reports whether a scope is selected.
func (s Selection) Has(scope Scope) bool {
	names := s.Namespaces
	if scope.Kind == lua.Ticket.Kind {
		names = s.Sequences
	}
	return s.IsEverything() || slices.Contains(names, scope.Name)
}

// CheckFound refuses a name that matched nothing, which is likely misspelt.
func (s Selection) CheckFound(found []Scope) error {
	for _, name := range s.Namespaces {
		hasCoupons := slices.Contains(found, Scope{lua.Coupon.Kind, name})
		if !hasCoupons && !slices.Contains(found, Scope{lua.Lock.Kind, name}) {
			return fmt.Errorf("there is no namespace %q", name)
		}
	}
	for _, name := range s.Sequences {
		if !slices.Contains(found, Scope{lua.Ticket.Kind, name}) {
			return fmt.Errorf("there is no sequence %q", name)
		}
	}
	return nil
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// Find returns the selected scopes that a store has, in order.
func Find(ctx context.Context, st *store.Store, selection Selection) ([]Scope, error) {
	e := (*engine.Engine)(st)
	prefix := e.Options().Prefix
	var mu sync.Mutex
	found := map[Scope]bool{}
	err := redisenv.EachWithKeys(ctx, e.Client(), func(ctx context.Context, node *redis.Client) error {
		mu.Lock()
		defer mu.Unlock()
		keys := node.Scan(ctx, 0, escapeGlob.Replace(prefix)+":{*", scanCount).Iterator()
		for key := range keys.Vals(ctx) {
			scope, name, isData := parseKey(strings.TrimPrefix(key, prefix+":{"))
			if !isData || !selection.Has(scope) {
				continue
			}
			if err := scope.CheckKey(name); err != nil {
				return err
			}
			isWorthCopying, err := holdsData(ctx, node, key, name)
			if err != nil {
				return err
			}
			if isWorthCopying {
				found[scope] = true
			}
		}
		return keys.Err()
	})
	scopes := slices.SortedFunc(maps.Keys(found), func(a, b Scope) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return scopes, cmp.Or(err, selection.CheckFound(scopes))
}

// holdsData reports whether a key makes its scope worth copying. The receipt of a deletion does.
func holdsData(ctx context.Context, node *redis.Client, key, name string) (bool, error) {
	if name != "temporary" {
		return !slices.Contains(leftovers, name), nil
	}
	fields := node.HScan(ctx, key, 0, "", 0).Iterator()
	isValue := true // names and values alternate
	for text := range fields.Vals(ctx) {
		isValue = !isValue
		// The number of a process's resent batch is not data: see lua/core/batch/resent.lua.
		if !isValue && !strings.HasPrefix(text, "b") {
			return true, nil
		}
	}
	return false, fields.Err()
}

// StemsWithHistory returns the stem of each scope of a lone Redis that can be stopped, under any prefix.
func StemsWithHistory(ctx context.Context, node *redis.Client) ([]string, error) {
	var stems []string
	keys := node.Scan(ctx, 0, "*:main", scanCount).Iterator()
	for key := range keys.Vals(ctx) {
		_, rest, _ := strings.Cut(key, ":{")
		if scope, _, isData := parseKey(rest); isData && scope.KeepsHistory() {
			stems = append(stems, strings.TrimSuffix(key, "main"))
		}
	}
	return stems, keys.Err()
}

// parseKey reads what follows a key's opening brace. The agenda and the list of sequences
// are not data, as a restore rebuilds them. Nor are a process's own keys, whose names have a colon.
func parseKey(rest string) (scope Scope, name string, isData bool) {
	tag, name, _ := strings.Cut(rest, "}:")
	kind, escaped, _ := strings.Cut(tag, ":")
	scopeName, err := url.PathUnescape(escaped)
	isData = err == nil && keysByKind[kind] != nil && scopeName != "" && !strings.Contains(name, ":")
	return Scope{kind, scopeName}, name, isData
}
