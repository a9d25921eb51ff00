package read_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/testkit/enginetest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// stall holds a node's script calls before they leave, so that no timeout ends them.
type stall struct {
	*enginetest.Barrier
	arrived chan struct{}
}

func (stall) DialHook(next redis.DialHook) redis.DialHook { return next }

func (stall) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (s stall) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if cmd.Name() == "evalsha" {
			s.arrived <- struct{}{}
			s.Pass()
		}
		return next(ctx, cmd)
	}
}

// isAt compares only the ends, as go-redis drops the host of a loopback address that it is given.
func isAt(node *redis.Client, address string) bool {
	return strings.HasSuffix(address, node.Options().Addr)
}

func TestAStalledShardKeepsOutNoReadOfAnother(t *testing.T) {
	stalled, healthy := redistest.Start(t).Addr(), redistest.Start(t).Addr()
	cluster := redis.NewClusterClient(&redis.ClusterOptions{
		ClusterSlots: func(context.Context) ([]redis.ClusterSlot, error) {
			return []redis.ClusterSlot{
				{Start: 0, End: 8191, Nodes: []redis.ClusterNode{{Addr: stalled}}},
				{Start: 8192, End: 16383, Nodes: []redis.ClusterNode{{Addr: healthy}}},
			}, nil
		},
	})
	held := stall{enginetest.NewBarrier(t), make(chan struct{}, 1000)}
	cluster.OnNewNode(func(node *redis.Client) {
		if isAt(node, stalled) {
			node.AddHook(held)
		}
	})
	e, err := engine.New(t.Context(), cluster, enginetest.With(engine.Options{}))
	require.NoError(t, err)
	defer func() { assert.NoError(t, e.Close()) }()
	scopeOn := func(address string) engine.Scope {
		for n := 0; ; n++ {
			node, err := cluster.MasterForKey(t.Context(), engine.KeyStem(enginetest.Prefix, "lock", fmt.Sprint(n)))
			require.NoError(t, err)
			if isAt(node, address) {
				return e.Scope(enginetest.LockProgram, fmt.Sprint(n))
			}
		}
	}

	var readers sync.WaitGroup
	defer readers.Wait()
	defer held.Open()
	stuck := scopeOn(stalled)
	for n := range e.Layers().Reader.Slots() {
		readers.Go(func() { _, _ = stuck.Read(t.Context(), lockscript.Inspect{Key: fmt.Sprint(n)}.Step()) })
		enginetest.Receive(t, "a read to stall", held.arrived)
	}
	assert.NoError(t, enginetest.ReadLock(t.Context(), scopeOn(healthy).Read))
}
