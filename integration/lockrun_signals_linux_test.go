package integration

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

// counter says how many signals came within a second of the first.
const counter = `n=0; trap 'n=$((n + 1))' INT TERM; echo pid $$
while [ $n = 0 ]; do sleep 0.05; done
for _ in $(seq 20); do sleep 0.05; done; echo "$n signals"`

func TestASignalReachesTheCommandOnceAtATerminal(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	env := lockEnv(t, redistest.StartDurable(t).URL())
	for _, number := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		for _, sign := range []int{1, -1} { // to the process, and to its group
			term := newTerminal(t, env)
			term.press(fmt.Sprintf("\"$FIRSTCOME\" lock run k -- sh %s\n", saved(t, "job", counter)), "pid ")
			front := must(syscall.Getpgid(pidsIn(t, term.screen, 1)[0]))
			check(syscall.Kill(sign*front, number))
			redistest.Eventually(t, "the count", func() bool { return strings.Contains(term.screen(), " signals") })
			assert.Contains(t, term.screen(), "1 signals")
		}
	}
}

func TestASignalReachesANestedCommandOnce(t *testing.T) {
	t.Parallel()
	binary := apitest.Binary(t)
	front := apitest.Start(t, apitest.Command(lockEnv(t, redistest.StartDurable(t).URL()), binary,
		"lock", "run", "a", "--", binary, "lock", "run", "b", "--", "sh", "-c", counter))
	pidsIn(t, front.Output, 1)
	front.Signal(syscall.SIGTERM)
	assert.Zero(t, front.Wait())
	assert.Contains(t, front.Output(), "1 signals")
}

func TestASignalDuringTheWaitIsNotReportedAsBusy(t *testing.T) {
	t.Parallel()
	server := redistest.StartDurable(t)
	locker := must(lock.New(server.Store(), lock.Config{}))
	held := must(locker.Acquire(t.Context(), "k"))
	front := apitest.Start(t, apitest.Command(lockEnv(t, server.URL()), apitest.Binary(t), "lock", "run", "k", "--",
		"true"))
	awaitWaiters(t, locker, "k", 1)
	front.Signal(syscall.SIGTERM)
	assert.Equal(t, 143, front.Wait())
	assert.Empty(t, front.Output())
	check(held.Release(t.Context()))
}

func TestCtrlCStopsTheScriptAroundLockRun(t *testing.T) {
	t.Parallel()
	term := newTerminal(t, append(lockEnv(t, redistest.StartDurable(t).URL()), "PS1=status $? "))
	script := saved(t, "script", `"$FIRSTCOME" lock run k -- sh -c 'echo started; exec sleep 600'; echo went on`)
	term.press("bash "+script+"\n", "started")
	term.press("\x03", "status")
	assert.Contains(t, term.screen(), "status 130")
	assert.NotContains(t, term.screen(), "went on")
}

func TestASuspendedJobEndsWithItsShell(t *testing.T) {
	t.Parallel()
	server := redistest.StartDurable(t)
	term := newTerminal(t, lockEnv(t, server.URL()))
	must(term.tty.WriteString(`"$FIRSTCOME" lock run k -- sh -c 'echo pid $$; exec sleep 600'` + "\n"))
	job := pidsIn(t, term.screen, 1)[0]
	redistest.Eventually(t, "the keeper to settle", func() bool {
		_, keeper := stateOf(job)
		return must(unix.Getsid(keeper)) == keeper
	})
	term.press("\x1a", "Stopped")
	// The shell speaks only of its own child. A command that has yet to stop can miss the hang-up, and runs on.
	redistest.Eventually(t, "the command to stop", func() bool {
		state, _ := stateOf(job)
		return state == "T"
	})
	must(term.tty.WriteString("kill -9 $$\n"))
	next := takeFromJob(t, must(lock.New(server.Store(), lock.Config{})))
	assert.False(t, runs(job))
	check(next.Release(t.Context()))
}

func TestTheCallersOwnChildrenOutliveAKilledKeeper(t *testing.T) {
	t.Parallel()
	front := apitest.Start(t, apitest.Command(lockEnv(t, redistest.StartDurable(t).URL()), "sh", "-c",
		`sleep 600 >/dev/null 2>&1 & echo pid $!; `+
			`exec "$FIRSTCOME" lock run k -- sh -c 'echo pid $$; exec sleep 600'`))
	pids := pidsIn(t, front.Output, 2)
	t.Cleanup(func() { _ = syscall.Kill(pids[0], syscall.SIGKILL) })
	check(syscall.Kill(keeperOf(front, pids[1]), syscall.SIGKILL))
	assert.Equal(t, 76, front.Wait())
	assert.True(t, runs(pids[0]))
	assert.False(t, runs(pids[1]))
}
