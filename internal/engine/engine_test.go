package engine_test

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
)

func TestAClosedEngineRefusesEverything(t *testing.T) {
	f := enginetest.New(t)
	require.NoError(t, f.Engine.Close())

	assert.Same(t, engine.ErrClosed, f.TryLock("secret"))
	assert.Same(t, engine.ErrClosed, enginetest.ReadLock(t.Context(), f.Locks.Read))
	assert.Same(t, engine.ErrClosed, f.StartAwait(t.Context(), enginetest.LockWaiter("secret", time.Hour)).Wait())
	assert.Same(t, engine.ErrClosed, f.Engine.Ping(t.Context()))
	assert.ErrorIs(t, f.Engine.Client().Ping(t.Context()).Err(), redis.ErrClosed)
	assert.Zero(t, f.Proxy.Scripts.Load())
}
