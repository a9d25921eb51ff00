package store_test

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func TestAnEvictingRedisIsRefused(t *testing.T) {
	server := redistest.Start(t, "--maxmemory-policy", "allkeys-lru", "--rename-command", "CONFIG", "")
	_, err := store.Open(t.Context(), server.URL(), store.Config{})
	assert.ErrorContains(t, err, "Set maxmemory-policy to noeviction")
}

func TestARedisThatPersistsNothingIsWarnedOf(t *testing.T) {
	for fsync, warned := range map[string]bool{"no": true, "yes": false} {
		var log bytes.Buffer
		redistest.Open(t, redistest.Start(t, "--appendonly", fsync).URL(), store.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))})
		assert.Equal(t, warned, bytes.Contains(log.Bytes(), []byte("persists nothing")), log.String())
	}
}

func TestABorrowedClientOutlivesTheStore(t *testing.T) {
	server := redistest.Start(t)
	st, err := store.New(t.Context(), server.Client, store.Config{})
	require.NoError(t, err)
	require.NoError(t, st.Ping(t.Context()))
	require.NoError(t, st.Close())
	require.NoError(t, st.Close())
	require.ErrorIs(t, st.Ping(t.Context()), store.ErrUnavailable)
	assert.NoError(t, server.Client.Ping(t.Context()).Err())
}

func TestBadSettingsAreRefusedWithoutShowingPasswords(t *testing.T) {
	for _, url := range []string{
		"", "localhost:6379", "http://:hunter2@127.0.0.1:1", "redis://:hunter2@127.0.0.1:port", "redis://:hunter2%zz@127.0.0.1:1",
		"redis+ring://:hunter2@127.0.0.1:1", "redis+sentinel://127.0.0.1:1?password=hunter2", "redis://:hunter2@127.0.0.1:1?nope=1",
	} {
		_, err := store.Open(t.Context(), url, store.Config{})
		require.ErrorIs(t, err, store.ErrInvalid, url)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	ring := redis.NewRing(&redis.RingOptions{})
	defer func() { _ = ring.Close() }()
	for _, config := range []store.Config{{}, {Prefix: "a{b"}, {Replicas: -1}} {
		_, err := store.New(t.Context(), ring, config)
		assert.ErrorIs(t, err, store.ErrInvalid)
	}
}
