package client

import (
	"cmp"
	"context"
	"io"
	"iter"
	"net/http"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/internal/check"
)

// CreateSequence makes a sequence. The same specification again changes nothing.
func (c *Client) CreateSequence(ctx context.Context, id string, spec wire.SequenceSpec) (Result[wire.Sequence], error) {
	return write[wire.Sequence](ctx, c, withJSON(newCall(http.MethodPut, "/v1/sequences/%s", id), spec), nil)
}

// Sequence returns a sequence, with its counts by queue and state.
func (c *Client) Sequence(ctx context.Context, id string) (wire.Sequence, error) {
	return fetch[wire.Sequence](ctx, c, newCall(http.MethodGet, "/v1/sequences/%s", id))
}

// UpdateSequence changes a sequence's attempts or backoff.
func (c *Client) UpdateSequence(ctx context.Context, id string, update wire.SequenceUpdate) (wire.Sequence, error) {
	return fetch[wire.Sequence](ctx, c, withJSON(newCall(http.MethodPatch, "/v1/sequences/%s", id).once(), update))
}

// DeleteSequence deletes a sequence with all its tickets.
func (c *Client) DeleteSequence(ctx context.Context, id string) error {
	_, err := fetch[struct{}](ctx, c, newCall(http.MethodDelete, "/v1/sequences/%s", id).once())
	return err
}

// Sequences walks the sequences in order of id.
func (c *Client) Sequences(ctx context.Context) iter.Seq2[wire.Sequence, error] {
	return list[wire.Sequence](ctx, c, func() *call { return newCall(http.MethodGet, "/v1/sequences") })
}

// AuditSequence checks for gaps, and that counts, indexes and tickets agree.
func (c *Client) AuditSequence(ctx context.Context, id string) (wire.Audit, error) {
	return fetch[wire.Audit](ctx, c, newCall(http.MethodGet, "/v1/sequences/%s/audit", id).long())
}

// CreateTicket gives the next number to a new ticket, or finds the one with its fingerprint.
func (c *Client) CreateTicket(
	ctx context.Context, sequence string, req wire.TicketRequest, options ...Option,
) (Result[wire.Ticket], error) {
	request := withJSON(newCall(http.MethodPost, "/v1/sequences/%s/tickets", sequence).repeatable(), req)
	return write[wire.Ticket](ctx, c, request, options)
}

// Ticket returns one ticket.
func (c *Client) Ticket(ctx context.Context, sequence, id string) (wire.Ticket, error) {
	return fetch[wire.Ticket](ctx, c, newCall(http.MethodGet, "/v1/sequences/%s/tickets/%s", sequence, id))
}

// AwaitTicket returns a ticket once it is done, failed or cancelled, or as it is when the wait has passed.
func (c *Client) AwaitTicket(ctx context.Context, sequence, id string, wait time.Duration) (wire.Ticket, error) {
	request := newCall(http.MethodGet, "/v1/sequences/%s/tickets/%s", sequence, id).with("wait", wait.String())
	return fetch[wire.Ticket](ctx, c, request.waiting(wait))
}

// Filter selects tickets. Empty fields select all.
type Filter struct {
	State, Queue, Parent, Label string
	Group                       string
}

func (f Filter) call(sequence string) *call {
	return newCall(http.MethodGet, "/v1/sequences/%s/tickets", sequence).
		with("state", f.State, "queue", f.Queue, "parent", f.Parent, "label", f.Label, "group", f.Group)
}

// Tickets walks tickets in number order.
func (c *Client) Tickets(ctx context.Context, sequence string, filter Filter) iter.Seq2[wire.Ticket, error] {
	return list[wire.Ticket](ctx, c, func() *call { return filter.call(sequence) })
}

// Claim takes a queue's lowest-numbered waiting ticket. The Value is nil if none came within the wait.
func (c *Client) Claim(
	ctx context.Context, sequence string, req wire.ClaimRequest, options ...Option,
) (Result[*wire.Claim], error) {
	request := withJSON(newCall(http.MethodPost, "/v1/sequences/%s/claims", sequence).repeatable(), req)
	return write[*wire.Claim](ctx, c, request.waiting(time.Duration(req.Wait)), options)
}

// CheckIn is ticket.Issuer.CheckIn, for a worker loop such as [Client.Work].
func (c *Client) CheckIn(ctx context.Context, sequence string, req wire.CheckInRequest) (wire.CheckIn, error) {
	request := newCall(http.MethodPost, "/v1/sequences/%s/claims/check-in", sequence)
	return fetch[wire.CheckIn](ctx, c, withJSON(request, req))
}

