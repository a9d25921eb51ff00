package primary

import (
	"context"
	"log/slog"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/redisenv"
)

// Config configures [Primaries].
type Config struct {
	Client redis.UniversalClient
	Needs  redisenv.Needs
	// Sentinels is how the client reaches its Sentinels, if that is known.
	Sentinels *redis.FailoverOptions
	Log       *slog.Logger
	// Closing ends the watching, and Go runs it on a goroutine.
	Closing context.Context
	Go      func(func())
	// OnChange is told when writes may have been lost, or go to another node. OnFlush is told when a primary has
	// been emptied on purpose. Both must return at once.
	OnChange, OnFlush func()
	// Reconnect is told of a failure to reach the owner of a key.
	Reconnect func(key string, err error)
}

// Primaries has a watcher for each primary that the process has used.
type Primaries struct {
	config    Config
	sentinels sentinels
	byAddress sync.Map // string → *Watcher
	seeking   sync.Once
}

// New watches nothing yet.
func New(config Config) *Primaries {
	return &Primaries{config: config, sentinels: sentinels{options: config.Sentinels}}
}

// Of returns the watcher of a node. That is the client itself, or one of a Cluster's.
func (all *Primaries) Of(node *redis.Client) *Watcher {
	address := node.Options().Addr
	if found, known := all.byAddress.Load(address); known {
		return found.(*Watcher)
	}
	made := newWatcher(all, address)
	found, known := all.byAddress.LoadOrStore(address, made)
	if !known {
		all.config.Go(made.run)
		all.seeking.Do(all.startSeeking)
	}
	return found.(*Watcher)
}

// AwaitGrace looks at every primary, and waits until none is in a grace. Failures are left to the calls that follow.
func (all *Primaries) AwaitGrace(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, Grace+lookTimeout)
	defer cancel()
	_ = redisenv.EachPrimary(ctx, all.config.Client, func(ctx context.Context, node *redis.Client) error {
		for {
			status, err := all.Of(node).Status(ctx)
			if err != nil || !status.IsInGrace() {
				return err
			}
			select {
			case <-status.Replaced():
			case <-ctx.Done():
				return nil
			}
		}
	})
}

// AreDurable looks at every primary now, and reports whether all suit coupons and tickets.
func (all *Primaries) AreDurable(ctx context.Context) bool {
	err := redisenv.EachPrimary(ctx, all.config.Client, func(ctx context.Context, node *redis.Client) error {
		w := all.Of(node)
		err := w.inTurn(ctx, func() error { return w.look(ctx) })
		if refusal := w.lastKnown().fitness.NotDurable; err == nil && refusal != nil {
			return refusal
		}
		return err
	})
	return err == nil
}

// ForgetReplicas lowers each primary's count to the replicas that acknowledge now, and returns how many it dropped.
func (all *Primaries) ForgetReplicas(ctx context.Context) (forgotten int, _ error) {
	var mu sync.Mutex
	err := redisenv.EachPrimary(ctx, all.config.Client, func(ctx context.Context, node *redis.Client) error {
		dropped, err := all.Of(node).forgetReplicas(ctx)
		mu.Lock()
		defer mu.Unlock()
		forgotten += dropped
		return err
	})
	return forgotten, err
}
