package telemetry

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
)

const (
	stateKey attribute.Key = "firstcome.state"

	// depthTimeout keeps a stalled Redis from holding up the program's other metrics.
	depthTimeout = 2 * time.Second
)

// Depth is how many of a queue's tickets are in each state that needs a worker or an operator.
type Depth struct {
	Sequence, Queue                          string
	Ready, Delayed, Blocked, Claimed, Failed int64
}

type watcher struct{ read func(context.Context) []Depth }

// All watchers share one callback. The SDK runs callbacks one after another, under a lock that adding or removing
// one needs. With one each, a stalled Redis would cost a timeout for each, and hold up the start and end of Work.
var (
	watchersMu sync.Mutex
	watchers   = map[*watcher]struct{}{}

	_, _ = meter.Int64ObservableGauge("firstcome.queue.depth", metric.WithUnit("{ticket}"),
		metric.WithDescription("Unfinished and failed tickets in a queue, across all processes."),
		metric.WithInt64Callback(observeDepths))
)

// WatchDepths calls read whenever metrics are collected, until stop is called. With no provider that is never.
// stop does not wait for a read that has begun.
func WatchDepths(read func(context.Context) []Depth) (stop func()) {
	w := &watcher{read}
	watchersMu.Lock()
	defer watchersMu.Unlock()
	watchers[w] = struct{}{}
	return func() {
		watchersMu.Lock()
		defer watchersMu.Unlock()
		delete(watchers, w)
	}
}

func observeDepths(ctx context.Context, observer metric.Int64Observer) error {
	ctx, cancel := context.WithTimeout(Mute(ctx), depthTimeout)
	defer cancel()
	var reading sync.WaitGroup
	watchersMu.Lock()
	for w := range watchers {
		reading.Go(func() {
			for _, depth := range w.read(ctx) {
				depth.report(observer)
			}
		})
	}
	watchersMu.Unlock()
	reading.Wait()
	return nil
}

func (d Depth) report(observer metric.Int64Observer) {
	observe := func(state string, tickets int64) {
		about := metric.WithAttributes(sequenceKey.String(d.Sequence), queueKey.String(d.Queue), stateKey.String(state))
		observer.Observe(tickets, about)
	}
	observe("ready", d.Ready)
	observe("delayed", d.Delayed)
	observe("blocked", d.Blocked)
	observe("claimed", d.Claimed)
	observe("failed", d.Failed)
}
