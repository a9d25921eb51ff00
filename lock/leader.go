package lock

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
)

// These are the pauses of a candidate or an observer while Redis is out of reach.
const firstRetryPause, maxRetryPause = 50 * time.Millisecond, 2 * time.Second

// Lead waits its turn to hold a key, through any outage of Redis, and then runs fn once as its leader.
// Observers see value, which is the lease's Owner: up to 256 bytes. The term is the key's token.
//
// fn's context ends with ctx or with the lease, and the error is then as for [Locker.Do]. Returning resigns.
// To take other locks from several goroutines, use [Detach].
func (l *Locker) Lead(ctx context.Context, key, value string, fn func(ctx context.Context, term int64) error) error {
	if fn == nil {
		return errNilFunction
	}
	granted, err := l.stand(ctx, key, value)
	if err != nil {
		return err
	}
	return runUnder(ctx, granted, func(ctx context.Context, _ *Lease) error {
		return fn(ctx, granted.Token(key))
	})
}

// stand waits to be elected. Lead's span ends here, as a term may last for weeks and a span is sent only at its end.
func (l *Locker) stand(ctx context.Context, key, value string) (_ *Lease, err error) {
	_, span := l.trace(ctx, "lock.Lead")
	defer span.End(&err)
	if err := check.Optional("value", value, check.MaxTextBytes); err != nil {
		return nil, err
	}
	pauses := backoff.Backoff{First: firstRetryPause, Max: maxRetryPause}
	for {
		granted, err := l.acquire(ctx, Request{Keys: []string{key}, Owner: value})
		if err == nil {
			return granted, nil
		}
		// A grant that came too late is lost, and is no victory.
		mayPass := isTransient(err) || errors.Is(err, ErrBusy) || errors.Is(err, ErrLost) && !fault.UnderLostLease(ctx)
		if !mayPass || ctx.Err() != nil {
			return nil, err
		}
		if !backoff.Sleep(ctx, pauses.Jittered()) {
			return nil, fault.Wrap(fault.Busy, fault.Ended(ctx))
		}
	}
}

func isTransient(err error) bool {
	return errors.Is(err, fault.Unavailable) || errors.Is(err, fault.Overloaded) ||
		errors.Is(err, fault.OutcomeUnknown)
}

// Leader is who holds a key exclusively. The zero value means that nobody does.
type Leader struct {
	Value string
	Term  int64
}

// Exists reports whether there is a leader.
func (l Leader) Exists() bool { return l.Term != 0 }

// Observe gives a key's leader now, and again at each change, which it sees within about 160 ms. So it can
// miss a shorter term. While Redis is out of reach it gives errors, and goes on if the loop does.
// Its last error is that ctx has ended, or one that cannot pass.
func (l *Locker) Observe(ctx context.Context, key string) iter.Seq2[Leader, error] {
	return func(yield func(Leader, error) bool) {
		f, err := l.backend.asFair()
		if err := cmp.Or(err, check.Text("key", key, maxKeyBytes)); err != nil {
			yield(Leader{}, err)
			return
		}
		const unknown = -1
		known := int64(unknown)
		pauses := backoff.Backoff{First: firstRetryPause, Max: maxRetryPause}
		for {
			leader, err := f.nextLeader(ctx, key, known)
			if !yield(leader, err) || err != nil && (ctx.Err() != nil || !isTransient(err)) {
				return
			}
			known = leader.Term
			if err != nil {
				known = unknown
				backoff.Sleep(ctx, pauses.Jittered())
			}
		}
	}
}

// nextLeader waits until the term is another than the one known.
func (f *fair) nextLeader(ctx context.Context, key string, known int64) (Leader, error) {
	step := lockscript.Leader{Key: key, Known: known}.Step()
	hasChanged := func(reply codec.Reply) bool { return readLeader(reply).Term != known }
	poll := engine.LongPoll{Wait: engine.Forever, Probe: engine.Reread{Step: step, IsNews: hasChanged}}
	var leader Leader
	err := f.scope.Poll(ctx, poll, func() (engine.Seen, error) {
		reply, err := f.scope.ReadAcknowledged(ctx, step)
		leader = readLeader(reply)
		return engine.Seen{Done: leader.Term != known}, err
	})
	if err != nil {
		return Leader{}, err
	}
	return leader, nil
}

func readLeader(reply codec.Reply) Leader {
	v := lockscript.ReadLeaderView(reply.Part())
	return Leader{Value: v.Owner, Term: v.Token}
}
