//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/firstcome-go/firstcome/cmd/firstcome/internal/embedded"
	"github.com/firstcome-go/firstcome/store"
)

// openStore opens --redis, or else a Redis that it starts. The function closes both.
func (s *serveCommand) openStore(
	ctx context.Context, listening net.Addr, log *slog.Logger,
) (*store.Store, func() error, error) {
	if s.Redis != "" {
		st, err := store.Open(ctx, s.Redis, s.storeConfig(log))
		return st, st.Close, err
	}
	private, err := s.startPrivate(ctx, listening, log)
	if err != nil {
		return nil, nil, err
	}
	return s.openPrivate(ctx, private)
}

// openPrivate takes over a private Redis. The function closes it and the store.
func (f storeFlags) openPrivate(ctx context.Context, private *embedded.Redis) (*store.Store, func() error, error) {
	// We chose its settings, so there is nothing to warn of.
	st, err := store.Open(ctx, private.URL, f.storeConfig(slog.New(slog.DiscardHandler)))
	if err != nil {
		return nil, nil, errors.Join(err, private.Close())
	}
	return st, func() error { return errors.Join(st.Close(), private.Close()) }, nil
}

func (s *serveCommand) startPrivate(
	ctx context.Context, listening net.Addr, log *slog.Logger,
) (*embedded.Redis, error) {
	if err := s.checkPrivate(); err != nil {
		return nil, err
	}
	private, err := embedded.Start(ctx, s.DataDir, log)
	if err == nil {
		log.Info("running a private Redis that syncs every write", "data_dir", s.DataDir)
	}
	if !errors.Is(err, embedded.ErrNotInstalled) {
		return private, err
	}
	if s.RequireRedis && !listening.(*net.TCPAddr).IP.IsLoopback() {
		return nil, fmt.Errorf("%w; pass --redis or set FIRSTCOME_REDIS, "+
			"or set FIRSTCOME_REQUIRE_REDIS=false to try a memory-only engine that keeps nothing", err)
	}
	log.Warn(err.Error() + ", so this runs on an in-process, memory-only engine: " +
		"it is slow, and everything is lost when the server stops; install Redis or pass --redis for real use")
	return embedded.StartInMemory()
}

// checkPrivate refuses the flags that mean a --redis was forgotten.
func (f storeFlags) checkPrivate() error {
	if f.Replicas > 0 {
		return errors.New("--replicas needs --redis: the private Redis has no replicas")
	}
	if f.RedisPasswordFile+f.RedisCA+f.RedisCert+f.RedisKey != "" {
		return errors.New("--redis-password-file, --redis-ca, --redis-cert and --redis-key need --redis")
	}
	return nil
}
