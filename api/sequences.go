package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/importfile"
	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
	"github.com/firstcome-go/firstcome/store"
	"github.com/firstcome-go/firstcome/ticket"
)

func backoffOf(b wire.Backoff) ticket.Backoff {
	return ticket.Backoff{Initial: time.Duration(b.Initial), Max: time.Duration(b.Max)}
}

func createSequence(x *exchange) error {
	id, in := x.param("seq"), body[wire.SequenceSpec](x)
	spec := ticket.SequenceSpec{
		Prefix: valueOr(in.Prefix, ""), Start: valueOr(in.Start, 0), Digits: in.Digits,
		MaxAttempts: valueOr(x.limit("max_attempts", in.MaxAttempts, ticket.Unlimited), 0),
		Backoff:     backoffOf(valueOr(in.Backoff, wire.Backoff{})),
	}
	if in.Prefix != nil && spec.Prefix == "" {
		x.note(fault.Field("prefix", "must not be empty"))
	}
	if in.Start != nil && spec.Start == 0 {
		x.note(fault.Field("start", "must be at least 1"))
	}
	if x.err != nil {
		return x.err
	}
	s, created, err := x.server.tickets.CreateSequence(x, id, spec)
	return reply(x, createdOrOK(created), s, err)
}

func updateSequence(x *exchange) error {
	in := body[wire.SequenceUpdate](x)
	req := ticket.UpdateRequest{
		Sequence: x.param("seq"), MaxAttempts: x.limit("max_attempts", in.MaxAttempts, ticket.Unlimited),
		IdempotencyKey: x.key(),
	}
	if given := changed(in.Backoff); given != nil {
		req.Backoff = new(backoffOf(*given))
	}
	if x.err != nil {
		return x.err
	}
	result, err := x.server.tickets.UpdateSequence(x, req)
	x.replayed(result.Replayed)
	return reply(x, http.StatusOK, result.Sequence, err)
}

func deleteSequence(x *exchange) error {
	req := ticket.DeleteRequest{Sequence: x.param("seq"), IdempotencyKey: x.key()}
	if x.err != nil {
		return x.err
	}
	replayed, err := x.server.tickets.DeleteSequence(x, req)
	x.replayed(replayed)
	return x.noContent(err)
}

func getSequence(x *exchange) error {
	s, err := x.server.tickets.Sequence(x, x.param("seq"))
	return reply(x, http.StatusOK, s, err)
}

func listSequences(x *exchange) error {
	q := ticket.SequenceQuery{Cursor: x.query("cursor"), Limit: x.queryInt("limit")}
	if x.err != nil {
		return x.err
	}
	list := x.server.tickets.Sequences
	if x.reach != nil {
		list = x.ownSequences
	}
	page, err := list(x, q)
	return reply(x, http.StatusOK, page, err)
}

// ownSequences lists those that a confined key is for. It reads no others, as a cursor would give their names away.
func (x *exchange) ownSequences(ctx context.Context, q ticket.SequenceQuery) (store.Page[ticket.Sequence], error) {
	var page store.Page[ticket.Sequence]
	limit, err := check.Limit(q.Limit)
	if err != nil {
		return page, err
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(x.reach.sequences))) {
		if id <= q.Cursor {
			continue
		}
		if len(page.Items) == limit {
			page.Next = page.Items[limit-1].ID
			break
		}
		s, err := x.server.tickets.Sequence(ctx, id)
		if errors.Is(err, store.ErrNotFound) {
			continue
		}
		if err != nil {
			return page, err
		}
		page.Items = append(page.Items, s)
	}
	return page, nil
}

func auditSequence(x *exchange) error {
	audit, err := x.server.tickets.Audit(x, x.param("seq"))
	return reply(x, http.StatusOK, audit, err)
}

func purgeTickets(x *exchange) error {
	in := body[wire.PurgeRequest](x)
	req := ticket.PurgeRequest{
		Sequence: x.param("seq"), Before: in.Before, Records: in.Records, IdempotencyKey: x.key(),
	}
	if x.err != nil {
		return x.err
	}
	result, err := x.server.tickets.Purge(x, req)
	x.replayed(result.Replayed)
	return reply(x, http.StatusOK, wire.Purge{Purged: result.Purged}, err)
}

func (x *exchange) queryList(name string) []string {
	if text := x.query(name); text != "" {
		return convert(strings.Split(text, ","), strings.TrimSpace)
	}
	return nil
}

func (x *exchange) layout() ticket.Layout {
	layout := ticket.Layout{
		Delimiter: x.query("delimiter"), Columns: x.queryList("columns"), States: map[string]ticket.State{},
	}
	for _, pair := range x.queryList("states") {
		colon := strings.LastIndexByte(pair, ':')
		if colon < 0 {
			x.note(fault.Field("states", "must be word:state pairs, separated by commas"))
			break
		}
		layout.States[strings.TrimSpace(pair[:colon])] = ticket.State(strings.TrimSpace(pair[colon+1:]))
	}
	return layout
}

func importTickets(x *exchange) error {
	req := ticket.ImportRequest{
		Sequence: x.param("seq"), Layout: x.layout(), Encoding: x.query("encoding"), Sheet: x.query("sheet"),
		DryRun: valueOr(x.queryBool("dry_run"), false), IdempotencyKey: x.key(),
	}
	file := x.upload()
	if x.err != nil {
		return x.err
	}
	r, err := x.server.tickets.Import(x, importfile.Rows(file), req)
	x.replayed(r.Replayed)
	return reply(x, http.StatusOK, r, err)
}

func isExport(x *exchange) bool {
	return cmp.Or(x.query("format"), x.query("delimiter"), x.query("columns"), x.query("states")) != ""
}

func exportTickets(x *exchange, q ticket.Query) error {
	req := ticket.ExportRequest{
		Sequence: q.Sequence, Filter: q.Filter, Format: cmp.Or(x.query("format"), table.CSV), Layout: x.layout(),
	}
	return x.export(q.Sequence, req.Format, func(w io.Writer) (int64, error) {
		return x.server.tickets.Export(x, w, req)
	})
}
