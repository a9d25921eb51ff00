package integration

import (
	"context"
	"fmt"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

func awaitQueue(t *testing.T, locker *lock.Locker, key string, length int) {
	t.Helper()
	redistest.Eventually(t, "the queue", func() bool {
		return must(locker.Inspect(t.Context(), key)).Waiting == int64(length)
	})
}

func init() {
	roles["retrier"] = func(a *actor) {
		a.naiveLock([]string{"k"}, func(string) {
			fmt.Println("backing off")
			a.await("retry:" + a.args[0])
		})
		a.redis.RPush(a.ctx, "naive order", a.args[0])
		a.redis.Del(a.ctx, "naive:k")
	}
	roles["queuer"] = func(a *actor) {
		check(a.locker(0).Do(a.ctx, []string{"k"}, func(context.Context, *lock.Lease) error {
			return a.redis.RPush(a.ctx, "our order", a.args[0]).Err()
		}))
	}
}

func TestALateCallerOvertakesARetryingLockButNotOurs(t *testing.T) {
	server := redistest.StartDurable(t)
	server.Do("set", "naive:k", "test")
	early := play(t, server.URL(), "retrier", "early")
	early.Await("backing off")
	server.Do("del", "naive:k")
	finish(t, play(t, server.URL(), "retrier", "late"))
	server.Do("rpush", "retry:early", 1)
	finish(t, early)
	assert.Equal(t, []string{"late", "early"}, server.Client.LRange(t.Context(), "naive order", 0, -1).Val())

	// The same schedule: the early caller is asleep when the key comes free and the late one arrives.
	locker := must(lock.New(server.Store(), lock.Config{}))
	holder := must(locker.Acquire(t.Context(), "k"))
	early = play(t, server.URL(), "queuer", "early")
	awaitQueue(t, locker, "k", 1)
	early.Suspend()
	require.NoError(t, holder.Release(t.Context()))
	late := play(t, server.URL(), "queuer", "late")
	awaitQueue(t, locker, "k", 1)
	early.Signal(syscall.SIGCONT)
	finish(t, early, late)
	assert.Equal(t, []string{"early", "late"}, server.Client.LRange(t.Context(), "our order", 0, -1).Val())
}

func init() {
	roles["adder"] = func(a *actor) {
		add := func(context.Context, *lock.Lease) error {
			return a.redis.Set(a.ctx, a.args[0], must(a.redis.Get(a.ctx, a.args[0]).Int())+1, 0).Err()
		}
		inParallel(300, 8, func(int) {
			if a.args[0] == "guarded" {
				check(a.locker(0).Do(a.ctx, []string{"counter"}, add))
			} else {
				check(add(a.ctx, nil))
			}
		})
	}
}

func TestUpdatesAreLostWithoutTheLockAndExactWithIt(t *testing.T) {
	redistest.SkipIfShort(t)
	server := redistest.StartDurable(t)
	total := func(counter string) int {
		server.Do("set", counter, 0)
		url := server.URL()
		finish(t, play(t, url, "adder", counter), play(t, url, "adder", counter), play(t, url, "adder", counter))
		return must(server.Do("get", counter).Int())
	}
	assert.Less(t, total("unguarded"), 900)
	assert.Equal(t, 900, total("guarded"))
}

func init() {
	roles["crowd"] = func(a *actor) {
		locker := a.locker(time.Second)
		inParallel(51, 51, func(int) {
			must(locker.Acquire(a.ctx, "k"))
			<-a.ctx.Done()
		})
	}
}

// The bound is read from the tokens, which are Redis's clock at each grant.
func TestDeadWaitersExpireTogether(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	server := redistest.StartDurable(t)
	locker := must(lock.New(server.Store(), lock.Config{}))
	crowd := play(t, server.URL(), "crowd")
	awaitQueue(t, locker, "k", 50)
	crowd.Kill()
	died := server.Client.Time(t.Context()).Val()
	lease := must(locker.Acquire(t.Context(), "k"))
	assert.WithinDuration(t, died, time.UnixMicro(lease.Token("k")), time.Second+3*time.Second)
	require.NoError(t, lease.Release(t.Context()))
	assert.Equal(t, []string{"meta"}, server.DataFields("firstcome:{lock:default}:main"))
}

const fencedWrite = `
if tonumber(ARGV[1]) < tonumber(redis.call('HGET', 'resource', 'token') or 0) then return 'refused' end
redis.call('HSET', 'resource', 'token', ARGV[1], 'value', ARGV[2])
return 'written'`

func init() {
	roles["sleeper"] = func(a *actor) {
		lease := must(a.locker(time.Second).Acquire(a.ctx, "k"))
		fmt.Println("holding")
		a.await("write")
		fmt.Println(must(a.redis.Eval(a.ctx, fencedWrite, nil, lease.Token("k"), "stale").Text()))
		fmt.Println(lease.Release(a.ctx))
	}
}

func TestAStoppedHoldersWriteIsRefusedByToken(t *testing.T) {
	t.Parallel()
	server := redistest.StartDurable(t)
	sleeper := play(t, server.URL(), "sleeper")
	sleeper.Await("holding")
	sleeper.Suspend()
	lease := must(must(lock.New(server.Store(), lock.Config{})).Acquire(t.Context(), "k"))
	server.Do("eval", fencedWrite, 0, strconv.FormatInt(lease.Token("k"), 10), "fresh")
	server.Do("rpush", "write", 1)
	sleeper.Signal(syscall.SIGCONT)
	finish(t, sleeper)
	assert.Regexp(t, "refused\nlease_lost", sleeper.Output())
	assert.Equal(t, "fresh", server.Do("hget", "resource", "value").Val())
	require.NoError(t, lease.Release(t.Context()))
}

func init() {
	roles["inserter"] = func(a *actor) {
		issuer := must(coupon.New(a.store, coupon.Config{TTL: time.Second}))
		inParallel(20, 20, func(i int) {
			req := coupon.Request{User: fmt.Sprint(i), Campaigns: []string{"a"}, IdempotencyKey: "k"}
			must(issuer.IssueWith(a.ctx, req,
				func(context.Context, coupon.Grant) error {
					<-a.ctx.Done()
					return nil
				}))
		})
	}
}

func TestACrashInIssueWithLeavesOnePendingCoupon(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	server := redistest.StartDurable(t)
	c := clientOf(t, apitest.Serve(t, nil, "--redis", server.URL()))
	createCampaign(t, c, "a", 9)
	inserter := play(t, server.URL(), "inserter")
	awaitLine(t, c, "a", 19)
	inserter.Kill()
	assert.EqualValues(t, 2, must(c.Issue(t.Context(), ask("next", "a"))).Value.Coupons[0].Rank)
	pending := collect(t, c.Coupons(t.Context(), "a", "pending"))
	require.Len(t, pending, 1)

	req := coupon.Request{User: pending[0].User, Campaigns: []string{"a"}, IdempotencyKey: "k"}
	issuer := must(coupon.New(server.Store(), coupon.Config{}))
	grant := must(issuer.IssueWith(t.Context(), req, func(context.Context, coupon.Grant) error { return nil }))
	assert.Equal(t, pending[0].Code, grant.Coupons[0].Code)
	assert.True(t, must(c.AuditCampaign(t.Context(), "a")).OK)
}
