//go:build unix

package inprocess

import (
	"bytes"
	"errors"
	"net"
	"sync"
)

// maxHeldBytes is how much a client may leave unread before it is dropped. It is more than a flight's replies.
const maxHeldBytes = 256 << 20

var errNotReading = errors.New("the client does not read its replies")

// heldConn is a client's connection, which sends nothing until all that it may tell of is on disk.
// Write does not wait for that, so a pipeline's next command runs during the sync.
type heldConn struct {
	net.Conn
	journal *journal

	mu        sync.Mutex
	changed   *sync.Cond
	held      []heldText
	heldBytes int
	closed    bool
}

type heldText struct {
	text []byte
	turn uint64
}

func newHeldConn(conn net.Conn, journal *journal) *heldConn {
	c := &heldConn{Conn: conn, journal: journal}
	c.changed = sync.NewCond(&c.mu)
	return c
}

func (c *heldConn) Write(text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return 0, net.ErrClosed
	}
	if c.heldBytes > maxHeldBytes {
		return 0, errors.Join(errNotReading, c.Conn.Close())
	}
	// A message can be published in the middle of a script. The latest turn is then that script's, whole.
	c.held = append(c.held, heldText{text: bytes.Clone(text), turn: c.journal.latest()})
	c.heldBytes += len(text)
	c.changed.Signal()
	return len(text), nil
}

// Close drops whatever is still held.
func (c *heldConn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.changed.Signal()
	return c.Conn.Close()
}

// send passes on what is held, until the connection closes or the journal stops.
func (c *heldConn) send() {
	defer func() { _ = c.Close() }()
	for {
		next, open := c.take()
		if !open || !c.journal.await(next.turn) {
			return
		}
		if _, err := c.Conn.Write(next.text); err != nil {
			return
		}
	}
}

func (c *heldConn) take() (next heldText, open bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.held) == 0 && !c.closed {
		c.changed.Wait()
	}
	if c.closed {
		return heldText{}, false
	}
	next = c.held[0]
	c.held[0] = heldText{}
	c.held = c.held[1:]
	c.heldBytes -= len(next.text)
	return next, true
}
