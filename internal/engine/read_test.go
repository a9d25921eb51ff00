package engine_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
)

func TestAPageListsItsItems(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.tryLock("holder"))

	keys, next, err := readHeldKeys(t.Context(), f.locks)
	require.NoError(t, err)
	assert.Equal(t, []string{"key"}, keys)
	assert.Empty(t, next)
}

func TestAFailedReadIsNeverOfUnknownOutcome(t *testing.T) {
	f := newFixture(t)
	f.intercept(func(int, command) command { return failWith("ERR user_script:1: attempt to index a nil value") })
	assert.ErrorIs(t, readLock(t.Context(), f.locks.Read), fault.Unavailable)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Equal(t, context.Canceled, readLock(ctx, f.locks.Read))
}

func TestABraceInANameCannotCutTheHashTagShort(t *testing.T) {
	assert.Equal(t, "p:{lock:a%7Db}:", engine.KeyStem("p", "lock", "a}b"))
}
