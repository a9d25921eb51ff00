package lock

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

// A waiter tries again after a random pause of up to these, doubling from the first to the second.
const minQuorumPause, maxQuorumPause = 4 * time.Millisecond, 128 * time.Millisecond

// QuorumConfig configures [NewQuorum]. The zero value works.
type QuorumConfig struct {
	// Namespace and TTL are as in [Config]. A node has a twentieth of the TTL to answer, and at least 50 ms.
	Namespace string
	TTL       time.Duration
	// Prefix starts every key. The default is "firstcome".
	Prefix string
}

// NewQuorum returns a Locker over 3 or 5 independent primaries, whose clients
// the caller still owns. Its leases are sorted, reentrant, renewed and fenced
// while a majority keeps its data, but waiters retry, so it is not fair.
// Without a majority, acquiring gives store.ErrUnavailable.
func NewQuorum(clients []*redis.Client, config QuorumConfig) (*Locker, error) {
	settled := Config{Namespace: config.Namespace, TTL: config.TTL}
	prefix := cmp.Or(config.Prefix, check.DefaultPrefix)
	if err := cmp.Or(settled.settle(), check.Prefix(prefix)); err != nil {
		return nil, err
	}
	nodes, err := newPanel(clients, engine.KeyStem(prefix, "quorum", settled.Namespace), settled.TTL)
	if err != nil {
		return nil, err
	}
	return &Locker{
		config: settled, quorum: &quorum{panel: nodes, shares: map[shareID]*share{}},
		place: lease.Place{Kind: lease.Keys, Namespace: settled.Namespace, Backend: lease.NewSecret()},
	}, nil
}

type quorum struct {
	panel  *panel
	mu     sync.Mutex
	shares map[shareID]*share
}

type shareID struct {
	family *lease.Family
	key    string
}

// share is one key, held for all the leases of a family that name it.
type share struct {
	id     shareID
	vote   *vote
	keeper *upkeep.Keeper
	alive  context.Context // ends when the key is lost
	users  int             // guarded by quorum.mu
}

func (q *quorum) acquire(ctx context.Context, held *Lease, patience time.Duration) error {
	deadline := time.Now().Add(patience)
	var shares []*share
	for len(shares) < len(held.keys) {
		id := shareID{held.node.Family, held.keys[len(shares)]}
		var next *share
		var err error
		if len(shares) < held.node.Reentered {
			next, err = q.reenter(id)
		} else {
			next, err = q.await(ctx, id, deadline)
		}
		if err != nil {
			_ = resign(ctx, q.drop(shares))
			return err
		}
		shares = append(shares, next)
		// A key lost during the wait is retaken in order, so the later ones go back first.
		for i := held.node.Reentered; i < len(shares); i++ {
			if shares[i].alive.Err() != nil {
				_ = resign(ctx, q.drop(shares[i:]))
				shares = shares[:i]
			}
		}
	}
	watches := make([]func() bool, len(shares))
	for i, s := range shares {
		held.tokens, watches[i] = append(held.tokens, s.vote.token), context.AfterFunc(s.alive, held.node.Lose)
	}
	// A lost lease stops renewing, but its holder may still be winding down, so only Release frees its keys.
	unused := sync.OnceValue(func() []*share { return q.drop(shares) })
	watches = append(watches, context.AfterFunc(held.node.Context(), func() { unused() }))
	held.free = func(ctx context.Context) error {
		for _, stop := range watches {
			stop()
		}
		return resign(ctx, unused())
	}
	if slices.ContainsFunc(shares, func(s *share) bool { return s.alive.Err() != nil }) {
		held.node.Lose()
	}
	return nil
}

func (q *quorum) reenter(id shareID) (*share, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	s := q.shares[id]
	if s == nil || s.alive.Err() != nil {
		return nil, fault.New(fault.LeaseLost, "the outer lease has ended")
	}
	s.users++
	return s, nil
}

func (q *quorum) await(ctx context.Context, id shareID, deadline time.Time) (*share, error) {
	for pause := minQuorumPause; ctx.Err() == nil; pause = min(2*pause, maxQuorumPause) {
		won, err := q.panel.elect(context.WithoutCancel(ctx), id.key)
		if err == nil {
			return q.keep(id, won), nil
		}
		if !errors.Is(err, ErrBusy) || !time.Now().Before(deadline) {
			return nil, err
		}
		backoff.Sleep(ctx, rand.N(pause))
	}
	return nil, fault.Wrap(fault.Busy, context.Cause(ctx))
}

func (q *quorum) keep(id shareID, won *vote) *share {
	alive, lose := context.WithCancel(context.Background())
	s := &share{id: id, vote: won, alive: alive, users: 1}
	s.keeper = upkeep.Keep(upkeep.Lease{TTL: q.panel.ttl, Until: won.until, Renew: won.extend, Lost: lose})
	q.mu.Lock()
	defer q.mu.Unlock()
	q.shares[id] = s
	return s
}

// drop gives up a use of each share. It stops renewing those that have no other, and returns them.
func (q *quorum) drop(shares []*share) (unused []*share) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, s := range shares {
		if s.users--; s.users > 0 {
			continue
		}
		if q.shares[s.id] == s {
			delete(q.shares, s.id)
		}
		s.keeper.Stop()
		unused = append(unused, s)
	}
	return unused
}

func resign(ctx context.Context, shares []*share) (err error) {
	for _, s := range shares {
		err = errors.Join(err, s.vote.resign(context.WithoutCancel(ctx)))
	}
	return err
}
