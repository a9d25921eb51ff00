package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// attemptTimeout bounds one round trip, whatever the client's own settings.
	attemptTimeout = 2 * time.Second
	// ackTimeout bounds the wait for replicas, well inside attemptTimeout.
	ackTimeout = time.Second
	// downRetryTime is for how long a request is retried while Redis is plainly down.
	downRetryTime = 300 * time.Millisecond
	// resendTime is for how long a request is resent to learn its outcome, or while its slot moves.
	resendTime = 3 * time.Second
	retryPause = 25 * time.Millisecond
)

var errUnacknowledged = errors.New("too few replicas acknowledged in time")

// send makes attempts until one brings a reply, or another is not worthwhile.
// Every attempt has the same batch number, which is what makes resending safe.
func (r *request) send(ctx context.Context, first, notAfter string) (string, *failure) {
	r.first.text = first
	r.notAfter = notAfter
	start := time.Now()
	for attempts := 1; ; attempts++ {
		text, failed := r.attempt(ctx)
		if failed == nil {
			return text, nil
		}
		if failed.kind.mayHaveRun() {
			r.mayHaveRun = true
		}
		retryTime := r.prepareRetry(failed.kind)
		if time.Since(start) >= retryTime || ctx.Err() != nil {
			return "", failed
		}
		if attempts > 1 && failed.kind != scriptUnknown {
			time.Sleep(retryPause)
		}
	}
}

// prepareRetry gets ready for another attempt, and returns for how long after the first one is worthwhile.
func (r *request) prepareRetry(kind failureKind) time.Duration {
	switch kind {
	case scriptUnknown:
		r.includeSource()
		return resendTime + attemptTimeout
	case slotMoving:
		// Following ASK would not help: some of a scope's keys are always
		// absent, so both nodes refuse the script until the slot has moved.
		r.engine.reloadSlots()
		return resendTime
	case unreachable, replyLost, notReady:
		r.engine.reloadSlots()
		if r.mayHaveRun {
			return resendTime
		}
		return downRetryTime
	}
	return 0
}

// singleShot keeps go-redis from resending on its own, where we could not see it.
type singleShot struct{ *redis.StringCmd }

func (singleShot) NoRetry() bool { return true }

func (r *request) attempt(ctx context.Context) (string, *failure) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	r.first.written = false
	node, err := r.engine.primary(ctx, r.slotKey)
	if err != nil {
		return "", r.classify(err)
	}
	reply := singleShot{redis.NewStringCmd(ctx, r.args...)}
	if r.acknowledged {
		return r.attemptWithAcks(ctx, node, reply)
	}
	if err := node.Process(ctx, reply); err != nil {
		return "", r.classify(err)
	}
	return reply.Val(), nil
}

// attemptWithAcks uses a pipeline, because WAIT counts only the writes of its own connection.
func (r *request) attemptWithAcks(ctx context.Context, node *redis.Client, reply singleShot) (string, *failure) {
	wanted := r.engine.options.Replicas
	acks := redis.NewIntCmd(ctx, "wait", wanted, ackTimeout.Milliseconds())
	pipe := node.Pipeline()
	_ = pipe.BatchProcess(ctx, reply, acks) // only queues them
	_, err := pipe.Exec(ctx)
	switch {
	case err != nil && reply.Val() == "":
		return "", r.classify(err)
	case err != nil:
		err = fmt.Errorf("%w: %w", errUnacknowledged, err)
	case acks.Val() < int64(wanted):
		err = fmt.Errorf("%w: %d of %d", errUnacknowledged, acks.Val(), wanted)
	default:
		return reply.Val(), nil
	}
	return "", &failure{kind: unacknowledged, cause: err}
}
