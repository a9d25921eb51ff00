package lease

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

// Renewal says how to keep a lease alive.
type Renewal struct {
	Engine *engine.Engine
	// TTL, Until, End and Renew are those of [upkeep.Lease].
	TTL        time.Duration
	Until, End time.Time
	Renew      upkeep.Renew
	// Lost, if set, is called after the node has been lost.
	Lost func()
}

// Keep renews the node's lease until stop is called. The node is lost if
// no renewal succeeds in time, or if the store closes.
func (n *Node) Keep(r Renewal) (stop func()) {
	renew := func(ctx context.Context) (time.Time, error) {
		// Losing an outer lease ends this one too, and its keys must then be left to lapse.
		if !n.live() {
			return time.Time{}, fault.LeaseLost
		}
		return r.Renew(ctx)
	}
	lost := func() {
		n.Lose()
		if r.Lost != nil {
			r.Lost()
		}
	}
	keeper := upkeep.Keep(upkeep.Lease{TTL: r.TTL, Until: r.Until, End: r.End, Renew: renew, Lost: lost})
	stopWatching := context.AfterFunc(r.Engine.Closing(), keeper.Lose)
	return func() {
		stopWatching()
		keeper.Stop()
	}
}
