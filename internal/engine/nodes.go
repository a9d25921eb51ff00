package engine

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// primary returns the node that owns a key, with our timeouts. Going to it
// directly is what lets WAIT share a connection with the script on a Cluster.
func (e *Engine) primary(ctx context.Context, key string) (*redis.Client, error) {
	node, single := e.client.(*redis.Client)
	if !single {
		var err error
		node, err = e.client.(*redis.ClusterClient).MasterForKey(ctx, key)
		if err != nil {
			return nil, err
		}
	}
	// A copy has the hooks that its client had then, so none is kept for later.
	return node.WithTimeout(attemptTimeout), nil
}

// Primary returns the node that owns a key, for work that is not a step.
func (e *Engine) Primary(ctx context.Context, key string) (*redis.Client, error) {
	return e.primary(ctx, key)
}

// shardOf returns the address of the Cluster node that owns a key. It is empty without a Cluster, or if none is known.
func (e *Engine) shardOf(ctx context.Context, key string) string {
	cluster, ok := e.client.(*redis.ClusterClient)
	if !ok {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	node, err := cluster.MasterForKey(ctx, key)
	if err != nil {
		return "" // the attempt that follows reports why
	}
	return node.Options().Addr
}

func (e *Engine) reloadSlots() {
	if cluster, ok := e.client.(*redis.ClusterClient); ok {
		cluster.ReloadState(context.Background())
	}
}

// poolSize returns how many connections the client keeps to each node.
func poolSize(client redis.UniversalClient) int {
	if cluster, ok := client.(*redis.ClusterClient); ok {
		return cluster.Options().PoolSize
	}
	return client.(*redis.Client).Options().PoolSize
}
