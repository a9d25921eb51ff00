package lock

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/redisenv"
)

// vetTimeout bounds NewQuorum's look at its nodes.
const vetTimeout = time.Second

// vetAll refuses a quorum with an unfit node. One that does not answer now is vetted before its first vote.
func (s *nodeSet) vetAll() error {
	if err := s.checkAddresses(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), vetTimeout)
	defer cancel()
	unfit := make([]error, len(s.nodes))
	var group sync.WaitGroup
	for i, n := range s.nodes {
		group.Go(func() {
			err := n.vet(ctx, n.client.WithTimeout(vetTimeout))
			if _, judged := errors.AsType[*fault.Error](err); judged {
				unfit[i] = err
			}
		})
	}
	group.Wait()
	return cmp.Or(unfit...)
}

// checkAddresses finds the duplicates that need no answer from Redis. Sentinel clients all share one address.
func (s *nodeSet) checkAddresses() error {
	for i, n := range s.nodes {
		for _, earlier := range s.nodes[:i] {
			sameAddress := n.client.Options().Addr == earlier.client.Options().Addr
			if n.client == earlier.client || sameAddress && !redisenv.UsesSentinel(n.client) {
				return n.duplicate()
			}
		}
	}
	return nil
}

func (n *node) duplicate() error {
	return fault.Field("clients", "must be of different primaries, but two are of %s", redisenv.Address(n.client))
}

// vet keeps out a node that may evict keys, or that is another node under a second name. A node passes only once.
func (n *node) vet(ctx context.Context, client *redis.Client) error {
	if n.vetted.Load() {
		return nil
	}
	runID, eviction, err := redisenv.Inspect(ctx, client)
	if err != nil {
		return err
	}
	if eviction.Level == redisenv.Unsafe {
		return fault.New(fault.Unsupported, "%s", eviction)
	}
	// Of two names for one node that are vetted together, the second finds the first's id.
	n.set.vetting.Lock()
	defer n.set.vetting.Unlock()
	for _, other := range n.set.nodes {
		if other != n && runID != "" && other.runID == runID {
			return n.duplicate()
		}
	}
	n.runID = runID
	if !n.vetted.Swap(true) && eviction.Level == redisenv.Warning {
		n.set.warn(eviction.String())
	}
	return nil
}

// warn runs on goroutines of ours, where a panic in the caller's log handler would end the process.
func (s *nodeSet) warn(message string) {
	defer func() { _ = recover() }()
	cmp.Or(s.log, slog.Default()).Warn(message)
}
