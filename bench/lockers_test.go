package bench

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/bsm/redislock"
	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"
	"github.com/redis/rueidis/rueidislock"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/store"
)

type acquire func(ctx context.Context, key string) (release func() error, err error)

// locker makes clients of one lock library.
type locker struct {
	name       string
	retryTuned bool // differs from another entry only under contention
	connect    func() (acquire, func())
}

// site is a Redis, and the address at which its clients reach it over some distance.
type site struct {
	*redistest.Server
	distance time.Duration
	address  string
}

func newSite(b *testing.B, distance time.Duration) site {
	server := redistest.Start(b)
	return site{server, distance, addressOf(urlAt(b, server, distance))}
}

// lockers returns firstcome, then redsync at its defaults, then the other peers.
func lockers(b *testing.B, server site) []locker {
	etcd := startEtcd(b)
	if server.distance > 0 {
		etcd = addressOf(redistest.NewRelay(b, strings.TrimPrefix(etcd, "http://"), server.distance))
	}
	return []locker{
		{"firstcome", false, func() (acquire, func()) { return ourLock(b, server) }},
		{"redsync", false, func() (acquire, func()) { return redsyncLock(server) }},
		{"redsync, 10 ms retry", true, func() (acquire, func()) {
			return redsyncLock(server, redsync.WithRetryDelay(10*time.Millisecond), redsync.WithTries(1<<30))
		}},
		{"redislock, 100 ms retry", false, func() (acquire, func()) { return bsmLock(server, 100*time.Millisecond) }},
		{"redislock, 10 ms retry", true, func() (acquire, func()) { return bsmLock(server, 10*time.Millisecond) }},
		{"rueidislock", false, func() (acquire, func()) { return rueidisLock(b, server, rueidislock.LockerOption{}) }},
		{"rueidislock, one key, no loop", false, func() (acquire, func()) {
			return rueidisLock(b, server, rueidislock.LockerOption{KeyMajority: 1, NoLoopTracking: true})
		}},
		{"etcd mutex", false, func() (acquire, func()) { return etcdLock(b, etcd) }},
	}
}

func ourLock(b *testing.B, server site) (acquire, func()) {
	st, err := store.Open(background, "redis://"+server.address, store.Config{})
	require.NoError(b, err)
	locks, err := lock.New(st, lock.Config{})
	require.NoError(b, err)
	return func(ctx context.Context, key string) (func() error, error) {
		lease, err := locks.Acquire(ctx, key)
		return func() error { return lease.Release(background) }, err
	}, func() { _ = st.Close() }
}

func redsyncLock(server site, options ...redsync.Option) (acquire, func()) {
	rdb := redis.NewClient(&redis.Options{Addr: server.address})
	locks := redsync.New(goredis.NewPool(rdb))
	return func(ctx context.Context, key string) (func() error, error) {
		mutex := locks.NewMutex(key, options...)
		return func() error {
			_, err := mutex.Unlock()
			return err
		}, mutex.LockContext(ctx)
	}, func() { _ = rdb.Close() }
}

// bsmLock needs a retry interval, as by default it does not wait at all.
func bsmLock(server site, retry time.Duration) (acquire, func()) {
	rdb := redis.NewClient(&redis.Options{Addr: server.address})
	locks := redislock.New(rdb)
	return func(ctx context.Context, key string) (func() error, error) {
		options := &redislock.Options{RetryStrategy: redislock.LinearBackoff(retry)}
		held, err := locks.Obtain(ctx, key, 10*time.Second, options)
		return func() error { return held.Release(background) }, err
	}, func() { _ = rdb.Close() }
}

func rueidisLock(b *testing.B, server site, option rueidislock.LockerOption) (acquire, func()) {
	option.ClientOption = rueidis.ClientOption{InitAddress: []string{server.address}}
	locks, err := rueidislock.NewLocker(option)
	require.NoError(b, err)
	return func(ctx context.Context, key string) (func() error, error) {
		// Its hold ends with the context, so the deadline may only apply until the grant.
		hold, cancel := context.WithCancel(background)
		stop := context.AfterFunc(ctx, cancel)
		_, release, err := locks.WithContext(hold, key)
		if !stop() && err == nil {
			release()
			err = ctx.Err()
		}
		return func() error {
			release()
			cancel()
			return nil
		}, err
	}, locks.Close
}
