//go:build unix

package backup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/embedded"
	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/scopes"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/wholefile"
	"github.com/firstcome-go/firstcome/store"
)

// Inspect is given what was restored, and a store that has it.
type Inspect func(*store.Store, []scopes.Scope) error

// Restore adds the selected scopes to a store that has none of them. They start stopped: see [File.FinishMove].
func (f *File) Restore(ctx context.Context, st *store.Store, selection scopes.Selection, inspect Inspect) error {
	if err := (*engine.Engine)(st).CheckDurable(); err != nil {
		return err
	}
	load := f.load
	if len(f.held.Files) > 0 {
		load = f.loadThroughRedis
	}
	found, err := load(ctx, st, selection)
	if err != nil {
		return err
	}
	return inspect(st, found)
}

// loadThroughRedis has a Redis of its own read the files, and copies the scopes from there.
func (f *File) loadThroughRedis(
	ctx context.Context, st *store.Store, selection scopes.Selection,
) ([]scopes.Scope, error) {
	scratch, err := os.MkdirTemp("", "firstcome")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := f.unpack(ctx, scratch); err != nil {
		return nil, err
	}
	path := filepath.Join(scratch, "scopes.zip")
	err = withPrivate(ctx, scratch, (*engine.Engine)(st).Options().Prefix, func(source *store.Store) error {
		found, err := find(ctx, source, selection)
		if err != nil {
			return err
		}
		// The files may have been copied in the middle of a migration.
		if err := scopes.Migrate(ctx, source, found, nil); err != nil {
			return err
		}
		_, err = Save(ctx, source, selection, path, false)
		return err
	})
	if err != nil {
		return nil, err
	}
	converted, err := Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = converted.Close() }()
	converted.held.ID = f.held.ID // so that a second run knows what the first one restored
	converted.held.TakenAt = f.held.TakenAt
	converted.isMove = f.isMove
	return converted.load(ctx, st, selection)
}

// RestoreDirectory restores into a data directory that no server is using.
func (f *File) RestoreDirectory(
	ctx context.Context, dir, prefix string, selection scopes.Selection, inspect Inspect,
) error {
	if len(f.held.Files) > 0 && selection.IsEverything() {
		return f.restoreFiles(ctx, dir, prefix, inspect)
	}
	return withPrivate(ctx, dir, prefix, func(st *store.Store) error { return f.Restore(ctx, st, selection, inspect) })
}

// restoreFiles moves the files into place only once a Redis has loaded them, and their scopes are stopped.
// Data that fails its inspection is still restored, as it may be all that there is.
func (f *File) restoreFiles(ctx context.Context, dir, prefix string, inspect Inspect) error {
	owner, err := embedded.Own(dir)
	if err != nil {
		return err
	}
	defer func() { _ = owner.Close() }()
	if embedded.HoldsData(dir) {
		return fault.New(fault.Conflict,
			"%s already holds data, and a restore never overwrites; give a new --data-dir", dir)
	}
	scratch := filepath.Join(dir, "restoring")
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := f.unpack(ctx, scratch); err != nil {
		return err
	}
	var verdict error
	err = withPrivate(ctx, scratch, prefix, func(st *store.Store) error {
		if err := f.startAll(ctx, st); err != nil {
			return err
		}
		if found, err := find(ctx, st, scopes.Selection{}); err != nil {
			verdict = fmt.Errorf("the files are restored, but nothing was audited: %w", err)
		} else {
			verdict = inspect(st, found)
		}
		return context.Cause(ctx)
	})
	if err != nil {
		return err
	}
	moved := wholefile.Rename(filepath.Join(scratch, embedded.AOFDirectory), filepath.Join(dir, embedded.AOFDirectory))
	return errors.Join(moved, verdict)
}

// withPrivate runs a private Redis on a directory for as long as use takes.
func withPrivate(ctx context.Context, dir, prefix string, use func(*store.Store) error) (err error) {
	quiet := slog.New(slog.DiscardHandler)
	private, err := embedded.Start(ctx, dir, quiet)
	if err != nil {
		return fmt.Errorf("cannot run a Redis on %s: %w", dir, err)
	}
	defer func() { err = errors.Join(err, private.Close()) }()
	st, err := private.Open(ctx, store.Config{Prefix: prefix, Logger: quiet})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, st.Close()) }()
	return use(st)
}
