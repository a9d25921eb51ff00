package engine

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// maxReadWait bounds a read's wait for a connection.
const maxReadWait = resendTime + attemptTimeout

// newReadSlots allows reads three quarters of the client's connections, so that they never hold up a batch.
func newReadSlots(client redis.UniversalClient) chan struct{} {
	var connections int
	switch client := client.(type) {
	case *redis.Client:
		connections = client.Options().PoolSize
	case *redis.ClusterClient:
		connections = client.Options().PoolSize
	}
	return make(chan struct{}, max(connections*3/4, 1))
}

func (e *Engine) beginRead(ctx context.Context) error {
	select {
	case e.readSlots <- struct{}{}:
		return nil
	default:
	}
	select {
	case e.readSlots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fault.Ended(ctx)
	case <-time.After(maxReadWait):
		return fault.New(fault.Unavailable, "earlier reads are still waiting for Redis")
	}
}

func (e *Engine) endRead() { <-e.readSlots }
