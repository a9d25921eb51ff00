package primary

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/redisenv"
)

const (
	// fallAfter is how long a replica must be missing before the count can fall. A failover that took it away
	// has mostly ended by then. A lease with the default TTL can bear twice this.
	fallAfter = 3 * time.Second
	// askTimeout bounds a question to a Sentinel or to another node.
	askTimeout = 500 * time.Millisecond
)

// countAcks returns how many replicas acknowledge, and raises the status's counts to that.
func (s *Status) countAcks(ctx context.Context, node *redis.Client, key string, o observation) (int, error) {
	listed := redisenv.KeepingUp(o.replicas)
	if s.fitness.KeepsWrites || s.needs.MaxAcks < 0 || o.hidesReplicas {
		return s.Acks(true), nil // each write finds out for itself
	}
	// INFO is enough to show that a replica has gone. But one that has stalled, is loading, or is no more than
	// `redis-cli --replica` can look well for a while, so it takes an ack to show that one has come.
	counted := s.record.counted()
	isNew := func(r redisenv.Replica) bool { return r.KeepsUp && !slices.Contains(counted, r.ID) }
	if listed == 0 || listed <= min(s.acking, s.record.LockAcks) && !slices.ContainsFunc(o.replicas, isNew) {
		return listed, nil
	}
	ackers, err := redisenv.TryAcks(ctx, node, key, listed)
	if unsupported := s.fitness.WaitRefusal(err); unsupported != nil {
		s.fitness.Unsafe = unsupported
		return s.Acks(true), nil
	}
	s.record = s.record.counting(ackers)
	s.record.LockAcks = max(s.record.LockAcks, len(ackers))
	if len(s.record.counted()) > len(counted) {
		s.record.LockAcks = s.record.Acks // or the newcomer could stand in for one that is being promoted
	}
	return len(ackers), err
}

// CountedAmong takes the replies to a WAIT and to the INFO after it, and returns how many of the acks are those of
// counted replicas. One that has only just come must not stand in for another, which may have been promoted.
func (s *Status) CountedAmong(acks int, info string) (count int) {
	if s.record.Acks == 0 {
		return acks // the replicas are hidden, and only a minimum is waited for
	}
	counted := s.record.counted()
	for _, id := range redisenv.Ackers(acks, info) {
		if slices.Contains(counted, id) {
			count++
		}
	}
	return count
}

// testimony is what those who could replace a primary say of it.
type testimony struct {
	// vouches says that a majority take it for a live primary, and none knows of a failover.
	vouches bool
	// promotable has the addresses of the replicas that a failover might choose.
	promotable []string
	// seesSilence says that those which have fallen silent are left out already.
	seesSilence bool
}

// lowerCountIfSafe lets writes go on without the replicas that have been missing for a while.
//
// A deposed primary misses the replica that took its place, and its others go on acknowledging. If its count fell,
// it would report writes that the new primary lacks. So it needs somebody to vouch for it. And a replica that is only
// cut off from the primary could still be promoted later, so coupons and tickets go on waiting for that one.
func (w *Watcher) lowerCountIfSafe(ctx context.Context) {
	status := w.lastKnown()
	r := status.record
	mayFall := r.Acks > max(status.acking, 1) || r.LockAcks > status.acking
	if !status.isShort() || !mayFall || time.Since(status.fellAt) < fallAfter {
		return
	}
	node, key, err := w.locate(ctx)
	if err != nil {
		return
	}
	o, err := observe(ctx, node, key)
	// Had the record changed, a replica might have come back. Whatever has happened, the next look sees it.
	if err != nil || o.record != r {
		return
	}
	if w.mayBeDeposed(ctx, node, key, o) {
		return
	}
	said := w.ask(ctx, node, o)
	if !said.vouches {
		return
	}
	promotable := stillPromotable(ctx, node, o, said)
	r = r.keeping(func(id string) bool {
		return o.keepsUp(id) || slices.Contains(promotable, addressOf(id))
	})
	r.LockAcks = min(r.LockAcks, status.acking)
	r.Acks = min(r.Acks, max(len(r.counted()), len(promotable), 1))
	if r == o.record {
		return
	}
	if _, err := store(ctx, node, key, r); err == nil {
		w.all.config.Log.Warn("a replica does not acknowledge writes", "redis", redisenv.Name(w.address),
			"acknowledging", status.acking, "coupons_and_tickets_wait_for", r.Acks)
		w.lookSoon()
	}
}

func (w *Watcher) ask(ctx context.Context, node *redis.Client, o observation) testimony {
	if _, isCluster := w.all.config.Client.(*redis.ClusterClient); isCluster {
		return askCluster(ctx, node)
	}
	return w.all.sentinels.ask(ctx, node, o.run)
}

// stillPromotable leaves out the replicas that are still fetching or loading their data.
// Sentinels take ten seconds to notice that, and a Cluster never does.
func stillPromotable(ctx context.Context, node *redis.Client, o observation, said testimony) (addresses []string) {
	var mu sync.Mutex
	var asking sync.WaitGroup
	for _, address := range said.promotable {
		i := slices.IndexFunc(o.replicas, func(r redisenv.Replica) bool { return r.Address == address })
		if i >= 0 && o.replicas[i].IsSyncing {
			continue
		}
		asking.Go(func() {
			isLoading, isSilent := askReplica(ctx, node, address)
			// One that only this process cannot reach is well, if the Sentinels say so.
			if !isLoading && (!isSilent || said.seesSilence) {
				mu.Lock()
				defer mu.Unlock()
				addresses = append(addresses, address)
			}
		})
	}
	asking.Wait()
	return addresses
}

func askReplica(ctx context.Context, primary *redis.Client, address string) (isLoading, isSilent bool) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	replica := redis.NewClient(redisenv.OptionsFor(address, primary))
	defer func() { _ = replica.Close() }()
	err := replica.Ping(ctx).Err()
	return redis.IsLoadingError(err), err != nil && !redisenv.IsRefusal(err)
}

// forgetReplicas returns by how much it has lowered the count.
func (w *Watcher) forgetReplicas(ctx context.Context) (dropped int, _ error) {
	err := w.inTurn(ctx, func() error {
		if err := w.look(ctx); err != nil {
			return err
		}
		status := w.lastKnown()
		r := status.record
		node, key, err := w.locate(ctx)
		if err != nil || r.Acks <= status.acking {
			return err
		}
		r.Acks = status.acking
		r.LockAcks = status.acking
		r.Counted = "" // the look below finds those that are left
		if _, err := store(ctx, node, key, r); err != nil {
			return err
		}
		dropped = status.record.Acks - r.Acks
		return w.look(ctx)
	})
	return dropped, err
}
