package primary

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/lua"
)

var errRecordChanged = errors.New("the primary changed while it was being looked at")

// record is what the processes share about a primary. Its replicas have it too, so the next primary inherits it.
type record struct {
	// Version changes with each write. It is empty if there is no record.
	Version string `redis:"version"`
	// Birth changes only when the record is made anew, as after a flush.
	Birth string `redis:"birth"`
	// Address is that of a Cluster's node, which shows that a record has come from another shard with its slot.
	Address string `redis:"address"`
	Epoch   string `redis:"epoch"`
	Run     string `redis:"run"`
	// GraceUntil is in ms, by Redis's clock.
	GraceUntil int64 `redis:"grace_until"`
	// Acks is how many replicas coupons and tickets wait for, and LockAcks how many locks do.
	Acks     int `redis:"acks"`
	LockAcks int `redis:"lock_acks"`
	// Counted has the ids of the replicas that make up Acks, with spaces between. It has fewer
	// while some are unknown, as after a failover. Those that acknowledge next then take their places.
	Counted string `redis:"counted"`

	// SuccessorFoundAt is when a missing replica was found to have been promoted, in ms by Redis's clock, or 0.
	SuccessorFoundAt int64 `redis:"successor_found_at"`
	// These two are kept until no replica is missing, as one may have been promoted while the node was down.
	EpochBeforeRestart   string `redis:"epoch_before_restart"`
	CountedBeforeRestart string `redis:"counted_before_restart"`
}

func (r record) counted() []string { return strings.Fields(r.Counted) }

func addressOf(replicaID string) string {
	address, _, _ := strings.Cut(replicaID, "#")
	return address
}

// counting returns the record with some more replicas counted.
func (r record) counting(ids []string) record {
	counted := slices.Compact(slices.Sorted(slices.Values(append(r.counted(), ids...))))
	r.Counted = strings.Join(counted, " ")
	r.Acks = max(r.Acks, len(counted))
	return r
}

// keeping returns the record with only some of its replicas still counted. The count itself stays.
func (r record) keeping(keep func(id string) bool) record {
	r.Counted = strings.Join(slices.DeleteFunc(r.counted(), func(id string) bool { return !keep(id) }), " ")
	return r
}

// inEpoch returns the record as it should be in the observed epoch.
// remembered is the one that this process last saw, which stands in for one that is missing.
func (o observation) inEpoch(stored, remembered record) record {
	r := stored
	if r.Birth == "" {
		r = remembered
		r.Version = stored.Version
		r.Birth = rand.Text()
	}
	switch {
	case r.Birth != stored.Birth && remembered.Birth == "":
		r.GraceUntil = o.firstGraceEnd().UnixMilli()
	case !o.continues(r):
		r.GraceUntil = o.clock.Add(Grace).UnixMilli()
		if o.wasPromoted {
			r = r.withoutSuccessor()
		} else if r.EpochBeforeRestart == "" {
			r.EpochBeforeRestart = r.Epoch
			r.CountedBeforeRestart = r.Counted
		}
		r.Counted = "" // one of them may be this node
	}
	r.Epoch = o.epoch
	r.Run = o.run
	return r
}

// firstGraceEnd is for a Redis with no record. A new one cannot be told from one that has come back with nothing.
func (o observation) firstGraceEnd() time.Time {
	if o.wasPromoted {
		return o.clock.Add(Grace)
	}
	// Redis counts the ticks of the clock's seconds, so it may be almost a second younger than it says.
	return o.clock.Add(Grace - max(o.uptime-time.Second, 0))
}

// store writes a record in place of the version that it has, and returns it with its new version.
func store(ctx context.Context, node *redis.Client, key string, r record) (record, error) {
	read := r.Version
	r.Version = rand.Text()
	stored, err := node.Eval(ctx, lua.StorePrimary, []string{key}, r.Epoch, read,
		"version", r.Version, "birth", r.Birth, "address", r.Address, "epoch", r.Epoch, "run", r.Run,
		"grace_until", r.GraceUntil, "acks", r.Acks, "lock_acks", r.LockAcks, "counted", r.Counted,
		"successor_found_at", r.SuccessorFoundAt,
		"epoch_before_restart", r.EpochBeforeRestart, "counted_before_restart", r.CountedBeforeRestart).Bool()
	if err == nil && !stored {
		err = errRecordChanged
	}
	return r, err
}

// SkipGrace notes that a lone Redis has no other process to wait for. It is for whoever has just started that Redis.
func SkipGrace(ctx context.Context, node *redis.Client, prefix string) error {
	_, key, _ := redisenv.RecordAt(ctx, node, "", prefix) // fails only on a Cluster
	o, err := observe(ctx, node, key)
	if err != nil || o.isHidden {
		return err
	}
	r := o.inEpoch(o.record, record{})
	r.GraceUntil = 0
	_, err = store(ctx, node, key, r)
	return err
}
