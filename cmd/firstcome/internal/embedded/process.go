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
	"syscall"
	"time"

	"github.com/firstcome-go/firstcome/internal/aof"
	"github.com/firstcome-go/firstcome/internal/backoff"
)

const (
	// maxSocketPath is under the 104 bytes that macOS allows.
	maxSocketPath = 100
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
	// inUse is the lock of awaitOrphan, which Redis inherits.
	inUse  *os.File
	redis  *exec.Cmd
	output *output
	exited chan struct{}
}

func startProcess(
	ctx context.Context, binaries []string, dir string, inUse *os.File, log *slog.Logger,
) (_ *Redis, err error) {
	p := &process{dir: dir, socket: filepath.Join(dir, socketName), inUse: inUse, log: log}
	var scratch string
	free := func() error { return os.RemoveAll(scratch) }
	defer func() {
		if err != nil {
			err = errors.Join(err, free())
		}
	}()
	if len(p.socket) > maxSocketPath {
		if scratch, err = os.MkdirTemp("/tmp", "firstcome"); err != nil {
			return nil, err
		}
		p.socket = filepath.Join(scratch, socketName)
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

// load starts Redis on whichever files the directory has.
func (p *process) load(ctx context.Context, binaries []string) error {
	if !exists(p.dir, snapshot) {
		return p.choose(ctx, binaries)
	}
	if holdsAOF(p.dir) {
		p.log.Warn(snapshotIgnored, "data_dir", p.dir)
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

// open starts Redis, first cutting off a last write that a crash left unfinished. Redis's own repairs will not do:
// one leaves the file damaged for the start after this, and the other mistakes some stored text for a manifest.
func (p *process) open(ctx context.Context) error {
	if err := aof.Repair(ctx, filepath.Join(p.dir, AOFDirectory), p.log); err != nil {
		return err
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
