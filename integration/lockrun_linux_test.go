package integration

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/apitest"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lock"
)

func stateOf(pid int) (state string, parent int) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return "gone", 0
	}
	fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
	return fields[0], must(strconv.Atoi(fields[1]))
}

func runs(pid int) bool {
	state, _ := stateOf(pid)
	return state != "gone" && state != "Z"
}

var pidLine = regexp.MustCompile(`pid (\d+)\s`)

// pidsIn waits for a job to print so many ids.
func pidsIn(t *testing.T, output func() string, count int) (pids []int) {
	redistest.Eventually(t, "the job", func() bool { return len(pidLine.FindAllString(output(), -1)) >= count })
	for _, found := range pidLine.FindAllStringSubmatch(output(), -1) {
		pids = append(pids, must(strconv.Atoi(found[1])))
	}
	return pids
}

// slippery leaves the command's process group and its session, loses its parent, and is slow to end when asked.
const slippery = `(setsid sh -c 'trap "sleep 0.3; exit" TERM; echo pid $$; while :; do sleep 0.1; done' &)
timeout 600 sh -c 'echo pid $$; exec sleep 600'`

func keeperOf(front *apitest.Process, descendant int) int {
	for {
		_, parent := stateOf(descendant)
		if parent == front.Cmd.Process.Pid {
			return descendant
		}
		descendant = parent
	}
}

func TestEveryDescendantHasStoppedBeforeTheKeyIsFree(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	type scene struct {
		front  *apitest.Process
		keeper int
		proxy  *redistest.Proxy
		locker *lock.Locker
	}
	for name, c := range map[string]struct {
		act    func(scene)
		status int
	}{
		"loss":                  {func(s scene) { s.proxy.Freeze() }, 76},
		"SIGTERM":               {func(s scene) { s.front.Signal(syscall.SIGTERM) }, 143},
		"kill -9":               {func(s scene) { s.front.Signal(syscall.SIGKILL) }, -1},
		"kill -9 of the keeper": {func(s scene) { check(syscall.Kill(s.keeper, syscall.SIGKILL)) }, 76},
		"a break": {func(s scene) {
			token := must(s.locker.Inspect(t.Context(), "k")).Token
			must(s.locker.Break(t.Context(), lock.BreakRequest{Key: "k", Token: token}))
		}, 76},
	} {
		t.Run(name, func(t *testing.T) {
			server := redistest.StartDurable(t)
			s := scene{proxy: redistest.NewProxy(t, server.Addr()),
				locker: must(lock.New(server.Store(), lock.Config{}))}
			s.front = apitest.Start(t, apitest.Command(lockEnv(t, s.proxy.URL()), apitest.Binary(t),
				"lock", "run", "--ttl", "8s", "k", "--", "sh", "-c", slippery))
			pids := pidsIn(t, s.front.Output, 2)
			s.keeper = keeperOf(s.front, pids[0])
			c.act(s)
			next := takeFromJob(t, s.locker)
			assert.False(t, runs(pids[0]) || runs(pids[1]))
			check(next.Release(t.Context()))
			assert.Equal(t, c.status, s.front.Wait(), s.front.Output())
		})
	}
}

func TestTheCommandDiesEvenIfBothOfLockRunsProcessesAreKilled(t *testing.T) {
	t.Parallel()
	// The command stops the keeper as its first act. On one core, and with no preemption
	// on waking, that is before the keeper has done anything since starting it.
	const command = `kill -STOP $PPID; sleep 600 >/dev/null 2>&1 & echo pid $!; wait`
	allowedCore := regexp.MustCompile(`Cpus_allowed_list:\s+(\d+)`)
	core := allowedCore.FindStringSubmatch(string(must(os.ReadFile("/proc/self/status"))))[1]
	env := lockEnv(t, redistest.StartDurable(t).URL())
	for attempt := range 5 {
		front := apitest.Start(t, apitest.Command(env, "taskset", "--cpu-list", core, "chrt", "--batch", "0",
			apitest.Binary(t), "lock", "run", fmt.Sprint("k", attempt), "--", "sh", "-c", command))
		job := pidsIn(t, front.Output, 1)[0]
		t.Cleanup(func() {
			if runs(job) {
				_ = syscall.Kill(job, syscall.SIGKILL)
			}
		})
		keeper := keeperOf(front, job)
		front.Suspend()
		check(syscall.Kill(keeper, syscall.SIGKILL))
		front.Signal(syscall.SIGKILL)
		redistest.Eventually(t, "the job to end", func() bool { return !runs(job) })
	}
}

