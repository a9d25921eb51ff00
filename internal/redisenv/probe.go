package redisenv

import (
	"cmp"
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/lua"
)

const (
	// probeTimeout bounds a probe, and probeAckTimeout its wait for replicas. Both are as for any other write.
	probeTimeout    = 2 * time.Second
	probeAckTimeout = time.Second
)

// trial is what came of trying a write on one primary.
type trial struct {
	writeErr, waitErr error
	wanted, acks      int
	// info is the INFO replication that followed the wait.
	info string
}

// Ready makes a write on every primary, and waits for its replicas as a store would.
func Ready(ctx context.Context, client redis.UniversalClient, needs Needs) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	err := EachPrimary(ctx, client, func(ctx context.Context, primary *redis.Client) error {
		wanted, _ := StoredAcks(ctx, client, primary, needs) // if this fails, so does the write
		return tryOn(ctx, client, primary, needs.Prefix, wanted).failure()
	})
	if err != nil && fault.From(err).Code != fault.Unavailable.Code {
		return fault.Wrap(fault.Unavailable, err)
	}
	return err
}

func (t trial) failure() error {
	switch {
	case IsRefusal(t.writeErr):
		return fault.Wrap(fault.New(fault.Unavailable, "Redis refuses writes"), t.writeErr)
	case t.writeErr != nil:
		return fault.Wrap(fault.New(fault.Unavailable, "Redis does not answer"), t.writeErr)
	case t.acks < t.wanted:
		return fault.Wrap(fault.New(fault.Unavailable, "too few of Redis's replicas acknowledge writes"), t.waitErr)
	}
	return nil
}

// TryAcks tries a write beside a primary's record, and returns the ids of the replicas that acknowledge it.
func TryAcks(ctx context.Context, primary *redis.Client, recordKey string, wanted int) ([]string, error) {
	t := tryWrite(ctx, primary, recordKey, wanted)
	return Ackers(t.acks, t.info), cmp.Or(t.writeErr, t.waitErr)
}

func tryOn(ctx context.Context, client redis.UniversalClient, primary *redis.Client, prefix string, wanted int) trial {
	t := tryWrite(ctx, primary, recordKey(ctx, client, primary, prefix), wanted)
	if cluster, isCluster := client.(*redis.ClusterClient); isCluster && t.writeErr != nil {
		cluster.ReloadState(ctx)
	}
	return t
}

// tryWrite goes to the primary directly, as WAIT must share a connection with the write.
func tryWrite(ctx context.Context, primary *redis.Client, recordKey string, wanted int) trial {
	pipe := primary.WithTimeout(probeTimeout).Pipeline()
	write := pipe.Eval(ctx, lua.Probe, []string{recordKey + ":trial"})
	wait := redis.NewIntCmd(ctx, "wait", wanted, probeAckTimeout.Milliseconds())
	info := redis.NewStringCmd(ctx, "info", "replication")
	if wanted > 0 {
		_ = pipe.BatchProcess(ctx, wait, info) // only queues them
	}
	_, err := pipe.Exec(ctx)
	t := trial{writeErr: write.Err(), waitErr: wait.Err(), wanted: wanted, acks: int(wait.Val()), info: info.Val()}
	if t.writeErr == nil && write.Val() == nil {
		t.writeErr = err // no connection was made, so the commands have no errors of their own
	}
	return t
}
