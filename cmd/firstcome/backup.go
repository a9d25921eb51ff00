//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/backup"
	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/scopes"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/losses"
	"github.com/firstcome-go/firstcome/store"
)

// placeFlags say where the data is, and which of it to work on.
type placeFlags struct {
	Redis   *string `env:"-" placeholder:"URL" xor:"place" help:"Any Redis."`
	DataDir *string `env:"-" placeholder:"DIR" xor:"place" help:"A private Redis's directory (default: as for serve)."`
	storeFlags
	Namespace []string `type:"name" env:"-" sep:"none" placeholder:"NAME" help:"Only this namespace; may be repeated."`
	Sequence  []string `type:"name" env:"-" sep:"none" placeholder:"NAME" help:"Only this sequence; may be repeated."`
}

// AfterApply leaves exactly one of Redis and DataDir set. A flag outranks the variable of the other.
func (p *placeFlags) AfterApply() error {
	if p.Redis != nil && *p.Redis == "" || p.DataDir != nil && *p.DataDir == "" {
		return errors.New("--redis and --data-dir must not be empty")
	}
	if p.Redis != nil || p.DataDir != nil {
		return nil
	}
	if url := os.Getenv("FIRSTCOME_REDIS"); url != "" {
		p.Redis = &url
		return nil
	}
	p.DataDir = new(cmp.Or(os.Getenv("FIRSTCOME_DATA_DIR"), defaultDataDir))
	return p.checkPrivate()
}

// place names the destination without any password.
func (p *placeFlags) place() string {
	if p.Redis != nil {
		return "Redis"
	}
	return *p.DataDir
}

func (p *placeFlags) selection() scopes.Selection {
	return scopes.Selection{Namespaces: p.Namespace, Sequences: p.Sequence}
}

func (p *placeFlags) withStore(ctx context.Context, use func(*store.Store) error) error {
	st, err := p.open(ctx, *p.Redis, slog.New(slog.NewTextHandler(os.Stderr, nil)))
	if err != nil {
		return err
	}
	return errors.Join(use(st), st.Close())
}

type backupCommand struct {
	File string `arg:"" help:"The file to make. It holds every code, so only its owner can read it."`
	Move bool   `env:"-" help:"Seal the source first, so that only the copy can serve."`
	placeFlags
}

func (*backupCommand) Help() string {
	return `A private Redis is copied whole, and may be serving. From --redis, each namespace
and sequence is copied in turn, and must not change meanwhile.

With --move, the source's campaigns and sequences refuse every write from then on,
and restore --move starts the copy running. accept-loss unseals the source.

Examples:

	firstcome backup friday.zip --data-dir firstcome-data
	firstcome backup shop.zip --redis redis://127.0.0.1:6379 --namespace shop`
}

func (b *backupCommand) Run(ctx context.Context) error {
	if b.Redis == nil {
		return b.saveDirectory(ctx)
	}
	b.AllowDataLoss = true // a Redis that is not durable has the most need of a backup
	return b.withStore(ctx, func(st *store.Store) error {
		saved, err := backup.Save(ctx, st, b.selection(), b.File, b.Move)
		if err != nil {
			return err
		}
		for _, scope := range saved {
			stdout.printf("saved %s\n", scope)
		}
		b.tellOfSeal()
		earlier, _, err := scopes.Outdated(ctx, st, saved)
		if len(earlier) > 0 {
			stdout.printf("Data of an earlier format was saved as it is. To convert it in Redis: firstcome migrate\n")
		}
		return err
	})
}

func (b *backupCommand) saveDirectory(ctx context.Context) error {
	if !b.selection().IsEverything() {
		return exitError{errors.New("a private Redis is copied whole; " +
			"choose what you want when you restore"), exitUsage}
	}
	save := backup.SaveDirectory
	if b.Move {
		save = backup.MoveDirectory
	}
	if err := save(ctx, *b.DataDir, b.File); err != nil {
		return err
	}
	stdout.printf("saved %s\n", *b.DataDir)
	b.tellOfSeal()
	return nil
}

func (b *backupCommand) tellOfSeal() {
	if b.Move {
		stdout.printf("The source is sealed. Finish the move, in one place only, with: firstcome restore --move\n")
	}
}

type restoreCommand struct {
	File string `arg:"" help:"A file made by firstcome backup."`
	Move bool   `env:"-" help:"Start it running, if backup --move made the file. Give this in one place only."`
	placeFlags
}

const restoreWarning = `Whatever happened since is forgotten: that stock, those pool codes and those ticket numbers
will be issued again, and coupons redeemed or revoked since can be spent.`

func (*restoreCommand) Help() string {
	return `It never overwrites. It migrates data of an earlier format, and ends with the audit
of every campaign and sequence.
A backup is as of the time that it was taken.
` + restoreWarning + `
So campaigns and sequences start stopped, until: firstcome accept-loss

Examples:

	firstcome restore friday.zip --data-dir restored
	firstcome restore friday.zip --redis redis://127.0.0.1:6380 --sequence orders`
}

func (r *restoreCommand) Run(ctx context.Context) error {
	paceCollector() // an audit holds about 80 bytes for each coupon
	file, err := backup.Open(ctx, r.File)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if r.Move && !file.FinishMove() {
		stderr.printf("This backup was made without --move, so its source may have gone on, and it starts stopped.\n")
	}
	stopped := 0
	inspect := func(st *store.Store, restored []scopes.Scope) error {
		verdict := auditRestored(ctx, st, restored)
		found, err := losses.Find(ctx, (*engine.Engine)(st))
		for _, s := range found {
			if slices.Contains(restored, scopeOf(s.Namespace, s.Sequence)) {
				stopped++
			}
		}
		return cmp.Or(verdict, err)
	}
	if r.Redis != nil {
		err = r.withStore(ctx, func(st *store.Store) error { return file.Restore(ctx, st, r.selection(), inspect) })
	} else {
		err = file.RestoreDirectory(ctx, *r.DataDir, r.Prefix, r.selection(), inspect)
	}
	if err == nil {
		stdout.printf("Restored to %s, as of %s.\n", r.place(), localTime(file.TakenAt()))
	}
	if stopped > 0 {
		stdout.printf("%s\nSo %d namespaces and sequences are stopped. Compare them with your own records, "+
			"and then run: firstcome accept-loss --all\n", restoreWarning, stopped)
	}
	return err
}

func auditRestored(ctx context.Context, st *store.Store, restored []scopes.Scope) error {
	if _, err := migrateWithProgress(ctx, st, restored); err != nil {
		return fmt.Errorf("the data is restored, but not migrated or audited: %w", err)
	}
	flawed := 0
	report := func(verdict backup.Verdict) {
		stdout.printf("  %s: %d checked, %d problems\n", verdict.Subject, verdict.Checked, len(verdict.Problems))
		for _, problem := range verdict.Problems {
			stdout.printf("    %s\n", problem)
		}
		flawed += min(len(verdict.Problems), 1)
	}
	for _, scope := range restored {
		stdout.printf("%s\n", scope)
		if err := backup.Audit(ctx, st, scope, report); err != nil {
			return fmt.Errorf("the data is restored, but the audit of %s did not finish: %w", scope, err)
		}
	}
	if flawed > 0 {
		return exitError{fmt.Errorf("the data is restored, but %d of its audits failed", flawed), exitRefused}
	}
	return nil
}
