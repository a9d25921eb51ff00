package engine

import (
	"context"

	"github.com/firstcome-go/firstcome/internal/engine/primary"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/redisenv"
)

// maxEpochTries bounds the runs of [InOneEpoch].
const maxEpochTries = 3

// InOneEpoch runs many reads of a scope again if Redis has restarted or failed over meanwhile.
// The first ones may have seen writes that were never acknowledged, and that the last ones lack.
func InOneEpoch[T any](ctx context.Context, s Scope, read func() (T, error)) (T, error) {
	before := s.epoch(ctx)
	for range maxEpochTries {
		result, err := read()
		if err != nil {
			return result, err
		}
		after := s.epoch(ctx)
		if after == before {
			return result, nil
		}
		before = after
	}
	var none T
	return none, fault.New(fault.Unavailable, "Redis kept restarting or failing over; try again")
}

// epoch asks the primary itself, as what the process knows can be half a second old. It is empty if that fails.
func (s Scope) epoch(ctx context.Context) string {
	node, err := s.engine.Primary(ctx, KeyStem(s.engine.Options().Prefix, s.id.Program.Kind(), s.id.Name))
	if err != nil {
		return ""
	}
	return primary.EpochIn(redisenv.ParseInfo(node.Info(ctx, "replication").Val()))
}
