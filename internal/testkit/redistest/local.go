package redistest

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

type local struct {
	t       testing.TB
	dir     string
	command []string
	running *exec.Cmd
	// log has what every run has printed.
	log *os.File
}

// Local is the [Launcher] of processes on this machine.
func Local(t testing.TB, config string, args []string) Process {
	t.Helper()
	l := &local{t: t, command: []string{Binary(t)}, dir: t.TempDir()}
	file := filepath.Join(l.dir, "redis.conf")
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	l.command = append(append(l.command, file), args...)
	l.log = createLog(t)
	return l
}

// createLog returns a file that stays among the test's artifacts if the test fails.
func createLog(t testing.TB) *os.File {
	t.Helper()
	log, err := os.CreateTemp(t.ArtifactDir(), "redis-*.log")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = log.Close()
		if !t.Failed() {
			_ = os.Remove(log.Name())
		}
	})
	return log
}

func (l *local) Start() {
	l.running = exec.Command(l.command[0], l.command[1:]...)
	l.running.Dir = l.dir
	l.running.Stdout = l.log
	DieWithParent(l.running)
	if err := l.running.Start(); err != nil {
		l.running = nil
		l.t.Fatal(err)
	}
}

func (l *local) Kill() {
	if l.running != nil {
		_ = l.running.Process.Kill()
		_ = l.running.Wait()
		l.running = nil
	}
}

func (l *local) Signal(signal syscall.Signal) { _ = l.running.Process.Signal(signal) }
