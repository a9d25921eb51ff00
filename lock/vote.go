package lock

import (
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/redisenv"
)

// A node that restarts may have forgotten leases that still run, and would let a second caller have their keys.
// So it has no vote on a new lease until they have all expired, unless it syncs every write. It may count for a
// renewal: it has a lease's value only if that lease put it there since, or it did not forget.

// vote is one node's reply to lua/quorum/fence.lua.
type vote struct {
	// token is 0 if the lock is not the caller's there, or if the node has no vote.
	token int64
	// countsIn is how long it is until the node's votes count. It is 0 if this one does.
	countsIn time.Duration
}

// run is what is known of a node between two of its restarts.
type run struct {
	id    string
	syncs bool
	// remembers says that it syncs, and that the run before it was not seen to do otherwise.
	remembers bool
}

func (n *node) readVote(ctx context.Context, client *redis.Client, reply []string) (vote, error) {
	v := vote{token: codec.ParseInt(reply[0])}
	switch reply[1] {
	case "double":
		return v, nil
	case "hidden":
		return vote{}, fault.New(fault.Unsupported,
			"Redis at %s hides its uptime, so a restart would go unseen; allow INFO", redisenv.Address(n.client))
	}
	// Redis subtracts two whole seconds, so it can overstate its uptime by nearly one.
	uptime := time.Duration(codec.ParseInt(reply[2])-1) * time.Second
	// This is asked even of an old run, as the answer bears on the next one.
	remembers, err := n.remembers(ctx, client, reply[3])
	if remembers || uptime >= n.set.maxTTL {
		return v, nil
	}
	return vote{countsIn: n.set.maxTTL - uptime}, err
}

// remembers reports whether the run that voted has what earlier runs stored. A script cannot read
// the settings, so they are read once for each run, and the id shows that they are that run's.
func (n *node) remembers(ctx context.Context, client *redis.Client, runID string) (bool, error) {
	known := n.run.Load()
	if known == nil || known.id != runID {
		id, syncs, err := redisenv.InspectRun(ctx, client)
		if err != nil {
			return false, err
		}
		if known == nil || known.id != id {
			// If two callers race, the first one's verdict stands.
			n.run.CompareAndSwap(known, &run{id: id, syncs: syncs, remembers: syncs && (known == nil || known.syncs)})
		}
		known = n.run.Load()
	}
	return known.remembers && known.id == runID && runID != "", nil
}

// explainWait returns an error if the nodes that answered would be a majority, but for those that have no vote yet.
func (s *nodeSet) explainWait(answers []vote) error {
	var waits []time.Duration
	for _, v := range answers {
		if v.countsIn > 0 {
			waits = append(waits, v.countsIn)
		}
	}
	lacking := s.majority() - (len(answers) - len(waits))
	if lacking <= 0 || lacking > len(waits) {
		return nil
	}
	slices.Sort(waits)
	return fault.New(fault.Unavailable, "no majority: %d of %d nodes have no vote, as they have just started, are "+
		"not known to sync every write, and so may have forgotten leases. Try again in %s; "+
		"appendonly yes with appendfsync always avoids this wait at later restarts",
		len(waits), len(s.nodes), waits[lacking-1])
}
