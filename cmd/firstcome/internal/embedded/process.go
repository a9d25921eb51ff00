//go:build unix

package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
)

const (
	// maxSocketPath is under the 104 bytes that macOS allows.
	maxSocketPath = 100
	orphanWait    = 30 * time.Second
	loadWait      = 30 * time.Minute
	stopWait      = 30 * time.Second
	// restartPause is the least time between two restarts.
	restartPause = 2 * time.Second
	// outputWait bounds how long a child of a dead Redis can keep its output open.
	outputWait = time.Second
)

// process is a private Redis that syncs every write, and is restarted if it dies.
type process struct {
	binary, dir, socket string
	log                 *slog.Logger
	// inUse is locked for as long as this process or its Redis lives, so that
	// a successor waits for an orphan to finish with the files.
	inUse  *os.File
	redis  *exec.Cmd
	output *output
	exited chan struct{}
}

func startProcess(ctx context.Context, binaries []string, dir string, log *slog.Logger) (_ *Redis, err error) {
	p := &process{dir: dir, socket: filepath.Join(dir, "redis.sock"), log: log}
	var scratch string
	free := func() error { return errors.Join(p.inUse.Close(), os.RemoveAll(scratch)) }
	if p.inUse, err = os.OpenFile(filepath.Join(dir, redisLock), os.O_CREATE|os.O_RDWR, 0o600); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, free())
		}
	}()
	if len(p.socket) > maxSocketPath {
		if scratch, err = os.MkdirTemp("/tmp", "firstcome"); err != nil {
			return nil, err
		}
		p.socket = filepath.Join(scratch, "redis.sock")
	}
	if err := p.awaitOrphan(ctx); err != nil {
		return nil, err
	}
	if err := p.load(ctx, binaries); err != nil {
		return nil, err
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		p.supervise(life)
	}()
	return &Redis{URL: (&url.URL{Scheme: "unix", Path: p.socket}).String(), stop: func() error {
		end()
		<-ended
		return free()
	}}, nil
}

func (p *process) awaitOrphan(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, orphanWait)
	defer cancel()
	for syscall.Flock(int(p.inUse.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		if !backoff.Sleep(ctx, 20*time.Millisecond) {
			return fmt.Errorf("the Redis of an earlier server still runs in %s; stop it and try again", p.dir)
		}
	}
	return nil
}

// load starts Redis on whichever files the directory has.
func (p *process) load(ctx context.Context, binaries []string) error {
	if !exists(p.dir, snapshot) {
		return p.choose(ctx, binaries)
	}
	if holdsAOF(p.dir) {
		p.log.Warn(snapshot+" is ignored, as the directory also has an append-only file", "data_dir", p.dir)
		return p.choose(ctx, binaries)
	}
	p.log.Info("starting from "+snapshot, "data_dir", p.dir)
	if err := adoptSnapshot(p.dir); err != nil {
		return err
	}
	if err := p.choose(ctx, binaries); err != nil {
		return errors.Join(fmt.Errorf("cannot load %s: %w", snapshot, err), abandonSnapshot(p.dir))
	}
	return nil
}

// choose keeps the first server that starts. Recent versions of Redis and Valkey cannot read each other's files.
func (p *process) choose(ctx context.Context, binaries []string) error {
	var failures error
	for _, binary := range binaries {
		p.binary = binary
		err := p.open(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// open starts Redis, first cutting off a last write that a crash left unfinished.
// That write was never acknowledged. Damage anywhere else is for a person to
// judge, as the repair would discard everything after it.
func (p *process) open(ctx context.Context) error {
	err := p.launch(ctx)
	if err == nil || !strings.Contains(err.Error(), "Unexpected end of file") {
		return err
	}
	last, lastErr := lastAOF(p.dir)
	if lastErr != nil || !strings.Contains(err.Error(), "append only file "+filepath.Base(last)) {
		return err
	}
	p.log.Warn("the last write before a crash is incomplete and was never acknowledged; removing it")
	// Given the manifest, Valkey 9's checker takes its own snapshot format for damage.
	repair := exec.CommandContext(ctx, p.binary, "--fix", last)
	repair.Args[0] = "redis-check-aof" // the binary chooses its job by its name
	repair.Stdin = strings.NewReader("y\n")
	if output, err := repair.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot repair the append-only file: %w\n%s", err, output)
	}
	return p.launch(ctx)
}

func (p *process) launch(ctx context.Context) error {
	p.redis = exec.Command(p.binary, "--port", "0", "--unixsocket", p.socket, "--unixsocketperm", "600", "--dir", p.dir,
		"--appendonly", "yes", "--appendfsync", "always", "--aof-load-truncated", "no", "--save", "",
		"--maxmemory-policy", "noeviction", "--shutdown-on-sigterm", "nosave now force", "--loglevel", "warning")
	p.output = &output{}
	p.output.file, _ = os.Create(filepath.Join(p.dir, redisLog))
	p.redis.Stdout = p.output
	p.redis.Stderr = p.output
	p.redis.WaitDelay = outputWait
	p.redis.ExtraFiles = []*os.File{p.inUse}
	if err := p.watch(); err != nil {
		_ = p.output.file.Close()
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, loadWait)
	defer cancel()
	for !p.answers() {
		select {
		case <-p.exited:
			return fmt.Errorf("%s did not start (%s):\n%s", p.binary, p.redis.ProcessState, p.output.lastWords())
		case <-ctx.Done():
			p.halt()
			return context.Cause(ctx)
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}

// watch starts Redis, and beside it a shell that stops it once our end of a
// pipe closes, which happens however this process dies. Each has its own
// process group, so Ctrl-C does not take Redis away from requests in flight.
func (p *process) watch() error {
	redis := p.redis
	logFile := p.output.file
	exited := make(chan struct{})
	redis.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := redis.Start(); err != nil {
		return err
	}
	watchdog := exec.Command("/bin/sh", "-c", `read -r _; kill "$0"`, strconv.Itoa(redis.Process.Pid))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		return errors.Join(err, redis.Process.Kill(), redis.Wait())
	}
	p.exited = exited
	go func() {
		defer close(exited)
		_ = redis.Wait()
		_ = logFile.Close()
		_ = watchdog.Process.Kill()
		_ = watchdog.Wait()
	}()
	return nil
}

func (p *process) answers() bool {
	conn, err := net.DialTimeout("unix", p.socket, time.Second)
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	_, _ = conn.Write([]byte("PING\r\n"))
	first := []byte{0}
	_, _ = conn.Read(first)
	return first[0] == '+'
}

func (p *process) supervise(ctx context.Context) {
	defer p.halt()
	var restarted time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.exited:
		}
		p.log.Error("the private Redis stopped; starting it again",
			"status", p.redis.ProcessState.String(), "output", p.output.lastWords())
		if !backoff.Sleep(ctx, time.Until(restarted.Add(restartPause))) {
			return
		}
		restarted = time.Now()
		if err := p.open(ctx); err != nil {
			p.log.Error("cannot start the private Redis", "error", err)
		}
	}
}

func (p *process) halt() {
	if p.redis.Process == nil {
		return
	}
	_ = p.redis.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(stopWait):
		_ = p.redis.Process.Kill()
		<-p.exited
	}
}
