//go:build unix

package job

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// guardVariable tells a starter the descriptor of the guard's input.
const guardVariable = "FIRSTCOME_GUARD_LINK"

// launchStarter runs this program again as a starter, and returns the id that the command will have.
//
// The keeper cannot name the command to the guard itself: it learns the id only once the command is running,
// and could be killed in between. A starter holds the guard's input open until it has named itself, so the
// guard never sees that input end without knowing what to kill. A shell would do, but it edits the environment.
func (t *tree) launchStarter(c Command) (id int, _ error) {
	program, err := runningProgram()
	if err != nil {
		return 0, err
	}
	// It is inherited under the same number. Moving it to 3 could replace one that the caller passed.
	descriptor := t.guard.Fd()
	if _, err := unix.FcntlInt(descriptor, unix.F_SETFD, 0); err != nil {
		return 0, err
	}
	defer syscall.CloseOnExec(int(descriptor))
	starter := exec.Command(program, c.Args...)
	starter.Stdin, starter.Stdout, starter.Stderr = os.Stdin, os.Stdout, os.Stderr
	starter.Env = append(os.Environ(), c.Env...)
	starter.Env = append(starter.Env, guardVariable+"="+strconv.Itoa(int(descriptor)))
	starter.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: t.sharedGroup}
	if err := starter.Start(); err != nil {
		return 0, err
	}
	return starter.Process.Pid, nil
}

// IsStarter reports whether a keeper started this process.
func IsStarter() bool { return os.Getenv(guardVariable) != "" }

// BecomeCommand replaces a starter with the command that its arguments give.
// It returns only if that fails, with the status that a shell would give.
func BecomeCommand() (status int, _ error) {
	descriptor, err := strconv.Atoi(os.Getenv(guardVariable))
	if err != nil || len(os.Args) < 2 {
		return exitNotRunnable, fmt.Errorf("%s is for firstcome's own use; unset it", guardVariable)
	}
	_ = os.Unsetenv(guardVariable)
	syscall.CloseOnExec(descriptor)
	target := os.Getpid()
	if syscall.Getpgrp() == target {
		target = -target // the whole group, as it is the command's own
	}
	// If somebody has killed the guard, the front and the keeper still watch the command.
	_, _ = syscall.Write(descriptor, fmt.Appendln(nil, target))

	err = execute(os.Args[1:])
	// The keys are held until this process exits, so writing the error must neither suspend it nor change its status.
	signal.Ignore(syscall.SIGTTOU, syscall.SIGPIPE)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return exitNotFound, err
	}
	return exitNotRunnable, err
}

// execute finds and runs a program as execvp does. It returns only if that fails.
func execute(args []string) error {
	found := exec.Command(args[0])
	// ErrDot is for a relative directory in the caller's PATH, which a shell would search too.
	if found.Err != nil && !errors.Is(found.Err, exec.ErrDot) {
		return found.Err
	}
	err := syscall.Exec(found.Path, args, os.Environ())
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #!
		err = syscall.Exec("/bin/sh", append([]string{"/bin/sh", found.Path}, args[1:]...), os.Environ())
	}
	return fmt.Errorf("cannot run %q: %w", found.Path, err)
}
