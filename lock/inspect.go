package lock

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
)

// Mode is how a key is held or wanted.
type Mode = model.LockMode

// The modes, as in a [Request].
const (
	ModeExclusive = model.LockExclusive
	ModeShared    = model.LockShared
	ModePermit    = model.LockPermit
)

func modeOf(weight, limit int64) Mode {
	switch {
	case weight == 0:
		return ModeExclusive
	case limit == 0:
		return ModeShared
	}
	return ModePermit
}

// Status is a key's holders and queue at one moment. [model.Lock] has the fields.
type Status = model.Lock

// Holder is one grant of a key, with any leases that re-enter it. [model.Holder] has the fields.
type Holder = model.Holder

// Waiter is one place in a queue. [model.Waiter] has the fields.
type Waiter = model.Waiter

func millis(text string) time.Duration { return time.Duration(codec.ParseInt(text)) * time.Millisecond }

func statusOf(v lockscript.StatusView) Status {
	s := Status{
		Key: v.Key, Held: v.Token > 0, Owner: v.Owner, Token: v.Token, TTL: v.Left,
		Used: v.Used, Limit: v.Limit, Waiting: v.Waiting,
	}
	// A list of one empty owner reads as no list.
	holderOwners := append(slices.Clone(v.HolderOwners), "")
	waiterOwners := append(slices.Clone(v.WaiterOwners), "")
	for i, token := range v.HolderTokens {
		h := Holder{Owner: holderOwners[i], Token: codec.ParseInt(token), Weight: codec.ParseInt(v.HolderWeights[i])}
		h.Mode = modeOf(h.Weight, v.Capacity)
		h.Since = time.UnixMicro(h.Token).UTC().Truncate(time.Millisecond)
		h.HeldFor = millis(v.HolderMillis[i])
		h.TTL = millis(v.HolderLefts[i])
		h.Released = strings.Contains(v.HolderMarks[i], "r")
		h.Broken = strings.Contains(v.HolderMarks[i], "d") && !h.Released
		s.Holders = append(s.Holders, h)
	}
	for i, waited := range v.WaiterMillis {
		w := Waiter{Owner: waiterOwners[i], Waited: millis(waited), Weight: codec.ParseInt(v.WaiterWeights[i])}
		w.Mode = modeOf(w.Weight, codec.ParseInt(v.WaiterLimits[i]))
		s.Queue = append(s.Queue, w)
	}
	return s
}

// Inspect shows a key, with up to 1,000 of its holders and 100 of its waiters.
func (l *Locker) Inspect(ctx context.Context, key string) (status Status, err error) {
	ctx, span := l.trace(ctx, "lock.Inspect")
	defer span.End(&err)
	f, err := l.backend.asFair()
	if err != nil {
		return Status{}, err
	}
	if err := check.Text("key", key, maxKeyBytes); err != nil {
		return Status{}, err
	}
	view, err := f.inspect(ctx, key)
	if view.Unsettled && f.settle(ctx, key) {
		view, err = f.inspect(ctx, key)
	}
	return statusOf(view), err
}

func (f *fair) inspect(ctx context.Context, key string) (lockscript.StatusView, error) {
	reply, err := f.scope.Read(ctx, lockscript.Inspect{Key: key}.Step())
	return lockscript.ReadStatusView(reply.Part()), err
}

// maxSettles is enough to end 100,000 leases.
const maxSettles = 400

// settle ends the lapsed shares of a key that has too many for a read to count. It reports whether it could.
// If not, as when Redis takes no writes, the count that was read is still the best there is.
func (f *fair) settle(ctx context.Context, key string) bool {
	for range maxSettles {
		reply, err := f.scope.Do(ctx, lockscript.Settle{Key: key}.Step())
		if err != nil {
			return false
		}
		if more := reply.Part(); !more.Bool() {
			break
		}
	}
	return true
}

// HeldQuery selects a page of the keys in use.
type HeldQuery struct {
	Cursor string
	Limit  int // roughly; 100 by default
}

// Held lists the keys in use, in no order, each with up to 5 of its holders and 5 of its waiters.
func (l *Locker) Held(ctx context.Context, q HeldQuery) (page store.Page[Status], err error) {
	ctx, span := l.trace(ctx, "lock.Held")
	defer span.End(&err)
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
	views, next, err := engine.ReadPage(ctx, f.scope, lockscript.ReadStatusView, read.Step())
	if f.settleAll(ctx, views) {
		views, next, err = engine.ReadPage(ctx, f.scope, lockscript.ReadStatusView, read.Step())
	}
	page = store.Page[Status]{Items: make([]Status, len(views)), Next: next}
	for i, view := range views {
		page.Items[i] = statusOf(view)
	}
	return page, err
}

// settleAll reports whether it has settled any key. It stops at the first that it cannot.
func (f *fair) settleAll(ctx context.Context, views []lockscript.StatusView) (settled bool) {
	for _, view := range views {
		if !view.Unsettled {
			continue
		}
		if !f.settle(ctx, view.Key) {
			break
		}
		settled = true
	}
	return settled
}
