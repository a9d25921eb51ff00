package lease

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

// Keep renews a node's lease through a scope's "renew" step until stop is
// called. The node is lost if that fails in time or the store closes.
func Keep(scope engine.Scope, n *Node, ttl time.Duration, until time.Time) (stop func()) {
	keeper := upkeep.Keep(upkeep.Lease{TTL: ttl, Until: until, Lost: n.Lose, Renew: func(ctx context.Context) error {
		if !n.live() {
			return fault.LeaseLost
		}
		_, err := scope.Do(ctx, codec.Step{Name: "renew", Args: []string{n.Secret}, Urgent: true})
		return err
	}})
	unwatch := context.AfterFunc(scope.Engine().Closing(), keeper.Lose)
	return func() {
		unwatch()
		keeper.Stop()
	}
}
