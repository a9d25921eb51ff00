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
	// hubSilence is how long a quiet subscription goes before it is pinged,
	// and then before it is replaced.
	hubSilence   = 2 * time.Second
	hubRetryWait = 250 * time.Millisecond
)

// hub is the engine's one subscription. Messages only make waiters faster:
// each also polls, so a lost message costs time and nothing else.
type hub struct {
	engine  *Engine
	channel string
	start   sync.Once

	mu   sync.Mutex
	ears map[string]ear
}

// ear receives the messages for one caller: the fields after its id. They are
// empty when the caller should just ask again.
type ear chan codec.Fields

var spareEars = sync.Pool{New: func() any { return make(ear, 1) }}

// listen registers a caller before its first step, so that no message can
// come too early. [Engine.Close] waits until it has been forgotten.
func (h *hub) listen(id string) (ear, error) {
	news := spareEars.Get().(ear)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.engine.closing.Err() != nil {
		return nil, ErrClosed
	}
	h.engine.callers.Add(1)
	h.ears[id] = news
	return news, nil
}

// subscribe starts the subscription if this is the engine's first wait.
func (h *hub) subscribe() { h.start.Do(func() { h.engine.workers.Go(h.run) }) }

func (h *hub) forget(id string, news ear) {
	h.mu.Lock()
	delete(h.ears, id)
	h.mu.Unlock()
	h.engine.callers.Done()
	if len(news) == 0 { // messages are told under mu, so none can follow
		spareEars.Put(news)
	}
}

func (e ear) tell(news codec.Fields) {
	select {
	case e <- news:
	default:
	}
}

func (h *hub) run() {
	for ctx := h.engine.closing; ctx.Err() == nil; {
		h.receive(ctx)
		backoff.Sleep(ctx, hubRetryWait)
	}
}

// receive serves one subscription until it fails or falls silent.
func (h *hub) receive(ctx context.Context) {
	// On a client with no timeouts of its own, a dead link would hang even Close.
	node, err := h.engine.primary(ctx, h.channel)
	if err != nil {
		return
	}
	subscription := node.Subscribe(ctx, h.channel)
	end := func() { _ = subscription.Close() }
	defer end()
	defer context.AfterFunc(ctx, end)()
	for pinged := false; ; {
		received, err := subscription.ReceiveTimeout(ctx, hubSilence)
		if err != nil && (pinged || !errors.Is(err, os.ErrDeadlineExceeded) || subscription.Ping(ctx) != nil) {
			return
		}
		pinged = err != nil
		switch received := received.(type) {
		case *redis.Message:
			h.deliver(received.Payload)
		case *redis.Subscription:
			h.wakeAll() // whatever was published before this moment is lost
		}
	}
}

func (h *hub) deliver(payload string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for message := range strings.SplitSeq(payload, codec.PartSeparator) {
		news := codec.FieldsOf(message)
		if ear := h.ears[news.Text()]; ear != nil {
			ear.tell(news)
		}
	}
}

func (h *hub) wakeAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, ear := range h.ears {
		ear.tell(codec.Fields{})
	}
}
