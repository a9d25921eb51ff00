package store_test

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func TestDoubtsAboutEvictionReachTheDefaultLogger(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	for warning, args := range map[string][]string{
		"once maxmemory is set":     {"--maxmemory-policy", "volatile-lru"},
		"eviction policy is hidden": {"--rename-command", "CONFIG", "", "--rename-command", "INFO", ""},
	} {
		log.Reset()
		redistest.Start(t, args...).Store()
		assert.Contains(t, log.String(), warning)
		assert.NotContains(t, log.String(), "append")
	}
}

func TestAcksAreRefusedAtStartWithoutWAIT(t *testing.T) {
	server := redistest.Start(t, "--rename-command", "WAIT", "")
	_, err := store.Open(t.Context(), server.URL(), store.Config{Replicas: 1})
	require.ErrorContains(t, err, "it refuses WAIT")
	require.NoError(t, server.Store().Ready(t.Context()))
	keys := server.Client.Keys(t.Context(), "*").Val()
	assert.Equal(t, []string{redistest.PrimaryRecord}, keys, "the trial writes leave nothing")
}

func TestReadyMeansThatAWriteSucceeds(t *testing.T) {
	server := redistest.Start(t)
	st, ctx := server.Store(), t.Context()

	server.Do("config", "set", "min-replicas-to-write", 1)
	require.ErrorContains(t, st.Ready(ctx), "NOREPLICAS")
	server.Do("config", "set", "min-replicas-to-write", 0)

	server.Do("replicaof", "127.0.0.1", redistest.FreePort(t))
	require.ErrorIs(t, st.Ready(ctx), store.ErrUnavailable)
	server.Do("replicaof", "no", "one")

	server.Do("config", "set", "maxmemory", 1)
	require.NoError(t, st.Ready(ctx), "a full Redis can still renew and release")

	withAcks := redistest.Open(t, server.URL(), store.Config{Replicas: 1})
	require.ErrorContains(t, withAcks.Ready(ctx), "too few")
}

func TestAURLOfTheWrongKindIsToldTheRightOne(t *testing.T) {
	node := redistest.Start(t)
	sentinel := redistest.StartWith(t, redistest.Options{
		Config: "sentinel monitor shop 127.0.0.1 " + node.Addr()[len("127.0.0.1:"):] + " 1\n",
		Args:   []string{"--sentinel"},
	})
	sentinelURL := "redis+sentinel://" + sentinel.Addr() + "?master_name=shop"
	for url, advice := range map[string]string{
		sentinel.URL():                   "use " + sentinelURL,
		"redis+cluster://" + node.Addr(): "use " + node.URL(),
		"redis+sentinel://" + node.Addr() + "?master_name=shop": "leave +sentinel out",
		"redis://:12/hunter2@" + node.Addr():                    "/ as %2F",
		"redis://app:hunter2/x@" + node.Addr():                  "/ as %2F",
		"redis://app:hunter2@" + node.Addr():                    "check the user and the password",
	} {
		_, err := store.Open(t.Context(), url, store.Config{})
		require.ErrorContains(t, err, advice, url)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	for _, url := range []string{"valkey://" + node.Addr(), sentinelURL + "&route_by_latency=true"} {
		require.NoError(t, redistest.Open(t, url, store.Config{}).Ready(t.Context()), url)
	}
}
