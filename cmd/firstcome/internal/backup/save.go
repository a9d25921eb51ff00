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

	"github.com/firstcome-go/firstcome/store"
)

// Save copies scopes of any Redis to a new file. It fails if one changes while it is being read.
func Save(ctx context.Context, st *store.Store, selection Selection, path string) ([]Scope, error) {
	scopes, err := find(ctx, st, selection)
	if err != nil {
		return nil, err
	}
	return scopes, create(path, func(archive *zip.Writer, held *contents) error {
		for n, scope := range scopes {
			s := saver{archive: archive, folder: fmt.Sprintf("scopes/%d/", n), saved: savedScope{Scope: scope}}
			if err := s.save(ctx, st); err != nil {
				return fmt.Errorf("cannot copy %s: %w", scope, err)
			}
			held.Scopes = append(held.Scopes, s.saved)
		}
		return nil
	})
}

// saver copies one scope.
type saver struct {
	archive *zip.Writer
	folder  string
	saved   savedScope
}

func (s *saver) save(ctx context.Context, st *store.Store) error {
	node, err := s.saved.primary(ctx, st)
	if err != nil {
		return err
	}
	keys := s.saved.keys(st)
	// The chunks are read at different moments. They make one moment's copy
	// if no key was written meanwhile, and only then does the transaction run.
	err = node.Watch(ctx, func(tx *redis.Tx) error {
		for _, name := range keysByKind[s.saved.Kind] {
			if err := s.saveKey(ctx, tx, s.saved.stem(st)+name, name); err != nil {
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
