//go:build unix

package inprocess

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/alicebob/miniredis/v2/server"

	"github.com/firstcome-go/firstcome/internal/aof"
)

// sweepPause is how long a key can outlive its expiry time.
const sweepPause = time.Second

// ErrNeedsRedis is for files that Redis wrote in a form that only it can read.
var ErrNeedsRedis = errors.New("only Redis can open it")

// engine serves the data from one load of the journal, until the disk fails.
type engine struct {
	// turn is held for the whole of a command, so that the journal has the writes in the order that they ran.
	turn    sync.Mutex
	data    *keyspace
	journal *journal
}

// load builds an engine from the journal.
func load(ctx context.Context, c config) (_ *engine, err error) {
	if err := aof.Repair(ctx, c.dir, c.log); err != nil {
		return nil, err
	}
	listed, err := aof.ReadManifest(c.dir)
	if err != nil {
		return nil, err
	}
	data, err := newKeyspace()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			data.redis.Close()
		}
	}()
	err = aof.Replay(ctx, c.dir, listed, data.replay)
	if errors.Is(err, aof.ErrSnapshot) || errors.Is(err, errForeign) {
		return nil, fmt.Errorf("%w, so %w", err, ErrNeedsRedis)
	}
	if err != nil {
		return nil, err
	}
	files, err := openFiles(c.dir, listed, c.sync)
	if err != nil {
		return nil, fmt.Errorf("cannot write the journal: %w", err)
	}
	data.requirePassword(c.password)
	return &engine{data: data, journal: newJournal(files, c.minGrowth, c.log)}, nil
}

// serve answers connections until the context ends, or the disk fails.
func (e *engine) serve(ctx context.Context, conns <-chan net.Conn) error {
	ended := make(chan error, 1)
	go func() { ended <- e.journal.run(ctx) }()

	front := server.NewServerConn()
	front.SetPreHook(e.dispatch)
	var senders sync.WaitGroup
	defer senders.Wait()
	defer front.Close()
	defer e.data.redis.CtxCancel() // ends the reads that block

	e.sweep()
	for sweeps := time.Tick(sweepPause); ; {
		select {
		case conn := <-conns:
			held := newHeldConn(conn, e.journal)
			senders.Go(held.send)
			front.ServeConn(held)
		case <-sweeps:
			e.sweep()
		case err := <-ended:
			return err
		}
	}
}

// dispatch runs a client's command. A script's commands do not come this way, and so are part of its turn.
func (e *engine) dispatch(client *server.Peer, name string, rest ...string) bool {
	args := append([]string{name}, rest...)
	if name == "XREAD" {
		// It may wait for a later turn's write. miniredis's own lock keeps it from seeing a part of a script.
		e.data.commands.Dispatch(client, args)
		return true
	}
	e.inTurn(func() {
		e.data.commands.Dispatch(client, args)
		client.Flush() // or the reply would wait for the next turn too
	})
	return true
}

func (e *engine) sweep() { e.inTurn(func() { e.data.sweep(time.Now()) }) }

// inTurn keeps the turn if work panics, so that no later turn stores half of its writes before the process ends.
func (e *engine) inTurn(work func()) {
	e.turn.Lock()
	e.journal.begin()
	work()
	e.journal.end(e.data.written)
	e.data.written = e.data.written[:0]
	e.turn.Unlock()
}
