package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/ticket"
)

func (x *exchange) ticketResult(result ticket.Result, err error) error {
	x.replayed(result.Replayed)
	return reply(x, createdOrOK(result.Created), result.Ticket, err)
}

func createTicket(x *exchange) error {
	in := body[wire.TicketRequest](x)
	req := ticket.CreateRequest{
		Sequence: x.param("seq"), Queue: in.Queue, Payload: in.Payload, Parent: in.Parent, Labels: in.Labels,
		State: ticket.State(in.State), Fingerprint: in.Fingerprint, IdempotencyKey: x.key(),
		Group: in.Group, Delay: time.Duration(in.Delay), NotBefore: in.NotBefore,
	}
	if x.err != nil {
		return x.err
	}
	return x.ticketResult(x.server.tickets.Create(x, req))
}

func getTicket(x *exchange) error {
	sequence, id, wait := x.param("seq"), x.param("id"), x.wait(x.queryDuration("wait"))
	tickets, err := x.tickets()
	if err != nil {
		return err
	}
	t, err := tickets.Await(x, sequence, id, wait)
	if wait > 0 {
		err = cmp.Or(err, x.authorise(x.authenticate())) // the key may have been withdrawn during the wait
	}
	return reply(x, http.StatusOK, t, err)
}

func listTickets(x *exchange) error {
	q := ticket.Query{Sequence: x.param("seq"), Cursor: x.query("cursor"), Limit: x.queryInt("limit")}
	q.Filter = ticket.Filter{
		State: ticket.State(x.query("state")), Queue: x.query("queue"),
		Parent: x.query("parent"), Label: x.query("label"), Group: x.query("group"),
	}
	if isExport(x) {
		return exportTickets(x, q)
	}
	if x.err != nil {
		return x.err
	}
	page, err := x.server.tickets.Tickets(x, q)
	return reply(x, http.StatusOK, page, err)
}

func retryTickets(x *exchange) error {
	in := body[wire.RetryRequest](x)
	filter := ticket.Filter{Queue: in.Queue, Parent: in.Parent, Label: in.Label, Group: in.Group}
	req := ticket.RetryRequest{Sequence: x.param("seq"), Filter: filter, IdempotencyKey: x.key()}
	if x.err != nil {
		return x.err
	}
	result, err := x.server.tickets.RetryFailed(x, req)
	x.replayed(result.Replayed)
	return reply(x, http.StatusOK, wire.Retry{Retried: result.Retried}, err)
}

func claimTicket(x *exchange) error {
	in := body[wire.ClaimRequest](x)
	req := ticket.ClaimRequest{
		Sequence: x.param("seq"), Queue: in.Queue, Worker: in.Worker, TTL: x.ttl(in.TTL),
		Wait: x.wait(in.Wait), IdempotencyKey: x.key(), Provisional: in.Provisional,
	}
	tickets, err := x.tickets()
	if err != nil {
		return err
	}
	claim, found, err := tickets.Claim(x, req)
	if !found {
		return x.noContent(err)
	}
	x.replayed(claim.Replayed)
	return reply(x, http.StatusOK, wire.Claim{
		Ticket: claim.Ticket, Claim: claim.Secret, TTL: wire.Duration(claim.TTL),
		CheckInFirst: claim.CheckInFirst,
	}, err)
}

func checkIn(x *exchange) error {
	sequence, in := x.param("seq"), body[wire.CheckInRequest](x)
	if x.err != nil {
		return x.err
	}
	running := convert(in.Running, func(r wire.RunningClaim) ticket.Running {
		return ticket.Running{Number: r.Number, Claim: r.Claim}
	})
	cancelled, err := x.server.tickets.CheckIn(x, sequence, running)
	return reply(x, http.StatusOK, wire.CheckIn{Cancelled: cancelled}, err)
}

// failTicket takes text that is not Unicode, as a traceback can quote any bytes and the ticket must still fail.
func failTicket(x *exchange) error {
	if x.content != nil && !jsontext.Value(x.content.Bytes()).IsValid() {
		repaired := jsontext.Value(slices.Clone(x.content.Bytes()))
		if repaired.Format(jsontext.AllowInvalidUTF8(true)) == nil {
			x.content.Reset()
			x.content.Write(repaired)
		}
	}
	return act((*ticket.Issuer).Fail)(x)
}

func act(verb func(*ticket.Issuer, context.Context, ticket.Action) (ticket.Result, error)) func(*exchange) error {
	return func(x *exchange) error {
		in := body[wire.TicketAction](x)
		action := ticket.Action{
			Sequence: x.param("seq"), ID: x.param("id"), Claim: in.Claim, Result: in.Result, TTL: x.ttl(in.TTL),
			Error: in.Error, Final: in.Final, Delay: time.Duration(in.Delay), IdempotencyKey: x.key(),
		}
		if x.err != nil {
			return x.err
		}
		return x.ticketResult(verb(x.server.tickets, x, action))
	}
}
