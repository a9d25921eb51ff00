package integration

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

// startPostgres runs a new database on a Unix socket, and returns its URL and a connection.
func startPostgres(t *testing.T) (string, *pgx.Conn) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		t.Skip("needs PostgreSQL's initdb; `make test` installs it")
	}
	dir := must(os.MkdirTemp("/tmp", "firstcome"))
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	start := func(program string, args ...string) *apitest.Process {
		cmd := apitest.Command(nil, filepath.Join(filepath.Dir(found[0]), program), args...)
		if cmd.Dir = dir; os.Getuid() == 0 { // it refuses to run as root
			uid := must(strconv.Atoi(must(user.Lookup("nobody")).Uid))
			require.NoError(t, os.Chown(dir, uid, uid))
			cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}}
		}
		return apitest.Start(t, cmd)
	}
	finish(t, start("initdb", "--no-sync", "-U", "test", "-A", "trust", "-E", "UTF8", "--locale=C", "data"))
	server := start("postgres", "-D", "data", "-k", dir, "-h", "", "-F")
	t.Cleanup(func() {
		server.Signal(syscall.SIGINT)
		server.Wait()
	})
	server.Await("ready to accept connections")
	url := "postgres:///postgres?user=test&host=" + dir
	return url, must(pgx.Connect(t.Context(), url))
}

func TestThePostgresExamples(t *testing.T) {
	redistest.SkipIfShort(t)
	server := redistest.StartDurable(t)
	url, db := startPostgres(t)
	issuer := must(coupon.New(server.Store(), coupon.Config{}))
	_, _, err := issuer.CreateCampaign(t.Context(), "a", coupon.CampaignSpec{Stock: 2000})
	require.NoError(t, err)
	count := func(query string) (n int) {
		_ = db.QueryRow(t.Context(), query).Scan(&n) // 0 until the table exists
		return n
	}
	start := func(program string, args ...string) *apitest.Process {
		args = append([]string{"-redis", server.URL(), "-postgres", url}, args...)
		return apitest.Start(t, apitest.Command(nil, program, args...))
	}

	t.Run("IssueWith commits both or neither", func(t *testing.T) {
		program := apitest.Build(t, "examples/postgres/issuewith")
		issue := func(user string) *apitest.Process {
			return start(program, "-campaign", "a", "-user", user, "-key", "k")
		}
		for _, want := range []string{"rank 1 replayed false", "rank 1 replayed true"} {
			issue("first").Await(want)
		}
		must(db.Exec(t.Context(), `UPDATE fences SET token = token + 1e12`))
		stale := issue("second")
		assert.Equal(t, 1, stale.Wait())
		assert.Contains(t, stale.Output(), "stale")
		must(db.Exec(t.Context(), `UPDATE fences SET token = 0`))
		issue("second").Await("rank 2 replayed false")
		assert.Equal(t, 2, count(`SELECT count(*) FROM wallet`))
	})

	t.Run("transfers lose no update", func(t *testing.T) {
		program := apitest.Build(t, "examples/postgres/transfer")
		move := func(from, to, amount, think string) *apitest.Process {
			return start(program, "-from", from, "-to", to, "-amount", amount, "-think", think)
		}
		inParallel(12, 4, func(i int) {
			finish(t, move([]string{"a", "b"}[i%2], []string{"b", "a"}[i%2], fmt.Sprint(1+i%2), "10ms"))
		})
		balance := func() int { return count(`SELECT balance FROM accounts WHERE id = 'a'`) }
		require.Equal(t, 106, balance())

		// Both read before either writes, and the earlier holder writes first.
		readThenStop := func(amount string) *apitest.Process {
			p := move("a", "b", amount, "3s")
			p.Await("read")
			p.Signal(syscall.SIGSTOP)
			return p
		}
		slow := readThenStop("10")
		locker := must(lock.New(server.Store(), lock.Config{Namespace: "accounts"}))
		token := must(locker.Inspect(t.Context(), "a")).Token
		must(locker.Break(t.Context(), lock.BreakRequest{Key: "a", Token: token, Force: true}))
		next := readThenStop("20")
		slow.Signal(syscall.SIGCONT)
		assert.Equal(t, 1, slow.Wait())
		assert.Contains(t, slow.Output(), "stale")
		next.Signal(syscall.SIGCONT)
		finish(t, next)
		assert.Equal(t, []int{86, 200}, []int{balance(), count(`SELECT sum(balance)::int FROM accounts`)})
	})

	t.Run("the mirror resumes exactly once", func(t *testing.T) {
		inParallel(1500, 32, func(i int) {
			grant := must(issuer.Issue(t.Context(), coupon.Request{User: fmt.Sprint(i), Campaigns: []string{"a"}}))
			if i%3 == 0 {
				must(issuer.Redeem(t.Context(), coupon.RedeemRequest{Code: grant.Coupons[0].Code, Order: "o"}))
			}
		})
		program := apitest.Build(t, "examples/postgres/mirror")
		// A row that is not yet committed stalls the mirror inside the transaction that holds entry 500.
		must(db.Exec(t.Context(),
			`CREATE TABLE coupon_events (id bigint PRIMARY KEY, type text, at timestamptz, code text)`))
		obstacle := must(db.Begin(t.Context()))
		must(obstacle.Exec(t.Context(), `INSERT INTO coupon_events (id) VALUES (500)`))
		mirror := start(program)
		mirror.Await("copying through 500")
		mirror.Kill()
		require.NoError(t, obstacle.Rollback(t.Context()))
		assert.Equal(t, 399, count(`SELECT count(*) FROM coupon_events`))
		start(program)
		start(program)
		redistest.Eventually(t, "the whole feed", func() bool { return count(`SELECT after::int FROM feed`) == 2003 })
		assert.Equal(t, 2002, count(`SELECT count(*) FROM coupon_events`))
		assert.Equal(t, 1502, count(`SELECT count(DISTINCT rank) FROM coupons`))
		assert.Equal(t, 500, count(`SELECT count(*) FROM coupons WHERE state = 'redeemed'`))
	})
}
