package engine

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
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
	ears map[string]*Ear
}

// Ear receives the messages for one caller.
type Ear struct {
	// C carries the fields after the caller's id. They are empty when the
	// caller should just ask again.
	C   chan Fields
	hub *hub
	id  string
}

// Listen registers a caller before its first step, so that no message can
// come too early. [Engine.Close] waits until the Ear is closed.
func (e *Engine) Listen(id string) (*Ear, error) {
	ear := &Ear{C: make(chan Fields, 1), hub: &e.hub, id: id}
	e.hub.mu.Lock()
	defer e.hub.mu.Unlock()
	if e.closing.Err() != nil {
		return nil, ErrClosed
	}
	e.callers.Add(1)
	e.hub.ears[id] = ear
	return ear, nil
}

// Subscribe starts the subscription if this is the engine's first wait.
func (ear *Ear) Subscribe() {
	ear.hub.start.Do(func() { ear.hub.engine.workers.Go(ear.hub.run) })
}

// Close ends the registration.
func (ear *Ear) Close() {
	ear.hub.mu.Lock()
	delete(ear.hub.ears, ear.id)
	ear.hub.mu.Unlock()
	ear.hub.engine.callers.Done()
}

func (ear *Ear) tell(news Fields) {
	select {
	case ear.C <- news:
	default:
	}
}

func (h *hub) run() {
	for ctx := h.engine.closing; ctx.Err() == nil; {
		h.receive(ctx)
		Sleep(ctx, hubRetryWait)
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
	for message := range strings.SplitSeq(payload, PartSeparator) {
		news := Fields{message}
		if ear := h.ears[news.Text()]; ear != nil {
			ear.tell(news)
		}
	}
}

func (h *hub) wakeAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, ear := range h.ears {
		ear.tell(Fields{})
	}
}

// Sleep waits for d and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
