package primary

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/redisenv"
)

// epochLength is how much of master_replid makes an epoch: 64 random bits.
const epochLength = 16

// EpochIn returns the epoch that a node's INFO shows, or "".
func EpochIn(info map[string]string) string { return epochOf(info["master_replid"]) }

func epochOf(replid string) string { return replid[:min(len(replid), epochLength)] }

// observation is what one look at a node shows.
type observation struct {
	// isHidden says that it has no INFO to show, as with a test double. Nothing else is then set.
	isHidden  bool
	isReplica bool
	epoch     string
	// run changes only at a restart.
	run string
	// wasPromoted says that it began its epoch as a replica, or from a snapshot.
	wasPromoted   bool
	uptime        time.Duration
	clock         time.Time
	replicas      []redisenv.Replica
	hidesReplicas bool
	record        record
}

func observe(ctx context.Context, node *redis.Client, key string) (observation, error) {
	// Or go-redis would go on to the next silent connection, and wait as long again.
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	pipe := node.Pipeline()
	server := pipe.Info(ctx, "server")
	replication := pipe.Info(ctx, "replication")
	clock := pipe.Time(ctx)
	stored := pipe.HGetAll(ctx, key)
	_, err := pipe.Exec(ctx)
	if redisenv.LacksCommand(replication.Err()) {
		return observation{isHidden: true}, nil
	}
	if err != nil {
		return observation{}, err
	}
	info := redisenv.ParseInfo(server.Val() + replication.Val())
	uptime, _ := strconv.Atoi(info["uptime_in_seconds"]) // what is hidden counts as just started
	o := observation{
		isReplica:     info["role"] == "slave",
		epoch:         EpochIn(info),
		run:           info["run_id"],
		wasPromoted:   strings.Trim(info["master_replid2"], "0") != "",
		uptime:        time.Duration(uptime) * time.Second,
		clock:         clock.Val(),
		replicas:      redisenv.ReplicasIn(info),
		hidesReplicas: info["connected_slaves"] == "",
	}
	return o, stored.Scan(&o.record)
}

// continues reports whether the node has been the primary without a break since it wrote a record. Redis also
// takes a new master_replid for its first replica or `redis-cli --rdb`, but it then has no master_replid2.
func (o observation) continues(r record) bool {
	return r.Epoch == o.epoch || o.run != "" && r.Run == o.run && !o.wasPromoted
}

func (o observation) keepsUp(id string) bool {
	return slices.ContainsFunc(o.replicas, func(r redisenv.Replica) bool { return r.ID == id && r.KeepsUp })
}
