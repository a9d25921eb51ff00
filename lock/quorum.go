package lock

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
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
	"github.com/firstcome-go/firstcome/internal/telemetry"
	"github.com/firstcome-go/firstcome/internal/upkeep"
)

// A waiter tries again after a random pause of up to these, doubling from the first to the second.
const minQuorumPause, maxQuorumPause = 4 * time.Millisecond, 128 * time.Millisecond

// defaultMaxTTL is not the locker's own TTL, as it has to cover the leases of other lockers too.
const defaultMaxTTL = time.Minute

// QuorumConfig configures [NewQuorum]. The zero value works.
type QuorumConfig struct {
	// Namespace and TTL are as in [Config]. A node has a twentieth of the TTL to answer, and at least 50 ms.
	Namespace string
	TTL       time.Duration
	// MaxTTL is the longest TTL of any locker of this namespace, in any process. A longer TTL is refused.
	// A node that does not sync every write has no vote for this long after it starts. The default is a minute.
	MaxTTL time.Duration
	// Prefix starts every key. The default is "firstcome".
	Prefix string
	// Logger is warned of a node that may come to evict keys. The default is [slog.Default].
	Logger *slog.Logger
}

func (c QuorumConfig) checkMaxTTL() error {
	if c.TTL > c.MaxTTL {
		return fault.Field("ttl", "must not exceed MaxTTL, which is %s; raise that on every locker first", c.MaxTTL)
	}
	return check.Range("MaxTTL", c.MaxTTL, check.MinTTL, check.MaxTTL)
}

// NewQuorum returns a Locker over 3 or 5 independent primaries, whose clients
// the caller still owns. Its leases are sorted, reentrant, renewed and fenced
// while a majority keeps its data, but waiters retry, so it is not fair.
// Without a majority, acquiring gives store.ErrUnavailable.
//
// NewQuorum refuses a node that may evict keys, and two clients of one node. It waits up to a second
// for them to answer; a node that does not is checked before its first vote. A node that does not sync
// each write to disk has no vote for [QuorumConfig.MaxTTL] after it starts, as it may have forgotten leases.
func NewQuorum(clients []*redis.Client, config QuorumConfig) (*Locker, error) {
	common := Config{Namespace: config.Namespace, TTL: config.TTL}
	prefix := cmp.Or(config.Prefix, check.DefaultPrefix)
	if err := cmp.Or(common.complete(), check.Prefix(prefix)); err != nil {
		return nil, err
	}
	config.TTL = common.TTL
	config.MaxTTL = cmp.Or(config.MaxTTL, defaultMaxTTL)
	if err := config.checkMaxTTL(); err != nil {
		return nil, err
	}
	keyStem := engine.KeyStem(prefix, "quorum", common.Namespace)
	nodes, err := newNodeSet(clients, keyStem, config)
	if err != nil {
		return nil, err
	}
	place := lease.Place{
		Kind: lease.Keys, Namespace: common.Namespace, Backend: lease.NewSecret(), OnlyExclusive: true,
	}
	return &Locker{
		held:    &leaseSet{},
		config:  common,
		place:   place,
		backend: &quorum{namespace: common.Namespace, nodes: nodes, keys: map[familyKeyID]*familyKey{}},
	}, nil
}

// quorum is the backend that takes each key on a majority of independent nodes.
type quorum struct {
	namespace string
	nodes     *nodeSet
	mu        sync.Mutex
	keys      map[familyKeyID]*familyKey
}

func (*quorum) asFair() (*fair, error) {
	return nil, fault.New(fault.Invalid,
		"a quorum locker has only leases: no holds, inspection, observing or breaking")
}

type familyKeyID struct {
	family *lease.Family
	key    string
}

// familyKey is one key, held once for all the leases of a family that name it.
type familyKey struct {
	id     familyKeyID
	lock   *majorityLock
	keeper *upkeep.Keeper
	alive  context.Context // ends when the key is lost
	leases int             // guarded by quorum.mu
}

func (k *familyKey) lost() bool { return k.alive.Err() != nil }

