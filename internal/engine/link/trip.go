package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/codec"
)

const (
	// AttemptTimeout bounds one round trip, whatever the client's own settings.
	AttemptTimeout = 2 * time.Second
	// ackTimeout bounds the wait for replicas, and turnTimeout the wait for an earlier
	// batch. Together they are well inside AttemptTimeout.
	ackTimeout  = time.Second
	turnTimeout = 250 * time.Millisecond
)

var errUnacknowledged = errors.New("too few replicas acknowledged in time")

// Trip is how some batches of one scope go to Redis: in order, on one connection, in one round trip.
type Trip struct {
	Link  *Link
	Scope Scope
	// Keys is from [Link.Keys]. For chained batches, the chain's stream is added at its end.
	Keys []string
	// Acknowledged asks for a wait for replicas.
	Acknowledged bool
	// KeepsPosition has the process remember how far the scope had come. The batches must be acknowledged, and be
	// of the one series that hands things out: its replies come in order, also across a failover.
	KeepsPosition bool
	// InGrace lets the batches go during a grace. They then settle nothing that is due, and serve no waiter.
	InGrace bool
	// WithoutAcks lets them go while too few replicas acknowledge.
	WithoutAcks bool
	// After, unless 0, is the number of a batch on another connection. Redis holds this connection back until
	// the chain's stream shows that it has run. That only saves resending: the script checks the order itself.
	After int64
}

// BeginWrite makes b an empty batch for the writing script, with room for size arguments.
func (t Trip) BeginWrite(b *Batch, size int) {
	b.begin(t.Link, t.Scope.Program.write(), t.Keys, size)
}

// NewRead returns the batch that has the reading script run a step.
func (t Trip) NewRead(step *codec.Step) *Batch {
	b := &Batch{notAfter: "0"}
	b.begin(t.Link, t.Scope.Program.read(), t.Keys, len(step.Args)+1)
	b.number.text = "read"
	b.Add(step)
	return b
}

// singleShot keeps go-redis from resending on its own, where we could not see it.
type singleShot struct{ *redis.StringCmd }

func (singleShot) NoRetry() bool { return true }

// Attempt sends batches once, and leaves a reply or a failure in each.
func (t Trip) Attempt(ctx context.Context, batches []*Batch) {
	ctx, cancel := context.WithTimeout(ctx, AttemptTimeout)
	defer cancel()
	node, err := t.Link.Primary(ctx, t.Keys[0])
	if err != nil {
		failAll(batches, t.Link.classify(err, nil))
		return
	}
	plan, failure := t.plan(ctx, node, batches)
	if failure != nil {
		failAll(batches, failure)
		return
	}
	replies := make([]singleShot, len(batches))
	for i, b := range batches {
		b.number.written = false
		replies[i] = singleShot{redis.NewStringCmd(ctx, b.args...)}
	}
	start := time.Now()
	unreplicated, err := t.exchange(ctx, node, plan, replies)
	for i, b := range batches {
		t.receive(b, replies[i], unreplicated, err)
		switch {
		case b.Failure == nil:
		case b.Failure.kind == earlierFormat:
			b.Failure.Pause = t.Link.migrationOf(t.Scope, start)
		case b.Failure.kind == epochChanged:
			plan.watcher.NoteChanged(b.epoch)
		case b.Failure.kind.mayHaveRun():
			b.MayHaveRun = true
		}
	}
}

func failAll(batches []*Batch, failure *Failure) {
	for _, b := range batches {
		b.Failure = failure
	}
}

var errNoReply = errors.New("the reply was empty")

// receive leaves a reply or a failure in a batch that has been sent. It takes the results of [Trip.exchange].
func (t Trip) receive(b *Batch, reply singleShot, unreplicated, err error) {
	// No script replies with nothing, and a connection can fail after some replies have come.
	switch {
	case reply.Val() == "":
		b.Failure = t.Link.classify(cmp.Or(reply.Err(), err, errNoReply), b.sentScript())
		return
	case unreplicated != nil:
		b.Failure = &Failure{kind: unacknowledged, cause: unreplicated}
		return
	}
	b.Failure = nil
	b.reply = reply.Val()
	if b.serial == 0 {
		return
	}
	replies, position, found := cutPosition(b.reply)
	b.reply = replies
	onStopped := t.Link.options.OnStopped
	if found && t.Link.positions.note(t.Scope, b.serial, position, t.KeepsPosition) && onStopped != nil {
		onStopped(t.Scope.Program.kind, t.Scope.Name)
	}
}

// exchange returns why the replies cannot be relied on to survive a failover, if they must; and the first error.
func (t Trip) exchange(ctx context.Context, to *redis.Client, p plan, replies []singleShot) (unreplicated, err error) {
	ctx, node := t.Link.route(ctx, to)
	start := time.Now()
	if len(replies) == 1 && p.acks == 0 && t.After == 0 {
		err := node.Process(ctx, replies[0])
		if err == nil {
			t.Link.NoteRoundTrip(time.Since(start))
		}
		return nil, err
	}

	// Each Process only queues its command.
	pipe := node.Pipeline()
	if t.After != 0 {
		limit := turnTimeout.Milliseconds()
		stream, entry := t.Keys[len(t.Keys)-1], codec.Int(t.After)+"-0"
		_ = pipe.Process(ctx, redis.NewCmd(ctx, "xread", "count", 1, "block", limit, "streams", stream, entry))
	}
	for _, reply := range replies {
		_ = pipe.Process(ctx, reply)
	}
	if p.acks == 0 {
		_, err = pipe.Exec(ctx)
		return nil, err
	}
	// WAIT counts the writes of its own connection, and so all that came before them.
	acks := redis.NewIntCmd(ctx, "wait", p.acks, ackTimeout.Milliseconds())
	info := redis.NewStringCmd(ctx, "info", "replication")
	_ = pipe.BatchProcess(ctx, acks, info)
	_, err = pipe.Exec(ctx)
	counted := p.status.CountedAmong(int(acks.Val()), info.Val())
	if counted >= p.acks {
		return nil, err
	}
	if failure := cmp.Or(acks.Err(), info.Err()); failure != nil {
		return fmt.Errorf("%w: %w", errUnacknowledged, failure), err
	}
	p.watcher.NoteAcks(counted, start)
	return fmt.Errorf("%w: %d of %d", errUnacknowledged, counted, p.acks), err
}
