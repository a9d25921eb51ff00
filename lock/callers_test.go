package lock_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

func TestANilArgumentIsInvalidAndTakesNothing(t *testing.T) {
	t.Parallel()
	p, ctx := newProcess(t, lock.Config{}), t.Context()
	errorOf := func(_ *lock.Locker, err error) error { return err }
	for name, call := range map[string]func() error{
		"Do":           func() error { return p.Do(ctx, writer.Keys, nil) },
		"DoWith":       func() error { return p.DoWith(ctx, reader, nil) },
		"Lead":         func() error { return p.Lead(ctx, "k", "", nil) },
		"a nil store":  func() error { return errorOf(lock.New(nil, lock.Config{})) },
		"a zero store": func() error { return errorOf(lock.New(&store.Store{}, lock.Config{})) },
		"a node of none": func() error {
			return errorOf(lock.NewQuorum(make([]*redis.Client, 3), lock.QuorumConfig{}))
		},
	} {
		assert.NotPanics(t, func() { assert.ErrorIs(t, call(), store.ErrInvalid, name) }, name)
	}
	assert.Empty(t, p.redis.Data())
}

func TestAPanicUnderAKeyReachesTheCallerAndFreesTheKey(t *testing.T) {
	t.Parallel()
	eachKind(t, func(t *testing.T, locker *lock.Locker) {
		assert.PanicsWithValue(t, "mine", func() {
			_ = locker.Lead(t.Context(), "k", "", func(ctx context.Context, _ int64) error {
				return locker.Do(ctx, []string{"k", "l"}, func(context.Context, *lock.Lease) error { panic("mine") })
			})
		})
		assert.True(t, free(t, locker, "k"))
		assert.True(t, free(t, locker, "l"))
	})
}

type panickingWriter chan struct{}

func (w panickingWriter) Write([]byte) (int, error) {
	close(w)
	panic("mine")
}

func TestAPanicInAQuorumsLoggerEndsNothing(t *testing.T) {
	t.Parallel()
	p := newPanel(t, 2)
	hidden := redistest.Start(t)
	hidden.Do("acl", "setuser", "default", "-config", "-info")
	p.nodes = append(p.nodes, hidden)
	warned := make(panickingWriter)
	locker, err := lock.NewQuorum(p.clients(), lock.QuorumConfig{Logger: slog.New(slog.NewTextHandler(warned, nil))})
	require.NoError(t, err)
	assert.True(t, free(t, locker, "k"))
	<-warned
}
