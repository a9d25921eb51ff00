package api

import (
	"cmp"
	"net/http"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/internal/fault"
)

func reserve(x *exchange) error {
	in := body[wire.ReserveRequest](x)
	if x.role == shopper && in.TTL != nil {
		x.note(fault.New(fault.Forbidden, "a shopper cannot set a ttl; the campaign's reservation_ttl applies"))
	}
	req := coupon.ReserveRequest{
		User: x.ownUser(in.User), PublicOnly: x.role == shopper, Campaigns: in.Campaigns, IdempotencyKey: x.key(),
		TTL: x.ttl(in.TTL), Waitlist: in.Waitlist, Wait: x.waitInLine(in.Wait),
	}
	issuer, err := x.issuerFor(req.User)
	if err != nil {
		return err
	}
	result, err := issuer.Reserve(x, req)
	if err == nil {
		x.server.metrics.noteIssue(x.query("namespace"))
	}
	x.replayed(result.Replayed)
	status := http.StatusCreated
	if result.Reservation.State == coupon.ReservationWaiting {
		status = http.StatusAccepted
	}
	return reply(x, status, result.Reservation, err)
}

func getReservation(x *exchange) error {
	q := coupon.ReservationLookup{
		ID:      x.param("id"),
		Shopper: x.ownUser(""),
		Wait:    x.wait(x.queryDuration("wait")),
		Seen:    coupon.ReservationState(x.query("seen")),
	}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	r, err := issuer.Reservation(x, q)
	if q.Wait > 0 && x.role != shopper {
		err = cmp.Or(err, x.authorise(x.authenticate())) // the key may have been withdrawn during the wait
	}
	return reply(x, http.StatusOK, r, err)
}

func listReservations(x *exchange) error {
	q := coupon.ReservationsQuery{
		User:       x.ownUser(x.query("user")),
		Campaign:   x.query("campaign"),
		PublicOnly: x.role == shopper,
		State:      coupon.ReservationState(x.query("state")),
		Cursor:     x.query("cursor"),
		Limit:      x.queryInt("limit"),
	}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	page, err := issuer.Reservations(x, q)
	return reply(x, http.StatusOK, page, err)
}

func confirmReservation(x *exchange) error {
	req := coupon.ConfirmRequest{ID: x.param("id"), Wait: x.waitInLine(body[wire.ConfirmRequest](x).Wait)}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	grant, err := issuer.Confirm(x, req)
	x.replayed(grant.Replayed)
	return reply(x, http.StatusOK, wire.Grant{Coupons: grant.Coupons}, err)
}

func extendReservation(x *exchange) error {
	id, ttl := x.param("id"), body[wire.ExtendRequest](x).TTL
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	r, err := issuer.ExtendReservation(x, id, time.Duration(ttl))
	return reply(x, http.StatusOK, r, err)
}

func releaseReservation(x *exchange) error {
	req := coupon.ReleaseReservationRequest{ID: x.param("id"), Shopper: x.ownUser("")}
	ctx := x.acting()
	if x.role == shopper {
		ctx = x // the actor of an event is a key, and a shopper's text is not stored
	}
	issuer, err := x.issuer()
	if err != nil {
		return err
	}
	return x.noContent(issuer.ReleaseReservation(ctx, req))
}
