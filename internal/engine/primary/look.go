package primary

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/redisenv"
)

const (
	// judgeInterval is how often a fit primary's settings are read again.
	judgeInterval = 10 * time.Second
	// maxLooks bounds the tries of a look that other processes' writes of the record keep overtaking.
	maxLooks = 4
	// maxEarlier bounds [Status.earlier]. A position from before them is only checked once more.
	maxEarlier = 16
)

// look brings the status up to date. The caller has the turn.
func (w *Watcher) look(ctx context.Context) (err error) {
	for range maxLooks {
		err = w.lookOnce(ctx)
		if !errors.Is(err, errRecordChanged) {
			break
		}
	}
	if err == nil {
		return nil
	}
	if cluster, isCluster := w.all.config.Client.(*redis.ClusterClient); isCluster {
		cluster.ReloadState(ctx)
	}
	// Calls that are being held must find out for themselves where the primary is now.
	// Otherwise the status stays, as each batch checks its epoch and its acks.
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.latest.isShort() || w.latest.IsInGrace() || w.latest.Unfit(true) != nil {
		w.replace(nil)
	}
	return err
}

func (w *Watcher) lookOnce(ctx context.Context) error {
	began := time.Now()
	node, key, err := w.locate(ctx)
	if err != nil {
		return err
	}
	o, err := observe(ctx, node, key)
	if err != nil {
		// Nothing else would rid an idle process of its dead connections, and each would use up most of a grace.
		w.all.config.Reconnect(key, err)
		return err
	}
	observedAt := time.Now()
	w.answeredAt.Store(&observedAt)
	last := w.lastKnown()
	next := last
	next.Epoch = o.epoch
	next.earlier = earlierEpochs(o, last)
	next.isHidden = o.isHidden
	isNew := w.judgedAt.IsZero() || o.epoch != last.Epoch
	if isNew || last.Unfit(true) != nil || time.Since(w.judgedAt) > judgeInterval {
		if next.fitness, err = redisenv.Judge(ctx, w.all.config.Client, node, next.needs); err != nil {
			return err
		}
		w.judgedAt = began
	}
	acking := next.needs.MinAcks // each write finds out for itself
	if !o.isHidden {
		next.record = w.recordFor(ctx, o, last.record)
		w.prolongGrace(&next.record, o.clock)
		if acking, err = next.countAcks(ctx, node, key, o); err != nil {
			return err
		}
		if acking >= next.record.Acks {
			next.record = next.record.withoutSuccessor()
		}
		// On a replica the write fails, and that makes go-redis drop the connection and seek the primary.
		if next.record != o.record || o.isReplica {
			if next.record, err = store(ctx, node, key, next.record); err != nil {
				return err
			}
		}
	}
	next.graceUntil = graceEnd(o, next.record, last, observedAt)
	w.publish(next, acking, began)
	w.report(o, last, next)
	return nil
}

// earlierEpochs keeps a flush that follows `redis-cli --rdb` from being taken for a restart with nothing.
func earlierEpochs(o observation, last Status) []string {
	switch {
	case o.epoch == last.Epoch:
		return last.earlier
	case last.Epoch == "" || !o.continues(last.record):
		return nil
	}
	kept := last.earlier[:min(len(last.earlier), maxEarlier-1)]
	return slices.Concat([]string{last.Epoch}, kept)
}

func (w *Watcher) recordFor(ctx context.Context, o observation, remembered record) record {
	stored := o.record
	cluster, isCluster := w.all.config.Client.(*redis.ClusterClient)
	if !isCluster {
		return o.inEpoch(stored, remembered)
	}
	// After a failover the record's node owns no slot. If it does, the record's slot has moved here.
	if stored.Birth != "" && stored.Epoch != o.epoch && stored.Address != w.address {
		owner, _, _ := redisenv.RecordAt(ctx, cluster, stored.Address, w.all.config.Needs.Prefix)
		if owner != nil {
			stored = record{Version: stored.Version}
		}
	}
	r := o.inEpoch(stored, remembered)
	if r != stored {
		r.Address = w.address
	}
	return r
}

// graceEnd converts the record's grace to this process's clock, once, so that a step of Redis's cannot prolong it.
func graceEnd(o observation, r record, last Status, observedAt time.Time) time.Time {
	end := last.graceUntil
	if r.GraceUntil != last.record.GraceUntil {
		end = observedAt.Add(min(time.UnixMilli(r.GraceUntil).Sub(o.clock), Grace))
	}
	if time.Now().Before(end) {
		return end
	}
	return time.Time{}
}

func (w *Watcher) publish(next Status, acking int, began time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// A write may have missed its acks during the look. If the look has missed that, the next write finds it again.
	next.acking = w.latest.acking
	next.fellAt = w.latest.fellAt
	if next.Epoch != w.latest.Epoch || !w.latest.isShort() {
		next.fellAt = began
	}
	next.noteAcking(acking, began)
	w.replace(&next)
}

// report tells the rest of the process, and the log, what a look has found to have changed.
func (w *Watcher) report(o observation, last, next Status) {
	config := w.all.config
	isFirst := last.record.Birth == ""
	switch {
	case isFirst && next.IsInGrace():
		config.OnChange() // a Cluster's node may have taken over from one that this process has used
	case isFirst:
	case !o.continues(last.record):
		config.Log.Warn("Redis has restarted or failed over", "redis", redisenv.Name(w.address))
		config.OnChange()
	case next.record.Birth != last.record.Birth:
		config.OnFlush()
	}
	if unfit := next.Unfit(true); unfit != nil && !isFirst && last.Unfit(true) == nil {
		config.Log.Error(unfit.Message)
	}
	if !isFirst && next.Acks(true) != last.Acks(true) {
		config.Log.Info("the number of replicas that writes wait for has changed",
			"redis", redisenv.Name(w.address), "replicas", next.Acks(true))
	}
	if next.record.Acks > 0 {
		w.all.sentinels.discoverSoon(config)
	}
}
