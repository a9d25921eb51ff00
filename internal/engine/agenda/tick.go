package agenda

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/lua"
)

const (
	// tickInterval is how often a server reads the agenda, and the least time between two visits to a scope.
	tickInterval = 250 * time.Millisecond
	// tickLease is how long other servers leave a scope to the one that has taken it.
	tickLease = 5 * time.Second
	// maxVisit bounds a visit to a scope that has much to do, so that the others get their turn.
	maxVisit = 500 * time.Millisecond
	// scopesAtOnce is how many scopes a server visits together.
	scopesAtOnce = 8
)

var (
	moveScript = redis.NewScript(lua.Move)

	programsByKind = sync.OnceValue(func() map[string]*link.Program {
		programs := map[string]*link.Program{}
		for _, source := range []lua.Program{lua.Coupon, lua.Lock, lua.Ticket} {
			programs[source.Kind] = link.Compile(source)
		}
		return programs
	})
)

// Tick settles what falls due in the scopes on the agenda, until ctx ends or the link closes.
func (a *Agenda) Tick(ctx context.Context) {
	for ctx.Err() == nil && !a.link.IsClosing() {
		due := a.dueScopes(ctx)
		var visits sync.WaitGroup
		for _, entry := range due {
			name, _ := entry.Member.(string)
			visits.Go(func() { a.visit(ctx, name, codec.Int(int64(entry.Score))) })
		}
		visits.Wait()
		if len(due) < scopesAtOnce {
			backoff.Sleep(ctx, tickInterval)
		} else {
			backoff.Sleep(ctx, time.Millisecond) // so that failing visits cannot spin
		}
	}
}

// dueScopes returns none if Redis does not answer.
func (a *Agenda) dueScopes(ctx context.Context) []redis.Z {
	node, err := a.link.Primary(ctx, a.key)
	if err != nil {
		return nil
	}
	span := &redis.ZRangeBy{Min: "-inf", Max: codec.Int(a.redisTime(time.Now())), Count: scopesAtOnce}
	due, err := node.ZRangeByScoreWithScores(ctx, a.key, span).Result()
	if err != nil {
		a.link.Reconnect(a.key, err)
	}
	return due
}

// move reports whether it changed a scope's time on the agenda. See lua/agenda/move.lua.
func (a *Agenda) move(ctx context.Context, name, from, to string) bool {
	node, err := a.link.Primary(ctx, a.key)
	if err != nil {
		return false
	}
	moved, _ := moveScript.Run(ctx, node, []string{a.key}, name, from, to).Bool()
	return moved
}

// visit ticks a scope until it has nothing to do. After any failure, the scope is due again when the lease ends.
func (a *Agenda) visit(ctx context.Context, name, listedFor string) {
	start := time.Now()
	leased := codec.Int(a.redisTime(start.Add(tickLease)))
	kind, scopeName, _ := strings.Cut(name, ":")
	program := programsByKind()[kind]
	if !a.move(ctx, name, listedFor, leased) || program == nil {
		return
	}
	scope := link.Scope{Program: program, Name: scopeName}
	for {
		reply, err := a.batchers.Tick(ctx, scope)
		if err != nil {
			return
		}
		// A process that lists the scope meanwhile lowers its time, and then these moves do nothing.
		if !reply.More() {
			a.move(ctx, name, leased, "")
			return
		}
		part := reply.Part()
		dueIn := part.Duration()
		if dueIn > 0 {
			dueIn = max(dueIn, tickInterval)
		}
		if dueIn > 0 || time.Since(start) > maxVisit {
			a.move(ctx, name, leased, codec.Int(a.redisTime(time.Now().Add(dueIn))))
			return
		}
	}
}
