package lock

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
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
	namespace string
	scope     engine.Scope
	claims    *claims
}

func (f *fair) asFair() (*fair, error) { return f, nil }

func weightOf(keys []string) int { return 1 + len(keys)/2 }

// attempt is one caller's acquire step, across its wait.
type attempt struct {
	lockscript.Acquire
	terms *terms
	// These are set if a message granted the keys. The TTL began no earlier than handedAfter.
	handedTokens []string
	handedAfter  time.Time
}

func newAttempt(secret string, asked *terms) *attempt {
	acquire := lockscript.Acquire{Secret: secret, Keys: asked.keys, TTL: asked.ttl, Owner: asked.owner}
	return &attempt{Acquire: acquire, terms: asked}
}

// A grant is stale once much of the time that it gave has passed.
func (a *attempt) waiter(maxWait time.Duration) engine.Waiter {
	return engine.Waiter{ID: a.Secret, MaxWait: maxWait, TTL: a.terms.firstTerm(), Step: a.step}
}

func (a *attempt) step(ask engine.Ask) codec.Step {
	a.Phase = ask.Phase
	a.Wait = ask.Wait
	a.Number = ask.Number
	if a.terms.isPlain() {
		return a.Step().WithWeight(weightOf(a.Keys))
	}
	request := lockscript.Request{
		Phase: a.Phase, Secret: a.Secret, Keys: a.Keys, TTL: a.TTL, Wait: a.Wait, Number: a.Number,
		Owner: a.Owner, Parent: a.Parent, Receipt: a.Receipt, MaxHold: a.terms.maxHold, MinHold: a.terms.minHold,
	}
	request.Weights, request.Limits = a.terms.weightsAndLimits()
	return request.Step().WithWeight(weightOf(a.Keys))
}

// acceptGrant takes a message as the grant, if enough of the TTL is sure to be left.
func (a *attempt) acceptGrant(place engine.Place, message codec.Fields) bool {
	granted := lockscript.ReadGrantedView(message)
	if len(granted.Tokens) == 0 {
		return false // the keys, if it has them, have to be collected
	}
	// The token of its last key shows whether the grant came after the step that we timed. One to a
	// place that lapsed while this process was paused has an older token.
	token := codec.ParseInt(granted.Tokens[len(granted.Tokens)-1])
	if place.Mark == "" || token <= codec.ParseInt(place.Mark) {
		return false
	}
	// Redis had run both that step and the heartbeat when it handed the keys over.
	after := place.Asked
	if beat := engine.StampTime(granted.Stamp); beat.After(after) {
		after = beat
	}
	if time.Until(after.Add(a.TTL))-upkeep.Margin(a.TTL) < minHandedTime {
		return false
	}
	a.handedTokens = granted.Tokens
	a.handedAfter = after
	return true
}

func (f *fair) acquire(ctx context.Context, l *Lease, t *terms, maxWait time.Duration) error {
	a := newAttempt(l.node.Secret, t)
	a.Parent = l.node.Parent
	waiter := a.waiter(maxWait)
	// A message lacks the record that a nested lease is reasserted from.
	if a.Parent == "" {
		waiter.Served = a.acceptGrant
	}
	changes := f.claims.changes.Load()
	reply, asked, err := f.scope.Await(ctx, waiter)
	if err != nil {
		return err
	}
	f.accept(l, a, reply, asked, changes)
	return nil
}

// accept makes a lease of a grant. It is apart from acquire, whose frame is on the stack of every waiter.
func (f *fair) accept(l *Lease, a *attempt, reply codec.Reply, asked time.Time, changes int64) {
	t := a.terms
	granted := lockscript.LeaseView{Left: t.ttl, Tokens: a.handedTokens}
	if a.handedTokens == nil {
		granted = lockscript.ReadLeaseView(reply.Part())
	} else {
		asked = a.handedAfter
	}
	l.tokens = parseTokens(granted.Tokens)
	c := &claim{
		scope: f.scope, secret: a.Secret, ttl: t.ttl, weight: weightOf(t.keys),
		record: strings.Clone(reply.Text()), terms: t, tokens: l.tokens, node: l.node,
	}
	f.claims.addLease(c, changes)
	f.keep(l, c, asked, granted.Left)
}

func parseTokens(texts []string) []int64 {
	tokens := make([]int64, len(texts))
	for i, text := range texts {
		tokens[i] = codec.ParseInt(text)
	}
	return tokens
}

// keep renews a lease that was given some time no earlier than asked, and sets its free.
func (f *fair) keep(l *Lease, c *claim, asked time.Time, given time.Duration) {
	t := c.terms
	r := &renewer{
		group:  groupKey{f.scope, t.ttl},
		node:   l.node,
		claim:  c,
		weight: renewalWeightOf(l.keys),
		alone:  l.node.Parent != "" || t.isBounded(),
	}
	renewal := lease.Renewal{
		Engine: f.scope.Engine(),
		TTL:    t.firstTerm(),
		Until:  asked.Add(given),
		Renew:  r.renew,
		Lost: func() {
			r.end(false)
			f.claims.removeLease(c)
		},
	}
	if t.maxHold > 0 {
		renewal.End = asked.Add(t.maxHold)
	}
	stopRenewing := l.node.Keep(renewal)
	l.free = func(ctx context.Context) error {
		stopRenewing()
		release := lockscript.Release{Secret: l.node.Secret, Keys: l.keys}.Step().WithWeight(weightOf(l.keys))
		_, err := f.scope.Do(ctx, release)
		released := err == nil || errors.Is(err, ErrLost)
		r.end(released)
		// Until now it could be reasserted, so that a release which waits out a grace does not find it lost.
		f.claims.removeLease(c)
		if !released {
			// Being urgent, it also goes ahead of the family's next acquire, which Redis would refuse as out of order.
			f.scope.DoInBackground(release)
		}
		if err != nil {
			// The lease may lapse before its release arrives, and Redis then takes the inner ones for lost.
			for _, inner := range l.node.Inner() {
				f.scope.DoInBackground(lockscript.Reinstate{Secret: inner}.Step().WithWeight(holdWeight))
			}
		}
		return err
	}
}