func TestLockRunStartsItsCommandThoughItsOwnFileWasDeletedDuringTheWait(t *testing.T) {
	t.Parallel()
	server := redistest.StartDurable(t)
	locker := must(lock.New(server.Store(), lock.Config{}))
	held := takeFromJob(t, locker)
	program := filepath.Join(t.TempDir(), "firstcome")
	// Another process copies it. A file that this one had open for writing could be busy in a forked child.
	check(exec.Command("cp", apitest.Binary(t), program).Run())
	front := apitest.Start(t, apitest.Command(lockEnv(t, server.URL()),
		program, "lock", "run", "k", "--", "echo", "ran"))
	redistest.Eventually(t, "it to queue", func() bool { return must(locker.Inspect(t.Context(), "k")).Waiting == 1 })
	check(os.Remove(program))
	check(held.Release(t.Context()))
	assert.Zero(t, front.Wait())
	assert.Equal(t, "ran\n", front.Output())
}

// takeFromJob waits for the key k, but not so long that a job which was left running ends by itself.
func takeFromJob(t *testing.T, locker *lock.Locker) *lock.Lease {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	lease, err := locker.Acquire(ctx, "k")
	require.NoError(t, err)
	return lease
}

// terminal is an interactive shell.
type terminal struct {
	t    *testing.T
	tty  *os.File
	mu   sync.Mutex
	text strings.Builder
}

func newTerminal(t *testing.T, env []string) *terminal {
	// If the tests run under nohup, the shell and its jobs would inherit an ignored SIGHUP.
	shell := exec.Command("env", "--default-signal=HUP", "bash", "--norc", "--noediting", "-i")
	shell.Env = apitest.Command(append(env, "HISTFILE=/dev/null"), "").Env
	term := &terminal{t: t, tty: must(pty.Start(shell))}
	go func() { _, _ = io.Copy(term, term.tty) }()
	t.Cleanup(func() {
		_ = shell.Process.Signal(syscall.SIGHUP)
		_ = shell.Wait()
		_ = term.tty.Close()
	})
	return term
}

func (term *terminal) Write(text []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.text.Write(text)
}

func (term *terminal) screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.text.String()
}

// press types something, and waits for what it should bring.
func (term *terminal) press(keys, expected string) {
	term.t.Helper()
	from := len(term.screen())
	must(term.tty.WriteString(keys))
	redistest.Eventually(term.t, expected, func() bool { return strings.Contains(term.screen()[from:], expected) })
}

func TestAPagerWorksAndASuspendedJobKeepsItsLock(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	server := redistest.StartDurable(t)
	locker := must(lock.New(server.Store(), lock.Config{}))
	job := saved(t, "job", `n=0; trap 'n=$((n + 1))' INT; echo pid $$ >&2
while [ $n = 0 ]; do sleep 0.1; done; sleep 0.3; echo interrupted $n times >&2`)
	pager := saved(t, "pager", `while read -r key </dev/tty; do echo "paged $key"; done`)
	term := newTerminal(t, lockEnv(t, server.URL()))
	term.press(fmt.Sprintf("\"$FIRSTCOME\" lock run --ttl 2s k -- sh %s | sh %s\n", job, pager), "pid ")
	term.press("down\n", "paged down")
	held := must(locker.Inspect(t.Context(), "k"))

	term.press("\x1a", "Stopped")
	redistest.Eventually(t, "more than a TTL to pass", func() bool {
		status := must(locker.Inspect(t.Context(), "k"))
		require.Equal(t, held.Token, status.Token)
		return status.Holders[0].HeldFor > held.Holders[0].HeldFor+3*time.Second
	})
	term.press("fg\n", "lock run")
	term.press("up\n", "paged up")
	term.press("\x03", "interrupted")
	redistest.Eventually(t, "the release", func() bool { return !must(locker.Inspect(t.Context(), "k")).Held })
	assert.Contains(t, term.screen(), "interrupted 1 times")
}

