package lock

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-redsync/redsync/v4"
	redsyncredis "github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/lua"
)

var (
	fence      = redis.NewScript(lua.Fence)
	errResting = errors.New("it failed a moment ago")
)

// panel takes single keys on a majority of independent nodes.
type panel struct {
	nodes        []*node
	locks        *redsync.Redsync
	stem         string
	ttl, timeout time.Duration
}

// node is a redsync pool that sits out for a while after failing, so that a
// dead node does not cost every call its timeout.
type node struct {
	panel   *panel
	client  *redis.Client
	pool    redsyncredis.Pool
	resting atomic.Pointer[time.Time]
}

func newPanel(clients []*redis.Client, stem string, ttl time.Duration) (*panel, error) {
	if len(clients) != 3 && len(clients) != 5 || slices.Contains(clients, nil) {
		return nil, fault.Field("clients", "must be 3 or 5 clients")
	}
	p := &panel{stem: stem, ttl: ttl, timeout: min(max(ttl/20, 50*time.Millisecond), time.Second)}
	var pools []redsyncredis.Pool
	for i, client := range clients {
		address := client.Options().Addr
		if slices.ContainsFunc(clients[:i], func(other *redis.Client) bool { return other.Options().Addr == address }) {
			return nil, fault.Field("clients", "must be of different primaries, but two are of %s", address)
		}
		timed := client.WithTimeout(p.timeout)
		p.nodes = append(p.nodes, &node{panel: p, client: timed, pool: goredis.NewPool(timed)})
		pools = append(pools, p.nodes[i])
	}
	p.locks = redsync.New(pools...)
	return p, nil
}

func (p *panel) majority() int { return len(p.nodes)/2 + 1 }

func (n *node) failedLately() bool {
	until := n.resting.Load()
	return until != nil && time.Now().Before(*until)
}

// sitsOut is never true of so many nodes that the rest could not decide.
func (n *node) sitsOut() bool {
	failed := 0
	for _, other := range n.panel.nodes {
		if other.failedLately() {
			failed++
		}
	}
	return failed < n.panel.majority() && n.failedLately()
}

func (n *node) fail(err error) {
	if !errors.Is(err, errResting) && !errors.Is(err, context.Canceled) {
		n.resting.Store(new(time.Now().Add(8 * n.panel.timeout)))
	}
}

func (n *node) Get(ctx context.Context) (redsyncredis.Conn, error) {
	if n.sitsOut() {
		return nil, errResting
	}
	return n.pool.Get(ctx)
}

// judge tells a lack of answers from a refusal, which redsync leaves to its caller.
func (p *panel) judge(err error, refusal *fault.Error) error {
	silent := p.countSilent(err)
	if len(p.nodes)-silent < p.majority() {
		return fault.Wrap(fault.New(fault.Unavailable, "no majority: only %d of %d nodes answered", len(p.nodes)-silent, len(p.nodes)), errors.New(err.Error()))
	}
	if _, outvoted := errors.AsType[*redsync.ErrTaken](err); refusal == fault.LeaseLost && silent > 0 && !outvoted {
		return fault.New(fault.Unavailable, "the nodes that answered do not decide it")
	}
	return refusal
}

func (p *panel) countSilent(err error) (count int) {
	switch err := err.(type) { //nolint:errorlint // walks the tree, to count rather than find
	case *redsync.RedisError:
		p.nodes[err.Node].fail(err.Err)
		return 1
	case interface{ Unwrap() []error }:
		for _, each := range err.Unwrap() {
			count += p.countSilent(each)
		}
	}
	return count
}

// vote is a key held on a majority.
type vote struct {
	panel *panel
	token int64
	until time.Time
	mu    sync.Mutex // a redsync mutex is not safe for concurrent use
	mutex *redsync.Mutex
}

// elect makes one attempt, with a fresh value. Its context must not be one that
// can be cancelled, as redsync cleans up on it.
func (p *panel) elect(ctx context.Context, key string) (*vote, error) {
	v := &vote{panel: p, until: time.Now().Add(p.ttl)}
	v.mutex = p.locks.NewMutex(p.stem+"key:"+key, redsync.WithExpiry(p.ttl), redsync.WithTimeoutFactor(float64(p.timeout)/float64(p.ttl)))
	if err := v.mutex.TryLockContext(ctx); err != nil {
		return nil, p.judge(err, fault.Busy)
	}
	// The highest of independent counters can fall, as majorities differ. So the
	// token is read from a majority and then written to one, which every later read meets.
	var err error
	if v.token, err = v.fence(ctx, 0); err == nil {
		_, err = v.fence(ctx, v.token)
	}
	if err != nil {
		_ = v.resign(ctx)
		return nil, err
	}
	return v, nil
}

func (v *vote) fence(ctx context.Context, token int64) (int64, error) {
	p := v.panel
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	tokens, errs := make([]int64, len(p.nodes)), make([]error, len(p.nodes))
	var group sync.WaitGroup
	for i, n := range p.nodes {
		group.Go(func() {
			err := errResting
			if !n.sitsOut() {
				tokens[i], err = fence.Run(ctx, n.client, []string{v.mutex.Name(), p.stem + "token"}, v.mutex.Value(), token).Int64()
			}
			if err != nil {
				errs[i] = &redsync.RedisError{Node: i, Err: err}
			}
		})
	}
	group.Wait()
	failure := p.judge(errors.Join(errs...), fault.Busy)
	if tokens = slices.DeleteFunc(tokens, func(t int64) bool { return t == 0 }); len(tokens) < p.majority() || time.Now().After(v.until) {
		return 0, failure
	}
	return slices.Max(tokens), nil
}

func (v *vote) extend(ctx context.Context) error { return v.ask(ctx, v.mutex.ExtendContext) }
func (v *vote) resign(ctx context.Context) error { return v.ask(ctx, v.mutex.UnlockContext) }

func (v *vote) ask(ctx context.Context, act func(context.Context) (bool, error)) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, v.panel.timeout)
	defer cancel()
	if ok, err := act(ctx); !ok {
		return v.panel.judge(err, fault.LeaseLost)
	}
	return nil
}
