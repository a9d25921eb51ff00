package line

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firstcome-go/firstcome/internal/backoff"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// maxSilence is how long a quiet subscription goes before it is pinged,
	// and then before it is replaced.
	maxSilence       = 2 * time.Second
	resubscribePause = 250 * time.Millisecond
)

// subscriber is the process's one subscription. Messages only make waiters faster: a
// heartbeat brings every wake-up too, so a lost message costs time and nothing else.
type subscriber struct {
	lines   *Lines
	started sync.Once

	mu        sync.Mutex
	mailboxes map[string]*mailbox
}

// mailbox receives the messages for one waiter: the fields after its id. They are
// empty when the waiter should just ask again.
type mailbox struct {
	messages chan codec.Fields
	// unsettled is set from a message until the waiter is queued again, or its call has ended.
	unsettled atomic.Bool
}

var spareMailboxes = sync.Pool{New: func() any { return &mailbox{messages: make(chan codec.Fields, 1)} }}

// put drops the message if one is unread, as that one will already wake the waiter.
func (m *mailbox) put(message codec.Fields) {
	m.unsettled.Store(true)
	select {
	case m.messages <- message:
	default:
	}
}

// open gives a caller a mailbox before its first step, so that no message can come too early. It also
// returns how many callers now have one. [Lines.Close] waits until the mailbox has been closed.
func (s *subscriber) open(id string) (_ *mailbox, callers int, _ error) {
	box := spareMailboxes.Get().(*mailbox)
	s.mu.Lock()
	defer s.mu.Unlock()
	// Close begins under the same lock, so no caller is counted once it has started to wait for them.
	if s.lines.link.IsClosing() {
		return nil, 0, fault.StoreClosed
	}
	s.lines.callers.Add(1)
	s.mailboxes[id] = box
	return box, len(s.mailboxes), nil
}

func (s *subscriber) close(id string, box *mailbox) {
	s.mu.Lock()
	delete(s.mailboxes, id)
	s.mu.Unlock()
	s.lines.callers.Done()
	// Messages are put under mu, so a mailbox that is empty now stays so.
	if len(box.messages) == 0 {
		box.unsettled.Store(false)
		spareMailboxes.Put(box)
	}
}

// callers returns how many have a mailbox.
func (s *subscriber) callers() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.mailboxes)
}

// start subscribes, if this is the process's first wait.
func (s *subscriber) start() {
	s.started.Do(func() { s.lines.link.Go(s.run) })
}

func (s *subscriber) run() {
	ctx := s.lines.link.Closing()
	for ctx.Err() == nil {
		s.receive(ctx)
		backoff.Sleep(ctx, resubscribePause)
	}
}

// receive serves one subscription until it fails or falls silent.
func (s *subscriber) receive(ctx context.Context) {
	channel := s.lines.link.Channel()
	// On a client with no timeouts of its own, a dead link would hang even Close.
	node, err := s.lines.link.Primary(ctx, channel)
	if err != nil {
		return
	}
	subscription := node.Subscribe(ctx, channel)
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
			// Whatever was published before this moment is lost.
			s.lines.heartbeats.beatNow()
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

// prompt has some waiters ask again. It returns the ids of those that are still here.
func (s *subscriber) prompt(ids []string) (prompted []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		if box := s.mailboxes[id]; box != nil {
			box.put(codec.Fields{})
			prompted = append(prompted, id)
		}
	}
	return prompted
}

// unknown removes the handles of the waiters that are still here. A caller has its mailbox from before its first
// step until after its last, so the rest have gone for good.
func (s *subscriber) unknown(handles []string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(handles, func(handle string) bool { return s.mailboxes[idIn(handle)] != nil })
}

// unsettled removes the ids of the waiters that have gone, or have acted on their messages.
func (s *subscriber) unsettled(ids []string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(ids, func(id string) bool {
		box := s.mailboxes[id]
		return box == nil || !box.unsettled.Load()
	})
}
