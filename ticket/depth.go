package ticket

import (
	"context"
	"slices"

	"github.com/firstcome-go/firstcome/internal/telemetry"
)

// MeasureQueues reports how deep the queues of some sequences are, as the OpenTelemetry gauge firstcome.queue.depth,
// until stop is called. With none named it reports the first 100. It reads Redis only when metrics are collected,
// and leaves out what it cannot read. [Issuer.Work] does this for its own sequence.
func (i *Issuer) MeasureQueues(sequences ...string) (stop func()) {
	ids := slices.Clone(sequences)
	return telemetry.WatchDepths(func(ctx context.Context) (depths []telemetry.Depth) {
		for _, s := range i.readable(ctx, ids) {
			for _, queue := range s.Queues {
				depths = append(depths, depthOf(s.ID, queue))
			}
		}
		return depths
	})
}

func (i *Issuer) readable(ctx context.Context, ids []string) (sequences []Sequence) {
	if len(ids) == 0 {
		page, _ := i.Sequences(ctx, SequenceQuery{})
		return page.Items
	}
	for _, id := range ids {
		if s, err := i.Sequence(ctx, id); err == nil {
			sequences = append(sequences, s)
		}
	}
	return sequences
}

func depthOf(sequence string, q Queue) telemetry.Depth {
	return telemetry.Depth{
		Sequence: sequence, Queue: q.Name,
		Ready: q.Counts.Waiting - q.Delayed - q.Blocked, Delayed: q.Delayed, Blocked: q.Blocked,
		Claimed: q.Counts.Claimed, Failed: q.Counts.Failed,
	}
}
