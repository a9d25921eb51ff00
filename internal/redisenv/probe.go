package redisenv

import (
	"context"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/lua"
)

const (
	// probeTimeout bounds a probe, and probeAckTimeout its wait for replicas. Both are as for any other write.
	probeTimeout    = 2 * time.Second
	probeAckTimeout = time.Second
	// maxProbeKeys is enough to find a primary that has one slot of the 16,384, all but once in a million times.
	maxProbeKeys = 250_000
)

// Needs is what a store asks of its Redis.
type Needs struct {
	Prefix string
	// Acks is how many replicas must have each write.
	Acks int
}

// trial is what came of trying a write on one primary.
type trial struct {
	writeErr, waitErr error
	acks              int
}

// Ready makes a write on every primary, and waits for its replicas as a store would.
func Ready(ctx context.Context, client redis.UniversalClient, needs Needs) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	err := EachPrimary(ctx, client, func(ctx context.Context, primary *redis.Client) error {
		return tryWrite(ctx, client, primary, needs).failure(needs)
	})
	if err != nil && fault.From(err).Code != fault.Unavailable.Code {
		return fault.Wrap(fault.Unavailable, err)
	}
	return err
}

func (t trial) failure(needs Needs) error {
	switch {
	case isRefusal(t.writeErr):
		return fault.Wrap(fault.New(fault.Unavailable, "Redis refuses writes"), t.writeErr)
	case t.writeErr != nil:
		return fault.Wrap(fault.New(fault.Unavailable, "Redis does not answer"), t.writeErr)
	case t.acks < needs.Acks:
		return fault.Wrap(fault.New(fault.Unavailable, "too few of Redis's replicas acknowledge writes"), t.waitErr)
	}
	return nil
}

// tryWrite goes to the primary directly, as WAIT must share a connection with the write.
func tryWrite(ctx context.Context, client redis.UniversalClient, primary *redis.Client, needs Needs) trial {
	pipe := primary.WithTimeout(probeTimeout).Pipeline()
	write := pipe.Eval(ctx, lua.Probe, []string{probeKey(ctx, client, primary, needs.Prefix)})
	wait := redis.NewIntCmd(ctx, "wait", needs.Acks, probeAckTimeout.Milliseconds())
	if needs.Acks > 0 {
		_ = pipe.Process(ctx, wait) // only queues it
	}
	_, err := pipe.Exec(ctx)
	t := trial{writeErr: write.Err(), waitErr: wait.Err(), acks: int(wait.Val())}
	if t.writeErr == nil && write.Val() == nil {
		t.writeErr = err // no connection was made, so the commands have no errors of their own
	}
	if cluster, isCluster := client.(*redis.ClusterClient); isCluster && err != nil {
		cluster.ReloadState(ctx)
	}
	return t
}

// probeKey returns a key that a primary owns.
func probeKey(ctx context.Context, client redis.UniversalClient, primary *redis.Client, prefix string) (key string) {
	cluster, isCluster := client.(*redis.ClusterClient)
	for n := range maxProbeKeys {
		key = prefix + ":{probe:" + strconv.Itoa(n) + "}"
		if !isCluster {
			break
		}
		if owner, err := cluster.MasterForKey(ctx, key); err != nil || owner == primary {
			break
		}
	}
	return key
}
