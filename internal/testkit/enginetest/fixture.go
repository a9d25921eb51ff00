// Package enginetest is the fixture that the tests of the engine and its layers share.
package enginetest

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// Prefix starts every key.
const Prefix = "test"

// Fixture is an engine on a Redis of its own, behind a proxy that passes everything until told otherwise.
type Fixture struct {
	T      *testing.T
	Redis  *redistest.Server
	Proxy  *redistest.Proxy
	Engine *engine.Engine
	*engine.Layers
	// Tickets is a sequence whose next number is 1, and Locks is an empty namespace.
	Tickets, Locks engine.Scope
}

// New also makes the test parallel. Redis has both writing scripts already, so a batch is one script call.
func New(t *testing.T) *Fixture {
	t.Helper()
	t.Parallel()
	server := redistest.Start(t)
	setup := Connect(t, server, engine.Options{})
	setup.Do(setup.Tickets, InitStep())
	setup.Do(setup.Engine.Scope(LockProgram, "setup"), AcquireStep(engine.Arrive, "setup", 0))
	require.NoError(t, setup.Engine.Close())
	return Connect(t, server, engine.Options{})
}

// With adds the options that every test's engine has.
func With(options engine.Options) engine.Options {
	options.Prefix = Prefix
	options.AllowDataLoss = true
	options.OwnsClient = true
	return options
}

// Connect starts another engine, as another process would.
func Connect(t *testing.T, server *redistest.Server, options engine.Options) *Fixture {
	t.Helper()
	proxy := redistest.NewProxy(t, server.Addr())
	server.SkipGrace(Prefix)
	client := redis.NewClient(&redis.Options{Addr: proxy.Addr(), DialerRetries: 1})
	e, err := engine.New(t.Context(), client, With(options))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	e.AwaitGrace(t.Context())
	e.Layers().Link.NoteRoundTrip(0) // whatever the proxy adds
	return &Fixture{
		T: t, Redis: server, Proxy: proxy, Engine: e, Layers: e.Layers(),
		Tickets: e.Scope(TicketProgram, "sequence"), Locks: e.Scope(LockProgram, "namespace"),
	}
}

// Do runs a step that must succeed.
func (f *Fixture) Do(s engine.Scope, step codec.Step) codec.Reply {
	f.T.Helper()
	reply, err := s.Do(f.T.Context(), step)
	require.NoError(f.T, err)
	return reply
}

// TicketCount asks Redis how many create steps have taken effect.
func (f *Fixture) TicketCount() int {
	f.T.Helper()
	count, err := f.Redis.Do("hlen", TicketsKey(f.Tickets)).Int()
	require.NoError(f.T, err)
	return count
}

// TryLock takes the key if it is free once everything queued has run. It waits out a failed batch.
func (f *Fixture) TryLock(secret string) error {
	_, err := f.Locks.DoBy(f.T.Context(), time.Now().Add(time.Minute), AcquireStep(engine.Arrive, secret, 0))
	return err
}

// StartClose closes the engine on a goroutine of its own.
func (f *Fixture) StartClose() *Pending {
	return f.Start(func() (codec.Reply, error) { return codec.Reply{}, f.Engine.Close() })
}
