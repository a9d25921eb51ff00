//go:build unix

package backup

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/scopes"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
)

// A scope is stopped by one field of its history: see lua/core/store/history.lua. This file writes that field
// without a step, as a step would refuse data of an earlier format.
const historyKey, stoppedField = "history", "stopped"

func encodeLoss(loss corescript.LossRecord) string {
	return strings.Join([]string{
		loss.Cause, codec.Int(loss.NoticedAt.UnixMilli()),
		codec.Int(loss.KeptUntil), codec.Int(loss.LostUntil), codec.Int(loss.Next),
	}, codec.FieldSeparator)
}

// sealAt leaves a scope that is stopped already as it is, so its loss goes into the backup.
func sealAt(ctx context.Context, conn *redis.Conn, history string) error {
	seal := corescript.LossRecord{Cause: string(model.LossSealed), NoticedAt: time.Now()}
	return conn.HSetNX(ctx, history, stoppedField, encodeLoss(seal)).Err()
}

// seal stops a scope of the source, if it has campaigns or is a sequence.
func seal(ctx context.Context, st *store.Store, scope scopes.Scope) error {
	node, err := scope.Primary(ctx, st)
	if err != nil || !scope.KeepsHistory() {
		return err
	}
	conn := node.Conn() // WAIT counts only for the writes of its own connection
	defer func() { _ = conn.Close() }()
	if found, err := conn.Exists(ctx, scope.Stem(st)+mainKey).Result(); err != nil || found == 0 {
		return err
	}
	if err := sealAt(ctx, conn, scope.Stem(st)+historyKey); err != nil {
		return err
	}
	return awaitAcks(ctx, st, scope, conn)
}

// Unseal is accepting the loss of a sealed scope, for one of an earlier format.
func Unseal(ctx context.Context, st *store.Store, scope scopes.Scope) (model.Acceptance, error) {
	node, err := scope.Primary(ctx, st)
	if err != nil {
		return model.Acceptance{}, err
	}
	conn := node.Conn()
	defer func() { _ = conn.Close() }()
	history := scope.Stem(st) + historyKey
	record, err := readStopped(ctx, conn, history)
	if err != nil || record == "" {
		return model.Acceptance{}, err
	}
	loss := engine.ReadLoss(codec.FieldsOf(record))
	if loss.Cause != model.LossSealed {
		return model.Acceptance{}, fmt.Errorf("%s has an earlier format; first run: firstcome migrate", scope)
	}
	if err := conn.HDel(ctx, history, stoppedField).Err(); err != nil {
		return model.Acceptance{}, err
	}
	return model.Acceptance{Accepted: true, Loss: loss}, awaitAcks(ctx, st, scope, conn)
}

// readStopped returns a history's loss record, or "".
func readStopped(ctx context.Context, conn *redis.Conn, history string) (string, error) {
	record, err := conn.HGet(ctx, history, stoppedField).Result()
	if errors.Is(err, redis.Nil) {
		return "", nil
	}
	return record, err
}

// startOf takes the key of a history as the backup has it. It returns the loss record with which that scope starts,
// and whether it needs none, as a move has brought all of it.
func (f *File) startOf(ctx context.Context, conn *redis.Conn, history string) (loss string, isMove bool, _ error) {
	record, err := readStopped(ctx, conn, history)
	if err != nil {
		return "", false, err
	}
	start := corescript.LossRecord{
		Cause: string(model.LossRestored), NoticedAt: time.Now(), KeptUntil: f.held.TakenAt.UnixMicro(),
	}
	if record == "" {
		return encodeLoss(start), false, nil // it was not sealed, so its source may have gone on
	}
	saved := corescript.ReadLossRecord(codec.FieldsOf(record))
	if saved.Cause == string(model.LossSealed) && saved.LostUntil == 0 {
		return encodeLoss(start), f.isMove, nil
	}
	// The source lacked writes already.
	start.KeptUntil = saved.KeptUntil
	start.LostUntil = saved.LostUntil
	start.Next = saved.Next
	return encodeLoss(start), false, nil
}

// eachHistory visits that of every namespace of campaigns and every sequence of a private Redis, under any prefix.
func eachHistory(ctx context.Context, st *store.Store, visit func(*redis.Conn, string) error) error {
	node, err := (*engine.Engine)(st).Primary(ctx, "")
	if err != nil {
		return err
	}
	stems, err := scopes.StemsWithHistory(ctx, node)
	if err != nil {
		return err
	}
	conn := node.Conn()
	defer func() { _ = conn.Close() }()
	for _, stem := range stems {
		if err := visit(conn, stem+historyKey); err != nil {
			return err
		}
	}
	return nil
}

// startAll stops the scopes of a private Redis that has just loaded the backup's files, or unseals those of a move.
func (f *File) startAll(ctx context.Context, st *store.Store) error {
	return eachHistory(ctx, st, func(conn *redis.Conn, history string) error {
		loss, isMove, err := f.startOf(ctx, conn, history)
		switch {
		case err != nil:
			return err
		case isMove:
			return conn.HDel(ctx, history, stoppedField).Err()
		}
		return conn.HSet(ctx, history, stoppedField, loss).Err()
	})
}

// failedMove says what a move that has begun to seal leaves behind.
func failedMove(cause error) error {
	return fmt.Errorf("%w\nThe move has failed, and the source may be sealed. Run the same command again, "+
		"or unseal it with: firstcome accept-loss --all --unseal", cause)
}
