package batch

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// migrationCheck is how often a batcher that waits for a migration looks for the calls that can wait no longer.
const migrationCheck = 250 * time.Millisecond

// migration returns the one that a failed batch's calls can wait for unsent, or nil.
// A batch that may have run is instead resent as through an outage.
func (b *batch) migration() *link.Migration {
	if b.MayHaveRun {
		return nil
	}
	return b.Failure.Migration
}

// awaitMigration keeps the queue from leaving until a migration has ended. The calls wait in the queue and
// not in a batch, so one that gives up is known not to have run, and nothing is sent to Redis meanwhile.
func (b *batcher) awaitMigration(m *link.Migration) {
	ticker := time.NewTicker(migrationCheck)
	defer ticker.Stop()
	for !m.HasEnded() && !b.link.IsClosing() {
		b.holdQueued(m)
		select {
		case <-m.Done():
		case <-b.link.Closing().Done():
		case <-ticker.C:
		}
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	b.migration = nil
	b.down = false
	b.clockCorrected = false
	switch {
	case m.HasFailed():
		b.queue.refuseAll(m.Refusal())
	case b.link.IsClosing():
		b.queue.refuseAll(fault.StoreClosed)
	}
}

// holdQueued tells the queued calls of a migration, and ends those whose time is up.
func (b *batcher) holdQueued(m *link.Migration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.migration = m
	now := time.Now()
	b.queue.removeIf(func(c *call) bool {
		c.noteMigration(m, now)
		timedOut := c.outage == Fail && now.Sub(c.heldSince) >= link.MigrationWait
		if !timedOut && !c.hasExpired(now) && c.state.Load() == queued {
			return false
		}
		c.refuse(m.Refusal())
		return true
	})
}
