//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync/atomic"

	"github.com/alecthomas/kong"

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
	return s.openPrivate(ctx, private, log)
}

// openPrivate takes over a private Redis. The function closes it and the store.
func (f storeFlags) openPrivate(
	ctx context.Context, private *embedded.Redis, log *slog.Logger,
) (*store.Store, func() error, error) {
	// Opening warns of Redis's settings, which we chose. All that the store logs later is news.
	gate := &logGate{Handler: log.Handler()}
	st, err := private.Open(ctx, f.storeConfig(slog.New(gate)))
	if err != nil {
		return nil, nil, errors.Join(err, private.Close())
	}
	gate.open.Store(true)
	return st, func() error { return errors.Join(st.Close(), private.Close()) }, nil
}

// logGate passes on only errors until it is open.
type logGate struct {
	slog.Handler
	open atomic.Bool
}

func (g *logGate) Enabled(ctx context.Context, level slog.Level) bool {
	return (g.open.Load() || level >= slog.LevelError) && g.Handler.Enabled(ctx, level)
}

func (s *serveCommand) startPrivate(
	ctx context.Context, listening net.Addr, log *slog.Logger,
) (*embedded.Redis, error) {
	if err := s.checkPrivate(); err != nil {
		return nil, err
	}
	if s.RequireRedis && !listening.(*net.TCPAddr).IP.IsLoopback() {
		if _, err := embedded.Installed(ctx); errors.Is(err, embedded.ErrNotInstalled) {
			return nil, fmt.Errorf("%w; pass --redis or set FIRSTCOME_REDIS, "+
				"or set FIRSTCOME_REQUIRE_REDIS=false to run a slower, in-process engine on --data-dir", err)
		}
	}
	private, err := embedded.Start(ctx, s.DataDir, log)
	if err != nil {
		return nil, err
	}
	if private.InProcess {
		log.Info("running an in-process engine that syncs every write, as no Redis is installed; "+
			"Redis or Valkey is faster, and will open the same data", "data_dir", s.DataDir)
	} else {
		log.Info("running a private Redis that syncs every write", "data_dir", s.DataDir)
	}
	return private, nil
}

// refuseEmptyRedis refuses a URL that a script meant to fill in. Taken as none, it
// would give each server a private Redis, and so all of the stock for itself.
func refuseEmptyRedis(command *kong.Context) error {
	const advice = "give it a URL such as redis://127.0.0.1:6379"
	for _, flag := range command.Flags() {
		if flag.Name != "redis" {
			continue
		}
		name := command.Selected().Path()
		url, isSet := os.LookupEnv("FIRSTCOME_REDIS")
		switch {
		case given(command, "redis") && command.FlagValue(flag) == "" && name == "serve":
			return errors.New("--redis is empty; " + advice + ", or leave it out to use a private Redis")
		case given(command, "redis") && command.FlagValue(flag) == "":
			return errors.New("--redis is empty; " + advice)
		case given(command, "redis"), given(command, "data-dir") && name != "serve":
			// The flag outranks the variable.
		case isSet && url == "":
			return errors.New("FIRSTCOME_REDIS is set, but empty; " + advice + ", or unset it")
		}
	}
	return nil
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
