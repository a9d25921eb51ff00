//go:build unix

package backup

import (
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/scopes"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/store"
)

const (
	// stagedLife is how long a restore that was killed leaves its staged keys, and can be finished by another.
	stagedLife = 24 * time.Hour
	ackWait    = time.Minute
)

var ticketProgram = engine.Compile(lua.Ticket)

// loader restores one scope. It writes keys of its own beside the scope's,
// and renames them at the end, so that nobody ever sees a part of the scope.
type loader struct {
	savedScope
	file *File
	st   *store.Store
	node *redis.Client
	run  string // tells its staged keys from those of another restore
	// adopted is set if a restore of this backup got that far, and was interrupted.
	adopted bool
	// needless is set for locks with no lease, when the destination has that namespace's already.
	needless bool
}

// load restores the selected scopes of a backup that holds scopes, and returns them. It leaves out needless ones,
// which are the destination's own and so not for a restore to migrate.
func (f *File) load(ctx context.Context, st *store.Store, selection scopes.Selection) ([]scopes.Scope, error) {
	var found []scopes.Scope
	var loaders []*loader
	for _, saved := range f.held.Scopes {
		if selection.Has(saved.Scope) {
			found = append(found, saved.Scope)
			loaders = append(loaders, &loader{savedScope: saved, file: f, st: st, run: rand.Text()})
		}
	}
	if err := selection.CheckFound(found); err != nil {
		return nil, err
	}
	if err := each(ctx, loaders, (*loader).prepare); err != nil {
		return nil, err
	}
	loaders = slices.DeleteFunc(loaders, func(l *loader) bool { return l.needless })
	defer func() { _ = each(context.WithoutCancel(ctx), loaders, (*loader).discardStaged) }()
	if err := each(ctx, loaders, (*loader).stage); err != nil {
		return nil, fmt.Errorf("%w\nThis run restored nothing", err)
	}
	for _, phase := range []func(*loader, context.Context) error{(*loader).adopt, (*loader).announce} {
		if err := each(ctx, loaders, phase); err != nil {
			return nil, fmt.Errorf("%w\nOther parts may be restored. "+
				"Once the cause is gone, the same command goes on from there", err)
		}
	}
	// A marker that stays only makes a second restore do nothing, where it should have refused.
	_ = each(ctx, loaders, (*loader).dropMarker)
	restored := make([]scopes.Scope, len(loaders))
	for i, l := range loaders {
		restored[i] = l.Scope
	}
	return restored, nil
}

func each(ctx context.Context, loaders []*loader, phase func(*loader, context.Context) error) error {
	for _, l := range loaders {
		if err := phase(l, ctx); err != nil {
			return fmt.Errorf("cannot restore %s: %w", l.Scope, err)
		}
	}
	return nil
}

func (l *loader) marker() string { return l.Stem(l.st) + "restore:marker" }

func (l *loader) staged(name string) string { return l.Stem(l.st) + "restore:" + l.run + ":" + name }

var errExists = fault.New(fault.Conflict, "the destination already has it, and a restore never overwrites")

// prepare refuses early what adopt would refuse late.
func (l *loader) prepare(ctx context.Context) (err error) {
	for _, key := range l.Keys {
		if err := l.CheckKey(key.Name); err != nil {
			return err
		}
		if _, known := keyTypes[key.Type]; !known {
			return fmt.Errorf("this build cannot write a %.40q; upgrade firstcome", key.Type)
		}
	}
	if l.node, err = l.Primary(ctx, l.st); err != nil {
		return err
	}
	if l.adopted = l.node.Get(ctx, l.marker()).Val() == l.file.held.ID; l.adopted {
		return nil
	}
	existing, err := l.node.Exists(ctx, l.LastingKeys(l.st)...).Result()
	if err != nil || existing == 0 {
		return err
	}
	if l.Kind != lua.Lock.Kind {
		return errExists
	}
	if err := refuseIfBeingMigrated(ctx, l.st, l.Scope); err != nil {
		return err
	}
	// Any lease that was ever taken leaves a namespace's meta record, which must not stand in the way for good.
	// Either side's will do, as tokens follow the clock.
	l.needless = l.key(mainKey).Size <= 1
	records, err := l.node.HLen(ctx, l.Stem(l.st)+mainKey).Result()
	if !l.needless && records > 1 {
		return errLeased
	}
	return err
}

const mainKey = "main"

var errLeased = fault.New(fault.Conflict, "the destination has leases there too; try again once they have ended")

