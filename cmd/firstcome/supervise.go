//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// The statuses that shells give for a command that cannot start, and add to a signal's number.
const exitNotRunnable, exitNotFound, exitSignalled = 126, 127, 128

// supervise runs a command in a process group of its own and forwards signals
// to it. When lost closes, it asks the group to stop, and kills it after grace.
func supervise(command, env []string, lost <-chan struct{}, grace time.Duration) error {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2)
	// A suspended supervisor could not renew, and a suspended command would hold the keys for good.
	signal.Ignore(syscall.SIGTSTP)
	defer signal.Stop(signals)

	// The guard leads the group, and kills it if its input closes unannounced. So
	// the command does not run on without a lock if this process is killed outright.
	guard := exec.Command("/bin/sh", "-c", `trap '' HUP INT QUIT TERM USR1 USR2; echo; read -r _ || kill -9 0`)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dismiss, err := startGuard(guard)
	if err != nil {
		return err
	}
	defer dismiss()
	group := guard.Process.Pid

	child := exec.Command(command[0], command[1:]...)
	child.Stdin, child.Stdout, child.Stderr, child.Env = os.Stdin, os.Stdout, os.Stderr, append(os.Environ(), env...)
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	if foreground, err := unix.IoctlGetInt(0, unix.TIOCGPGRP); err == nil && foreground == syscall.Getpgrp() {
		// Only the terminal's foreground group may read from it.
		child.SysProcAttr.Foreground = true
		defer func() {
			signal.Ignore(syscall.SIGTTOU)
			_ = unix.IoctlSetPointerInt(0, unix.TIOCSPGRP, foreground)
		}()
	}
	if err := child.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return exitError{err, exitNotFound}
	} else if err != nil {
		return exitError{err, exitNotRunnable}
	}
	exited := make(chan struct{})
	go func() {
		_ = child.Wait()
		close(exited)
	}()
	for {
		select {
		case received := <-signals:
			_ = syscall.Kill(-group, received.(syscall.Signal))
		case <-lost:
			_ = syscall.Kill(-group, syscall.SIGTERM)
			time.Sleep(grace)
			_ = syscall.Kill(-group, syscall.SIGKILL)
			<-exited
			return nil
		case <-exited:
			return statusOf(child.ProcessState.Sys().(syscall.WaitStatus))
		}
	}
}

func startGuard(guard *exec.Cmd) (dismiss func(), err error) {
	input, inputErr := guard.StdinPipe()
	output, outputErr := guard.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, guard.Start()); err != nil {
		return nil, fmt.Errorf("cannot start the shell that guards the command: %w", err)
	}
	_, _ = output.Read([]byte{0}) // it now ignores signals
	return func() {
		_, _ = input.Write([]byte("\n"))
		_ = guard.Wait()
	}, nil
}

func statusOf(status syscall.WaitStatus) error {
	switch {
	case status.Signaled():
		return exitError{errors.New(""), exitSignalled + int(status.Signal())}
	case status.ExitStatus() != 0:
		return exitError{errors.New(""), status.ExitStatus()}
	}
	return nil
}
