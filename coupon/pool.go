package coupon

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// poolChunk takes Redis less time than a batch of requests, so a drop beside an import keeps its pace.
const poolChunk = 192

// pool returns a campaign that must be a pool.
func (i *Issuer) pool(ctx context.Context, id string) (storedCampaign, error) {
	c, err := i.readSettled(ctx, couponscript.Campaign{Name: id})
	if err == nil && c.Codes != Pool {
		err = fault.Field("codes", "are generated in campaign %q; only one created with codes \"pool\" has its own", id)
	}
	return c, err
}

// poolOfKey returns the gen of the pool with which an idempotency key was first used for a purpose, so that a late
// repeat spares a new pool of the same id.
func (i *Issuer) poolOfKey(ctx context.Context, purpose, id, key string) (string, error) {
	receipt := digest.Receipt(key, []string{purpose, id})
	gen, _, err := engine.Once(ctx, i.scope, receipt, func() (string, error) {
		c, err := i.pool(ctx, id)
		return c.gen, err
	})
	return gen, err
}

// repeat runs a step until it reports that it did nothing, and adds up what it did.
func (i *Issuer) repeat(ctx context.Context, step codec.Step) (total int64, _ error) {
	for {
		reply, err := i.scope.Do(ctx, step)
		if reply.Kind == codec.Again {
			continue
		}
		count := reply.Int()
		total += count
		if total == 0 {
			return 0, err
		}
		if count == 0 {
			return total, engine.Partly(err)
		}
	}
}
