package api

import (
	"io"
	"net/http"

	"github.com/firstcome-go/firstcome/internal/fault"
)

const (
	// defaultBudgetMiB is for bodies, and again for replies. Its first three quarters hold 384 of the largest payloads.
	defaultBudgetMiB = 128
	// smallBytes is the largest body or reply that no budget counts. It is above the largest
	// request for coupons, and well under what a connection costs anyway.
	smallBytes = 8 << 10
	// modestBytes is the largest body or reply that may use a budget's last quarter whatever its route.
	modestBytes = 64 << 10
)

// isModest is false for shoppers, as enough of them could fill the last quarter and keep the backend out.
func (p *pass) isModest(size int64) bool { return size <= modestBytes && p.role > shopper }

// holdBody counts a body against its budget, now that so many bytes of it have arrived.
func (p *pass) holdBody(arrived int64) error {
	if arrived <= smallBytes {
		return nil
	}
	size := max(p.request.ContentLength, arrived)
	// A worker that cannot send its result loses its claim.
	favoured := p.isModest(size) || p.route.class == upkeep
	if !p.endpoint.bodies.Take(arrived-p.bodyBytes, favoured) {
		return p.turnAway(fault.Overloaded, "body_budget", "the server holds too many large bodies; nothing was done")
	}
	p.bodyBytes = arrived
	return nil
}

func (p *pass) returnBody() {
	if p.bodyBytes > 0 {
		p.endpoint.bodies.Return(p.bodyBytes)
		p.bodyBytes = 0
	}
}

// countedBody counts bytes as they arrive, so that a slow sender holds only what it has sent.
type countedBody struct {
	body    io.Reader
	pass    *pass
	arrived int64
}

func (c *countedBody) Read(p []byte) (int, error) {
	n, err := c.body.Read(p)
	c.arrived += int64(n)
	if n == 0 {
		return 0, err
	}
	if refusal := c.pass.holdBody(c.arrived); refusal != nil {
		return 0, refusal
	}
	return n, err
}

// holdReply counts a reply against its budget until the request ends.
func (p *pass) holdReply(size int64) error {
	if size <= smallBytes {
		return nil
	}
	// A read is easily repeated, but a write has taken effect by now.
	isWrite := p.request.Method != http.MethodGet
	if p.endpoint.replies.Take(size, isWrite || p.isModest(size)) {
		p.replyBytes = size
		return nil
	}
	if isWrite {
		return p.turnAway(fault.OutcomeUnknown, "reply_budget", "no room for the reply; retry with the same key")
	}
	return p.turnAway(fault.Overloaded, "reply_budget", "too many large replies have yet to be read")
}

func (p *pass) returnReply() {
	if p.replyBytes > 0 {
		p.endpoint.replies.Return(p.replyBytes)
		p.replyBytes = 0
	}
}