func (c *Client) act(
	ctx context.Context, verb, sequence, id string, action wire.TicketAction, options []Option,
) (Result[wire.Ticket], error) {
	request := newCall(http.MethodPost, "/v1/sequences/%s/tickets/%s/"+verb, sequence, id).repeatable()
	// The server would do the same, but the text may not fit in a body, or in JSON.
	action.Error = check.CleanFailure(action.Error)
	return write[wire.Ticket](ctx, c, withJSON(request, action), options)
}

// CompleteTicket finishes a claimed ticket.
func (c *Client) CompleteTicket(
	ctx context.Context, sequence, id string, action wire.TicketAction, options ...Option,
) (Result[wire.Ticket], error) {
	return c.act(ctx, "complete", sequence, id, action, options)
}

// FailTicket returns a claimed ticket to its place, or fails it if its attempts are spent.
func (c *Client) FailTicket(
	ctx context.Context, sequence, id string, action wire.TicketAction, options ...Option,
) (Result[wire.Ticket], error) {
	return c.act(ctx, "fail", sequence, id, action, options)
}

// ReleaseTicket returns a claimed ticket without spending an attempt, even if ctx is cancelled.
func (c *Client) ReleaseTicket(
	ctx context.Context, sequence, id string, action wire.TicketAction, options ...Option,
) (Result[wire.Ticket], error) {
	return c.act(context.WithoutCancel(ctx), "release", sequence, id, action, options)
}

// ExtendTicket makes a claim last until its ttl from now, unless it already lasts longer.
func (c *Client) ExtendTicket(
	ctx context.Context, sequence, id string, action wire.TicketAction, options ...Option,
) (Result[wire.Ticket], error) {
	return c.act(ctx, "extend", sequence, id, action, options)
}

// CancelTicket ends a waiting or claimed ticket, or a failed one that blocks a group.
func (c *Client) CancelTicket(
	ctx context.Context, sequence, id string, action wire.TicketAction, options ...Option,
) (Result[wire.Ticket], error) {
	return c.act(ctx, "cancel", sequence, id, action, options)
}

// RetryTicket has a failed ticket wait again, with all its attempts.
func (c *Client) RetryTicket(
	ctx context.Context, sequence, id string, options ...Option,
) (Result[wire.Ticket], error) {
	request := newCall(http.MethodPost, "/v1/sequences/%s/tickets/%s/retry", sequence, id)
	return write[wire.Ticket](ctx, c, request, options)
}

// RetryTickets does that for every failed ticket that a request selects, once each.
func (c *Client) RetryTickets(
	ctx context.Context, sequence string, req wire.RetryRequest, options ...Option,
) (Result[wire.Retry], error) {
	request := withJSON(newCall(http.MethodPost, "/v1/sequences/%s/retry", sequence), req)
	return write[wire.Retry](ctx, c, request.long(), options)
}

// PurgeTickets removes tickets that finished before a time. It keeps records, unless the request says otherwise.
func (c *Client) PurgeTickets(
	ctx context.Context, sequence string, req wire.PurgeRequest, options ...Option,
) (Result[wire.Purge], error) {
	request := withJSON(newCall(http.MethodPost, "/v1/sequences/%s/purge", sequence), req)
	return write[wire.Purge](ctx, c, request.long(), options)
}

// Layout maps a ledger file to tickets. Its fields are as the query parameters of the same names.
type Layout struct {
	Delimiter, Columns, States string
}

func (l Layout) apply(c *call) *call {
	return c.with("delimiter", l.Delimiter, "columns", l.Columns, "states", l.States)
}

// TicketImport describes a ledger file.
type TicketImport struct {
	Layout
	Encoding, Sheet string
	DryRun          bool
}

// ImportTickets checks a ledger whole, and then adds its tickets under their own ids.
func (c *Client) ImportTickets(
	ctx context.Context, sequence string, file io.ReadSeeker, req TicketImport, options ...Option,
) (Result[wire.TicketImport], error) {
	call := req.apply(newCall(http.MethodPost, "/v1/sequences/%s/import", sequence)).
		with("encoding", req.Encoding, "sheet", req.Sheet, "dry_run", flag(req.DryRun))
	return write[wire.TicketImport](ctx, c, call.withFile(file), options)
}

// ExportTickets writes tickets as "csv" or "jsonl". It returns how many, or -1
// if a proxy hid the count. An export that is cut short is an error.
func (c *Client) ExportTickets(
	ctx context.Context, w io.Writer, sequence, format string, filter Filter, layout Layout,
) (int64, error) {
	return c.download(ctx, layout.apply(filter.call(sequence)).with("format", cmp.Or(format, "csv")), w)
}
