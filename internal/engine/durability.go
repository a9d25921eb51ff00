package engine

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine/batch"
	"github.com/firstcome-go/firstcome/internal/engine/primary"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// Grace is how long new work waits after a restart or a failover.
const Grace = primary.Grace

// judgeTimeout bounds a second look at a Redis that was not durable.
const judgeTimeout = 2 * time.Second

// SkipGrace notes that a lone Redis has no other process to wait for. It is for whoever has just started that Redis.
func SkipGrace(ctx context.Context, node *redis.Client, prefix string) error {
	return primary.SkipGrace(ctx, node, prefix)
}

// AwaitGrace begins to watch every primary, and waits until none is in a grace.
func (e *Engine) AwaitGrace(ctx context.Context) { e.layers.Link.Primaries().AwaitGrace(ctx) }

// ForgetReplicas has writes wait only for the replicas that acknowledge now, and returns how many it dropped.
func (e *Engine) ForgetReplicas(ctx context.Context) (int, error) {
	return e.layers.Link.Primaries().ForgetReplicas(ctx)
}

// Acks returns how many replicas must have a write to a key that is made by other means than steps.
func (e *Engine) Acks(ctx context.Context, key string) (int, error) {
	node, err := e.Primary(ctx, key)
	if err != nil {
		return 0, err
	}
	status, err := e.layers.Link.Primaries().Of(node).Status(ctx)
	if err != nil {
		return 0, err
	}
	return status.Acks(true), nil
}

// NextChange is closed when a primary next restarts or is replaced, and so may have lost writes.
// New work then waits for [Grace] from when the first process noticed.
func (e *Engine) NextChange() <-chan struct{} { return e.layers.Link.NextChange() }

// NoteNotDurable has [Engine.CheckDurable] give an error, until Redis's settings have been cured.
func (e *Engine) NoteNotDurable(refusal *fault.Error) { e.layers.notDurable.Store(refusal) }

// CheckDurable is [Engine.Check] for those who will store coupons or tickets. It refuses only a Redis that has not been
// durable since the engine was made. If a later primary is not, it is the writes that are refused, and reads go on.
func (e *Engine) CheckDurable() error {
	if err := e.Check(); err != nil {
		return err
	}
	refusal := e.layers.notDurable.Load()
	if refusal == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(e.Closing(), judgeTimeout)
	defer cancel()
	if !e.layers.Link.Primaries().AreDurable(ctx) {
		return refusal
	}
	e.layers.notDurable.Store(nil)
	return nil
}

// Recover is [Scope.Do] for a step that tells a new primary what the last one had acknowledged. It runs during
// a grace, and while replicas are away, so its reply may itself be lost.
func (s Scope) Recover(ctx context.Context, step codec.Step) (codec.Reply, error) {
	return s.engine.layers.Batchers.Do(ctx, s.id, &batch.Request{Step: step, Series: batch.Recovery}).Reply()
}
