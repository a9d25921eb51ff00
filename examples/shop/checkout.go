package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/api/wire"
	"github.com/firstcome-go/firstcome/client"
)

const (
	// settleTimeout is long enough to outlast a restart of firstcome or a failover of Redis.
	settleTimeout = 5 * time.Minute
	confirmPause  = time.Second
	// chargeTime is the longest that a charge should take. None is begun with less time left.
	chargeTime = 30 * time.Second
)

// outcome is what the page is told of a payment.
type outcome string

const (
	outcomePaid     outcome = "paid"
	outcomeDeclined outcome = "declined"
	outcomeRefunded outcome = "refunded"
	outcomeNotHeld  outcome = "not_held"
	outcomeTooLate  outcome = "too_late"
	outcomeNotFound outcome = "not_found"
	outcomeUnknown  outcome = "unknown"
)

var statusOf = map[outcome]int{
	outcomePaid:     http.StatusOK,
	outcomeDeclined: http.StatusPaymentRequired,
	outcomeRefunded: http.StatusGone,
	outcomeNotHeld:  http.StatusConflict,
	outcomeTooLate:  http.StatusConflict,
	outcomeNotFound: http.StatusNotFound,
	outcomeUnknown:  http.StatusServiceUnavailable,
}

// checkout turns a visitor's reservation into a coupon, for money. Every step of it is safe to repeat.
type checkout struct {
	campaign string
	// firstcome has the service key, which can confirm or release anyone's reservation.
	firstcome *client.Client
	processor *processor
}

func (c *checkout) takePayment(w http.ResponseWriter, r *http.Request) {
	user := identify(w, r)
	shouldFail := r.URL.Query().Get("fail") == "true"
	// A charge must end in a coupon or a refund even if the visitor closes the tab.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), settleTimeout)
	defer cancel()
	result := c.pay(ctx, user, r.PathValue("id"), shouldFail)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(statusOf[result])
	_ = json.NewEncoder(w).Encode(map[string]outcome{"outcome": result})
}

func (c *checkout) pay(ctx context.Context, user, id string, shouldFail bool) outcome {
	reservation, err := c.firstcome.Reservation(ctx, id)
	if errors.Is(err, client.ErrNotFound) {
		return outcomeNotFound
	}
	if err != nil {
		slog.Error("cannot read a reservation", "cause", err)
		return outcomeUnknown
	}
	// An id is no secret. The campaigns matter too, as the price is for this one alone.
	// A reservation that lists none has ended with its campaign, and may be owed a refund.
	isForSale := slices.Equal(reservation.Campaigns, []string{c.campaign}) || len(reservation.Campaigns) == 0
	if reservation.User != user || !isForSale {
		return outcomeNotFound
	}
	if reservation.State == "confirmed" {
		return outcomePaid
	}
	uncharged := outcomeNotHeld
	if reservation.State == "held" {
		uncharged = c.extendAndCharge(ctx, id, shouldFail)
	}
	// The charge decides, as an earlier try may have made it before the reservation ended.
	switch c.processor.state(id) {
	case charged:
		return c.confirm(ctx, id)
	case declined:
		return c.release(ctx, id)
	case refunded:
		return outcomeRefunded
	default:
		return uncharged
	}
}

// extendAndCharge charges only for a reservation that will outlast the charge. If it does not, it returns why.
func (c *checkout) extendAndCharge(ctx context.Context, id string, shouldFail bool) outcome {
	extended, err := c.firstcome.ExtendReservation(ctx, id, settleTimeout)
	switch {
	case errors.Is(err, client.ErrExpired), errors.Is(err, client.ErrConflict):
		return outcomeNotHeld
	case err != nil:
		slog.Error("cannot extend a reservation", "reservation", id, "cause", err)
		return outcomeUnknown
	case time.Until(extended.ExpiresAt) < chargeTime:
		// The campaign's expiry has capped the deadline.
		return outcomeTooLate
	}
	c.processor.charge(id, shouldFail)
	return ""
}

// confirm asks until it has an answer. A refund on any other error could give away a coupon that was issued.
func (c *checkout) confirm(ctx context.Context, id string) outcome {
	for {
		_, err := c.firstcome.Confirm(ctx, id, wire.ConfirmRequest{})
		if err == nil {
			return outcomePaid
		}
		// It ended during the charge, perhaps with its campaign. That is final, so the refund gives nothing away.
		if errors.Is(err, client.ErrExpired) {
			c.processor.refund(id)
			return outcomeRefunded
		}
		select {
		case <-time.After(confirmPause):
		case <-ctx.Done():
			slog.Error("a charge is neither confirmed nor refunded", "reservation", id, "cause", err)
			return outcomeUnknown
		}
	}
}

func (c *checkout) release(ctx context.Context, id string) outcome {
	err := c.firstcome.ReleaseReservation(ctx, id)
	if errors.Is(err, client.ErrConflict) {
		// Another tab has paid for it in the meantime.
		return outcomePaid
	}
	if err != nil {
		// Nothing is owed, and the unit comes back when the reservation lapses.
		slog.Warn("cannot release a reservation", "reservation", id, "cause", err)
	}
	return outcomeDeclined
}
