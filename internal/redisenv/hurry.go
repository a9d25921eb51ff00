package redisenv

import (
	"context"
	"os"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// shardsPatience is how long a hurried client waits for a node, beyond twice what its last answer took.
const shardsPatience = 200 * time.Millisecond

// Hurry has a Cluster client pass over silent nodes when it reads the topology. It asks one node at a time, at random,
// and would otherwise wait for a dead host until its read timeout, with every other reading held up behind it.
type Hurry struct {
	until atomic.Int64 // in ns since hurryOrigin
}

var hurryOrigin = time.Now()

// hurries has one for each client, as a hook cannot be taken off again.
var hurries PerClient[redis.ClusterClient, Hurry]

// HurryOf returns a client's. It changes nothing until [Hurry.For] is called.
// Unless [Client] made the client, it cannot cover the nodes that are down or loading now.
func HurryOf(ctx context.Context, cluster *redis.ClusterClient) *Hurry {
	hurry, isNew := hurryNewNodes(cluster)
	if isNew {
		// This fails only if the client has never read the topology, and then it has yet to use a node.
		_ = cluster.ForEachShard(ctx, func(_ context.Context, node *redis.Client) error {
			hurry.cover(node)
			return nil
		})
	}
	return hurry
}

func hurryNewNodes(cluster *redis.ClusterClient) (_ *Hurry, isNew bool) {
	hurry, isNew := hurries.Attach(cluster, &Hurry{})
	if isNew {
		cluster.OnNewNode(hurry.cover)
	}
	return hurry, isNew
}

func (h *Hurry) cover(node *redis.Client) { node.AddHook(&hurriedNode{hurry: h}) }

// For hurries the client from now.
func (h *Hurry) For(d time.Duration) { h.until.Store(int64(time.Since(hurryOrigin) + d)) }

func (h *Hurry) isOn() bool { return int64(time.Since(hurryOrigin)) < h.until.Load() }

// hurriedNode is a [redis.Hook].
type hurriedNode struct {
	hurry *Hurry
	// lastTook keeps a node that is only distant from being passed over every time.
	lastTook atomic.Int64
}

func (*hurriedNode) DialHook(next redis.DialHook) redis.DialHook { return next }

func (*hurriedNode) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (n *hurriedNode) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if shards, isTopology := cmd.(*redis.ClusterShardsCmd); isTopology {
			return n.ask(ctx, shards, next)
		}
		return next(ctx, cmd)
	}
}

// ask sends a copy of the command, which it can leave behind: a client may ignore a context's deadline.
func (n *hurriedNode) ask(ctx context.Context, cmd *redis.ClusterShardsCmd, next redis.ProcessHook) error {
	patience := shardsPatience + 2*time.Duration(n.lastTook.Load())
	copied := redis.NewClusterShardsCmd(ctx, cmd.Args()...)
	answered := make(chan error, 1)
	go func() {
		began := time.Now()
		err := next(ctx, copied)
		if err == nil || LacksCommand(err) {
			n.lastTook.Store(int64(time.Since(began)))
		}
		answered <- err
	}()
	// The hurry may begin while this is waiting.
	for checks := time.Tick(patience); ; {
		select {
		case err := <-answered:
			cmd.SetVal(copied.Val())
			return err
		case <-checks:
			if n.hurry.isOn() {
				return os.ErrDeadlineExceeded
			}
		}
	}
}
