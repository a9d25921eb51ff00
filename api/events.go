package api

import (
	"cmp"
	"net/http"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/check"
)

func listEvents(x *exchange) error {
	q := coupon.EventQuery{
		After: cmp.Or(x.query("cursor"), x.query("after")),
		Mark:  x.query("mark"),
		Wait:  x.wait(x.queryDuration("wait")),
		Limit: x.queryInt("limit"),
	}
	if after := x.query("after"); after != "" && after != q.After {
		q.Mark = "" // it is that of the first page's start, and a cursor has moved on since
	}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	events, err := issuer.Events(x, q)
	if q.Wait > 0 {
		// A key that was withdrawn during the wait must not be given new codes.
		err = cmp.Or(err, x.authorise(x.authenticate()))
	}
	page := wire.EventPage{Items: events}
	if err == nil && len(events) == cmp.Or(q.Limit, check.DefaultPageItems) {
		page.Next = events[len(events)-1].ID
	}
	return reply(x, http.StatusOK, page, err)
}

func trimEvents(x *exchange) error {
	req := coupon.TrimRequest{Through: body[wire.TrimRequest](x).Through, IdempotencyKey: x.key()}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	result, err := issuer.TrimEvents(x, req)
	x.replayed(result.Replayed)
	return reply(x, http.StatusOK, wire.Trim{Trimmed: result.Trimmed}, err)
}
