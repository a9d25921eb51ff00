package main

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/firstcome-go/firstcome/lock"
)

// contendingStores is how many stores share the contenders, so that a key passes between connections.
const contendingStores = 4

// watchedKey is a key, and what its holders have seen.
type watchedKey struct {
	name   string
	held   atomic.Bool
	token  atomic.Int64
	grants atomic.Int64
}

func lockingOwnKeys(ctx context.Context, s settings) (workload, error) {
	return locking(ctx, s, 1, s.callers)
}

func lockingOneKey(ctx context.Context, s settings) (workload, error) {
	return locking(ctx, s, contendingStores, 1)
}

// locking spreads the callers evenly over the stores and the keys.
func locking(ctx context.Context, s settings, storeCount, keyCount int) (workload, error) {
	lockers := make([]*lock.Locker, storeCount)
	for i := range lockers {
		st, err := open(ctx, s)
		if err != nil {
			return workload{}, err
		}
		lockers[i], err = lock.New(st, lock.Config{Owner: "driver"})
		if err != nil {
			return workload{}, err
		}
	}
	keys := make([]watchedKey, keyCount)
	for i := range keys {
		keys[i].name = numbered("key-", int64(i))
	}
	operate := func(caller int, _ int64) error {
		return keys[caller%keyCount].acquireAndRelease(ctx, lockers[caller%storeCount])
	}
	return workload{operate, func() error { return verifyReleased(ctx, lockers[0], keys, s.total()) }}, nil
}

func (k *watchedKey) acquireAndRelease(ctx context.Context, locker *lock.Locker) error {
	lease, err := locker.Acquire(ctx, k.name)
	if err != nil {
		return err
	}
	if k.held.Swap(true) {
		return fmt.Errorf("%s has two holders", k.name)
	}
	token := lease.Token(k.name)
	if previous := k.token.Swap(token); token <= previous {
		return fmt.Errorf("the token of %s went from %d to %d", k.name, previous, token)
	}
	k.grants.Add(1)
	k.held.Store(false)
	return lease.Release(ctx)
}

func verifyReleased(ctx context.Context, locker *lock.Locker, keys []watchedKey, want int64) error {
	var grants int64
	for i := range keys {
		grants += keys[i].grants.Load()
		state, err := locker.Inspect(ctx, keys[i].name)
		if err != nil {
			return err
		}
		if state.Held || state.Waiting > 0 {
			return fmt.Errorf("a key is still in use: %+v", state)
		}
	}
	if grants != want {
		return fmt.Errorf("%d leases were granted, not %d", grants, want)
	}
	return nil
}
