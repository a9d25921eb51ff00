package engine

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/redisenv"
)

// PrimaryRefusals is why a primary is given no writes of coupons and tickets. Each is nil if all is well.
type PrimaryRefusals struct {
	Address           string
	Unfit, TooFewAcks *fault.Error
}

// Refusals returns those of each primary that answers.
func (e *Engine) Refusals(ctx context.Context) (all []PrimaryRefusals, _ error) {
	var mu sync.Mutex
	err := redisenv.EachPrimary(ctx, e.Client(), func(ctx context.Context, node *redis.Client) error {
		status, err := e.layers.Link.Primaries().Of(node).Status(ctx)
		if err != nil {
			return err
		}
		refusals := PrimaryRefusals{Address: node.Options().Addr, Unfit: status.Unfit(true)}
		if hold := status.HoldForAcks(true); hold != nil {
			refusals.TooFewAcks = hold.Refusal
		}
		mu.Lock()
		defer mu.Unlock()
		all = append(all, refusals)
		return nil
	})
	return all, err
}
