package redisenv_test

import (
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func TestTheSearchForOwnersMissesNoSlot(t *testing.T) {
	pipe := redistest.Start(t, "--cluster-enabled", "yes").Client.Pipeline()
	for _, key := range redisenv.KeyInEachSlot() {
		pipe.ClusterKeySlot(t.Context(), key)
	}
	replies, err := pipe.Exec(t.Context())
	require.NoError(t, err)
	require.Len(t, replies, 16384)
	for slot, reply := range replies {
		require.EqualValues(t, slot, reply.(*redis.IntCmd).Val())
	}
}
