package integration

import (
	"context"
	"errors"
	"time"

	"github.com/firstcome-go/firstcome/coupon"
)

const (
	// mixed is a campaign that keeps selling out, and the kind of the operations that end with a coupon of it.
	mixed = "mixed"
	// doomedSuffix marks a user whose reservation includes a campaign that is then deleted.
	doomedSuffix = "-doomed"
)

// mix starts the calls that share the mixed campaign. One with several steps repeats each until it has an answer.
func (h historian) mix() {
	go h.chronicle(mixed, "plain", h.onceInStock(h.issue))
	go h.chronicle(mixed, "with", h.onceInStock(h.issueWith))
	go h.chronicle(mixed, "pay", h.pay)
	go h.chronicle("lapse", "a", h.lapse)
	go h.chronicle("release", "a", h.release)
	go h.chronicle("revoke", "a", h.onceInStock(h.revoke))
	go h.chronicle("topup", "a", h.topUp)
	go h.chronicle("delete", "a", h.delete)
}

// onceInStock repeats a call that is sold out. That refusal is not final here,
// as a late copy of the call may find a unit that has been freed since.
func (h historian) onceInStock(call attempt) attempt {
	return func(ctx context.Context, op *operation) error {
		err := call(ctx, op)
		for errors.Is(err, coupon.ErrSoldOut) {
			h.rest(30 * time.Millisecond)
			err = partly(call(ctx, op))
		}
		op.queued = 0 // each repeat went to the back of the line
		return err
	}
}

func (h historian) reserve(request coupon.ReserveRequest) (coupon.Reservation, error) {
	request.IdempotencyKey = "k"
	var result coupon.ReservationResult
	err := persist(func() (err error) {
		result, err = h.coupons.Reserve(h.ctx, request)
		return err
	})
	return result.Reservation, err
}

func (h historian) reserveOrJoin(user, campaign string, ttl time.Duration) (coupon.Reservation, error) {
	return h.reserve(coupon.ReserveRequest{User: user, Campaigns: []string{campaign}, TTL: ttl, Waitlist: true})
}

// awaitEndOf returns a reservation once it is not in a state.
func (h historian) awaitEndOf(state coupon.ReservationState, r coupon.Reservation) (coupon.Reservation, error) {
	query := coupon.ReservationLookup{ID: r.ID, Seen: state, Wait: time.Second}
	for r.State == state {
		err := persist(func() (err error) {
			r, err = h.coupons.Reservation(h.ctx, query)
			return err
		})
		if err != nil {
			return r, err
		}
	}
	return r, nil
}

func (h historian) awaitUnit(user string, ttl time.Duration) (coupon.Reservation, error) {
	r, err := h.reserveOrJoin(user, mixed, ttl)
	if err != nil {
		return r, err
	}
	return h.awaitEndOf(coupon.ReservationWaiting, r)
}

func (h historian) confirm(id string) (grant coupon.Grant, err error) {
	err = persist(func() error {
		grant, err = h.coupons.Confirm(h.ctx, coupon.ConfirmRequest{ID: id, Wait: time.Hour})
		return err
	})
	return grant, err
}

// pay is refused if a fault outlasts its reservation.
func (h historian) pay(_ context.Context, op *operation) error {
	r, err := h.awaitUnit(op.name, historyTTL)
	if err != nil {
		return err
	}
	grant, err := h.confirm(r.ID)
	if err == nil {
		op.value = grant.Coupons[0].Rank
	}
	return err
}

func (h historian) lapse(_ context.Context, op *operation) error {
	r, err := h.awaitUnit(op.name, 100*time.Millisecond)
	if err != nil {
		return err
	}
	_, err = h.awaitEndOf(coupon.ReservationHeld, r)
	return err
}

// release gives a unit back or leaves the list, whichever it finds.
func (h historian) release(ctx context.Context, op *operation) error {
	r, err := h.reserveOrJoin(op.name, mixed, historyTTL)
	if err != nil {
		return err
	}
	h.rest(30 * time.Millisecond)
	return persist(func() error {
		return h.coupons.ReleaseReservation(ctx, coupon.ReleaseReservationRequest{ID: r.ID})
	})
}

func (h historian) revoke(ctx context.Context, op *operation) error {
	grant, err := h.coupons.Issue(ctx, coupon.Request{User: op.name, Campaigns: []string{mixed}, IdempotencyKey: "k"})
	if err != nil {
		return err
	}
	request := coupon.RevokeRequest{Code: grant.Coupons[0].Code, Restock: true, IdempotencyKey: op.name}
	return persist(func() error {
		_, err := h.coupons.Revoke(ctx, request)
		return err
	})
}

// topUp adds a little whenever nothing remains, so that the list keeps forming and emptying at any speed.
func (h historian) topUp(ctx context.Context, op *operation) error {
	for isSoldOut := false; !isSoldOut; {
		h.rest(50 * time.Millisecond)
		campaign, err := h.coupons.CampaignSummary(ctx, mixed)
		if err != nil {
			return err
		}
		isSoldOut = campaign.Remaining == 0
	}
	// The actor is what tells its event from the others.
	ctx = coupon.WithActor(ctx, op.name, "")
	return persist(func() error {
		_, err := h.coupons.TopUp(ctx, coupon.TopUpRequest{Campaign: mixed, Add: 4, IdempotencyKey: op.name})
		return err
	})
}

// delete ends a campaign that has a waiting list, and a reservation that it shares with the mixed campaign.
func (h historian) delete(ctx context.Context, op *operation) error {
	err := persist(func() error {
		_, _, err := h.coupons.CreateCampaign(ctx, op.name, coupon.CampaignSpec{Stock: 1})
		return err
	})
	if err != nil {
		return err
	}
	both := coupon.ReserveRequest{User: op.name + doomedSuffix, Campaigns: []string{mixed, op.name}, TTL: historyTTL}
	shared, err := h.reserve(both)
	for errors.Is(err, coupon.ErrSoldOut) {
		h.rest(30 * time.Millisecond)
		shared, err = h.reserve(both)
	}
	if err != nil {
		return err
	}
	if _, err := h.reserveOrJoin(op.name, op.name, historyTTL); err != nil {
		return err
	}
	err = persist(func() error {
		_, err := h.coupons.DeleteCampaign(ctx, coupon.DeleteRequest{Campaign: op.name, IdempotencyKey: op.name})
		return err
	})
	if err != nil {
		return err
	}
	_, _ = h.confirm(shared.ID) // the checker looks for the coupon that this must not give
	h.rest(100 * time.Millisecond)
	return nil
}
