package client

import (
	"context"
	"iter"
	"net/http"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
)

// followWait is how long one long poll of the feed lasts: under the minute after which proxies commonly give up.
const followWait = 25 * time.Second

// EventQuery says where in the feed to start. By default that is at the oldest event kept.
type EventQuery struct {
	// After and Mark are the ID and the Mark of the last event handled. With a Mark, a feed
	// that has another history since, as after a restore, gives [ErrCursorExpired].
	After, Mark string
	// Follow waits for more, until an error or the end of the context.
	Follow bool
}

// Events walks the feed to its present end, or with Follow beyond. Within a walk, it checks the marks by itself.
func (c *Client) Events(ctx context.Context, q EventQuery) iter.Seq2[wire.Event, error] {
	var wait time.Duration
	if q.Follow {
		wait = followWait
	}
	return func(yield func(wire.Event, error) bool) {
		last := wire.Event{ID: q.After, Mark: q.Mark}
		for {
			next := newCall(http.MethodGet, "/v1/events").waiting(wait)
			next.with("after", last.ID, "mark", last.Mark, "limit", "500", "wait", wait.String())
			page, err := fetch[wire.EventPage](ctx, c, next)
			if err != nil {
				yield(wire.Event{}, err)
				return
			}
			for _, last = range page.Items {
				if !yield(last, nil) {
					return
				}
			}
			if !q.Follow && len(page.Items) == 0 {
				return
			}
		}
	}
}

// TrimEvents drops the events up to one that every reader has handled.
func (c *Client) TrimEvents(ctx context.Context, through string, options ...Option) (Result[wire.Trim], error) {
	return write[wire.Trim](ctx, c,
		withJSON(newCall(http.MethodPost, "/v1/events/trim"), wire.TrimRequest{Through: through}).long(), options)
}
