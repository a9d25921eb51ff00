//go:build unix

package inprocess

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"github.com/firstcome-go/firstcome/internal/backoff"
)

const (
	// minGrowth keeps a small journal from being compacted all the time.
	minGrowth = 16 << 20
	// restartPause is the time between a failure of the disk and the next try.
	restartPause = 2 * time.Second
	// acceptPause follows a failure to accept, as when no descriptor is free.
	acceptPause = 50 * time.Millisecond
)

type config struct {
	dir, password string
	log           *slog.Logger
	minGrowth     int64
	restartPause  time.Duration
	sync          func(*os.File) error
}

// Server is a running engine.
type Server struct {
	// URL has a password, as other users of the machine can reach the port.
	URL string

	listener net.Listener
	end      context.CancelFunc
	running  sync.WaitGroup
}

// Start loads an append-only directory, which it makes if need be, and serves it on loopback.
// The caller must keep other processes out of the directory.
func Start(ctx context.Context, dir string, log *slog.Logger) (*Server, error) {
	return start(ctx, config{
		dir: dir, log: log, minGrowth: minGrowth, restartPause: restartPause, sync: (*os.File).Sync,
	})
}

func start(ctx context.Context, c config) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	c.password = rand.Text()
	first, err := load(ctx, c)
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	s := &Server{URL: "redis://:" + c.password + "@" + listener.Addr().String(), listener: listener, end: end}
	conns := make(chan net.Conn)
	s.running.Go(func() { s.accept(life, conns) })
	s.running.Go(func() { supervise(life, first, c, conns) })
	return s, nil
}

// Close stops the engine. Whatever it has reported is on disk already.
func (s *Server) Close() error {
	s.end()
	err := s.listener.Close()
	s.running.Wait()
	return err
}

// accept keeps the port through a restart. A client that connects meanwhile waits.
func (s *Server) accept(ctx context.Context, conns chan<- net.Conn) {
	for ctx.Err() == nil {
		conn, err := s.listener.Accept()
		if err != nil {
			backoff.Sleep(ctx, acceptPause)
			continue
		}
		select {
		case conns <- conn:
		case <-ctx.Done():
			_ = conn.Close()
		}
	}
}

// supervise replaces an engine whose disk has failed, as its memory has writes that the journal lacks.
func supervise(ctx context.Context, e *engine, c config, conns <-chan net.Conn) {
	err := e.serve(ctx, conns)
	for ctx.Err() == nil {
		c.log.Error("the in-process engine cannot use its journal, and answers nothing until it can; "+
			"check the disk and its free space", "error", err)
		if !backoff.Sleep(ctx, c.restartPause) {
			return
		}
		if e, err = load(ctx, c); err == nil {
			c.log.Info("the in-process engine has started again from its journal")
			err = e.serve(ctx, conns)
		}
	}
}
