//go:build unix

package backup

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/scopes"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/migrate"
	"github.com/firstcome-go/firstcome/store"
)

// Save copies scopes of any Redis to a new file. It fails if one changes while it is being read.
// For a move, it first seals them all.
func Save(
	ctx context.Context, st *store.Store, selection scopes.Selection, path string, isMove bool,
) ([]scopes.Scope, error) {
	found, err := find(ctx, st, selection)
	if err != nil {
		return nil, err
	}
	hasSealed := false
	err = create(path, func(archive *zip.Writer, held *contents) error {
		if isMove {
			hasSealed = true
			held.Moved = true
			if err := sealAll(ctx, st, found); err != nil {
				return err
			}
		}
		for n, scope := range found {
			s := saver{archive: archive, folder: fmt.Sprintf("scopes/%d/", n), saved: savedScope{Scope: scope}}
			if err := s.save(ctx, st); err != nil {
				return fmt.Errorf("cannot copy %s: %w", scope, err)
			}
			held.Scopes = append(held.Scopes, s.saved)
		}
		return nil
	})
	if err != nil && hasSealed {
		return nil, failedMove(err)
	}
	return found, err
}

func sealAll(ctx context.Context, st *store.Store, all []scopes.Scope) error {
	for _, scope := range all {
		if err := seal(ctx, st, scope); err != nil {
			return fmt.Errorf("cannot seal %s: %w", scope, err)
		}
	}
	return nil
}

// find is [scopes.Find], where finding nothing is an error.
func find(ctx context.Context, st *store.Store, selection scopes.Selection) ([]scopes.Scope, error) {
	found, err := scopes.Find(ctx, st, selection)
	if err == nil && len(found) == 0 {
		prefix := (*engine.Engine)(st).Options().Prefix
		return nil, fmt.Errorf("there is no data under the prefix %q; is --prefix right?", prefix)
	}
	return found, err
}

// errBeingMigrated is for a scope that has some of its records aside, in keys that a backup does not know.
var errBeingMigrated = errors.New("its migration has not finished; finish it with: firstcome migrate")

func refuseIfBeingMigrated(ctx context.Context, st *store.Store, scope scopes.Scope) error {
	state, err := scope.State(ctx, st)
	if state == migrate.Begun {
		return errBeingMigrated
	}
	return err
}

// saver copies one scope.
type saver struct {
	archive *zip.Writer
	folder  string
	saved   savedScope
}

func (s *saver) save(ctx context.Context, st *store.Store) error {
	node, err := s.saved.Primary(ctx, st)
	if err != nil {
		return err
	}
	keys := s.saved.AllKeys(st)
	// The chunks are read at different moments. They make one moment's copy
	// if no key was written meanwhile, and only then does the transaction run.
	err = node.Watch(ctx, func(tx *redis.Tx) error {
		if err := refuseIfBeingMigrated(ctx, st, s.saved.Scope); err != nil {
			return err
		}
		for _, name := range s.saved.KeyNames() {
			if err := s.saveKey(ctx, tx, s.saved.Stem(st)+name, name); err != nil {
				return err
			}
		}
		_, err := tx.TxPipelined(ctx, func(pipe redis.Pipeliner) error { return pipe.Exists(ctx, keys...).Err() })
		return err
	}, keys...)
	if errors.Is(err, redis.TxFailedErr) {
		return errors.New("it changed while it was being read; stop whatever uses it, and try again")
	}
	return err
}

func (s *saver) saveKey(ctx context.Context, tx *redis.Tx, key, name string) error {
	typeName, err := tx.Type(ctx, key).Result()
	if err != nil || typeName == "none" {
		return err
	}
	kind, known := keyTypes[typeName]
	if !known {
		return fmt.Errorf("its key %s is a %s, which firstcome does not write", name, typeName)
	}
	size := redis.NewIntCmd(ctx, kind.sizeCommand, key)
	sizeErr := tx.Process(ctx, size)
	life, err := tx.PTTL(ctx, key).Result()
	if err := cmp.Or(sizeErr, err); err != nil || size.Val() == 0 {
		return err // a stream that is trimmed to nothing still exists
	}
	saved := savedKey{Name: name, Type: typeName, Size: size.Val(), Entry: s.folder + name}
	saved.LifeMS = max(life.Milliseconds(), 0)
	s.saved.Keys = append(s.saved.Keys, saved)
	entry, err := s.archive.Create(saved.Entry)
	if err != nil {
		return err
	}
	encoder := gob.NewEncoder(entry)
	return kind.walk(ctx, tx, key, func(piece chunk) error { return encoder.Encode(piece) })
}
