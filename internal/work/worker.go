package work

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/telemetry"
)

// worker takes one job at a time.
type worker struct {
	*loop
	// key is the idempotency key of a claim whose outcome is not known yet, or empty.
	key string
	// asked is when the latest claim was first asked for.
	asked time.Time
	// running is the job whose handler is running, or nil.
	running atomic.Pointer[held]
}

func (w *worker) work() {
	pauses := newPauses()
	for w.claiming.Err() == nil {
		job, err := w.claim()
		switch {
		case job != nil && w.claiming.Err() != nil:
			w.giveBack(job)
		case job != nil:
			if w.run(job) {
				pauses.Reset()
			} else {
				backoff.Sleep(w.claiming, pauses.Next()) // the next claim is likely to get the same ticket
			}
		case err == nil:
		case !isPassing(err):
			w.abort(err)
		case w.claiming.Err() == nil:
			w.report(err)
			backoff.Sleep(w.claiming, pauses.Next())
		}
	}
	w.settleDoubt()
}

// claim repeats a key until it has an answer. A call that failed may have
// been granted, and its ticket would be out of reach until the claim lapsed.
func (w *worker) claim() (Job, error) {
	if w.key == "" {
		w.asked = time.Now()
	}
	if w.key == "" && w.KeyEveryClaim {
		w.key = rand.Text()
	}
	// Under load there is a ticket at once. This call may have no key, so a shutdown waits for its reply.
	job, err := w.ask(w.hearing, 0)
	if job == nil && err == nil {
		if w.key == "" {
			w.key = rand.Text()
		}
		job, err = w.ask(w.claiming, claimWait)
	}
	if err == nil || !isPassing(err) {
		w.key = ""
	}
	if errors.Is(err, fault.LeaseLost) {
		return nil, nil // the key's claim has lapsed
	}
	return job, err
}

func (w *worker) ask(ctx context.Context, wait time.Duration) (Job, error) {
	if w.key != "" {
		ctx = withReceipt(ctx)
	}
	return w.queue.Claim(ctx, wait, w.key)
}

// settleDoubt releases the claim of a key that has had no answer. If there was none, it may take and release another.
func (w *worker) settleDoubt() {
	if w.key == "" {
		return
	}
	ctx, cancel := context.WithTimeout(w.hearing, lastCallTime)
	defer cancel()
	job, err := w.ask(ctx, 0)
	if job != nil {
		w.giveBack(job)
	} else if err != nil && isPassing(err) {
		w.report(err)
	}
}

func (w *worker) giveBack(job Job) {
	_ = w.end(telemetry.Mute(w.working), job, Ending{Verb: Release})
}
