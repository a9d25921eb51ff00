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
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/firstcome-go/firstcome/internal/aof"
	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/inprocess"
)

// orphanWait is how long the Redis of a server that was killed may take to stop.
const orphanWait = 30 * time.Second

// Redis is a running private Redis.
type Redis struct {
	URL string
	// InProcess is set if no Redis is installed, and the in-process engine stands in for one.
	InProcess bool
	stop      func() error
}

// Close stops it and frees the data directory.
func (r *Redis) Close() error { return r.stop() }

// Start runs redis-server or valkey-server from PATH on a data directory, or the in-process engine if there is neither.
func Start(ctx context.Context, dir string, log *slog.Logger) (*Redis, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	binaries, err := Installed(ctx)
	if err != nil && !errors.Is(err, ErrNotInstalled) {
		return nil, err
	}
	owner, err := Own(dir)
	if err != nil {
		return nil, err
	}
	inUse, err := awaitOrphan(ctx, dir)
	if err != nil {
		return nil, errors.Join(err, owner.Close())
	}
	var r *Redis
	if len(binaries) > 0 {
		r, err = startProcess(ctx, binaries, dir, inUse, log)
	} else {
		r, err = startInProcess(ctx, dir, log)
	}
	if err != nil {
		return nil, errors.Join(err, inUse.Close(), owner.Close())
	}
	stop := r.stop
	r.stop = func() error { return errors.Join(stop(), inUse.Close(), owner.Close()) }
	return r, nil
}

func startInProcess(ctx context.Context, dir string, log *slog.Logger) (*Redis, error) {
	needsRedis := func(cause error) error {
		return fmt.Errorf("%s holds data that Redis wrote, but %w; install one (%w)", dir, ErrNotInstalled, cause)
	}
	// As Redis does, this ignores a snapshot that has an append-only file beside it.
	journaled := exists(dir, filepath.Join(AOFDirectory, aof.Manifest))
	if exists(dir, singleAOF) || exists(dir, snapshot) && !journaled {
		return nil, needsRedis(fmt.Errorf("the in-process engine reads neither %s nor %s", snapshot, singleAOF))
	}
	if exists(dir, snapshot) {
		log.Warn(snapshotIgnored, "data_dir", dir)
	}
	engine, err := inprocess.Start(ctx, filepath.Join(dir, AOFDirectory), log)
	if errors.Is(err, inprocess.ErrNeedsRedis) {
		return nil, needsRedis(err)
	}
	if err != nil {
		return nil, err
	}
	return &Redis{URL: engine.URL, InProcess: true, stop: engine.Close}, nil
}

// awaitOrphan returns a file that is locked for as long as this process or its Redis
// lives, so that a successor waits for an orphan to finish with the data.
func awaitOrphan(ctx context.Context, dir string) (*os.File, error) {
	inUse, err := os.OpenFile(filepath.Join(dir, redisLock), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, orphanWait)
	defer cancel()
	for syscall.Flock(int(inUse.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		if !backoff.Sleep(ctx, 20*time.Millisecond) {
			_ = inUse.Close()
			return nil, fmt.Errorf("the Redis of an earlier server still runs in %s; stop it and try again", dir)
		}
	}
	return inUse, nil
}

// Own makes a data directory if need be, and makes it private.
// It keeps other servers out of it until the result is closed.
func Own(dir string) (io.Closer, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data directory: %w; choose another --data-dir", err)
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
