package engine_test

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, redistest.DriverGoroutines...) }

const prefix = "test"

// fixture is an engine on a Redis of its own, behind a proxy that passes everything until told otherwise.
type fixture struct {
	t      *testing.T
	redis  *redistest.Server
	proxy  *redistest.Proxy
	engine *engine.Engine
	// tickets is a sequence whose next number is 1, and locks is an empty namespace.
	tickets, locks engine.Scope
}

// newFixture also makes the test parallel. Redis has both writing scripts already, so a batch is one script call.
func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	server := redistest.Start(t)
	setup := connect(t, server, engine.Options{})
	setup.do(setup.tickets, initStep())
	setup.do(setup.engine.Scope(lockProgram, "setup"), acquireStep(engine.Arrive, "setup", 0))
	require.NoError(t, setup.engine.Close())
	return connect(t, server, engine.Options{})
}

// connect starts another engine, as another process would.
func connect(t *testing.T, server *redistest.Server, options engine.Options) *fixture {
	t.Helper()
	proxy := redistest.NewProxy(t, server.Addr())
	options.Prefix = prefix
	options.OwnsClient = true
	e, err := engine.New(t.Context(), redis.NewClient(&redis.Options{Addr: proxy.Addr(), DialerRetries: 1}), options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	e.AssumeRoundTrip(0)
	return &fixture{
		t: t, redis: server, proxy: proxy, engine: e,
		tickets: e.Scope(ticketProgram, "sequence"), locks: e.Scope(lockProgram, "namespace"),
	}
}

func (f *fixture) do(s engine.Scope, step codec.Step) codec.Reply {
	f.t.Helper()
	reply, err := s.Do(f.t.Context(), step)
	require.NoError(f.t, err)
	return reply
}

// ticketCount asks Redis how many create steps have taken effect.
func (f *fixture) ticketCount() int {
	f.t.Helper()
	count, err := f.redis.Do("hlen", ticketsKey(f.tickets)).Int()
	require.NoError(f.t, err)
	return count
}

// pending is a call on a goroutine of its own.
type pending struct {
	t     *testing.T
	done  chan struct{}
	reply codec.Reply
	err   error
}

func (f *fixture) start(call func() (codec.Reply, error)) *pending {
	p := &pending{t: f.t, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		p.reply, p.err = call()
	}()
	return p
}

func (f *fixture) startStep(ctx context.Context, s engine.Scope, step codec.Step) *pending {
	return f.start(func() (codec.Reply, error) { return s.Do(ctx, step) })
}

// queue starts a step behind a batch that is held, and returns once it is last in the queue.
func (f *fixture) queue(ctx context.Context, s engine.Scope, step codec.Step) *pending {
	f.t.Helper()
	before := s.QueueLength()
	p := f.startStep(ctx, s, step)
	redistest.Eventually(f.t, "the step to be queued", func() bool { return s.QueueLength() > before || p.ended() })
	return p
}

func (p *pending) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

func (p *pending) wait() error {
	p.t.Helper()
	receive(p.t, "the call to end", p.done)
	return p.err
}

// number waits for a create step that must succeed.
func (p *pending) number() int {
	p.t.Helper()
	require.NoError(p.t, p.wait())
	return int(ticketNumber(p.reply))
}

func receive[T any](t *testing.T, what string, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(time.Minute):
		t.Fatalf("gave up waiting for %s", what)
	}
	return value
}

// barrier stops those who pass it until it is opened, or the test ends.
type barrier struct {
	t               *testing.T
	reached, opened chan struct{}
	reach, open     func()
}

func newBarrier(t *testing.T) *barrier {
	b := &barrier{t: t, reached: make(chan struct{}), opened: make(chan struct{})}
	b.reach = sync.OnceFunc(func() { close(b.reached) })
	b.open = sync.OnceFunc(func() { close(b.opened) })
	t.Cleanup(b.open)
	return b
}

func (b *barrier) pass() {
	b.reach()
	<-b.opened
}

func (b *barrier) awaitArrival() {
	b.t.Helper()
	receive(b.t, "a batch to be held", b.reached)
}

// heldBatch is a batch of one create step that has been formed but not sent, so later calls queue behind it.
// No timeout runs meanwhile.
type heldBatch struct {
	*barrier
	first *pending
	sizes journal[int] // of this batch and every later one
}

func (f *fixture) holdBatch(ctx context.Context) *heldBatch {
	f.t.Helper()
	held := &heldBatch{barrier: newBarrier(f.t)}
	f.engine.Observe(func(steps int) {
		held.sizes.add(steps)
		held.pass()
	})
	held.first = f.startStep(ctx, f.tickets, createStep())
	held.awaitArrival()
	return held
}

// journal is a list that goroutines share.
type journal[T any] struct {
	mu      sync.Mutex
	entries []T
}

// add returns the new entry's index.
func (j *journal[T]) add(entry T) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entry)
	return len(j.entries) - 1
}

func (j *journal[T]) all() []T {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.entries)
}

// command is a script call as the proxy sees it.
type command []string

// argv returns the script's arguments: the batch number, its time limit, the channel, its link, and then the steps.
func (c command) argv() []string {
	keys, _ := strconv.Atoi(c[2])
	return c[3+keys:]
}

func (c command) batchNumber() string { return c.argv()[0] }

// late returns the call as if it had been delayed past its time limit.
func (c command) late() command {
	late := slices.Clone(c)
	late.argv()[1] = "1"
	return late
}

// failWith returns a command that Redis answers with this error.
func failWith(message string) command { return command{"eval", "return {err = ARGV[1]}", "0", message} }

// intercept has the nth script call from now on, counting from 0, replaced. It records the calls as they were sent.
func (f *fixture) intercept(replace func(n int, sent command) command) *journal[command] {
	calls := &journal[command]{}
	f.proxy.Rewrite(func(sent []string) []string { return replace(calls.add(sent), sent) })
	return calls
}

// record notes the script calls from now on.
func (f *fixture) record() *journal[command] {
	return f.intercept(func(_ int, sent command) command { return sent })
}

// injectNext applies a fault to the next script call.
func (f *fixture) injectNext(fault redistest.Fault) {
	f.proxy.Inject(func([]byte) redistest.Fault {
		next := fault
		fault = redistest.Pass
		return next
	})
}

func urgent(step codec.Step) codec.Step {
	step.Urgent = true
	return step
}

func lockWaiter(secret string, maxWait time.Duration) engine.Waiter {
	return engine.Waiter{ID: secret, MaxWait: maxWait, Step: func(ask engine.Ask) codec.Step {
		return acquireStep(ask.Phase, secret, ask.Wait)
	}}
}

func (f *fixture) startAwait(ctx context.Context, w engine.Waiter) *pending {
	return f.start(func() (codec.Reply, error) {
		reply, _, err := f.locks.Await(ctx, w)
		return reply, err
	})
}

// tryLock takes the key if it is free once everything queued has run. It waits out a failed batch.
func (f *fixture) tryLock(secret string) error {
	_, err := f.locks.DoBy(f.t.Context(), time.Now().Add(time.Minute), acquireStep(engine.Arrive, secret, 0))
	return err
}
