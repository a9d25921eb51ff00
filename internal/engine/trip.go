package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// attemptTimeout bounds one round trip, whatever the client's own settings.
	attemptTimeout = 2 * time.Second
	// ackTimeout bounds the wait for replicas, and turnTimeout the wait for an earlier
	// batch. Together they are well inside attemptTimeout.
	ackTimeout  = time.Second
	turnTimeout = 250 * time.Millisecond
)

var errUnacknowledged = errors.New("too few replicas acknowledged in time")

// trip is how some requests of one scope go to Redis: in order, on one connection, in one round trip.
type trip struct {
	engine  *Engine
	slotKey string
	// acknowledged asks for a wait for replicas.
	acknowledged bool
	// after, if set, is the number of a batch on another connection. Redis holds this connection back
	// until the stream 'chain' shows that it has run. That only saves resending: the script checks the order itself.
	after, chain string
}

// singleShot keeps go-redis from resending on its own, where we could not see it.
type singleShot struct{ *redis.StringCmd }

func (singleShot) NoRetry() bool { return true }

// attempt sends requests once, and leaves a reply or a failure in each.
func (t trip) attempt(ctx context.Context, requests []*request) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	replies := make([]singleShot, len(requests))
	for i, r := range requests {
		r.first.written = false
		replies[i] = singleShot{redis.NewStringCmd(ctx, r.args...)}
	}
	unreplicated, err := t.exchange(ctx, replies)
	for i, r := range requests {
		// No script replies with nothing, and a connection can fail after some replies have come.
		r.text = replies[i].Val()
		switch {
		case r.text == "" && replies[i].Err() != nil:
			r.failed = r.classify(t.engine.client, replies[i].Err())
		case r.text == "":
			r.failed = r.classify(t.engine.client, cmp.Or(err, errNoReply))
		case unreplicated != nil:
			r.failed = &failure{kind: unacknowledged, cause: unreplicated}
		default:
			r.failed = nil
		}
		if r.failed != nil && r.failed.kind.mayHaveRun() {
			r.mayHaveRun = true
		}
	}
}

var errNoReply = errors.New("the reply was empty")

// exchange returns why the replies cannot be relied on to survive a failover, if they must; and the first error.
func (t trip) exchange(ctx context.Context, replies []singleShot) (unreplicated, _ error) {
	ctx, node, err := t.engine.route(ctx, t.slotKey)
	if err != nil {
		return nil, err
	}
	if len(replies) == 1 && !t.acknowledged && t.after == "" {
		start := time.Now()
		err := node.Process(ctx, replies[0])
		if err == nil {
			t.engine.noteRoundTrip(time.Since(start))
		}
		return nil, err
	}

	// Each Process only queues its command.
	pipe := node.Pipeline()
	if t.after != "" {
		limit := turnTimeout.Milliseconds()
		_ = pipe.Process(ctx, redis.NewCmd(ctx, "xread", "count", 1, "block", limit, "streams", t.chain, t.after+"-0"))
	}
	for _, reply := range replies {
		_ = pipe.Process(ctx, reply)
	}
	if !t.acknowledged {
		_, err = pipe.Exec(ctx)
		return nil, err
	}
	// WAIT counts the writes of its own connection, and so all that came before them.
	wanted := t.engine.options.Replicas
	acks := redis.NewIntCmd(ctx, "wait", wanted, ackTimeout.Milliseconds())
	_ = pipe.Process(ctx, acks)
	_, err = pipe.Exec(ctx)
	switch {
	case acks.Val() >= int64(wanted):
		return nil, err
	case acks.Err() != nil:
		return fmt.Errorf("%w: %w", errUnacknowledged, acks.Err()), err
	}
	return fmt.Errorf("%w: %d of %d", errUnacknowledged, acks.Val(), wanted), err
}
