package client

import (
	"context"
	"iter"
	"net/http"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/model"
)

// Reserve keeps a unit of each campaign, all or nothing, or joins a waiting list.
func (c *Client) Reserve(
	ctx context.Context, req wire.ReserveRequest, options ...Option,
) (Result[wire.Reservation], error) {
	request := withJSON(newCall(http.MethodPost, "/v1/reservations"), req).waiting(waitInLine(req.Wait))
	return write[wire.Reservation](ctx, c, request, options)
}

// Reservation returns one reservation.
func (c *Client) Reservation(ctx context.Context, id string) (wire.Reservation, error) {
	return c.AwaitReservation(ctx, id, "", 0)
}

// AwaitReservation returns a reservation once its state is other than the one seen, or its
// deadline has changed, or the wait has passed. With no state seen, it is the one that it has now.
func (c *Client) AwaitReservation(
	ctx context.Context, id string, seen model.ReservationState, wait time.Duration,
) (wire.Reservation, error) {
	request := newCall(http.MethodGet, "/v1/reservations/%s", id).with("seen", string(seen), "wait", wait.String())
	return fetch[wire.Reservation](ctx, c, request.waiting(wait))
}

// ReservationsQuery selects a user's reservations, or a campaign's, in a state or in any.
type ReservationsQuery struct{ User, Campaign, State string }

// Reservations walks a user's reservations, the newest first; or a campaign's held, waiting and finished ones.
func (c *Client) Reservations(ctx context.Context, q ReservationsQuery) iter.Seq2[wire.Reservation, error] {
	return list[wire.Reservation](ctx, c, func() *call {
		return newCall(http.MethodGet, "/v1/reservations").
			with("user", q.User, "campaign", q.Campaign, "state", q.State)
	})
}

// Confirm issues a held reservation's coupons. Confirming again gives the same ones.
func (c *Client) Confirm(ctx context.Context, id string, req wire.ConfirmRequest) (Result[wire.Grant], error) {
	request := withJSON(newCall(http.MethodPost, "/v1/reservations/%s/confirm", id), req).waiting(waitInLine(req.Wait))
	return write[wire.Grant](ctx, c, request, nil)
}

// ExtendReservation has a held reservation last until ttl from now. The expiry of a campaign caps the deadline.
func (c *Client) ExtendReservation(ctx context.Context, id string, ttl time.Duration) (wire.Reservation, error) {
	body := wire.ExtendRequest{TTL: wire.Duration(ttl)}
	return fetch[wire.Reservation](ctx, c, withJSON(newCall(http.MethodPost, "/v1/reservations/%s/extend", id), body))
}

// ReleaseReservation gives the units back, or leaves the waiting list.
func (c *Client) ReleaseReservation(ctx context.Context, id string) error {
	_, err := fetch[struct{}](ctx, c, newCall(http.MethodDelete, "/v1/reservations/%s", id))
	return err
}
