package primary

import (
	"context"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/redisenv"
)

// askCluster asks every owner of slots who has a primary's. A failover takes a majority of them, so a primary
// that a majority name has not been replaced. They leave out the replicas that they have agreed are down.
func askCluster(ctx context.Context, primary *redis.Client) testimony {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	slots, err := readSlots(ctx, primary)
	if err != nil {
		return testimony{}
	}
	options := primary.Options()
	own := slices.IndexFunc(slots, func(r redis.ClusterSlot) bool {
		return r.Nodes[0].Addr == options.Addr || r.Nodes[0].Addr == options.NodeAddress
	})
	if own < 0 {
		return testimony{}
	}
	var said testimony
	for _, replica := range slots[own].Nodes[1:] {
		said.promotable = append(said.promotable, replica.Addr)
	}
	owners := map[string]string{}
	for _, r := range slots {
		owners[r.Nodes[0].ID] = r.Nodes[0].Addr
	}

	var mu sync.Mutex
	var asking sync.WaitGroup
	agreed, disagreed := 0, 0
	for _, address := range owners {
		asking.Go(func() {
			owner := redis.NewClient(redisenv.OptionsFor(address, primary))
			defer func() { _ = owner.Close() }()
			seen, err := readSlots(ctx, owner)
			mu.Lock()
			defer mu.Unlock()
			switch {
			case err != nil:
			case ownsAny(seen, slots[own].Nodes[0].ID):
				agreed++
			default:
				disagreed++
			}
		})
	}
	asking.Wait()
	said.vouches = agreed > len(owners)/2 && disagreed == 0
	return said
}

func readSlots(ctx context.Context, node *redis.Client) ([]redis.ClusterSlot, error) {
	//nolint:staticcheck // the Cluster client itself uses this command, so every service has it
	slots, err := node.ClusterSlots(ctx).Result()
	return slices.DeleteFunc(slots, func(r redis.ClusterSlot) bool { return len(r.Nodes) == 0 }), err
}

func ownsAny(slots []redis.ClusterSlot, id string) bool {
	return slices.ContainsFunc(slots, func(r redis.ClusterSlot) bool { return r.Nodes[0].ID == id })
}
