//go:build unix

package inprocess

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/aof"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/store"
)

func TestNobodyHearsOfAWriteThatIsNotSynced(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	syncing, fail := make(chan struct{}), make(chan struct{})
	c := configOf(newDirectory(t))
	c.password = "password"
	c.sync = func(*os.File) error {
		close(syncing)
		<-fail
		return syscall.EIO
	}
	e, err := load(ctx, c)
	require.NoError(t, err)
	conns, ended := make(chan net.Conn), make(chan error, 1)
	go func() { ended <- e.serve(ctx, conns) }()
	connect := func() *redis.Client {
		ours, theirs := net.Pipe()
		conns <- theirs
		client := redis.NewClient(&redis.Options{
			Password: c.password, MaxRetries: -1, ReadTimeout: -1,
			Dialer: func(context.Context, string, string) (net.Conn, error) { return ours, nil },
		})
		t.Cleanup(func() { _ = client.Close() })
		return client
	}
	writer, reader, follower := connect(), connect(), connect()
	for _, client := range []*redis.Client{writer, reader, follower} {
		require.NoError(t, client.Ping(ctx).Err())
	}
	subscriber := connect().Subscribe(ctx, "news")
	defer func() { _ = subscriber.Close() }()
	_, err = subscriber.Receive(ctx)
	require.NoError(t, err)

	var clients sync.WaitGroup
	unanswered := func(who string, call func() error) {
		clients.Go(func() { assert.Error(t, call(), "%s was answered", who) })
	}
	afterItRuns := func(who string, call func() error) {
		before := e.data.commands.TotalCommands()
		unanswered(who, call)
		redistest.Eventually(t, who, func() bool { return e.data.commands.TotalCommands() > before })
	}
	unanswered("the subscriber", func() error {
		_, err := subscriber.Receive(ctx)
		return err
	})
	afterItRuns("the follower", func() error {
		return follower.Do(ctx, "xread", "block", 60_000, "streams", "feed", "0").Err()
	})
	afterItRuns("the writer", func() error {
		const script = `redis.call('PUBLISH', 'news', 'early'); return redis.call('XADD', 'feed', '1-0', 'k', 'v')`
		return writer.Eval(ctx, script, nil).Err()
	})
	<-syncing
	afterItRuns("the reader", func() error { return reader.XLen(ctx, "feed").Err() })
	e.sweep() // so the reader's turn is over
	close(fail)
	assert.ErrorIs(t, <-ended, syscall.EIO)
	clients.Wait()
}

func TestAfterTheDiskFailsTheEngineServesOnlyWhatWasSynced(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	var failing atomic.Bool
	c := configOf(newDirectory(t))
	c.sync = func(file *os.File) error {
		if failing.Load() {
			return syscall.ENOSPC
		}
		return file.Sync()
	}
	engine := run(t, c)
	for count := range int64(3) {
		failing.Store(true)
		require.Error(t, engine.IncrBy(ctx, "n", 100).Err())
		failing.Store(false)
		redistest.Eventually(t, "the restart", func() bool { return engine.Ping(ctx).Err() == nil })
		require.Equal(t, count+1, engine.Incr(ctx, "n").Val())
	}
}

func directoryBytes(t *testing.T, dir string) (total int64) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil { // it may have just been deleted
			total += info.Size()
		}
	}
	return total
}

func TestTheJournalStaysBounded(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c := configOf(newDirectory(t))
	c.minGrowth = 32 << 10
	const writers, rounds, writes = 4, 5, 100 // 8 MB in all, which leave 16 KB
	value := strings.Repeat("v", 4<<10)
	for round := range rounds {
		engine := run(t, c)
		var group sync.WaitGroup
		for writer := range writers {
			group.Go(func() {
				for range writes {
					const script = `redis.call('SET', KEYS[1], ARGV[1]); return redis.call('INCR', 'count')`
					assert.NoError(t, engine.Eval(ctx, script, []string{fmt.Sprint(writer)}, value).Err())
				}
			})
		}
		group.Wait()
		require.Equal(t, fmt.Sprint((round+1)*writers*writes), engine.Get(ctx, "count").Val())
		redistest.Eventually(t, "a compaction", func() bool { return directoryBytes(t, c.dir) < 2*c.minGrowth })
		engine.stop()
	}
}

