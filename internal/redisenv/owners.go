package redisenv

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"
)

const clusterSlots = 16384

// EachPrimary calls visit, perhaps concurrently, for every primary. In a Cluster those are the owners of slots:
// not a node that has just been added, nor a dead one that has been replaced. If an owner is known to be down,
// the others are visited and an error is returned.
func EachPrimary(
	ctx context.Context, client redis.UniversalClient, visit func(context.Context, *redis.Client) error,
) error {
	cluster, isCluster := client.(*redis.ClusterClient)
	if !isCluster {
		return visit(ctx, client.(*redis.Client))
	}
	owners, err := slotOwners(ctx, cluster)
	errs := make([]error, len(owners))
	var group sync.WaitGroup
	for i, owner := range owners {
		group.Go(func() { errs[i] = visit(ctx, owner) })
	}
	group.Wait()
	return cmp.Or(err, cmp.Or(errs...))
}

// EachWithKeys is [EachPrimary] for those who must miss no key. It also visits a node that is being given its first
// slot, as the keys arrive before it owns the slot.
func EachWithKeys(
	ctx context.Context, client redis.UniversalClient, visit func(context.Context, *redis.Client) error,
) error {
	var visited sync.Map
	err := EachPrimary(ctx, client, func(ctx context.Context, owner *redis.Client) error {
		visited.Store(owner, true)
		return visit(ctx, owner)
	})
	cluster, isCluster := client.(*redis.ClusterClient)
	if err != nil || !isCluster {
		return err
	}
	return cluster.ForEachMaster(ctx, func(ctx context.Context, node *redis.Client) error {
		// A node that owns nothing and does not answer is no reason to fail.
		if _, isOwner := visited.Load(node); isOwner || node.DBSize(ctx).Val() == 0 {
			return nil
		}
		return visit(ctx, node)
	})
}

// slotOwners asks the client where it would send each slot's keys. Addresses from CLUSTER SLOTS
// would not do, as the client rewrites some of them.
func slotOwners(ctx context.Context, cluster *redis.ClusterClient) (owners []*redis.Client, firstErr error) {
	// This is the client's only way to read the topology again and wait for it.
	if err := cluster.ForEachMaster(ctx, func(context.Context, *redis.Client) error { return nil }); err != nil {
		return nil, err
	}
	for _, key := range keyInEachSlot() {
		owner, err := cluster.MasterForKey(ctx, key)
		firstErr = cmp.Or(firstErr, err)
		if err == nil && !slices.Contains(owners, owner) {
			owners = append(owners, owner)
		}
	}
	return owners, firstErr
}

// keyInEachSlot tries numbers in turn, and has found every slot by 110,000.
var keyInEachSlot = sync.OnceValue(func() []string {
	keys := make([]string, clusterSlots)
	for n, found := 0, 0; found < clusterSlots; n++ {
		key := strconv.Itoa(n)
		if slot := crc16(key) % clusterSlots; keys[slot] == "" {
			keys[slot] = key
			found++
		}
	}
	return keys
})

// crc16 is the Cluster's hash of a key, CRC-16/XMODEM. go-redis keeps its own private.
func crc16(key string) (crc uint16) {
	const polynomial = 0x1021
	for _, b := range []byte(key) {
		crc ^= uint16(b) << 8
		for range 8 {
			carry := crc >> 15
			crc = crc<<1 ^ carry*polynomial
		}
	}
	return crc
}
