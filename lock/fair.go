package lock

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

// minHandedTime is the least that must be left of a handed lease for it to be
// used at once. With less, the waiter first asks Redis for a full TTL.
const minHandedTime = 500 * time.Millisecond

// attempt is one caller's acquire step, across its heartbeats.
type attempt struct {
	secret, keys, owner, parent, receipt string
	count                                int
	ttl                                  time.Duration
	// From the latest "queued" reply.
	deadline, number string
}

func (a *attempt) waiter(patience time.Duration) engine.Waiter {
	return engine.Waiter{ID: a.secret, MaxWait: patience, Step: a.step, Queued: a.queued}
}

func weight(keys int) int { return 1 + keys/2 }

func (a *attempt) step(phase string, wait time.Duration) codec.Step {
	a.deadline = "-" // this step may move it, whether or not we hear so
	return codec.Step{Name: "acquire", Weight: weight(a.count),
		Args: []string{phase, a.secret, a.keys, codec.Duration(a.ttl), codec.Duration(wait), a.number, a.owner, a.parent, a.receipt}}
}

func (a *attempt) queued(reply codec.Reply) {
	f := reply.Part()
	f.Skip(1) // when to poll
	a.deadline, a.number = f.Text(), f.Text()
}

func parseTokens(texts []string) []int64 {
	tokens := make([]int64, len(texts))
	for i, text := range texts {
		tokens[i] = codec.ParseInt(text)
	}
	return tokens
}

func (l *Locker) acquireFair(ctx context.Context, held *Lease, patience time.Duration) error {
	a := &attempt{secret: held.node.Secret, parent: held.node.Parent, keys: codec.List(held.keys), count: len(held.keys), owner: l.config.Owner, ttl: l.config.TTL}
	waiter, granted := a.waiter(patience), engine.Heartbeat
	// A message proves nothing about replicas, so with acks on the waiter has to ask.
	if l.scope.Engine().Options().Replicas == 0 {
		waiter.Served = func(asked time.Time, news codec.Fields) bool {
			// The deadline ties the message to the heartbeat that we timed. One about an
			// entry that expired while this process was paused has an older deadline.
			if news.Text() != a.deadline || time.Until(asked.Add(engine.Heartbeat))-upkeep.Margin(a.ttl) < minHandedTime {
				return false
			}
			held.tokens = parseTokens(news.List())
			return true
		}
	}
	reply, asked, err := l.scope.Await(ctx, waiter)
	if err != nil {
		return err
	}
	if reply.More() {
		f := reply.Part()
		f.Skip(1) // the secret
		granted, held.tokens = f.Duration(), parseTokens(f.List())
	}
	stop := lease.Keep(l.scope, held.node, a.ttl, asked.Add(granted))
	held.free = func(ctx context.Context) error {
		stop()
		_, err := l.scope.Do(ctx, codec.Step{Name: "release", Args: []string{a.secret, a.keys}, Weight: weight(a.count), Urgent: true})
		return err
	}
	return nil
}
