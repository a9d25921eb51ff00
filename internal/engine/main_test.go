package engine_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/store"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, redistest.DriverGoroutines...) }

var (
	tickets = engine.Compile(lua.Ticket)
	locks   = engine.Compile(lua.Lock)
)

const sequenceStem = "firstcome:{ticket:s}:"

// rig is an engine on its own Redis, behind a proxy. Its scope is a sequence,
// because ticket numbers show in what order steps ran, and how often.
type rig struct {
	engine.Scope
	t     *testing.T
	redis *redistest.Server
	proxy *redistest.Proxy

	mu      sync.Mutex
	batches []int
	pause   chan func() // the next batch takes a function from here, if there is one, and runs it first
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{t: t, redis: redistest.Start(t), pause: make(chan func(), 2)}
	r.proxy = redistest.NewProxy(t, r.redis.Addr())
	_, err := engine.Of(r.redis.Store()).Scope(tickets, "s").Do(t.Context(), initSequence())
	require.NoError(t, err)
	r.Scope = engine.Of(redistest.Open(t, r.proxy.URL(), store.Config{})).Scope(tickets, "s")
	r.Engine().Observe(r.observe)
	return r
}

func (r *rig) observe(size int) {
	r.mu.Lock()
	r.batches = append(r.batches, size)
	r.mu.Unlock()
	select {
	case first := <-r.pause:
		first()
	default:
	}
}

func (r *rig) batchSizes() []int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.batches)
}

// holdBatch starts a call and keeps its batch from being sent until resume is called. Later calls queue behind it.
func (r *rig) holdBatch(ctx context.Context, step codec.Step) (first <-chan result, resume func()) {
	held, resumed := make(chan struct{}), make(chan struct{})
	r.pause <- func() {
		close(held)
		<-resumed
	}
	first = r.start(ctx, step)
	<-held
	resume = sync.OnceFunc(func() { close(resumed) })
	r.t.Cleanup(resume)
	return first, resume
}

type result struct {
	reply codec.Reply
	err   error
}

func (r *rig) start(ctx context.Context, step codec.Step) <-chan result {
	done := make(chan result, 1)
	go func() {
		reply, err := r.Do(ctx, step)
		done <- result{reply, err}
	}()
	return done
}

// queue starts a call behind a held batch, and returns once it is queued.
func (r *rig) queue(ctx context.Context, step codec.Step) <-chan result {
	r.t.Helper()
	_, before := r.Engine().Load()
	done := r.start(ctx, step)
	redistest.Eventually(r.t, "the call to be queued", func() bool {
		_, queued := r.Engine().Load()
		return queued > before
	})
	return done
}

// number returns the number of the ticket that a call made.
func (r *rig) number(done <-chan result) int64 {
	r.t.Helper()
	outcome := <-done
	require.NoError(r.t, outcome.err)
	return createdNumber(outcome.reply)
}

func (r *rig) stored() int64 { return r.redis.Client.HLen(r.t.Context(), sequenceStem+"bodies").Val() }

func urgent(step codec.Step) codec.Step {
	step.Urgent = true
	return step
}

// lockWaiter waits for the key k, which it then holds for an hour.
func lockWaiter(secret string, maxWait time.Duration) engine.Waiter {
	return engine.Waiter{ID: secret, MaxWait: maxWait, Step: acquireStep(secret)}
}
