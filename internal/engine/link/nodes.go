package link

import (
	"context"
	"errors"
	"net"

	"github.com/redis/go-redis/v9"
)

// Primary returns the node that owns a key, with our timeouts. Going to it
// directly is what lets WAIT share a connection with the script on a Cluster.
func (l *Link) Primary(ctx context.Context, key string) (*redis.Client, error) {
	node, err := l.owner(ctx, key)
	if err != nil {
		return nil, err
	}
	// A copy has the hooks that its client had then, so none is kept for later.
	return node.WithTimeout(AttemptTimeout), nil
}

func (l *Link) owner(ctx context.Context, key string) (*redis.Client, error) {
	if cluster, ok := l.client.(*redis.ClusterClient); ok {
		return cluster.MasterForKey(ctx, key)
	}
	return l.client.(*redis.Client), nil
}

// ShardOf returns the address of the Cluster node that owns a key.
// It is empty without a Cluster, or if none is known.
func (l *Link) ShardOf(ctx context.Context, key string) string {
	cluster, ok := l.client.(*redis.ClusterClient)
	if !ok {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, AttemptTimeout)
	defer cancel()
	node, err := cluster.MasterForKey(ctx, key)
	if err != nil {
		return "" // the attempt that follows reports why
	}
	return node.Options().Addr
}

// Reconnect is called after a command for a key has failed with err, so that
// the next one finds the key's primary and a connection that works.
func (l *Link) Reconnect(key string, err error) {
	l.ReloadSlots()
	if failed, ok := errors.AsType[net.Error](err); ok && failed.Timeout() {
		l.dropDeadConnections(key)
	}
}

// ReloadSlots has a Cluster client learn anew which node owns each slot.
func (l *Link) ReloadSlots() {
	if cluster, ok := l.client.(*redis.ClusterClient); ok {
		cluster.ReloadState(context.Background())
	}
}

// PoolSize returns how many connections the client keeps to each node.
func (l *Link) PoolSize() int {
	if cluster, ok := l.client.(*redis.ClusterClient); ok {
		return cluster.Options().PoolSize
	}
	return l.client.(*redis.Client).Options().PoolSize
}
