package integration

import (
	"archive/zip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

// tool runs firstcome with a real Redis on its PATH, and expects an exit status.
func tool(t *testing.T, want int, args ...string) string {
	t.Helper()
	output, status := apitest.Run(t, onPath(t, map[string]string{"redis-server": realRedis}), args...)
	require.Equal(t, want, status, output)
	return output
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "new") }

func TestAPrivateRedisIsBackedUpInMidDropAndRestoredElsewhere(t *testing.T) {
	redistest.SkipIfShort(t)
	server, dir := private(t)
	c, file := clientOf(t, server), newPath(t)
	createCampaign(t, c, "a", 1_000_000)
	rdb := redis.NewClient(&redis.Options{Network: "unix", Addr: filepath.Join(dir, "redis.sock")})
	defer func() { _ = rdb.Close() }()
	var won winners
	var crowd sync.WaitGroup
	backedUp := make(chan struct{})
	for worker := range 16 {
		crowd.Go(func() {
			for n := 0; ; n++ {
				select {
				case <-backedUp:
					return
				default:
				}
				won.add(t, must(c.Issue(t.Context(), ask(fmt.Sprint(worker, "/", n), "a"),
					client.WithKey("k"))).Value.Coupons[0])
				if worker == 0 && n%20 == 0 {
					rdb.BgRewriteAOF(t.Context()) // so that files come and go
				}
			}
		})
	}
	redistest.Eventually(t, "the drop", func() bool { return won.count() > 1000 })
	before := int64(won.count())
	output, status := apitest.Run(t, nil, "backup", file, "--data-dir", dir)
	close(backedUp)
	crowd.Wait()
	require.Zero(t, status, output)
	assert.EqualValues(t, 0o600, must(os.Stat(file)).Mode())
	must(c.Issue(t.Context(), ask("after the backup", "a")))
	feed := collect(t, c.Events(t.Context(), client.EventQuery{}))

	newDir, other := newPath(t), redistest.StartDurable(t)
	for _, place := range [][]string{{"--data-dir", newDir}, {"--redis", other.URL()}} {
		restore := append([]string{"restore", file}, place...)
		assert.Regexp(t, `(?s)campaign "a" in "default": \d+ checked, 0 problems.*issued again`,
			tool(t, 0, restore...))
		assert.Contains(t, tool(t, 3, restore...), "never overwrites")
		assert.Contains(t, tool(t, 0, append([]string{"losses"}, place...)...), "restored from a backup")
		tool(t, 0, append([]string{"accept-loss"}, place...)...)
		restored := apitest.Serve(t, onPath(t, map[string]string{"redis-server": realRedis}), place...)
		checkRestored(t, clientOf(t, restored), before, won.coupons, feed)
		stop(t, restored)
	}
}

func checkRestored(t *testing.T, c *client.Client, before int64, won map[string]wire.Coupon, feed []wire.Event) {
	kept := must(c.Campaign(t.Context(), "a")).Issued
	require.GreaterOrEqual(t, kept, before, "all that was acknowledged before the backup")
	for _, original := range won {
		result := must(c.Issue(t.Context(), ask(original.User, "a"), client.WithKey("k")))
		require.Equal(t, original.Rank <= kept, result.Replayed)
		if result.Replayed {
			require.Equal(t, original, result.Value.Coupons[0])
		}
	}
	must(c.Issue(t.Context(), ask("in the other history", "a")))
	must(c.Issue(t.Context(), ask("and past the cursor", "a")))
	assert.True(t, must(c.AuditCampaign(t.Context(), "a")).OK)
	readAfter := func(seen wire.Event) error {
		for _, err := range c.Events(t.Context(), client.EventQuery{After: seen.ID, Mark: seen.Mark}) {
			return err
		}
		return nil
	}
	require.NoError(t, readAfter(feed[kept]))
	assert.ErrorIs(t, readAfter(feed[len(feed)-1]), client.ErrCursorExpired)
}

const oddName = "shop}:{*, 서울"

