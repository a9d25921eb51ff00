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
	env, ledger := lockEnv(t, redistest.StartDurable(t).URL()), filepath.Join(t.TempDir(), "ledger")
	require.NoError(t, os.WriteFile(ledger, []byte("0\n"), 0o600))
	want := "0\n"
	for n := range 60 {
		want += fmt.Sprintln(n + 1)
	}
	inParallel(60, 6, func(int) {
		output, status := apitest.Run(t, env, "lock", "run", "ledger", "--",
			"sh", "-c", `last=$(sort -n "$0" | tail -n 1); echo $((last + 1)) >>"$0"`, ledger)
		assert.Zero(t, status, output)
	})
	assert.Equal(t, want, string(must(os.ReadFile(ledger))))
}

func TestLockRunNestsAndReportsStatuses(t *testing.T) {
	env := lockEnv(t, redistest.StartDurable(t).URL())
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
		`"$FIRSTCOME" lock run d -- nonexistent`:                    {127, `nonexistent`},
		`"$FIRSTCOME" lock run d -- /dev/null`:                      {126, `"/dev/null": permission denied`},
		`"$FIRSTCOME" lock run d true`:                              {2, `then --`},
		`"$FIRSTCOME" lock run d -- echo -- --wait`:                 {0, `^-- --wait\n$`},
		`"$FIRSTCOME" lock show c z`: {
			0, `(?s)KEY.*\nc +nightly +\d{16}.*\nz +\(free\)`,
		},
		`"$FIRSTCOME" lock show --json | wc -l`: {0, `2`},
	} {
		output, status := apitest.Run(t, env, "lock", "run", "--wait", "0", "--owner", "nightly", "c", "b", "--",
			"sh", "-c", script)
		assert.Equal(t, want.status, status, script)
		assert.Regexp(t, want.output, output, script)
	}
}

// stubborn runs a command whose child ignores SIGTERM. The returned call blocks until every process of it has gone.
func stubborn(t *testing.T, url string) (*apitest.Process, func()) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	cmd := apitest.Command(lockEnv(t, url), apitest.Binary(t), "lock", "run", "--ttl", "2s", "k", "--",
		"sh", "-c", `trap '' TERM; sleep 600 & echo started >&2; wait`)
	cmd.Stdout = writer
	p := apitest.Start(t, cmd)
	require.NoError(t, writer.Close())
	p.Await("started")
	return p, func() { must(io.ReadAll(reader)) }
}

func TestLockRunStopsTheWholeCommand(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	server := redistest.StartDurable(t)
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

func TestLockRunHasEveryKindOfLease(t *testing.T) {
	t.Parallel()
	env := lockEnv(t, redistest.StartDurable(t).URL())
	const apart = `env -u FIRSTCOME_LEASE $L --wait 0`
	for _, step := range []struct {
		script string
		status int
		output string
	}{
		{`$L --shared r -- ` + apart + ` --shared r -- "$FIRSTCOME" lock show r`, 0,
			`(?s)\nr .*shared \(2 readers\).*\nr `},
		{`$L --shared r -- ` + apart + ` r -- true`, 75, `"r" is held`},
		{`$L --limit 3 --weight 2 p -- ` + apart + ` --limit 3 p -- "$FIRSTCOME" lock show`, 0,
			`permit 2 \(3 of 3 in use\)`},
		{`$L --limit 1 p -- ` + apart + ` --limit 1 p -- true`, 75, `"p" is held`},
		{`$L --limit 2 p -- ` + apart + ` --limit 9 p -- ` + apart + ` --limit 9 p -- true`, 75, `"p" is held`},
		{`export L; $L k -- sh -c '$L k -- env FIRSTCOME_LEASE=$FIRSTCOME_LEASE $L k -- true'`, 3, `a sibling`},
		{`export L; $L k -- sh -c '$L --namespace z x -- env FIRSTCOME_LEASE=$FIRSTCOME_LEASE $L l -- true'`, 3,
			`in a later namespace`},
		{`export L; $L k -- sh -c '$L --namespace z x -- true && $L l -- echo in turn'`, 0, `in turn`},
		{`$L --limit 0 p -- true`, 2, `the limit 0`},
		{`$L --weight 2 p -- true`, 2, `needs --limit`},
		{`$L --min-hold 2s --max-hold 1s p -- true`, 2, `longer than max_hold`},
		{`for host in 1 2 3; do $L --wait 0 --min-hold 1h cron -- echo ran 2>/dev/null & sleep 0.05; done; wait`, 0,
			`^ran\n$`},
		{`"$FIRSTCOME" lock break cron --token 1`, 4, `no holder`},
		{`"$FIRSTCOME" lock break cron --force --token $("$FIRSTCOME" lock show cron | awk 'NR == 2 { print $3 }') &&
			$L --wait 0 cron -- true`, 0, `Warning: .*beside the new one`},
		{`$L --max-hold 500ms m -- sleep 600`, 76, `the command was stopped`},
		{`FIRSTCOME_LEASE=$($L a -- sh -c 'echo $FIRSTCOME_LEASE') $L b -- true`, 76,
			`FIRSTCOME_LEASE names .* unset it`},
	} {
		p := apitest.Start(t, apitest.Command(env, "sh", "-c", `L="$FIRSTCOME lock run"; `+step.script))
		assert.Equal(t, step.status, p.Wait(), step.script)
		assert.Regexp(t, step.output, p.Output(), step.script)
	}
}
