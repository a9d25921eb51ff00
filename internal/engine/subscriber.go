package engine

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/codec"
)

const (
	// maxSilence is how long a quiet subscription goes before it is pinged,
	// and then before it is replaced.
	maxSilence       = 2 * time.Second
	resubscribePause = 250 * time.Millisecond
)

// subscriber is the engine's one subscription. Messages only make waiters faster:
// each also polls, so a lost message costs time and nothing else.
type subscriber struct {
	engine  *Engine
	channel string
	started sync.Once

	mu        sync.Mutex
	mailboxes map[string]mailbox
}

// mailbox receives the messages for one waiter: the fields after its id. They are
// empty when the waiter should just ask again.
type mailbox chan codec.Fields

var spareMailboxes = sync.Pool{New: func() any { return make(mailbox, 1) }}

// put drops the message if one is unread, as that one will already wake the waiter.
func (m mailbox) put(message codec.Fields) {
	select {
	case m <- message:
	default:
	}
}

// open gives a caller a mailbox before its first step, so that no message can
// come too early. [Engine.Close] waits until the mailbox has been closed.
func (s *subscriber) open(id string) (mailbox, error) {
	box := spareMailboxes.Get().(mailbox)
	s.mu.Lock()
	defer s.mu.Unlock()
	// Close begins under the same lock, so no caller is counted once it has started to wait for them.
	if s.engine.closing.Err() != nil {
		return nil, ErrClosed
	}
	s.engine.callers.Add(1)
	s.mailboxes[id] = box
	return box, nil
}

func (s *subscriber) close(id string, box mailbox) {
	s.mu.Lock()
	delete(s.mailboxes, id)
	s.mu.Unlock()
	s.engine.callers.Done()
	// Messages are put under mu, so a mailbox that is empty now stays so.
	if len(box) == 0 {
		spareMailboxes.Put(box)
	}
}

// start subscribes, if this is the engine's first wait.
func (s *subscriber) start() {
	s.started.Do(func() { s.engine.workers.Go(s.run) })
}

func (s *subscriber) run() {
	ctx := s.engine.closing
	for ctx.Err() == nil {
		s.receive(ctx)
		backoff.Sleep(ctx, resubscribePause)
	}
}

// receive serves one subscription until it fails or falls silent.
func (s *subscriber) receive(ctx context.Context) {
	// On a client with no timeouts of its own, a dead link would hang even Close.
	node, err := s.engine.primary(ctx, s.channel)
	if err != nil {
		return
	}
	subscription := node.Subscribe(ctx, s.channel)
	end := func() { _ = subscription.Close() }
	defer end()
	stopWatching := context.AfterFunc(ctx, end)
	defer stopWatching()

	pinged := false
	for {
		received, err := subscription.ReceiveTimeout(ctx, maxSilence)
		if errors.Is(err, os.ErrDeadlineExceeded) && !pinged {
			err = subscription.Ping(ctx)
			pinged = true
		} else {
			pinged = false
		}
		if err != nil {
			return
		}
		switch received := received.(type) {
		case *redis.Message:
			s.deliver(received.Payload)
		case *redis.Subscription:
			s.wakeAll() // whatever was published before this moment is lost
		}
	}
}

func (s *subscriber) deliver(payload string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for text := range strings.SplitSeq(payload, codec.PartSeparator) {
		message := codec.FieldsOf(text)
		id := message.Text()
		if box := s.mailboxes[id]; box != nil {
			box.put(message)
		}
	}
}

func (s *subscriber) wakeAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, box := range s.mailboxes {
		box.put(codec.Fields{})
	}
}