// stock gives a store two namespaces and two sequences, with every type of key.
func stock(t *testing.T, st *store.Store) {
	ctx := t.Context()
	tickets := must(ticket.New(st, ticket.Config{}))
	for _, name := range []string{oddName, "other"} {
		issuer := must(coupon.New(st, coupon.Config{Namespace: name}))
		_, _, err := issuer.CreateCampaign(coupon.WithActor(ctx, "me", "why"), "a", coupon.CampaignSpec{Stock: 9999})
		check(err)
		inParallel(1500, 32, func(i int) {
			must(issuer.Issue(ctx, coupon.Request{User: fmt.Sprint(i), Campaigns: []string{"a"}, IdempotencyKey: "k"}))
		})
		must(must(lock.New(st, lock.Config{Namespace: name})).Lock(ctx,
			lock.HoldRequest{Keys: []string{"k"}, TTL: time.Hour}))
		_, _, err = tickets.CreateSequence(ctx, name, ticket.SequenceSpec{})
		check(err)
		for n := range 20 {
			payload := []byte(`"` + strings.Repeat("x", n*5000) + `"`)
			must(tickets.Create(ctx, ticket.CreateRequest{Sequence: name, Payload: payload,
				IdempotencyKey: fmt.Sprint(n)}))
		}
	}
}

// scopeData leaves out the list of sequences and the histories, which a restore makes anew,
// and the record of the primary.
func scopeData(server *redistest.Server) map[string]string {
	data := server.Data()
	maps.DeleteFunc(data, func(key, _ string) bool {
		return strings.Contains(key, "{ticket:}") || strings.Contains(key, "{primary:") ||
			strings.HasSuffix(key, "}:history")
	})
	return data
}

func TestAMoveCopiesEveryKeyExactly(t *testing.T) {
	t.Parallel()
	from, to, file := redistest.StartDurable(t), redistest.StartDurable(t), newPath(t)
	stock(t, from.Store())
	tool(t, 0, "backup", "--move", file, "--redis", from.URL())
	assert.Equal(t, 4, strings.Count(tool(t, 0, "restore", "--move", file, "--redis", to.URL()), " 0 problems"))
	assert.Equal(t, scopeData(from), scopeData(to))
	for key := range scopeData(from) {
		expires := func(s *redistest.Server) bool { return s.Client.PTTL(t.Context(), key).Val() > 0 }
		assert.Equal(t, expires(from), expires(to), key)
	}
	assert.Empty(t, to.Client.Keys(t.Context(), "*restore*").Val())
	agenda := to.Client.ZRange(t.Context(), "firstcome:{agenda}:due", 0, -1).Val()
	assert.Subset(t, agenda, []string{"coupon:other", "lock:other", "ticket:other"})
	assert.Contains(t, tool(t, 1, "backup", file, "--redis", from.URL()), "never replaces")
}

func TestANamespaceMovesToAClusterAndBack(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	ctx := t.Context()
	from, cluster := redistest.StartDurable(t), newCluster(t, redistest.Options{}, 1).expectNoFaults()
	stock(t, from.Store())
	file, second, dir := newPath(t), newPath(t), newPath(t)
	tool(t, 0, "backup", file, "--redis", from.URL(), "--namespace", oddName, "--sequence", "other")
	tool(t, 0, "restore", file, "--redis", cluster.url, "--replicas", "1")
	assert.Equal(t, 2, strings.Count(tool(t, 0, "accept-loss", "--all", "--redis", cluster.url), "Started"))
	tool(t, 0, "backup", "--move", second, "--redis", cluster.url)
	tool(t, 0, "restore", "--move", second, "--data-dir", dir, "--prefix", "moved")

	server := apitest.Serve(t, onPath(t, map[string]string{"redis-server": realRedis}), "--data-dir", dir, "--prefix",
		"moved")
	c := apitest.Client(t, client.Config{Servers: []string{server.URL}, Namespace: oddName})
	assert.True(t, must(c.Issue(ctx, ask("7", "a"), client.WithKey("k"))).Replayed)
	assert.Len(t, collect(t, c.Sequences(ctx)), 1)
	assert.EqualValues(t, 21, must(c.CreateTicket(ctx, "other", wire.TicketRequest{})).Value.Number)
	_, err := c.AcquireLease(ctx, wire.LeaseRequest{Keys: []string{"k"}})
	require.ErrorIs(t, err, client.ErrBusy, "a lease moves with its namespace")
	assert.Empty(t, collect(t, clientOf(t, server).Campaigns(ctx)))
	assert.Contains(t, tool(t, 1, "restore", file, "--data-dir", dir), "another server is using")
	stop(t, server)
}

