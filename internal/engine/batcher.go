package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// maxQueued bounds the arrivals that wait for a batch in one scope.
	maxQueued = maxWaiters
	// batchWindow is how long after sending a batch may still run. The script
	// remembers a batch for twice as long.
	batchWindow = 30 * time.Second
	// manyCalls is the size from which a batch is answered while the next one is sent.
	manyCalls = 16
	// idleCheck is how often a batcher looks whether it has been used. One that has not, ends.
	idleCheck = time.Second
)

// batcher sends the steps of one scope. It has one batch with Redis at a time,
// which keeps steps in order. Whatever arrives meanwhile forms the next batch.
type batcher struct {
	scope Scope
	keys  []string
	ready chan struct{}
	// skew is Redis's clock minus ours, in ms. It belongs to whoever has set busy.
	skew int64

	// Guarded by Engine.mu.
	queue  queue
	busy   bool // a batch is with Redis
	used   bool // since the last idle check
	down   bool // the latest attempts brought no reply
	listed bool // it is among those that the agenda is about to be told of
}

// enqueue queues a call. If the caller may send for itself and the batcher is idle, it instead
// returns the batcher for the caller to borrow, which saves two goroutine switches.
func (s Scope) enqueue(c *call, maySend bool) (borrowed *batcher, _ error) {
	e := s.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stopped {
		return nil, ErrClosed
	}
	b := e.batchers[s]
	if b == nil {
		b = &batcher{scope: s, keys: s.keys(), skew: e.skew.Load(), ready: make(chan struct{}, 1)}
		e.batchers[s] = b
		e.workers.Go(b.run)
	}
	if c.lane == arrivals && len(b.queue[arrivals]) >= maxQueued {
		return nil, fault.New(fault.Overloaded, "%d calls are already waiting for Redis", maxQueued)
	}
	b.used = true
	if !b.listed && s.sender == callSender {
		b.listed = true
		e.listForAgenda(s)
	}
	if b.down {
		c.noteDelay()
	}
	idle := !b.busy && b.queue.length() == 0
	if idle && maySend {
		b.busy = true
		return b, nil
	}
	b.queue.add(c)
	if idle {
		b.nudge()
	}
	return nil, nil
}

// sendAlone runs one call on a borrowed batcher, and gives the batcher back.
func (b *batcher) sendAlone(c *call) {
	defer b.giveBack()
	b.send([]*call{c})
}

func (b *batcher) giveBack() {
	e := b.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	b.busy = false
	// A nudge that came while the batcher was borrowed found it busy, and was dropped.
	if b.queue.length() > 0 || e.stopped {
		b.nudge()
	}
}

func (b *batcher) nudge() {
	select {
	case b.ready <- struct{}{}:
	default:
	}
}

func (b *batcher) run() {
	ticker := time.NewTicker(idleCheck)
	defer ticker.Stop()
	for checkIdle := false; ; {
		for batch := b.takeBatch(false); len(batch) > 0; batch = b.takeBatch(true) {
			b.send(batch)
		}
		if b.retire(checkIdle) {
			return
		}
		select {
		case <-b.ready:
			checkIdle = false
		case <-ticker.C:
			checkIdle = true
		}
	}
}

// takeBatch takes the next batch, and marks the batcher busy if there is one.
// It takes none while a caller has borrowed the batcher.
func (b *batcher) takeBatch(alreadyOurs bool) []*call {
	e := b.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if b.busy && !alreadyOurs {
		return nil
	}
	batch := b.queue.takeBatch()
	b.busy = len(batch) > 0
	return batch
}

// retire removes a batcher that has nothing to do, if it has gone unused or the engine has stopped.
// It looks under the lock that enqueue takes, so no call can be queued on a batcher that has ended.
func (b *batcher) retire(checkIdle bool) bool {
	e := b.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if b.busy || b.queue.length() > 0 {
		return false // a nudge has been sent, or giveBack will send one
	}
	unused := checkIdle && !b.used
	if checkIdle {
		b.used = false
	}
	if !unused && !e.stopped {
		return false
	}
	delete(e.batchers, b.scope)
	return true
}

// send runs a batch and answers its calls. A script stops once its reply is large, and the rest then go again.
func (b *batcher) send(batch []*call) {
	e := b.scope.engine
	for len(batch) > 0 {
		if observe := e.observer.Load(); observe != nil && b.scope.sender == callSender {
			(*observe)(len(batch))
		}
		r, sent := b.newRequest(batch), time.Now()
		text, failed := b.execute(r)
		if failed != nil {
			text, failed = b.resendThroughOutage(r, batch, failed)
		}
		if failed != nil {
			b.fail(r, batch, failed)
			return
		}
		b.noteUp()
		ran := batch[:min(strings.Count(text, codec.StepSeparator)+1, len(batch))]
		batch = slices.DeleteFunc(batch[len(ran):], func(c *call) bool { return c == nil })
		if len(ran) < manyCalls {
			b.answer(ran, text, sent)
		} else {
			// Waking a crowd takes long enough that Redis would idle meanwhile.
			e.workers.Go(func() { b.answer(ran, text, sent) })
		}
	}
}

// answer passes over the calls that are nil, having been answered during an outage.
func (b *batcher) answer(batch []*call, text string, sent time.Time) {
	for _, c := range batch {
		var own string
		own, text, _ = strings.Cut(text, codec.StepSeparator)
		if c != nil {
			c.answer(result{text: own, sent: sent, err: b.scope.program.write.stepError(own)})
		}
	}
}

func (b *batcher) newRequest(batch []*call) *request {
	e := b.scope.engine
	size := 0
	for _, c := range batch {
		size += len(c.step.Args) + 1
	}
	r := newRequest(e, &b.scope.program.write, b.keys, size)
	// Heartbeats and ticks report no outcome to anyone, and must go on while replicas are away.
	r.acknowledged = e.options.Replicas > 0 && b.scope.sender == callSender
	r.addBatch(batch)
	return r
}

func (b *batcher) execute(r *request) (string, *failure) {
	text, failed := b.sendNumbered(r)
	// A batch that is late on its only delivery shows that a clock has moved. It has not
	// run, so it can go again under a new number. One that may have run must keep its number.
	if failed != nil && failed.kind == late && !r.mayHaveRun {
		return b.sendNumbered(r)
	}
	return text, failed
}

func (b *batcher) sendNumbered(r *request) (string, *failure) {
	number := b.scope.engine.batches.Add(1)
	r.expires = time.Now().Add(batchWindow)
	notAfter := r.expires.UnixMilli() + b.skew
	text, failed := r.send(context.Background(), codec.Int(number), codec.Int(notAfter))
	if failed != nil && failed.kind == late {
		b.skew = codec.ParseInt(failed.detail) - time.Now().UnixMilli()
		b.scope.engine.skew.Store(b.skew)
	}
	return text, failed
}
