//go:build unix

package scopes

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/migrate"
	"github.com/firstcome-go/firstcome/store"
)

func (s Scope) locate(ctx context.Context, st *store.Store) (migrate.Scope, error) {
	node, err := s.Primary(ctx, st)
	return migrate.Scope{Node: node, Kind: s.Kind, Stem: s.Stem(st)}, err
}

// State returns what the scope needs before this build can use it.
func (s Scope) State(ctx context.Context, st *store.Store) (migrate.State, error) {
	located, err := s.locate(ctx, st)
	if err != nil {
		return migrate.Current, err
	}
	return located.State(ctx)
}

// Outdated returns those of the scopes that need a migration, and those that need a later build.
func Outdated(ctx context.Context, st *store.Store, all []Scope) (earlier, later []Scope, err error) {
	for _, scope := range all {
		state, err := scope.State(ctx, st)
		if err != nil {
			return nil, nil, err
		}
		switch state {
		case migrate.Earlier, migrate.Begun:
			earlier = append(earlier, scope)
		case migrate.Later:
			later = append(later, scope)
		}
	}
	return earlier, later, nil
}

// Migrate is [migrate.Run] for scopes of a store.
func Migrate(ctx context.Context, st *store.Store, all []Scope, progress migrate.Progress) error {
	located := make([]migrate.Scope, len(all))
	for i, scope := range all {
		var err error
		if located[i], err = scope.locate(ctx, st); err != nil {
			return err
		}
	}
	return migrate.Run(ctx, located, progress)
}
