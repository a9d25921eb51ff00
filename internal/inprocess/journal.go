//go:build unix

package inprocess

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/firstcome-go/firstcome/internal/aof"
)

// maxPendingBytes is how far the writes may run ahead of a slow disk before the next turn waits.
const maxPendingBytes = 16 << 20

// journal numbers the turns, stores their writes, and says which are on disk.
type journal struct {
	// Only run uses these.
	files *files
	log   *slog.Logger
	// minGrowth is the least growth that is worth a compaction, and room is the growth that is left until the next.
	minGrowth, room int64
	// compacted gets the outcome of the compaction in progress, and is nil when there is none.
	compacted chan error

	wake chan struct{}

	mu                   sync.Mutex
	changed              *sync.Cond
	begun, ended, synced uint64
	pending              []byte
	stopped              bool
}

func newJournal(files *files, minGrowth int64, log *slog.Logger) *journal {
	j := &journal{files: files, minGrowth: minGrowth, log: log, wake: make(chan struct{}, 1)}
	j.changed = sync.NewCond(&j.mu)
	return j
}

// begin starts a turn. The one before it must have ended.
func (j *journal) begin() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for len(j.pending) > maxPendingBytes && !j.stopped {
		j.changed.Wait()
	}
	j.begun++
}

// end takes all of a turn's writes at once, so that they are in one frame.
func (j *journal) end(written []byte) {
	j.mu.Lock()
	j.pending = append(j.pending, written...)
	j.ended = j.begun
	j.mu.Unlock()
	select {
	case j.wake <- struct{}{}:
	default:
	}
}

// latest returns the last turn whose effects anyone can have seen.
func (j *journal) latest() uint64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.begun
}

// await waits until a turn and those before it are on disk. It returns false if they never will be.
func (j *journal) await(turn uint64) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	for j.synced < turn && !j.stopped {
		j.changed.Wait()
	}
	return j.synced >= turn
}

// run stores the turns until the context ends or the disk fails.
func (j *journal) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	err := j.planCompaction()
	for err == nil && ctx.Err() == nil {
		err = j.step(ctx)
	}
	j.mu.Lock()
	j.stopped = true
	j.mu.Unlock()
	j.changed.Broadcast()
	cancel()
	if j.compacted != nil {
		<-j.compacted //nolint:errcheck // the next start removes what it leaves
	}
	return errors.Join(err, j.files.last.Close())
}

func (j *journal) step(ctx context.Context) error {
	if j.room <= 0 && j.compacted == nil {
		return j.startCompaction(ctx)
	}
	select {
	case <-j.wake:
		return j.store()
	case err := <-j.compacted:
		j.compacted = nil
		if ctx.Err() != nil {
			return nil
		}
		return j.finishCompaction(err)
	case <-ctx.Done():
		return nil
	}
}

// store syncs the turns that have ended.
func (j *journal) store() error {
	j.mu.Lock()
	commands := j.pending
	through := j.ended
	j.pending = nil
	j.mu.Unlock()
	if len(commands) > 0 {
		frame := aof.Frame(commands)
		if err := j.files.append(frame); err != nil {
			return err
		}
		j.room -= int64(len(frame))
	}
	j.mu.Lock()
	j.synced = through
	j.mu.Unlock()
	j.changed.Broadcast()
	return nil
}

// planCompaction lets the increments grow to the size of the base, so that compacting takes a fixed share of the work.
func (j *journal) planCompaction() error {
	base, baseErr := j.files.bytesOf(aof.Base)
	increments, err := j.files.bytesOf(aof.Increment)
	j.room = max(base, j.minGrowth) - increments
	return errors.Join(baseErr, err)
}

func (j *journal) startCompaction(ctx context.Context) error {
	if err := j.files.startIncrement(); err != nil {
		return err
	}
	sealed := j.files.sealed()
	compacted := make(chan error, 1)
	j.compacted = compacted
	go func() { compacted <- writeBase(ctx, j.files.dir, sealed) }()
	return nil
}

func (j *journal) finishCompaction(outcome error) error {
	if outcome != nil {
		// The listed files are still all of the data, so serving goes on for as long as they can grow.
		j.log.Error("cannot compact the journal, and will try again later", "error", outcome)
		j.room = j.minGrowth
		return nil
	}
	if err := j.files.adoptBase(); err != nil {
		return err
	}
	return j.planCompaction()
}
