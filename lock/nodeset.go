package lock

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-redsync/redsync/v4"
	redsyncredis "github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// A node has a twentieth of the TTL to answer, within these bounds.
	minNodeTimeout, maxNodeTimeout = 50 * time.Millisecond, time.Second
	// skipTimeouts is for how many timeouts a node is skipped after it fails.
	skipTimeouts = 8
)

var errSkipped = errors.New("it failed a moment ago")

// nodeSet is the independent primaries of a quorum.
type nodeSet struct {
	nodes        []*node
	redsync      *redsync.Redsync
	keyStem      string
	ttl, timeout time.Duration
	maxTTL       time.Duration
	log          *slog.Logger
	vetting      sync.Mutex // guards every node's runID
}

// node is a redsync pool that is skipped for a while after failing, so that a
// dead node does not cost every call its timeout.
type node struct {
	set       *nodeSet
	client    *redis.Client
	vetted    atomic.Bool
	runID     string
	run       atomic.Pointer[run]
	skipUntil atomic.Pointer[time.Time]
}

func newNodeSet(clients []*redis.Client, keyStem string, config QuorumConfig) (*nodeSet, error) {
	if len(clients) != 3 && len(clients) != 5 || slices.Contains(clients, nil) {
		return nil, fault.Field("clients", "must be 3 or 5 clients")
	}
	timeout := min(max(config.TTL/20, minNodeTimeout), maxNodeTimeout)
	set := &nodeSet{keyStem: keyStem, ttl: config.TTL, maxTTL: config.MaxTTL, timeout: timeout, log: config.Logger}
	var pools []redsyncredis.Pool
	for _, client := range clients {
		n := &node{set: set, client: client}
		set.nodes = append(set.nodes, n)
		pools = append(pools, n)
	}
	set.redsync = redsync.New(pools...)
	return set, set.vetAll()
}

func (s *nodeSet) majority() int { return len(s.nodes)/2 + 1 }

func (n *node) failedLately() bool {
	until := n.skipUntil.Load()
	return until != nil && time.Now().Before(*until)
}

// skipped is never true of so many nodes that the rest could not decide.
func (n *node) skipped() bool {
	failed := 0
	for _, other := range n.set.nodes {
		if other.failedLately() {
			failed++
		}
	}
	return failed < n.set.majority() && n.failedLately()
}

func (n *node) noteFailure(err error) {
	if errors.Is(err, errSkipped) || errors.Is(err, context.Canceled) {
		return
	}
	until := time.Now().Add(skipTimeouts * n.set.timeout)
	n.skipUntil.Store(&until)
}

// Get implements redsync's pool.
func (n *node) Get(ctx context.Context) (redsyncredis.Conn, error) {
	client, err := n.connect(ctx)
	if err != nil {
		return nil, err
	}
	return goredis.NewPool(client).Get(ctx)
}

// connect returns the client for one call. A copy has the hooks that its client had then, so none is kept.
func (n *node) connect(ctx context.Context) (*redis.Client, error) {
	if n.skipped() {
		return nil, errSkipped
	}
	client := n.client.WithTimeout(n.set.timeout)
	return client, n.vet(ctx, client)
}

// noteFailures walks the errors of one call to all nodes. It returns how many
// nodes gave no answer, and how many of those were not asked as they are unfit.
func (s *nodeSet) noteFailures(err error) (silent, unfit int) {
	switch err := err.(type) { //nolint:errorlint // walks the tree, to count rather than find
	case *redsync.RedisError:
		s.nodes[err.Node].noteFailure(err.Err)
		if errors.Is(err.Err, fault.Unsupported) {
			return 1, 1
		}
		return 1, 0
	case interface{ Unwrap() []error }:
		for _, each := range err.Unwrap() {
			moreSilent, moreUnfit := s.noteFailures(each)
			silent += moreSilent
			unfit += moreUnfit
		}
	}
	return silent, unfit
}

// explain tells a lack of answers from a refusal, which redsync leaves to its caller.
// It returns refusal if the nodes that answered are enough to refuse.
func (s *nodeSet) explain(err error, refusal *fault.Error) error {
	silent, unfit := s.noteFailures(err)
	if len(s.nodes)-unfit < s.majority() {
		return fault.New(fault.Unsupported, "%d of %d nodes cannot vote: %s", unfit, len(s.nodes), err.Error())
	}
	answered := len(s.nodes) - silent
	if answered < s.majority() {
		noMajority := fault.New(fault.Unavailable, "no majority: only %d of %d nodes answered", answered, len(s.nodes))
		// Only the text is kept, so that a node's timeout does not match the caller's own.
		return fault.Wrap(noMajority, errors.New(err.Error()))
	}
	_, takenOnMajority := errors.AsType[*redsync.ErrTaken](err)
	if refusal == fault.LeaseLost && silent > 0 && !takenOnMajority {
		return fault.New(fault.Unavailable, "the nodes that answered do not decide it")
	}
	return refusal
}
