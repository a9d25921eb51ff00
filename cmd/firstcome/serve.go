//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/firstcome-go/firstcome/api"
	"github.com/firstcome-go/firstcome/internal/embedded"
	"github.com/firstcome-go/firstcome/store"
)

type storeFlags struct {
	Prefix   string `default:"firstcome" help:"What every Redis key starts with."`
	Replicas int    `help:"How many replicas must have a write before it is reported."`
}

func (f storeFlags) open(ctx context.Context, url string, log *slog.Logger) (*store.Store, error) {
	return store.Open(ctx, url, store.Config{Prefix: f.Prefix, Replicas: f.Replicas, Logger: log})
}

type serveCommand struct {
	Listen  string `default:"127.0.0.1:8080" help:"The address to serve on."`
	Redis   string `placeholder:"URL" help:"The Redis to use. Without it, a private one runs on --data-dir."`
	DataDir string `default:"firstcome-data" help:"Where the private Redis keeps its data."`
	storeFlags
}

func (s *serveCommand) Run(ctx context.Context) error {
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	listener, err := net.Listen("tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another --listen", err)
	}
	return s.serve(ctx, listener, log)
}

func (s *serveCommand) serve(ctx context.Context, listener net.Listener, log *slog.Logger) (err error) {
	defer func() { _ = listener.Close() }()
	url, storeLog := s.Redis, log
	if url == "" {
		if s.Replicas > 0 {
			return errors.New("--replicas needs --redis: the private Redis has no replicas")
		}
		private, startErr := embedded.Start(ctx, s.DataDir, log)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, private.Close()) }()
		if url, storeLog = private.URL, nil; private.Durable {
			log.Info("running a private Redis that syncs every write", "data_dir", s.DataDir)
		}
	}
	st, err := s.open(ctx, url, storeLog)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, st.Close()) }()
	server, err := api.New(st, api.Config{Logger: log})
	if err != nil {
		return err
	}
	log.Info("serving", "url", "http://"+listener.Addr().String())
	return server.Serve(ctx, listener)
}
