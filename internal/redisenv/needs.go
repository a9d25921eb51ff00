package redisenv

import (
	"context"
	"errors"
	"strconv"

	"github.com/redis/go-redis/v9"
)

// maxOwnKeys is enough to find a primary that has one slot of the 16,384, all but once in a million times.
const maxOwnKeys = 250_000

// Needs is what a store asks of its Redis.
type Needs struct {
	Prefix string
	// MinAcks and MaxAcks bound how many replicas must have each write.
	// A MaxAcks of 0 is no bound, and a negative one means no acks.
	MinAcks, MaxAcks int
	// AllowDataLoss lets coupons and tickets use a Redis that would lose writes in a crash.
	AllowDataLoss bool
}

// AcksWith returns how many replicas a write waits for, on a primary that has so many.
func (n Needs) AcksWith(replicas int) int {
	if n.MaxAcks != 0 {
		replicas = min(replicas, n.MaxAcks)
	}
	return max(replicas, n.MinAcks)
}

// CureForAcks says what to do when too few replicas acknowledge.
func (n Needs) CureForAcks(acking int) string {
	if acking < n.MinAcks {
		return "Bring them back, or lower --replicas."
	}
	return "Bring them back, or if they are gone for good, have an admin run `firstcome forget-replicas`."
}

// RecordAt returns the primary at an address, and the key of its record: see internal/engine/primary.
// On a Cluster that is the first of a series of keys which it owns, and the primary is nil if it owns none.
func RecordAt(
	ctx context.Context, client redis.UniversalClient, address, prefix string,
) (_ *redis.Client, key string, _ error) {
	keyOf := func(n int) string { return prefix + ":{primary:" + strconv.Itoa(n) + "}" }
	cluster, isCluster := client.(*redis.ClusterClient)
	if !isCluster {
		return client.(*redis.Client), keyOf(0), nil
	}
	for n := range maxOwnKeys {
		owner, err := cluster.MasterForKey(ctx, keyOf(n))
		if err != nil && !errors.Is(err, redis.ErrClusterTopologyUnhealthy) {
			return nil, "", err
		}
		if err == nil && owner.Options().Addr == address {
			return owner, keyOf(n), nil
		}
	}
	return nil, "", nil
}

// recordKey is [RecordAt] for a primary that is at hand. If it has no key, using the result fails and says why.
func recordKey(ctx context.Context, client redis.UniversalClient, primary *redis.Client, prefix string) string {
	_, key, _ := RecordAt(ctx, client, primary.Options().Addr, prefix)
	return key
}

// StoredAcks returns how many replicas a primary's coupons and tickets wait for.
func StoredAcks(ctx context.Context, client redis.UniversalClient, primary *redis.Client, needs Needs) (int, error) {
	stored, err := primary.HGet(ctx, recordKey(ctx, client, primary, needs.Prefix), "acks").Int()
	if errors.Is(err, redis.Nil) {
		err = nil
	}
	return needs.AcksWith(stored), err
}
