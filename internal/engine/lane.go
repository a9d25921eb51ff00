package engine

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// maxQueued bounds the steps that wait for a batch in one scope.
	maxQueued = 100_000
	// batchWindow is how long after sending a batch may still run. The script
	// remembers a batch for twice as long.
	batchWindow = 30 * time.Second
	// manyCalls is the size from which a batch is answered beside the next one.
	manyCalls = 16
	// laneLinger is how long an idle lane keeps its goroutine.
	laneLinger = time.Second
)

// lane is the batcher of one scope. It has one batch with Redis at a time,
// which keeps calls in order. Whatever arrives meanwhile forms the next batch,
// so a lone caller is sent at once and a crowd shares a script call.
type lane struct {
	scope Scope
	keys  []string
	skew  int64
	ready chan struct{}
	// Guarded by Engine.mu.
	queue []*call
	busy  bool // a batch is with Redis
	used  bool // since the last tick
}

type laneID struct {
	program *Program
	name    string
}

// enqueue queues a call. If the caller offers to, and the lane is idle, it
// instead returns the lane for the caller to use, which saves two goroutine switches.
func (s Scope) enqueue(c *call, offer bool) (lent *lane, _ error) {
	e := s.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stopped {
		return nil, ErrClosed
	}
	l := e.lanes[laneID{s.program, s.name}]
	if l == nil {
		l = &lane{scope: s, keys: s.keys(), skew: e.skew.Load(), ready: make(chan struct{}, 1)}
		e.lanes[laneID{s.program, s.name}] = l
		e.workers.Go(l.run)
	}
	if len(l.queue) >= maxQueued && !c.step.Urgent {
		return nil, fault.New(fault.Overloaded, "%d calls are already waiting for Redis", maxQueued)
	}
	if l.used = true; offer && !l.busy && len(l.queue) == 0 {
		l.busy = true
		return l, nil
	}
	if l.queue = append(l.queue, c); len(l.queue) == 1 && !l.busy {
		l.nudge()
	}
	return nil, nil
}

// sendAlone runs one call on a lane that enqueue has lent, and gives the lane back.
func (l *lane) sendAlone(c *call) {
	defer func() {
		e := l.scope.engine
		e.mu.Lock()
		defer e.mu.Unlock()
		if l.busy = false; len(l.queue) > 0 || e.stopped {
			l.nudge()
		}
	}()
	l.send([]*call{c})
}

func (l *lane) nudge() {
	select {
	case l.ready <- struct{}{}:
	default:
	}
}

func (l *lane) run() {
	linger := time.NewTicker(laneLinger)
	defer linger.Stop()
	var batch []*call
	for ticked, open := false, true; open; {
		batch, open = l.next(len(batch) > 0, ticked)
		if ticked = false; len(batch) > 0 {
			l.send(batch)
		} else if open {
			select {
			case <-l.ready:
			case <-linger.C:
				ticked = true
			}
		}
	}
}

// next takes the next batch. With nothing to take, it may retire the lane.
func (l *lane) next(owned, ticked bool) (batch []*call, open bool) {
	e := l.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if l.busy && !owned {
		return nil, true
	}
	retire := ticked && !l.used
	l.used = l.used && !ticked
	weight, used := 0, 0
	batch = make([]*call, 0, min(len(l.queue), codec.BatchWeight))
	for _, c := range l.queue {
		own := max(c.step.Weight, 1)
		if weight > 0 && weight+own > codec.BatchWeight {
			break
		}
		used++
		if c.take() {
			batch = append(batch, c)
			weight += own
		}
	}
	clear(l.queue[:used])
	if used == len(l.queue) {
		l.queue = l.queue[:0]
	} else {
		l.queue = l.queue[used:]
	}
	if l.busy = len(batch) > 0; !l.busy && (retire || e.stopped) {
		delete(e.lanes, laneID{l.scope.program, l.scope.name})
		return nil, false
	}
	return batch, true
}

func (l *lane) send(batch []*call) {
	if observe := l.scope.engine.observer.Load(); observe != nil {
		(*observe)(len(batch))
	}
	text, err := l.execute(batch)
	if err != nil {
		l.shed(err)
	} else if ran := strings.Count(text, codec.StepSeparator) + 1; ran < len(batch) {
		defer l.send(batch[ran:]) // the script stopped at its bound on a reply's size
		batch = batch[:ran]
	}
	if len(batch) < manyCalls {
		answer(batch, text, err)
		return
	}
	// Waking a crowd takes long enough that Redis would idle meanwhile.
	l.scope.engine.workers.Go(func() { answer(batch, text, err) })
}

func answer(batch []*call, text string, err error) {
	for _, c := range batch {
		var own string
		own, text, _ = strings.Cut(text, codec.StepSeparator)
		c.answer(own, err)
	}
}

func (l *lane) execute(batch []*call) (string, error) {
	e := l.scope.engine
	size := 0
	for _, c := range batch {
		size += len(c.step.Args) + 1
	}
	x := newExchange(e, l.scope.program.write, l.keys, size)
	x.acknowledged = e.options.Replicas > 0
	x.addAll(batch)
	for corrected := false; ; corrected = true {
		notAfter := time.Now().Add(batchWindow).UnixMilli() + l.skew
		text, err := x.run(context.Background(), strconv.FormatInt(e.batches.Add(1), 10), codec.Int(notAfter))
		if err == nil {
			return text, nil
		}
		// A batch that is late on its only delivery shows that a clock has
		// moved. It has not run, so it can go again under a new number.
		var now int64
		if _, scanErr := fmt.Sscanf(strings.TrimPrefix(err.Error(), "ERR "), "LATE %d", &now); scanErr == nil {
			l.skew = now - time.Now().UnixMilli()
			if !x.doubt && !corrected {
				continue
			}
		}
		return "", x.classify(err)
	}
}

// shed refuses what is queued behind a failed batch. Otherwise each batch
// would wait out its own timeout in turn, and the last caller all of them.
func (l *lane) shed(cause error) {
	refusal := fault.Wrap(fault.Unavailable, fault.From(cause).Unwrap())
	e := l.scope.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	var kept []*call
	for _, c := range l.queue {
		if c.step.Urgent && !e.stopped && len(kept) < maxQueued {
			kept = append(kept, c)
		} else if c.take() {
			c.answer("", refusal)
		}
	}
	l.queue = kept
}