func (q *quorum) acquire(ctx context.Context, l *Lease, asked *terms, maxWait time.Duration) error {
	if !asked.isPlain() || asked.ttl != q.nodes.ttl {
		return fault.New(fault.Invalid, "a quorum locker has only exclusive keys with its own TTL: "+
			"a majority of nodes cannot count readers or permits, or agree on MaxHold and MinHold")
	}
	keys, err := q.takeAll(ctx, l, time.Now().Add(maxWait))
	if err != nil {
		return err
	}
	var stopWatching []func() bool
	for _, k := range keys {
		l.tokens = append(l.tokens, k.lock.token)
		stopWatching = append(stopWatching, context.AfterFunc(k.alive, l.node.Lose))
	}
	// A lost lease stops renewing, but its holder may still be winding down, so only Release unlocks its keys.
	dropOnce := sync.OnceValue(func() []*familyKey { return q.drop(keys) })
	stopWatching = append(stopWatching, context.AfterFunc(l.node.Context(), func() { dropOnce() }))
	l.free = func(ctx context.Context) error {
		for _, stop := range stopWatching {
			stop()
		}
		return unlockAll(ctx, dropOnce())
	}
	// The watch on a key that is already lost runs on another goroutine, which the caller could outrun.
	if slices.ContainsFunc(keys, (*familyKey).lost) {
		l.node.Lose()
	}
	return nil
}

// takeAll takes a lease's keys in order, or none.
func (q *quorum) takeAll(ctx context.Context, l *Lease, deadline time.Time) ([]*familyKey, error) {
	reentered := l.node.Reentered
	var keys []*familyKey
	for len(keys) < len(l.keys) {
		id := familyKeyID{l.node.Family, l.keys[len(keys)]}
		var next *familyKey
		var err error
		if len(keys) < reentered {
			next, err = q.reenter(id)
		} else {
			next, err = q.await(ctx, id, deadline)
		}
		if err != nil {
			_ = unlockAll(ctx, q.drop(keys)) // what is left expires
			return nil, err
		}
		keys = append(keys, next)

		// A key that was lost during the wait is retaken in order, so the later ones go back first.
		for i := reentered; i < len(keys); i++ {
			if keys[i].lost() {
				_ = unlockAll(ctx, q.drop(keys[i:]))
				keys = keys[:i]
			}
		}
	}
	return keys, nil
}

func (q *quorum) reenter(id familyKeyID) (*familyKey, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	k := q.keys[id]
	if k == nil || k.lost() {
		return nil, fault.New(fault.LeaseLost, "the outer lease has ended")
	}
	k.leases++
	return k, nil
}

func (q *quorum) await(ctx context.Context, id familyKeyID, deadline time.Time) (*familyKey, error) {
	busy := fault.New(fault.Busy, "%q is held", id.key)
	pauses := backoff.Backoff{First: minQuorumPause, Max: maxQuorumPause}
	for isFirst := true; ctx.Err() == nil; isFirst = false {
		taken, err := q.nodes.tryLock(context.WithoutCancel(ctx), id.key)
		if err == nil {
			return q.keep(id, taken), nil
		}
		if !errors.Is(err, ErrBusy) {
			return nil, err
		}
		if !time.Now().Before(deadline) {
			return nil, busy
		}
		if isFirst {
			defer telemetry.CountWaiter(telemetry.Lock, q.namespace)()
		}
		backoff.Sleep(ctx, rand.N(pauses.Next()))
	}
	return nil, fault.Wrap(busy, fault.Ended(ctx))
}

func (q *quorum) keep(id familyKeyID, taken *majorityLock) *familyKey {
	alive, lose := context.WithCancel(context.Background())
	k := &familyKey{id: id, lock: taken, alive: alive, leases: 1}
	renew := upkeep.Timed(taken.extend)
	k.keeper = upkeep.Keep(upkeep.Lease{TTL: q.nodes.ttl, Until: taken.until, Renew: renew, Lost: lose})
	q.mu.Lock()
	defer q.mu.Unlock()
	q.keys[id] = k
	return k
}

// drop gives up one lease's use of each key. It stops renewing those that have no other, and returns them.
func (q *quorum) drop(keys []*familyKey) (unused []*familyKey) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, k := range keys {
		k.leases--
		if k.leases > 0 {
			continue
		}
		// The family may have lost this key and taken it again, and the new one stays.
		if q.keys[k.id] == k {
			delete(q.keys, k.id)
		}
		k.keeper.Stop()
		unused = append(unused, k)
	}
	return unused
}

func unlockAll(ctx context.Context, keys []*familyKey) (err error) {
	for _, k := range keys {
		err = errors.Join(err, k.lock.unlock(context.WithoutCancel(ctx)))
	}
	return err
}
