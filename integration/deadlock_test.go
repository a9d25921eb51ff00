package integration

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

// naiveLock takes keys in the caller's order, retrying each. It calls blocked after each miss.
func (a *actor) naiveLock(keys []string, blocked func(key string)) {
	for _, key := range keys {
		for !must(a.redis.SetNX(a.ctx, "naive:"+key, a.args[0], 0).Result()) {
			blocked(key)
		}
	}
}

func init() {
	// The schedule: each actor asks for its keys, of which all but the first are
	// held by the test until every actor is waiting.
	roles["naive"] = func(a *actor) {
		a.naiveLock(a.args[1:2], func(string) {})
		fmt.Println("asked")
		a.await("go")
		a.naiveLock(a.args[2:], func(key string) {
			fmt.Printf("waits for %s\n", a.redis.Get(a.ctx, "naive:"+key).Val())
			time.Sleep(10 * time.Millisecond)
		})
	}
	roles["ordered"] = func(a *actor) {
		check(a.locker(0).Do(a.ctx, a.args[1:], func(context.Context, *lock.Lease) error { return nil }))
	}
}

func TestCrossedKeysDeadlockANaiveLockButNotOurs(t *testing.T) {
	redistest.SkipIfShort(t)
	for name, sets := range map[string][]string{"pair": {"1 2", "2 1"}, "ring": {"1 2", "2 3", "3 1"}} {
		t.Run(name, func(t *testing.T) {
			server := redistest.StartDurable(t)
			start := func(role string) (actors []*apitest.Process) {
				for n, set := range sets {
					args := append([]string{fmt.Sprint("actor", n)}, strings.Fields(set)...)
					actors = append(actors, play(t, server.URL(), role, args...))
				}
				return actors
			}
			naive := start("naive")
			for _, a := range naive {
				a.Await("asked")
			}
			server.Do("rpush", "go", 1, 1, 1)
			for n, a := range naive {
				// Each waits for the next, holding a key that never expires: a cycle.
				a.Await(fmt.Sprint("waits for actor", (n+1)%len(sets)))
			}

			locker := must(lock.New(server.Store(), lock.Config{}))
			var gates []*lock.Lease
			for _, key := range []string{"3", "2", "1"} {
				gates = append(gates, must(locker.Acquire(t.Context(), key)))
			}
			ours := start("ordered")
			redistest.Eventually(t, "all to wait", func() bool {
				first, second := must(locker.Inspect(t.Context(), "1")), must(locker.Inspect(t.Context(), "2"))
				return first.Waiting+second.Waiting == int64(len(sets))
			})
			// Opening each actor's first key in turn is what gave the naive lock its cycle.
			for n := range gates {
				require.NoError(t, gates[len(gates)-1-n].Release(t.Context()))
			}
			finish(t, ours...)
		})
	}
}

// inside marks keys as entered, and fails the actor if another holder is there.
func (a *actor) inside(lease *lock.Lease, work func() error) error {
	for _, key := range lease.Keys() {
		token := must(a.redis.Eval(a.ctx, enterScript, []string{"inside:" + key}, lease.Token(key), 1).Int64())
		if token != 0 {
			return fmt.Errorf("token %d entered %s beside or after token %d", lease.Token(key), key, token)
		}
		defer a.redis.Eval(a.ctx, enterScript, []string{"inside:" + key}, lease.Token(key), -1)
	}
	return work()
}

const enterScript = `
local last, depth = unpack(redis.call('HMGET', KEYS[1], 'token', 'depth'))
if last and last ~= ARGV[1] and (depth ~= '0' or tonumber(last) > tonumber(ARGV[1])) then return tonumber(last) end
redis.call('HSET', KEYS[1], 'token', ARGV[1])
redis.call('HINCRBY', KEYS[1], 'depth', ARGV[2])
return 0`

// tangle takes a random set of keys and then, at random, nests, forks or issues under it.
func (a *actor) tangle(ctx context.Context, random *rand.Rand, depth int) error {
	keys := make([]string, 1+random.IntN(3))
	for i := range keys {
		keys[i] = strconv.Itoa(random.IntN(4) + depth*2)
	}
	seed := random.Uint64()
	err := a.locker(0).Do(ctx, keys, func(ctx context.Context, lease *lock.Lease) error {
		return a.inside(lease, func() error { return a.branch(ctx, seed, depth) })
	})
	if depth > 0 && errors.Is(err, lock.ErrOrder) {
		return nil
	}
	return err
}

func (a *actor) branch(ctx context.Context, seed uint64, depth int) error {
	if seed%4 == 3 {
		req := coupon.Request{User: "u", Campaigns: [][]string{{"a", "b"}, {"b", "a"}}[seed/4%2]}
		issuer := must(coupon.New(a.store, coupon.Config{}))
		_, err := issuer.IssueWith(ctx, req, func(context.Context, coupon.Grant) error { return nil })
		return err
	}
	errs := make([]error, min(int(seed%4), 2*(2-depth)))
	var siblings sync.WaitGroup
	for n := range errs {
		siblings.Go(func() { errs[n] = a.tangle(ctx, rand.New(rand.NewPCG(seed, uint64(n))), depth+1) })
	}
	siblings.Wait()
	return errors.Join(errs...)
}

func init() {
	roles["tangle"] = func(a *actor) {
		ctx, cancel := context.WithTimeout(a.ctx, 2*time.Minute)
		defer cancel()
		inParallel(300, 6, func(i int) {
			check(a.tangle(ctx, rand.New(rand.NewPCG(must(strconv.ParseUint(a.args[0], 10, 64)), uint64(i))), 0))
		})
	}
}

func TestRandomSetsNestingSiblingsAndIssueWithAllFinish(t *testing.T) {
	redistest.SkipIfShort(t)
	server := redistest.StartDurable(t)
	issuer := must(coupon.New(server.Store(), coupon.Config{}))
	for _, id := range []string{"a", "b"} {
		spec := coupon.CampaignSpec{Stock: 1e6, PerUserLimit: coupon.Unlimited}
		_, _, err := issuer.CreateCampaign(t.Context(), id, spec)
		require.NoError(t, err)
	}
	url := server.URL()
	finish(t, play(t, url, "tangle", "1"), play(t, url, "tangle", "2"), play(t, url, "tangle", "3"))
	assert.Greater(t, must(issuer.Campaign(t.Context(), "a")).Issued, int64(100))
	assert.Empty(t, must(issuer.Audit(t.Context(), "a")).Problems)
	assert.Equal(t, []string{"meta"}, server.DataFields("firstcome:{lock:default}:main"))
	const scope = "firstcome:{lock:default}:"
	assert.Zero(t, server.Client.Exists(t.Context(), scope+"queue", scope+"deadlines").Val())
}
