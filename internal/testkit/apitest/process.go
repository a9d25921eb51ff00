package apitest

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
)

// Command prepares a program in an environment free of FIRSTCOME_ and OTEL_ settings, plus env.
func Command(env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	isSetting := func(v string) bool { return strings.HasPrefix(v, "FIRSTCOME_") || strings.HasPrefix(v, "OTEL_") }
	cmd.Env = append(slices.DeleteFunc(os.Environ(), isSetting), env...)
	redistest.DieWithParent(cmd)
	return cmd
}

// Run runs firstcome to its end, and returns what it printed and its exit status.
func Run(t testing.TB, env []string, args ...string) (output string, status int) {
	t.Helper()
	p := Start(t, Command(env, Binary(t), args...))
	status = p.Wait()
	return p.Output(), status
}

// Process is a child that is killed, if it still runs, when the test ends.
type Process struct {
	Cmd *exec.Cmd

	t      testing.TB
	exited chan struct{}
	mu     sync.Mutex
	output bytes.Buffer
}

// Start starts a command and collects what it prints.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{Cmd: cmd, t: t, exited: make(chan struct{})}
	if cmd.Stderr = p; cmd.Stdout == nil {
		cmd.Stdout = p
	}
	require.NoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(p.Kill)
	return p
}

func (p *Process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

// Output returns what the process has printed so far.
func (p *Process) Output() string { return p.OutputFrom(0) }

// OutputFrom is [Process.Output], less its first bytes.
func (p *Process) OutputFrom(offset int) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return string(p.output.Bytes()[offset:])
}

// Await waits until the process has printed some text.
func (p *Process) Await(text string) {
	p.t.Helper()
	redistest.Eventually(p.t, "the output "+text, func() bool {
		select {
		case <-p.exited:
			require.Contains(p.t, p.Output(), text)
		default:
		}
		return strings.Contains(p.Output(), text)
	})
}

// Wait returns the exit status.
func (p *Process) Wait() int {
	<-p.exited
	return p.Cmd.ProcessState.ExitCode()
}

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) { _ = p.Cmd.Process.Signal(signal) }

// Suspend sends SIGSTOP, and returns once it has taken effect. On a busy machine the process
// can go on for a moment after the signal is sent, long enough to take what a test frees next.
func (p *Process) Suspend() {
	p.Signal(syscall.SIGSTOP)
	for {
		_, err := syscall.Wait4(p.Cmd.Process.Pid, nil, syscall.WUNTRACED, nil)
		if !errors.Is(err, syscall.EINTR) {
			return
		}
	}
}

// Kill ends the process as kill -9 does.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.exited
}

// Server is a `firstcome serve` process.
type Server struct {
	*Process
	URL       string
	t         testing.TB
	program   string
	env, args []string
}

// Serve starts a server on a free port and waits until it serves.
func Serve(t testing.TB, env []string, args ...string) *Server {
	t.Helper()
	program := Binary(t)
	address := redistest.Loopback(redistest.FreePort(t))
	args = append([]string{"serve", "--listen", address}, args...)
	s := &Server{URL: "http://" + address, t: t, program: program, env: env, args: args}
	s.Restart()
	return s
}

// Restart kills the server if it runs, and starts it on the same port.
func (s *Server) Restart() {
	s.t.Helper()
	if s.Process != nil {
		s.Kill()
	}
	s.Process = Start(s.t, Command(s.env, s.program, s.args...))
	s.Await("serving")
}
