package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// attemptTimeout bounds one round trip, whatever the client's own settings.
	attemptTimeout = 2 * time.Second
	// ackTimeout bounds the wait for replicas, well inside attemptTimeout.
	ackTimeout = time.Second
	// downPatience is how long a call is retried while Redis is plainly down.
	downPatience = 300 * time.Millisecond
	// doubtPatience is how long a call is resent to learn its outcome, or
	// while its slot moves.
	doubtPatience = 3 * time.Second
	retryPause    = 25 * time.Millisecond
	// minRun is the length from which a run saves more than it costs to set up.
	minRun = 8
)

var errUnacknowledged = errors.New("too few replicas acknowledged in time")

// exchange is one script call, with the resends that it takes to get a reply.
type exchange struct {
	engine       *Engine
	script       script
	slotKey      string
	args         []any
	header       int // the index in args of ARGV[1]
	acknowledged bool
	first        sentinelArg
	// doubt is set once Redis may have run the script without our hearing of it.
	doubt bool
}

// sentinelArg is an argument that notices being written to a connection,
// which tells a call that never left from one whose reply was lost.
type sentinelArg struct {
	text    string
	written bool
}

func (a *sentinelArg) MarshalBinary() ([]byte, error) {
	a.written = true
	return []byte(a.text), nil
}

// singleShot keeps go-redis from resending on its own, behind our count of attempts.
type singleShot struct{ *redis.StringCmd }

func (singleShot) NoRetry() bool { return true }

func newExchange(e *Engine, s script, keys []string, size int) *exchange {
	x := &exchange{engine: e, script: s, slotKey: keys[0], args: make([]any, 0, len(keys)+size+6)}
	x.args = append(x.args, "evalsha", &x.script.hash, len(keys))
	for i := range keys {
		x.args = append(x.args, &keys[i])
	}
	x.header = len(x.args)
	x.args = append(x.args, &x.first, nil, &e.hub.channel)
	return x
}

// add appends a step. Pointers go into an interface without allocating.
func (x *exchange) add(step *codec.Step) {
	x.args = append(x.args, &step.Name)
	for i := range step.Args {
		x.args = append(x.args, &step.Args[i])
	}
}

// addAll appends a batch, with like neighbours as runs.
func (x *exchange) addAll(batch []*call) {
	for len(batch) > 0 {
		first, like := &batch[0].step, 1
		for first.Shared > 0 && like < len(batch) && runsWith(first, &batch[like].step) {
			like++
		}
		if like >= minRun {
			x.addRun(batch[:like])
		} else {
			for _, c := range batch[:like] {
				x.add(&c.step)
			}
		}
		batch = batch[like:]
	}
}

func runsWith(s, next *codec.Step) bool {
	return s.Name == next.Name && slices.Equal(s.Args[:s.Shared], next.Args[:s.Shared])
}

func (x *exchange) addRun(run []*call) {
	first := &run[0].step
	x.args = append(x.args, "*", &first.Name, len(run))
	for i := range first.Args {
		if i < first.Shared {
			x.args = append(x.args, &first.Args[i])
			continue
		}
		for _, c := range run {
			x.args = append(x.args, &c.step.Args[i])
		}
	}
}

func (x *exchange) run(ctx context.Context, first, notAfter string) (string, error) {
	x.first.text, x.args[x.header+1] = first, notAfter
	start := time.Now()
	for attempt := 0; ; attempt++ {
		x.first.written = false
		text, err := x.attempt(ctx)
		if err == nil {
			return text, nil
		}
		if time.Since(start) >= x.patience(err) || ctx.Err() != nil {
			return "", err
		}
		if redis.HasErrorPrefix(err, "NOSCRIPT") {
			x.args[0], x.args[1] = "eval", &x.script.source
		} else if attempt > 0 {
			time.Sleep(retryPause)
		}
	}
}

// patience notes what a failed attempt may have done, and returns for how
// long after the first attempt another is worthwhile.
func (x *exchange) patience(err error) time.Duration {
	_, answered := errors.AsType[redis.Error](err)
	switch {
	case errors.Is(err, errUnacknowledged):
		x.doubt = true
		return 0
	case redis.HasErrorPrefix(err, "NOSCRIPT"):
		return doubtPatience + attemptTimeout
	case hasAnyPrefix(err, "MOVED", "ASK", "TRYAGAIN"):
		// Following ASK would not help: some of a scope's keys are always
		// absent, so both nodes refuse the script until the slot has moved.
		x.reloadSlots()
		return doubtPatience
	case answered && !hasAnyPrefix(err, "LOADING", "READONLY", "CLUSTERDOWN", "MASTERDOWN", "BUSY"):
		x.doubt = x.doubt || hasAnyPrefix(err, "STALE") || strings.Contains(err.Error(), "script")
		return 0
	}
	x.reloadSlots()
	if x.doubt = x.doubt || !answered && x.first.written; x.doubt {
		return doubtPatience
	}
	return downPatience
}

func hasAnyPrefix(err error, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if redis.HasErrorPrefix(err, prefix) {
			return true
		}
	}
	return false
}

func (x *exchange) classify(err error) error {
	switch {
	case x.doubt:
		return fault.Wrap(fault.OutcomeUnknown, err)
	case redis.HasErrorPrefix(err, "FORMAT"):
		_, message, _ := strings.Cut(err.Error(), "FORMAT ")
		return fault.Wrap(fault.New(fault.Unavailable, "%s", message), errors.ErrUnsupported)
	}
	return fault.Wrap(fault.Unavailable, err)
}

func (x *exchange) attempt(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	node, err := x.engine.primary(ctx, x.slotKey)
	if err != nil {
		return "", err
	}
	reply := singleShot{redis.NewStringCmd(ctx, x.args...)}
	if !x.acknowledged {
		err = node.Process(ctx, reply)
		return reply.Val(), err
	}
	// WAIT counts only its own connection's writes, hence the pipeline.
	wanted := x.engine.options.Replicas
	acks := redis.NewIntCmd(ctx, "wait", wanted, ackTimeout.Milliseconds())
	pipe := node.Pipeline()
	_ = pipe.BatchProcess(ctx, reply, acks) // only queues them
	_, err = pipe.Exec(ctx)
	switch {
	case reply.Val() == "":
		return "", err
	case err != nil:
		return "", fmt.Errorf("%w: %w", errUnacknowledged, err)
	case acks.Val() < int64(wanted):
		return "", fmt.Errorf("%w: %d of %d", errUnacknowledged, acks.Val(), wanted)
	}
	return reply.Val(), nil
}

// primary returns the node that owns a key. Going to it directly is what lets
// WAIT share a connection with the script on a Cluster.
func (e *Engine) primary(ctx context.Context, key string) (*redis.Client, error) {
	node, ok := e.client.(*redis.Client)
	if !ok {
		var err error
		if node, err = e.client.(*redis.ClusterClient).MasterForKey(ctx, key); err != nil {
			return nil, err
		}
	}
	timed, ok := e.nodes.Load(node)
	if !ok {
		timed, _ = e.nodes.LoadOrStore(node, node.WithTimeout(attemptTimeout))
	}
	return timed.(*redis.Client), nil
}

func (x *exchange) reloadSlots() {
	if cluster, ok := x.engine.client.(*redis.ClusterClient); ok {
		cluster.ReloadState(context.Background())
		x.engine.nodes.Clear()
	}
}
