package lock

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/lua"
)

var fenceScript = redis.NewScript(lua.Fence)

// majorityLock is one key, held on a majority of a quorum's nodes.
type majorityLock struct {
	set   *nodeSet
	token int64
	// until is the earliest that the key can expire, if it is not extended.
	until time.Time
	mu    sync.Mutex // a redsync mutex is not safe for concurrent use
	mutex *redsync.Mutex
}

// tryLock makes one attempt, with a fresh value. Its context must not be one that
// can be cancelled, as redsync cleans up on it.
func (s *nodeSet) tryLock(ctx context.Context, key string) (*majorityLock, error) {
	m := &majorityLock{set: s, until: time.Now().Add(s.ttl)}
	timeout := redsync.WithTimeoutFactor(float64(s.timeout) / float64(s.ttl))
	m.mutex = s.redsync.NewMutex(s.keyStem+"key:"+key, redsync.WithExpiry(s.ttl), timeout)
	if err := m.mutex.TryLockContext(ctx); err != nil {
		return nil, s.explain(err, fault.Busy)
	}
	if err := m.drawToken(ctx); err != nil {
		_ = m.unlock(ctx) // what is left expires
		return nil, err
	}
	return m, nil
}

// drawToken reads a token from a majority and then writes it to one, which every later read meets.
// The write also spreads the lock to the nodes on which it is free.
// Reading alone would not do: the highest of independent counters can fall, as majorities differ.
func (m *majorityLock) drawToken(ctx context.Context) error {
	token, err := m.fence(ctx, 0)
	if err != nil {
		return err
	}
	m.token = token
	if _, err := m.fence(ctx, token); err != nil {
		return err
	}
	if time.Now().After(m.until) {
		return fault.Busy
	}
	return nil
}

// fence runs lua/quorum/fence.lua on every node. It returns the highest token, if a majority still has our value.
// Only nodes that have a vote count, and no lease is granted without this.
func (m *majorityLock) fence(ctx context.Context, record int64) (int64, error) {
	set := m.set
	ctx, cancel := context.WithTimeout(ctx, set.timeout)
	defer cancel()
	votes := make([]vote, len(set.nodes))
	errs := make([]error, len(set.nodes))
	var group sync.WaitGroup
	for i, n := range set.nodes {
		group.Go(func() {
			v, err := m.fenceOn(ctx, n, record)
			votes[i] = v
			if err != nil {
				errs[i] = &redsync.RedisError{Node: i, Err: err}
			}
		})
	}
	group.Wait()

	// This also notes the nodes that failed, so it runs even if the rest succeeded.
	refusal := set.explain(errors.Join(errs...), fault.Busy)
	var answers []vote
	var tokens []int64
	for i, v := range votes {
		if errs[i] == nil {
			answers = append(answers, v)
		}
		if v.token != 0 {
			tokens = append(tokens, v.token)
		}
	}
	if len(tokens) < set.majority() {
		return 0, cmp.Or(set.explainWait(answers), refusal)
	}
	return slices.Max(tokens), nil
}

func (m *majorityLock) fenceOn(ctx context.Context, n *node, record int64) (vote, error) {
	client, err := n.connect(ctx)
	if err != nil {
		return vote{}, err
	}
	keys := []string{m.mutex.Name(), m.set.keyStem + "token"}
	reply, err := fenceScript.Run(ctx, client, keys, m.mutex.Value(), record, m.set.ttl.Milliseconds()).StringSlice()
	if err != nil {
		return vote{}, err
	}
	return n.readVote(ctx, client, reply)
}

// extend renews the lock, and then spreads it to the nodes on which it is free, so that it rests on a bare
// majority no longer than it must. That is safe only here: a majority has just said that nobody else holds it.
func (m *majorityLock) extend(ctx context.Context) error {
	// Held to the end, so that an unlock comes after the spreading and removes that too. A call that
	// timed out may still arrive later, and then keeps the key on that node for a TTL, as a late vote does.
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.onMajority(ctx, m.mutex.ExtendContext); err != nil {
		return err
	}
	_, _ = m.fence(ctx, m.token) // the lock is renewed whatever comes of this
	return nil
}

func (m *majorityLock) unlock(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.onMajority(ctx, m.mutex.UnlockContext)
}

func (m *majorityLock) onMajority(ctx context.Context, act func(context.Context) (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, m.set.timeout)
	defer cancel()
	done, err := act(ctx)
	if !done {
		return m.set.explain(err, fault.LeaseLost)
	}
	return nil
}