func TestACommandThatCannotStartEndsTheRunWhereverItsErrorGoes(t *testing.T) {
	t.Parallel()
	env := lockEnv(t, redistest.StartDurable(t).URL())
	t.Run("a closed pipe", func(t *testing.T) {
		reader, writer, err := os.Pipe()
		require.NoError(t, err)
		check(reader.Close())
		cmd := apitest.Command(env, apitest.Binary(t), "lock", "run", "piped", "--", "nonexistent")
		cmd.Stderr = writer
		assert.EqualError(t, cmd.Run(), "exit status 127")
		check(writer.Close())
	})
	t.Run("a terminal that stops background writers", func(t *testing.T) {
		term := newTerminal(t, env)
		term.press(`stty tostop; "$FIRSTCOME" lock run k -- nonexistent & wait $!; echo status $?`+"\n", "status 127")
		assert.Contains(t, term.screen(), "not found")
	})
}

func TestLockRunKeepsTheKeyUnderABackgroundJobUnlessToldNotTo(t *testing.T) {
	t.Parallel()
	server := redistest.StartDurable(t)
	locker := must(lock.New(server.Store(), lock.Config{}))
	start := func(flags string) (front *apitest.Process, background int) {
		const command = `setsid sleep 600 >/dev/null 2>&1 & echo pid $!; echo pid $$; exit 7`
		front = apitest.Start(t, apitest.Command(lockEnv(t, server.URL()),
			"sh", "-c", `exec "$FIRSTCOME" lock run `+flags+` k -- sh -c "$0"`, command))
		pids := pidsIn(t, front.Output, 2)
		redistest.Eventually(t, "the command to exit", func() bool { return !runs(pids[1]) })
		return front, pids[0]
	}
	for _, flags := range []string{"", "--wait-all"} {
		front, background := start(flags)
		next := play(t, server.URL(), "wanter", "k", "0")
		redistest.Eventually(t, "the next to queue", func() bool {
			require.Empty(t, next.Output(), "the key was freed under the job")
			return must(locker.Inspect(t.Context(), "k")).Waiting == 1
		})
		check(syscall.Kill(background, syscall.SIGKILL))
		assert.Equal(t, 7, front.Wait())
		finish(t, next)
	}

	front, daemon := start("--no-wait-all")
	assert.Equal(t, 7, front.Wait())
	assert.False(t, must(locker.Inspect(t.Context(), "k")).Held)
	assert.True(t, runs(daemon))
	check(syscall.Kill(daemon, syscall.SIGKILL))
}

func TestLockRunLeavesToItsCommandWhatFlockWould(t *testing.T) {
	t.Parallel()
	env := lockEnv(t, redistest.StartDurable(t).URL())
	dir := t.TempDir()
	check(os.WriteFile(filepath.Join(dir, "script"), []byte(`echo "no interpreter $1"`), 0o700))
	for script, want := range map[string]string{
		`$L k -- ./script named`: "^no interpreter named\n$",
		`trap '' HUP INT; $L k -- sh -c 'kill -HUP $$ $PPID; kill -INT $$ $PPID; echo alive'`:         "^alive\n$",
		`$L k -- sh -c 'echo three >&3' 3>&1`:                                                         "^three\n$",
		`$L k -- env | grep _LINK=; $L k -- ls /proc/self/fd >under; ls /proc/self/fd | diff under -`: "^$",
		`env odd.name=kept $L k -- printenv odd.name`:                                                 "^kept\n$",
		`echo input | $L k -- cat`:                                                                    "^input\n$",
	} {
		cmd := apitest.Command(env, "sh", "-c", `L="$FIRSTCOME lock run"; `+script)
		cmd.Dir = dir
		p := apitest.Start(t, cmd)
		assert.Zero(t, p.Wait(), script)
		assert.Regexp(t, want, p.Output(), script)
	}
}
