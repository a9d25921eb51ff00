package store_test

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func TestAnEvictingRedisIsRefused(t *testing.T) {
	server := redistest.Start(t, "--maxmemory-policy", "allkeys-lru", "--rename-command", "CONFIG", "")
	_, err := store.Open(t.Context(), server.URL(), store.Config{})
	assert.ErrorContains(t, err, "Set maxmemory-policy to noeviction")
	assert.ErrorIs(t, err, store.ErrUnsupported)
	assert.NotErrorIs(t, err, store.ErrUnavailable, "a caller would retry for ever")
}

func TestABorrowedClientOutlivesTheStore(t *testing.T) {
	server := redistest.Start(t)
	st, err := store.New(t.Context(), server.Client, store.Config{})
	require.NoError(t, err)
	require.NoError(t, st.Ping(t.Context()))
	require.NoError(t, st.Close())
	require.NoError(t, st.Close())
	require.ErrorIs(t, st.Ping(t.Context()), store.ErrStoreClosed)
	assert.NoError(t, server.Client.Ping(t.Context()).Err())
}

func TestCallsOnAClosedStoreOrClientAreNotAnOutage(t *testing.T) {
	server := redistest.StartDurable(t)
	for _, closed := range []string{"store", "client"} {
		client := redis.NewClient(&redis.Options{Addr: server.Addr()})
		st, err := store.New(t.Context(), client, store.Config{})
		require.NoError(t, err)
		issuer, err := coupon.New(st, coupon.Config{})
		require.NoError(t, err)
		first, second := st.Close, client.Close
		if closed == "client" {
			first, second = second, first
		}

		require.NoError(t, first())
		_, readErr := issuer.Campaign(t.Context(), "a")
		_, writeErr := issuer.Issue(t.Context(), coupon.Request{User: "u", Campaigns: []string{"a"}, Wait: time.Minute})
		for _, err := range []error{readErr, writeErr} {
			assert.ErrorIs(t, err, store.ErrStoreClosed, closed)
			assert.NotErrorIs(t, err, store.ErrUnavailable, closed)
		}
		require.NoError(t, second())
	}
}

func TestANilClientIsInvalid(t *testing.T) {
	for _, client := range []redis.UniversalClient{nil, (*redis.Client)(nil), (*redis.ClusterClient)(nil)} {
		_, err := store.New(t.Context(), client, store.Config{})
		assert.ErrorIs(t, err, store.ErrInvalid)
	}
}

func TestBadSettingsAreRefusedWithoutShowingPasswords(t *testing.T) {
	for _, url := range []string{
		"", "localhost:6379", "http://:hunter2@127.0.0.1:1",
		"redis://:hunter2@127.0.0.1:port", "redis://:hunter2%zz@127.0.0.1:1",
		"redis+ring://:hunter2@127.0.0.1:1", "redis+sentinel://127.0.0.1:1?password=hunter2",
		"redis://:hunter2@127.0.0.1:1?nope=1",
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
