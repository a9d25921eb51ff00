//go:build unix

package job

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// The statuses that shells give for a command that cannot start, and add to a signal's number.
const exitNotRunnable, exitNotFound, exitSignalled = 126, 127, 128

func statusOf(ending syscall.WaitStatus) int {
	if ending.Signaled() {
		return exitSignalled + int(ending.Signal())
	}
	return ending.ExitStatus()
}

// start puts the command in the caller's process group if there is a terminal, which then treats it and
// any pager beside it as one job. Otherwise it has its own, so that a signal to the caller's comes only once.
func start(c Command, frontGroup int) (*tree, error) {
	t := &tree{exited: make(chan syscall.WaitStatus, 1), childless: make(chan struct{})}
	guardGroup, err := t.startGuard()
	if err != nil {
		return nil, fmt.Errorf("cannot start the shell that guards the command: %w", err)
	}
	adoptOrphans() // after the guard has been orphaned, so that it is not taken for part of the command
	if terminal, err := os.Open("/dev/tty"); err == nil {
		_ = terminal.Close()
		t.sharedGroup = frontGroup
	}
	command, err := t.launchStarter(c)
	if err != nil {
		t.dismissGuard()
		return nil, fmt.Errorf("cannot start a process for the command: %w", err)
	}
	if t.sharedGroup == 0 {
		t.ownGroup = command
	}
	leaveSession(guardGroup)
	go t.reap(command)
	return t, nil
}

// leaveSession lets the kernel hang up a suspended job whose shell has gone, which it does only if no
// parent is left in the session. The leader of a group cannot leave, so this one first joins another.
func leaveSession(otherGroup int) {
	_ = syscall.Setpgid(0, otherGroup)
	_, _ = syscall.Setsid()
}

// guardScript reads what to kill, and kills it if its input then closes with no second line.
const guardScript = `trap '' HUP INT QUIT TERM USR1 USR2; exec 3<&0
(read -r target <&3 && test -n "$target" && { read -r _ <&3 || kill -9 "$target"; }) &`

// startGuard is for when the front and the keeper are killed together, as by pkill.
func (t *tree) startGuard() (group int, _ error) {
	output, input, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	t.guard = input
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.Stdin = output
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmp.Or(guard.Run(), output.Close()); err != nil {
		return 0, err
	}
	return guard.Process.Pid, nil
}

func (t *tree) dismissGuard() {
	_, _ = fmt.Fprintln(t.guard)
	_ = t.guard.Close()
}

// reap waits for every child, adopted or not.
func (t *tree) reap(command int) {
	defer close(t.childless)
	for {
		var ending syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &ending, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if pid == command {
			t.exited <- ending
			command = 0 // its id can now be another's
		}
	}
}
