package lease

import (
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

// Renewal says how to keep a lease alive.
type Renewal struct {
	Scope engine.Scope
	// Step builds the step that extends the lease to its full TTL.
	Step func() codec.Step
	TTL  time.Duration
	// Until is the earliest that the lease can run out if it is not renewed.
	Until time.Time
}

// Keep renews the node's lease until stop is called. The node is lost if
// no renewal succeeds in time, or if the store closes.
func (n *Node) Keep(r Renewal) (stop func()) {
	renew := func(ctx context.Context) error {
		// Losing an outer lease ends this one too, and its keys must then be left to lapse.
		if !n.live() {
			return fault.LeaseLost
		}
		_, err := r.Scope.Do(ctx, r.Step())
		return err
	}
	keeper := upkeep.Keep(upkeep.Lease{TTL: r.TTL, Until: r.Until, Renew: renew, Lost: n.Lose})
	stopWatching := context.AfterFunc(r.Scope.Engine().Closing(), keeper.Lose)
	return func() {
		stopWatching()
		keeper.Stop()
	}
}
