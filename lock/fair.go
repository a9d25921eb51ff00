package lock

import (
	"context"
	"errors"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/upkeep"
	"github.com/firstcome-go/firstcome/lua"
)

// minHandedTime is the least that must be left of a handed lease for it to be
// used at once. With less, the waiter first renews it.
const minHandedTime = 500 * time.Millisecond

var program = engine.Compile(lua.Lock)

// fair is the backend that queues for keys in one Redis.
type fair struct {
	config Config
	scope  engine.Scope
}

func (f *fair) asFair() (*fair, error) { return f, nil }

func weightOf(keys []string) int { return 1 + len(keys)/2 }

// attempt is one caller's acquire step, across its heartbeats.
type attempt struct {
	lockscript.Acquire
	// deadline is that of the latest "queued" reply, or empty if a later step may have moved it.
	deadline string
	// handedTokens is set if a message granted the keys.
	handedTokens []string
}

func (a *attempt) waiter(maxWait time.Duration) engine.Waiter {
	return engine.Waiter{ID: a.Secret, MaxWait: maxWait, Step: a.step, Queued: a.noteQueued}
}

func (a *attempt) step(phase string, wait time.Duration) codec.Step {
	a.deadline = "" // this step may move it, whether or not we hear so
	a.Phase = phase
	a.Wait = wait
	return a.Step().WithWeight(weightOf(a.Keys))
}

func (a *attempt) noteQueued(reply codec.Reply) {
	place := lockscript.ReadQueuedView(reply.Part())
	a.deadline = place.Deadline
	a.Number = place.Number
}

// acceptGrant takes a message as the grant, if enough of the TTL is sure to be left. The TTL
// began when the keys were handed over, which was after the step that was sent at asked.
func (a *attempt) acceptGrant(asked time.Time, message codec.Fields) bool {
	granted := lockscript.ReadGrantedView(message)
	if granted.Kind != "granted" {
		return false // the keys, if it has them, last only until its heartbeat's deadline
	}
	// The deadline ties the message to the heartbeat that we timed. One about an
	// entry that expired while this process was paused has an older deadline.
	if a.deadline == "" || granted.Deadline != a.deadline {
		return false
	}
	if time.Until(asked.Add(a.TTL))-upkeep.Margin(a.TTL) < minHandedTime {
		return false
	}
	a.handedTokens = granted.Tokens
	return true
}

func (f *fair) acquire(ctx context.Context, l *Lease, maxWait time.Duration) error {
	if l.node.Parent != "" {
		if err := l.node.FinishReleases(ctx); err != nil {
			return err
		}
	}
	secret, ttl := l.node.Secret, f.config.TTL
	a := &attempt{Acquire: lockscript.Acquire{
		Secret: secret, Keys: l.keys, TTL: ttl, Owner: f.config.Owner, Parent: l.node.Parent,
	}}
	waiter := a.waiter(maxWait)
	// A message proves nothing about replicas, so with acks on the waiter has to ask.
	if f.scope.Engine().Options().Replicas == 0 {
		waiter.Served = a.acceptGrant
	}
	reply, asked, err := f.scope.Await(ctx, waiter)
	if errors.Is(err, fault.OutcomeUnknown) {
		f.noteUnreleased(l) // the engine gives the keys back, but that can be lost too
	}
	if err != nil {
		return err
	}
	granted := lockscript.LeaseView{Left: ttl, Tokens: a.handedTokens}
	if a.handedTokens == nil {
		granted = lockscript.ReadLeaseView(reply.Part())
	}
	l.tokens = make([]int64, len(granted.Tokens))
	for i, token := range granted.Tokens {
		l.tokens[i] = codec.ParseInt(token)
	}

	renewal := lease.Renewal{
		Scope: f.scope,
		Step:  func() codec.Step { return lockscript.Renew{Secret: secret}.Step() },
		TTL:   ttl,
		Until: asked.Add(granted.Left),
	}
	stopRenewing := l.node.Keep(renewal)
	l.free = func(ctx context.Context) error {
		stopRenewing()
		err := f.release(ctx, l)
		if err != nil && !errors.Is(err, ErrLost) {
			f.noteUnreleased(l)
		}
		return err
	}
	return nil
}

func (f *fair) noteUnreleased(l *Lease) {
	l.node.NoteUnreleased(func(ctx context.Context) error { return f.release(ctx, l) })
}

func (f *fair) release(ctx context.Context, l *Lease) error {
	release := lockscript.Release{Secret: l.node.Secret, Keys: l.keys}
	_, err := f.scope.Do(ctx, release.Step().WithWeight(weightOf(l.keys)))
	return err
}
