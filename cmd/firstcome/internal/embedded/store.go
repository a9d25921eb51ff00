//go:build unix

package embedded

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"path/filepath"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/store"
)

// Open returns the one store of a Redis that has just been started. It has no other process to wait for.
func (r *Redis) Open(ctx context.Context, config store.Config) (*store.Store, error) {
	client, err := redisenv.Client(r.URL, redisenv.Files{})
	if err != nil {
		return nil, err
	}
	prefix := cmp.Or(config.Prefix, check.DefaultPrefix)
	if err = check.Prefix(prefix); err == nil {
		_ = engine.SkipGrace(ctx, client.(*redis.Client), prefix) // at worst the store waits
	}
	if err := errors.Join(err, client.Close()); err != nil {
		return nil, err
	}
	return store.Open(ctx, r.URL, config)
}

// Running returns the URL of the Redis that a server is running on a data directory, if its socket is there.
func Running(dir string) (redisURL string, found bool) {
	socket, err := filepath.Abs(filepath.Join(dir, socketName))
	if err != nil {
		return "", false
	}
	conn, err := net.DialTimeout("unix", socket, time.Second)
	if err != nil {
		return "", false
	}
	_ = conn.Close()
	return (&url.URL{Scheme: "unix", Path: socket}).String(), true
}
