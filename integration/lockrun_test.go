package integration

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

func lockEnv(t *testing.T, url string) []string {
	return []string{"FIRSTCOME_REDIS=" + url, "FIRSTCOME=" + apitest.Binary(t)}
}

func TestALedgerScriptUnderLockRunIsExact(t *testing.T) {
	redistest.SkipIfShort(t)
	env, ledger := lockEnv(t, redistest.Start(t).URL()), filepath.Join(t.TempDir(), "ledger")
	require.NoError(t, os.WriteFile(ledger, []byte("0\n"), 0o600))
	want := "0\n"
	for n := range 60 {
		want += fmt.Sprintln(n + 1)
	}
	inParallel(60, 6, func(int) {
		output, status := apitest.Run(t, env, "lock", "run", "ledger", "--", "sh", "-c", `last=$(sort -n "$0" | tail -n 1); echo $((last + 1)) >>"$0"`, ledger)
		assert.Zero(t, status, output)
	})
	assert.Equal(t, want, string(must(os.ReadFile(ledger))))
}

func TestLockRunNestsAndReportsStatuses(t *testing.T) {
	env := lockEnv(t, redistest.Start(t).URL())
	for script, want := range map[string]struct {
		status int
		output string
	}{
		`echo "$FIRSTCOME_TOKENS"; exit 7`: {7, `^b=\d{16} c=\d{16}\n$`},
		`kill -9 $$`:                       {137, `^$`},
		`"$FIRSTCOME" lock run c -- sh -c 'test "$FIRSTCOME_TOKEN" = "$0"' "$FIRSTCOME_TOKEN"`: {0, `^$`},
		`"$FIRSTCOME" lock run a -- true`:                           {3, `lock_order`},
		`FIRSTCOME_LEASE= "$FIRSTCOME" lock run --wait 0 c -- true`: {75, `busy`},
		`"$FIRSTCOME" lock run d -- /nonexistent`:                   {127, `nonexistent`},
		`"$FIRSTCOME" lock run d true`:                              {2, `then --`},
		`"$FIRSTCOME" lock run d -- echo -- --wait`:                 {0, `^-- --wait\n$`},
		`"$FIRSTCOME" lock show c z`:                                {0, `(?s)KEY.*\nc +nightly +\d{16}.*\nz +\(free\)`},
		`"$FIRSTCOME" lock show --json | wc -l`:                     {0, `2`},
	} {
		output, status := apitest.Run(t, env, "lock", "run", "--wait", "0", "--owner", "nightly", "c", "b", "--", "sh", "-c", script)
		assert.Equal(t, want.status, status, script)
		assert.Regexp(t, want.output, output, script)
	}
}

// stubborn runs a command whose child ignores SIGTERM. The returned call blocks until every process of it has gone.
func stubborn(t *testing.T, url string) (*apitest.Process, func()) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	cmd := apitest.Command(lockEnv(t, url), apitest.Binary(t), "lock", "run", "--ttl", "2s", "k", "--", "sh", "-c", `trap '' TERM; sleep 600 & echo started >&2; wait`)
	cmd.Stdout = writer
	p := apitest.Start(t, cmd)
	require.NoError(t, writer.Close())
	p.Await("started")
	return p, func() { must(io.ReadAll(reader)) }
}

func TestLockRunStopsTheWholeCommand(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	server := redistest.Start(t)
	proxy := redistest.NewProxy(t, server.Addr())
	cut, gone := stubborn(t, proxy.URL())
	proxy.Freeze()
	assert.Equal(t, 76, cut.Wait(), cut.Output())
	gone()

	killed, gone := stubborn(t, server.URL())
	killed.Kill()
	gone()

	polite := apitest.Start(t, apitest.Command(lockEnv(t, server.URL()), apitest.Binary(t),
		"lock", "run", "other", "--", "sh", "-c", `trap 'exit 9' TERM; echo started; while :; do sleep 1; done`))
	polite.Await("started")
	polite.Signal(syscall.SIGTERM)
	assert.Equal(t, 9, polite.Wait())
}
