package lock

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/store"
)

// Status is a key's holder and queue at one moment.
type Status struct {
	Key   string
	Held  bool
	Owner string
	Token int64
	// TTL is the time left unless the holder renews.
	TTL time.Duration
	// Waiting is the length of the queue, and Queue is its head.
	Waiting int64
	Queue   []Waiter
}

// Waiter is one place in a queue.
type Waiter struct {
	Owner  string
	Waited time.Duration
}

func readStatus(f codec.Fields) Status {
	v := lockscript.ReadStatusView(f)
	s := Status{Key: v.Key, Held: v.Token > 0, Owner: v.Owner, Token: v.Token, TTL: v.Left, Waiting: v.Waiting}
	for i, owner := range v.WaiterOwners {
		waited := time.Duration(codec.ParseInt(v.WaiterMillis[i])) * time.Millisecond
		s.Queue = append(s.Queue, Waiter{Owner: owner, Waited: waited})
	}
	return s
}

// Inspect shows a key, with up to 100 of its waiters.
func (l *Locker) Inspect(ctx context.Context, key string) (Status, error) {
	f, err := l.backend.asFair()
	if err != nil {
		return Status{}, err
	}
	if err := check.Text("key", key, maxKeyBytes); err != nil {
		return Status{}, err
	}
	reply, err := f.scope.Read(ctx, lockscript.Inspect{Key: key}.Step())
	return readStatus(reply.Part()), err
}

// HeldQuery selects a page of the keys in use.
type HeldQuery struct {
	Cursor string
	Limit  int // roughly; 100 by default
}

// Held lists the keys in use, in no order, each with up to 5 of its waiters.
func (l *Locker) Held(ctx context.Context, q HeldQuery) (store.Page[Status], error) {
	f, err := l.backend.asFair()
	if err != nil {
		return store.Page[Status]{}, err
	}
	limit, err := check.Limit(q.Limit)
	cursor := cmp.Or(q.Cursor, "0")
	if _, badCursor := strconv.ParseUint(cursor, 10, 64); badCursor != nil {
		err = fault.Field("cursor", "did not come from this list")
	}
	if err != nil {
		return store.Page[Status]{}, err
	}
	// About every other field is a key, and 400 is what a script can visit quickly.
	read := lockscript.Held{Cursor: cursor, Fields: int64(min(2*limit, 400))}
	items, next, err := engine.ReadPage(ctx, f.scope, readStatus, read.Step())
	return store.Page[Status]{Items: items, Next: next}, err
}
