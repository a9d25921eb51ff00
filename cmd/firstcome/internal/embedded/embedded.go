//go:build unix

// Package embedded gives a server a Redis of its own when it is told of none.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Redis is a running private Redis.
type Redis struct {
	URL string
	// Durable is false for the in-process engine, which keeps nothing.
	Durable bool
	stop    func() error
}

// Close stops it and frees the data directory.
func (r *Redis) Close() error { return r.stop() }

// Start runs redis-server or valkey-server from PATH on a data directory, or
// the in-process engine if there is neither and the directory holds no data.
func Start(ctx context.Context, dir string, log *slog.Logger) (*Redis, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data directory: %w", err)
	}
	owner := flock.New(filepath.Join(dir, "server.lock"))
	if locked, err := owner.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the data directory: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("another server is using the data directory %s; stop it, choose another --data-dir, or give both the same --redis", dir)
	}
	r, err := startIn(ctx, dir, log)
	if err != nil {
		return nil, errors.Join(err, owner.Close())
	}
	stop := r.stop
	r.stop = func() error { return errors.Join(stop(), owner.Close()) }
	return r, nil
}

func startIn(ctx context.Context, dir string, log *slog.Logger) (*Redis, error) {
	for _, name := range []string{"redis-server", "valkey-server"} {
		if binary, err := exec.LookPath(name); err == nil {
			return startProcess(ctx, binary, dir, log)
		}
	}
	for _, name := range []string{aofDirectory, "dump.rdb", "appendonly.aof"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return nil, fmt.Errorf("%s holds data, but neither redis-server nor valkey-server is on PATH to open it; install one", dir)
		}
	}
	log.Warn("neither redis-server nor valkey-server is on PATH, so this runs on an in-process, memory-only engine: " +
		"it is slow, and everything is lost when the server stops; install Redis or pass --redis for real use")
	return startMemory()
}
