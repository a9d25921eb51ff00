//go:build unix

package main

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/firstcome-go/firstcome/internal/redisenv"
	"github.com/firstcome-go/firstcome/store"
)

// storeFlags go with --redis, in every command that has it.
type storeFlags struct {
	Prefix            string `default:"firstcome" help:"What every Redis key starts with."`
	Replicas          int    `placeholder:"N" help:"The fewest replicas that a write waits for; it waits for all."`
	MaxReplicas       *int   `placeholder:"N" help:"The most that it waits for, if others can never be promoted."`
	AllowDataLoss     bool   `help:"Keep coupons and tickets on a Redis that does not sync every write."`
	RedisPasswordFile string `placeholder:"FILE" help:"Holds the Redis password; read again for each connection."`
	RedisCA           string `placeholder:"FILE" help:"The PEM authority that signed Redis's certificate."`
	RedisCert         string `placeholder:"FILE" help:"A PEM client certificate; read again for each connection."`
	RedisKey          string `placeholder:"FILE" help:"Its private key."`
}

func (f storeFlags) files() redisenv.Files {
	return redisenv.Files{Password: f.RedisPasswordFile, CA: f.RedisCA, Cert: f.RedisCert, Key: f.RedisKey}
}

// maxReplicas converts the flag, for which 0 means none.
func (f storeFlags) maxReplicas() int {
	switch {
	case f.MaxReplicas == nil:
		return 0
	case *f.MaxReplicas < 0:
		return store.NoReplicas - 1 // which the store refuses
	}
	return cmp.Or(*f.MaxReplicas, store.NoReplicas)
}

// open returns a store that starts no migration. One cannot be undone, and the command may be of another version
// than the servers that use this Redis.
func (f storeFlags) open(ctx context.Context, url string, log *slog.Logger) (*store.Store, error) {
	config := f.storeConfig(log)
	config.ManualMigration = true
	return store.Open(ctx, url, config)
}

func (f storeFlags) storeConfig(log *slog.Logger) store.Config {
	return store.Config{
		Prefix:        f.Prefix,
		Replicas:      f.Replicas,
		MaxReplicas:   f.maxReplicas(),
		AllowDataLoss: f.AllowDataLoss,
		Logger:        log,
		PasswordFile:  f.RedisPasswordFile,
		CAFile:        f.RedisCA,
		CertFile:      f.RedisCert,
		KeyFile:       f.RedisKey,
	}
}
