package store

import (
	"context"
	"log/slog"
	"time"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/migrate"
)

// migrate converts a scope that a call has found in an earlier format.
func (s *Store) migrate(ctx context.Context, kind, name string, log *slog.Logger) error {
	stem := engine.KeyStem(s.engine().Options().Prefix, kind, name)
	node, err := s.engine().Primary(ctx, stem)
	if err != nil {
		return err
	}
	start := time.Now()
	err = migrate.Run(ctx, []migrate.Scope{{Node: node, Kind: kind, Stem: stem}}, nil)
	if err != nil {
		log.Warn("cannot migrate data of an earlier format", "kind", kind, "name", name, "error", err)
		return err
	}
	log.Info("migrated data of an earlier format", "kind", kind, "name", name, "took", time.Since(start))
	return nil
}
