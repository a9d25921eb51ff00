//go:build unix

package backup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/store"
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

func (s Scope) stem(st *store.Store) string {
	return engine.KeyStem((*engine.Engine)(st).Options().Prefix, s.Kind, s.Name)
}

// keys returns every key that the scope may have.
func (s Scope) keys(st *store.Store) []string {
	var keys []string
	for _, name := range keysByKind[s.Kind] {
		keys = append(keys, s.stem(st)+name)
	}
	return keys
}

func (s Scope) primary(ctx context.Context, st *store.Store) (*redis.Client, error) {
	node, err := (*engine.Engine)(st).Primary(ctx, s.stem(st))
	if err != nil {
		return nil, err
	}
	return node.WithTimeout(commandTimeout), nil
}

func (s Scope) checkKey(name string) error {
	if !slices.Contains(keysByKind[s.Kind], name) {
		return fmt.Errorf("this build does not know the key %.40q of %s; upgrade firstcome", name, s)
	}
	return nil
}

// Selection names what to copy. The zero value is everything.
type Selection struct{ Namespaces, Sequences []string }

// IsEverything reports whether it names nothing.
func (s Selection) IsEverything() bool { return len(s.Namespaces)+len(s.Sequences) == 0 }

func (s Selection) has(scope Scope) bool {
	names := s.Namespaces
	if scope.Kind == lua.Ticket.Kind {
		names = s.Sequences
	}
	return s.IsEverything() || slices.Contains(names, scope.Name)
}

// checkFound refuses a name that matched nothing, which is likely misspelt.
func (s Selection) checkFound(found []Scope) error {
	for _, name := range s.Namespaces {
		hasCoupons := slices.Contains(found, Scope{lua.Coupon.Kind, name})
		if !hasCoupons && !slices.Contains(found, Scope{lua.Lock.Kind, name}) {
			return fmt.Errorf("there is no namespace %q to copy", name)
		}
	}
	for _, name := range s.Sequences {
		if !slices.Contains(found, Scope{lua.Ticket.Kind, name}) {
			return fmt.Errorf("there is no sequence %q to copy", name)
		}
	}
	return nil
}

var escapeGlob = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// find returns the selected scopes that a store has, in order. Having none is an error.
func find(ctx context.Context, st *store.Store, selection Selection) ([]Scope, error) {
	e := (*engine.Engine)(st)
	prefix := e.Options().Prefix
	var mu sync.Mutex
	found := map[Scope]bool{}
	err := redisenv.EachPrimary(ctx, e.Client(), func(ctx context.Context, node *redis.Client) error {
		mu.Lock()
		defer mu.Unlock()
		keys := node.Scan(ctx, 0, escapeGlob.Replace(prefix)+":{*", maxChunkItems).Iterator()
		for key := range keys.Vals(ctx) {
			scope, name, isData := parseKey(strings.TrimPrefix(key, prefix+":{"))
			if !isData || !selection.has(scope) {
				continue
			}
			if err := scope.checkKey(name); err != nil {
				return err
			}
			found[scope] = true
		}
		return keys.Err()
	})
	scopes := slices.SortedFunc(maps.Keys(found), func(a, b Scope) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	if err == nil && len(scopes) == 0 && selection.IsEverything() {
		err = fmt.Errorf("there is no data under the prefix %q; is --prefix right?", prefix)
	}
	return scopes, cmp.Or(err, selection.checkFound(scopes))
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
