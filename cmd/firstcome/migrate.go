//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/embedded"
	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/scopes"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/store"
)

type migrateCommand struct {
	placeFlags
}

func (*migrateCommand) Help() string {
	return `A migration cannot be undone, so back up first, and stop every process of the earlier release.
It changes nothing unless Redis has the memory for all of it. If it is interrupted, run it again.

Examples:

	firstcome migrate --redis redis://127.0.0.1:6379
	firstcome migrate --data-dir firstcome-data`
}

func (m *migrateCommand) Run(ctx context.Context) error {
	if m.Redis != nil {
		m.AllowDataLoss = true // a migration hands nothing out
		return m.withStore(ctx, func(st *store.Store) error { return m.migrate(ctx, st) })
	}
	if !embedded.HoldsData(*m.DataDir) {
		return fmt.Errorf("%s holds no data; give the right --data-dir, or --redis", *m.DataDir)
	}
	quiet := slog.New(slog.DiscardHandler) // the command prints what it has migrated
	private, err := embedded.Start(ctx, *m.DataDir, quiet)
	if err != nil {
		return err
	}
	st, closeBoth, err := m.openPrivate(ctx, private, quiet)
	if err != nil {
		return err
	}
	return errors.Join(m.migrate(ctx, st), closeBoth())
}

func (m *migrateCommand) migrate(ctx context.Context, st *store.Store) error {
	found, err := scopes.Find(ctx, st, m.selection())
	if err != nil {
		return err
	}
	migrated, err := migrateWithProgress(ctx, st, found)
	if err != nil {
		return err
	}
	for _, scope := range migrated {
		stdout.printf("migrated %s\n", scope)
	}
	stdout.printf("Under the prefix %q: %d migrated, %d up to date already.\n",
		m.Prefix, len(migrated), len(found)-len(migrated))
	return nil
}

// migrateWithProgress migrates those of the scopes that need it, and returns them.
func migrateWithProgress(ctx context.Context, st *store.Store, all []scopes.Scope) ([]scopes.Scope, error) {
	earlier, later, err := scopes.Outdated(ctx, st, all)
	if err != nil {
		return nil, err
	}
	if len(later) > 0 {
		return nil, exitError{
			fmt.Errorf("a later release has stored %s, so nothing was changed; upgrade firstcome",
				describeScopes(later)),
			exitUnavailable,
		}
	}
	bar := newProgress("migrating", -1, false)
	defer func() { _ = bar.Clear() }()
	err = scopes.Migrate(ctx, st, earlier, func(done, total int64) {
		bar.ChangeMax64(total)
		_ = bar.Set64(done)
	})
	if errors.Is(err, fault.Unavailable) {
		err = exitError{fmt.Errorf("%w\nTo go on from there, run: firstcome migrate", err), exitUnavailable}
	}
	return earlier, err
}
