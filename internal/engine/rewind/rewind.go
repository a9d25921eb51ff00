// Package rewind looks for lost writes in the scopes that a process has written to, even if it is idle.
//
// A busy scope needs none of this: its next batch carries the process's position. But other processes' new work
// waits only for the grace, so every position is checked as soon as its primary has changed.
package rewind

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/firstcome-go/firstcome/internal/engine/batch"
	"github.com/firstcome-go/firstcome/internal/engine/link"
	"github.com/firstcome-go/firstcome/internal/engine/primary"
	"github.com/firstcome-go/firstcome/internal/engine/read"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
)

const (
	// roundInterval is the time between rounds that no change has called for. They find the scopes whose slots have
	// moved, and cost Redis nothing otherwise. retryInterval follows a round in which some check failed.
	roundInterval = 5 * time.Second
	retryInterval = 100 * time.Millisecond
	// checksAtOnce is enough for some 30,000 scopes within the grace.
	checksAtOnce = 16
)

type checker struct {
	link     *link.Link
	batchers *batch.Batchers
	reader   *read.Reader
}

// Watch checks the link's positions until it closes.
func Watch(l *link.Link, batchers *batch.Batchers, reader *read.Reader) {
	c := checker{l, batchers, reader}
	changed, flushed := l.NextChange(), l.NextFlush()
	l.Go(func() { c.run(changed, flushed) })
}

func (c checker) run(changed, flushed <-chan struct{}) {
	pause := roundInterval
	for {
		// Each signal is taken anew before its round, so that what happens during a round calls for another.
		select {
		case <-flushed:
			flushed = c.link.NextFlush()
			_ = c.each(true, c.forgetIfFlushed) // if Redis is away, the position may as well be kept
		case <-changed:
			changed = c.link.NextChange()
		case <-time.After(pause):
		case <-c.link.Closing().Done():
			return
		}
		pause = roundInterval
		if c.each(false, c.check) != nil {
			pause = retryInterval
		}
	}
}

// each visits the positions that have been found since their primary's last break, or else those that have not.
// It returns an error if it may have missed one.
func (c checker) each(found bool, visit func(context.Context, link.Position, string) error) (missed error) {
	ctx := c.link.Closing()
	var visits errgroup.Group
	visits.SetLimit(checksAtOnce)
	// A primary that does not answer is asked only once in a round.
	failed := map[*primary.Watcher]bool{}
	for _, p := range c.link.Positions() {
		watcher, err := c.link.WatcherOf(ctx, p.Scope)
		if err != nil || failed[watcher] {
			missed = cmp.Or(missed, err)
			continue
		}
		status, err := watcher.Status(ctx)
		if err != nil {
			failed[watcher] = true
			missed = err
			continue
		}
		if status.Epoch != "" && found == status.Continues(p.FoundIn) {
			visits.Go(func() error { return visit(ctx, p, status.Epoch) })
		}
	}
	return cmp.Or(visits.Wait(), missed)
}

func (c checker) isKept(ctx context.Context, p link.Position) (bool, error) {
	_, err := c.reader.Read(ctx, p.Scope, corescript.Kept{Epoch: p.Epoch, Point: p.Point}.Step())
	if errors.Is(err, fault.NotFound) {
		return false, nil
	}
	return err == nil, err
}

// check stops a scope that lacks its position. If the epoch changes meanwhile, the next round checks it again.
func (c checker) check(ctx context.Context, p link.Position, epoch string) error {
	isKept, err := c.isKept(ctx, p)
	if err == nil && !isKept {
		request := batch.Request{Step: corescript.Verify{}.Step(), Series: batch.Recovery}
		_, err = c.batchers.Do(ctx, p.Scope, &request).Reply()
	}
	if errors.Is(err, fault.Unsupported) || errors.Is(err, fault.Internal) {
		return nil // trying again at once would not help
	}
	if err != nil && !errors.Is(err, fault.Rewound) {
		return err
	}
	c.link.NoteChecked(p, epoch)
	return nil
}

// forgetIfFlushed drops a position that was there earlier in this epoch, and is not now.
// It would be taken for a loss after the next restart.
func (c checker) forgetIfFlushed(ctx context.Context, p link.Position, _ string) error {
	isKept, err := c.isKept(ctx, p)
	if err == nil && !isKept {
		c.link.ForgetPosition(p)
	}
	return err
}
