package link

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/redisenv"
)

// A Cluster client's hooks are not its nodes' hooks, and scripts must go to a node directly. So they
// are sent through the Cluster client, whose last hook is an exit that diverts them to their node.

// processor is the part of a go-redis client that a trip uses.
type processor interface {
	Process(context.Context, redis.Cmder) error
	Pipeline() redis.Pipeliner
}

// route returns what to send a node's commands through, and the context to send them with.
func (l *Link) route(ctx context.Context, node *redis.Client) (context.Context, processor) {
	if l.redirector == nil {
		return ctx, node
	}
	cluster := l.client.(*redis.ClusterClient)
	l.redirector.keepLast(cluster)
	return context.WithValue(ctx, exitKey{}, node), cluster
}

// redirector keeps an exit at the end of one Cluster client's hooks.
type redirector struct {
	mu   sync.Mutex
	last *exit
}

// redirectors has one for each client. Two links with one each would add exits behind each other's without end.
var redirectors redisenv.PerClient[redis.ClusterClient, redirector]

func (d *redirector) keepLast(cluster *redis.ClusterClient) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.last == nil || d.last.chains.Load() > 1 {
		d.last = &exit{previous: d.last}
		cluster.AddHook(d.last)
	}
}

// exitKey marks a context with the node that its commands go to. go-redis gives a hook nothing else of ours.
type exitKey struct{}

// exit is a [redis.Hook]. go-redis builds its chain of hooks anew, from the last to the first, whenever one is added.
type exit struct {
	previous *exit
	// chains counts the chains built with this exit. A second one means that a hook has been added behind it.
	chains atomic.Int64
	// replaced is read only while a chain is built, so a call on an older chain still finds its exit.
	replaced atomic.Bool
}

// DialHook is the first of the three to be called for each chain.
func (x *exit) DialHook(next redis.DialHook) redis.DialHook {
	x.chains.Add(1)
	if x.previous != nil {
		x.previous.replaced.Store(true)
	}
	return next
}

func (x *exit) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	if x.replaced.Load() {
		return next
	}
	return func(ctx context.Context, cmd redis.Cmder) error {
		if node, marked := ctx.Value(exitKey{}).(*redis.Client); marked && isOurs(cmd) {
			return node.Process(ctx, cmd)
		}
		return next(ctx, cmd)
	}
}

func (x *exit) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	if x.replaced.Load() {
		return next
	}
	return func(ctx context.Context, cmds []redis.Cmder) error {
		node, marked := ctx.Value(exitKey{}).(*redis.Client)
		if !marked || !slices.ContainsFunc(cmds, isOurs) {
			return next(ctx, cmds)
		}
		pipe := node.Pipeline()
		_ = pipe.BatchProcess(ctx, cmds...) // only queues them
		_, err := pipe.Exec(ctx)
		return err
	}
}

// isOurs is false for a command that a hook sends by itself, with the context that it was given.
func isOurs(cmd redis.Cmder) bool {
	_, ours := cmd.(singleShot)
	return ours
}