func TestARestoreThatCannotFinishLeavesNothing(t *testing.T) {
	t.Parallel()
	from, to, file := redistest.StartDurable(t), redistest.StartDurable(t), newPath(t)
	stock(t, from.Store())
	tool(t, 0, "backup", file, "--redis", from.URL())
	whole := must(os.ReadFile(file))
	flipped := append([]byte{}, whole...)
	flipped[len(whole)/2] ^= 1
	empty := newPath(t)
	archive := zip.NewWriter(must(os.Create(empty)))
	check(archive.Close())
	for path, cause := range map[string]string{
		saved(t, "cut", string(whole[:len(whole)/2])): "cut short",
		saved(t, "flipped", string(flipped)):          "is damaged",
		saved(t, "dump.rdb", "REDIS0010"):             "not a backup",
		empty:                                         "not a backup",
		newPath(t):                                    "no such file",
	} {
		assert.Contains(t, tool(t, 1, "restore", path, "--redis", to.URL()), cause)
	}
	assert.Contains(t, tool(t, 1, "restore", file, "--redis", to.URL(), "--sequence", "othre"), `no sequence "othre"`)
	to.Do("config", "set", "maxmemory", must(to.Client.Do(t.Context(), "eval", usedMemoryPlus, 0, 600_000).Int64()))
	assert.Contains(t, tool(t, 1, "restore", file, "--redis", to.URL()), "OOM")
	to.Do("config", "set", "maxmemory", 0)
	assert.Empty(t, scopeData(to))

	_, _, err := must(ticket.New(to.Store(), ticket.Config{})).CreateSequence(t.Context(), "other",
		ticket.SequenceSpec{})
	check(err)
	before := to.Data()
	assert.Contains(t, tool(t, 3, "restore", file, "--redis", to.URL()), `the sequence "other"`)
	assert.Equal(t, before, to.Data())
}

const usedMemoryPlus = `return string.match(redis.call('INFO', 'memory'), 'used_memory:(%d+)') + ARGV[1]`

// beforeAdoption runs act just before the nth scope's staged keys are renamed.
func beforeAdoption(proxy *redistest.Proxy, nth int64, act func()) {
	var seen atomic.Int64
	proxy.Watch(func(command []string) {
		if slices.Contains(command, lua.Adopt) && seen.Add(1) == nth {
			act()
		}
	})
}

func TestACopyOfAMovingTargetIsRefused(t *testing.T) {
	t.Parallel()
	from, file := redistest.StartDurable(t), newPath(t)
	stock(t, from.Store())
	issuer := must(coupon.New(from.Store(), coupon.Config{Namespace: "other"}))
	proxy := redistest.NewProxy(t, from.Addr())
	var once sync.Once
	proxy.Watch(func(command []string) {
		if command[0] == "xrange" {
			once.Do(func() { must(issuer.Issue(t.Context(), coupon.Request{User: "late", Campaigns: []string{"a"}})) })
		}
	})
	assert.Contains(t, tool(t, 1, "backup", file, "--redis", proxy.URL(), "--namespace", "other"), "changed while")
	assert.Empty(t, must(os.ReadDir(filepath.Dir(file))))
}

func TestARestoreSurvivesWhatHappensAtItsLastStep(t *testing.T) {
	t.Parallel()
	from, file := redistest.StartDurable(t), newPath(t)
	stock(t, from.Store())
	tool(t, 0, "backup", file, "--redis", from.URL())
	const events = "firstcome:{coupon:other}:*events"

	to := redistest.StartDurable(t)
	proxy := redistest.NewProxy(t, to.Addr())
	beforeAdoption(proxy, 1, func() { to.Do("xtrim", to.Client.Keys(t.Context(), events).Val()[0], "maxlen", 1) })
	assert.Contains(t, tool(t, 1, "restore", file, "--redis", proxy.URL()), "lost some of what was written")
	assert.Empty(t, scopeData(to))

	const taken = "firstcome:{ticket:other}:main"
	beforeAdoption(proxy, 3, func() { to.Do("hset", taken, "meta", "1") })
	assert.Contains(t, tool(t, 3, "restore", file, "--redis", proxy.URL()), "goes on from there")
	to.Do("del", taken)
	tool(t, 0, "restore", file, "--redis", to.URL())
	assert.Equal(t, scopeData(from), scopeData(to))
}

func TestARestoreReportsAFailedAudit(t *testing.T) {
	t.Parallel()
	from, file := redistest.StartDurable(t), newPath(t)
	stock(t, from.Store())
	const coupons = "firstcome:{coupon:other}:coupons"
	from.Do("hdel", coupons, from.Client.HRandField(t.Context(), coupons, 1).Val()[0])
	tool(t, 0, "backup", file, "--redis", from.URL())
	to := redistest.StartDurable(t)
	assert.Contains(t, tool(t, 3, "restore", file, "--redis", to.URL()), "1 of its audits failed")
}