func TestACompactionThatFailsLosesNothingAndIsTriedAgain(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c := configOf(newDirectory(t))
	c.minGrowth = 1 << 10
	engine := run(t, c)
	obstacle := filepath.Join(c.dir, aof.Next(nil, aof.Base).Name)
	require.NoError(t, os.Mkdir(obstacle, 0o700))
	count := int64(0)
	writeUntil := func(done func(listed []aof.File) bool) {
		redistest.Eventually(t, "a compaction", func() bool {
			count++
			require.Equal(t, count, engine.Incr(ctx, "count").Val())
			listed, err := aof.ReadManifest(c.dir)
			require.NoError(t, err)
			return done(listed)
		})
	}
	writeUntil(func(listed []aof.File) bool { return len(listed) > 2 })
	require.NoError(t, os.Remove(obstacle))
	writeUntil(func(listed []aof.File) bool { return listed[0].Kind == aof.Base })
	engine.stop()
	assert.Equal(t, count+1, run(t, c).Incr(ctx, "count").Val())
}

// withIssuer runs an engine on a directory for as long as use takes.
func withIssuer(t *testing.T, dir string, use func(*coupon.Issuer)) {
	engine := run(t, configOf(dir))
	defer engine.stop()
	st, err := store.Open(t.Context(), engine.server.URL, store.Config{Logger: configOf(dir).log})
	require.NoError(t, err)
	defer func() { _ = st.Close() }()
	issuer, err := coupon.New(st, coupon.Config{})
	require.NoError(t, err)
	use(issuer)
}

func TestADropWhoseJournalIsCutAnywhereKeepsWhatWasAcknowledgedByThen(t *testing.T) {
	t.Parallel()
	ctx, dir := t.Context(), newDirectory(t)
	name := aof.Next(nil, aof.Increment).Name
	size := func() int64 {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		return info.Size()
	}
	issue := func(issuer *coupon.Issuer, user string) int64 {
		result, err := issuer.Issue(ctx, coupon.Request{User: user, Campaigns: []string{"a"}, IdempotencyKey: "k"})
		require.NoError(t, err)
		return result.Coupons[0].Rank
	}
	var acknowledgedAt []int64 // the journal's size with the campaign, and then with each coupon
	withIssuer(t, dir, func(issuer *coupon.Issuer) {
		_, _, err := issuer.CreateCampaign(ctx, "a", coupon.CampaignSpec{Stock: 100})
		require.NoError(t, err)
		for user := range 20 {
			acknowledgedAt = append(acknowledgedAt, size())
			issue(issuer, fmt.Sprint(user))
		}
	})
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		cut := acknowledgedAt[0] + random.Int64N(size()-acknowledgedAt[0])
		var acknowledged int64
		for _, at := range acknowledgedAt[1:] {
			if at <= cut {
				acknowledged++
			}
		}
		crashed := copyOf(t, dir)
		require.NoError(t, os.Truncate(filepath.Join(crashed, name), cut))
		var rank int64
		withIssuer(t, crashed, func(issuer *coupon.Issuer) { rank = issue(issuer, "late") })
		// The next coupon's write may be whole too, though more was written before its caller looked.
		require.Contains(t, []int64{acknowledged + 1, acknowledged + 2}, rank, "cut at %d", cut)
		withIssuer(t, crashed, func(issuer *coupon.Issuer) {
			audit, err := issuer.Audit(ctx, "a")
			require.NoError(t, err)
			require.Empty(t, audit.Problems, "cut at %d", cut)
			require.Equal(t, rank, audit.Checked, "cut at %d", cut)
		})
	}
}