// key returns a key of the backup's scope, with no size if it does not have that one.
func (l *loader) key(name string) savedKey {
	if at := slices.IndexFunc(l.Keys, func(key savedKey) bool { return key.Name == name }); at >= 0 {
		return l.Keys[at]
	}
	return savedKey{}
}

func (l *loader) stage(ctx context.Context) error {
	if l.adopted {
		return nil
	}
	for _, key := range l.Keys {
		if err := l.stageKey(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) stageKey(ctx context.Context, key savedKey) error {
	entry, err := l.file.archive.Open(key.Entry)
	if err != nil {
		return l.file.damaged(err)
	}
	defer func() { _ = entry.Close() }()
	decoder := gob.NewDecoder(entry)
	for {
		var piece chunk
		err := decoder.Decode(&piece)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return l.file.damaged(err)
		}
		pipe := l.node.Pipeline()
		keyTypes[key.Type].write(ctx, pipe, l.staged(key.Name), piece)
		pipe.PExpire(ctx, l.staged(key.Name), stagedLife)
		if err := execOnce(ctx, pipe); err != nil {
			return err
		}
	}
}

// execOnce allows for the driver resending a pipeline whose reply was lost. Only a stream notices that.
func execOnce(ctx context.Context, pipe redis.Pipeliner) error {
	commands, err := pipe.Exec(ctx)
	const repeated = "The ID specified in XADD is equal or smaller"
	if !redis.HasErrorPrefix(err, repeated) {
		return err
	}
	for _, command := range commands {
		if err := command.Err(); err != nil && !redis.HasErrorPrefix(err, repeated) {
			return err
		}
	}
	return nil
}

func (l *loader) adopt(ctx context.Context) error {
	conn := l.node.Conn() // WAIT counts only for the writes of its own connection
	defer func() { _ = conn.Close() }()
	loss, isMove, err := l.file.startOf(ctx, conn, l.staged(historyKey))
	if err != nil {
		return err
	}
	if !l.KeepsHistory() || l.key(mainKey).Size == 0 {
		loss = "" // locks recover by themselves, and a deleted sequence has nothing to stop
	}
	keys := []string{l.marker()}
	args := []any{l.file.held.ID, stagedLife.Milliseconds(), l.Kind == lua.Lock.Kind, loss, isMove}
	for _, name := range l.KeyNames() {
		saved := l.key(name)
		keys = append(keys, l.Stem(l.st)+name, l.staged(name))
		args = append(args, saved.Size, saved.LifeMS)
	}
	switch verdict, err := conn.Eval(ctx, lua.Adopt, keys, args...).Text(); {
	case err != nil:
		return err
	case verdict == "exists" && l.Kind == lua.Lock.Kind:
		return errLeased
	case verdict == "exists":
		return errExists
	case verdict == "incomplete":
		return errors.New("the destination has lost some of what was written, as it can in a failover")
	}
	// If an earlier run adopted the scope, this connection has written nothing yet.
	if err := conn.PExpire(ctx, l.marker(), stagedLife).Err(); err != nil {
		return err
	}
	return awaitAcks(ctx, l.st, l.Scope, conn)
}

func awaitAcks(ctx context.Context, st *store.Store, scope scopes.Scope, conn *redis.Conn) error {
	wanted, err := (*engine.Engine)(st).Acks(ctx, scope.Stem(st))
	if err != nil || wanted == 0 {
		return err
	}
	for end := time.Now().Add(ackWait); time.Now().Before(end); {
		acks, err := conn.Wait(ctx, wanted, time.Second).Result()
		if err != nil || int(acks) >= wanted {
			return err
		}
	}
	return fmt.Errorf("fewer than %d replicas acknowledged it within %s", wanted, ackWait)
}

// announce adds the scope to the lists that are kept outside it.
func (l *loader) announce(ctx context.Context) error {
	e := (*engine.Engine)(l.st)
	if l.Kind == lua.Ticket.Kind {
		if _, err := e.Scope(ticketProgram, "").Do(ctx, ticketscript.Register{Name: l.Name}.Step()); err != nil {
			return err
		}
	}
	return e.List(l.Kind, l.Name)
}

func (l *loader) dropMarker(ctx context.Context) error { return l.node.Del(ctx, l.marker()).Err() }

func (l *loader) discardStaged(ctx context.Context) error {
	var keys []string
	for _, name := range l.KeyNames() {
		keys = append(keys, l.staged(name))
	}
	return l.node.Unlink(ctx, keys...).Err()
}