func TestTheBackupPageCanBeFollowed(t *testing.T) {
	t.Parallel()
	dir, old := t.TempDir(), redistest.StartDurable(t)
	env := onPath(t, map[string]string{"redis-server": realRedis, "firstcome": "exec " + apitest.Binary(t) + ` "$@"`})
	for _, place := range [][]string{{"--data-dir", filepath.Join(dir, "firstcome-data")}, {"--redis", old.URL()}} {
		server := apitest.Serve(t, env, place...)
		defer stop(t, server)
		createCampaign(t, clientOf(t, server), "a", 1)
		must(clientOf(t, server).CreateSequence(t.Context(), "orders", wire.SequenceSpec{}))
	}
	env = append(env, "OLD_REDIS="+old.URL(), "NEW_REDIS="+redistest.StartDurable(t).URL())
	page := string(must(os.ReadFile("../docs/backup.md")))
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(page, -1)
	require.Len(t, blocks, 2)
	for _, block := range blocks {
		cmd := apitest.Command(env, "/bin/sh", "-ec", block[1])
		cmd.Dir = dir
		process := apitest.Start(t, cmd)
		require.Zero(t, process.Wait(), process.Output())
		assert.Equal(t, 2, strings.Count(process.Output(), " 0 problems"))
	}
}

func TestOnlyLeasesOnBothSidesKeepARestoreOut(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	withLease := func(kept bool) *redistest.Server {
		server := redistest.StartDurable(t)
		locker := must(lock.New(server.Store(), lock.Config{}))
		hold := must(locker.Lock(ctx, lock.HoldRequest{Keys: []string{"k"}, TTL: time.Hour}))
		if !kept {
			check(locker.Release(ctx, hold.ID))
		}
		return server
	}
	for _, c := range []struct {
		inBackup, atDestination bool
		status                  int
	}{{false, false, 0}, {true, false, 0}, {false, true, 0}, {true, true, 3}} {
		file, to := newPath(t), withLease(c.atDestination)
		tool(t, 0, "backup", file, "--redis", withLease(c.inBackup).URL())
		tool(t, c.status, "restore", file, "--redis", to.URL())
		status := must(must(lock.New(to.Store(), lock.Config{})).Inspect(ctx, "k"))
		assert.Equal(t, c.inBackup || c.atDestination, status.Held, c)
	}
}

func TestARestoreOutlastsALostReply(t *testing.T) {
	t.Parallel()
	from, to, file := redistest.StartDurable(t), redistest.StartDurable(t), newPath(t)
	stock(t, from.Store())
	tool(t, 0, "backup", file, "--redis", from.URL())
	proxy := redistest.NewProxy(t, to.Addr())
	var once sync.Once
	proxy.Watch(func(command []string) {
		if command[0] != "xadd" {
			return
		}
		// Redis has it already, as after a resend.
		once.Do(func() { to.Do(command[0], command[1], command[2], command[3], command[4], command[5], command[6]) })
	})
	assert.Equal(t, 4, strings.Count(tool(t, 0, "restore", file, "--redis", proxy.URL()), " 0 problems"))
}

func TestOfTwoBackupsToOneFileOnlyOneSucceeds(t *testing.T) {
	t.Parallel()
	from, file := redistest.StartDurable(t), newPath(t)
	stock(t, from.Store())
	proxy := redistest.NewProxy(t, from.Addr())
	proxy.Watch(func(command []string) {
		if command[0] == "xrange" {
			check(os.WriteFile(file, []byte("the other"), 0o600))
		}
	})
	assert.Contains(t, tool(t, 1, "backup", file, "--redis", proxy.URL()), "never replaces")
	assert.Equal(t, "the other", string(must(os.ReadFile(file))))
}

func TestAFlagSaysWhereTheDataIsWhateverTheVariables(t *testing.T) {
	env := []string{"FIRSTCOME_REDIS=redis://" + redistest.Loopback(redistest.FreePort(t)), "FIRSTCOME_REPLICAS=1"}
	output, _ := apitest.Run(t, env, "backup", newPath(t), "--data-dir", t.TempDir())
	assert.Contains(t, output, "no private Redis has run")
	output, _ = apitest.Run(t, env, "backup", newPath(t))
	assert.Contains(t, output, "cannot reach Redis")
	assert.Contains(t, tool(t, 2, "restore", newPath(t), "--redis", ""), "must not be empty")
}
