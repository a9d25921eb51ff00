//go:build unix

// Package embedded gives a server a Redis of its own when it is told of none.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Redis is a running private Redis.
type Redis struct {
	URL  string
	stop func() error
}

// Close stops it and frees the data directory.
func (r *Redis) Close() error { return r.stop() }

// ErrNotInstalled is the error of [Start] when there is no server to run, and no data that needs one.
var ErrNotInstalled = errors.New("neither redis-server nor valkey-server is on PATH")

// Start runs redis-server or valkey-server from PATH on a data directory.
func Start(ctx context.Context, dir string, log *slog.Logger) (*Redis, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	binaries, err := installed(ctx)
	if errors.Is(err, ErrNotInstalled) && HoldsData(dir) {
		return nil, fmt.Errorf("%s holds data, but %s to open it; install one", dir, ErrNotInstalled.Error())
	}
	if err != nil {
		return nil, err
	}
	owner, err := Own(dir)
	if err != nil {
		return nil, err
	}
	r, err := startProcess(ctx, binaries, dir, log)
	if err != nil {
		return nil, errors.Join(err, owner.Close())
	}
	stop := r.stop
	r.stop = func() error { return errors.Join(stop(), owner.Close()) }
	return r, nil
}

// Own makes a data directory if need be, and makes it private.
// It keeps other servers out of it until the result is closed.
func Own(dir string) (io.Closer, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data directory: %w", err)
	}
	if err := makePrivate(dir); err != nil {
		return nil, fmt.Errorf("cannot keep other users out of the data directory: %w", err)
	}
	owner := flock.New(filepath.Join(dir, serverLock))
	locked, err := owner.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the data directory: %w", err)
	}
	if !locked {
		const advice = "stop it, choose another --data-dir, or give both the same --redis"
		return nil, fmt.Errorf("another server is using the data directory %s; %s", dir, advice)
	}
	return owner, nil
}
