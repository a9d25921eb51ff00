package coupon

import (
	"cmp"
	"context"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/lease"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

const (
	// reservationIDLength gives 57 random bits. An id is no secret, and a script replaces one that is in use.
	reservationIDLength = 12
	defaultConfirmWait  = 30 * time.Second
)

// ReserveRequest asks to keep a unit of each of its campaigns: all of them or none.
type ReserveRequest struct {
	User      string
	Campaigns []string
	// TTL is how long it is held, from 100 ms to 24 hours. The default is the
	// shortest ReservationTTL of its campaigns, or 10 minutes if none has one.
	// It is never held past the ExpiresAt of a campaign.
	TTL time.Duration
	// Waitlist joins the waiting list if the campaign is sold out. It needs a single campaign, with no waves.
	// A user who is on that list already gets that place back.
	Waitlist bool
	// IdempotencyKey makes the request safe to send again, for as long as its
	// reservation can be found. It is scoped to the user, and to PublicOnly.
	// With other Campaigns, another TTL or another Waitlist, it gives store.ErrKeyReused.
	IdempotencyKey string
	// Wait is as in [Request]: the time in the campaigns' line, and not on a waiting list.
	Wait time.Duration
	// PublicOnly makes it a shopper's request. A campaign that is not public is then store.ErrNotFound,
	// and one with no ReservationTTL is [ErrForbidden].
	PublicOnly bool
}

// receipt keeps a shopper's keys apart from the backend's, so that neither is given what the other asked for.
func (req ReserveRequest) receipt() string {
	if req.IdempotencyKey == "" {
		return ""
	}
	receipt := digest.Of("reserve", req.User, req.IdempotencyKey)
	if req.PublicOnly {
		return digest.Of("shopper", receipt)
	}
	return receipt
}

// ReservationResult is a reservation after a request. A replay shows it as it is now.
type ReservationResult struct {
	Reservation Reservation
	Replayed    bool
}

// Reserve makes the checks of [Issuer.Issue], in the same line, and takes the stock and the user's allowance.
// The rank and code are given by [Issuer.Confirm]. A unit that lapses or is released goes
// to the head of the waiting list, in the script that frees it.
func (i *Issuer) Reserve(ctx context.Context, req ReserveRequest) (result ReservationResult, err error) {
	ctx, span := i.trace(ctx, "coupon.Reserve", req.Campaigns...)
	defer span.End(&err)
	asIssue := Request{User: req.User, Campaigns: req.Campaigns, IdempotencyKey: req.IdempotencyKey, Wait: req.Wait}
	names, maxWait, err := asIssue.validate()
	if err := cmp.Or(err, check.TTL(cmp.Or(req.TTL, check.MinTTL)), lease.OutsideCampaigns(ctx)); err != nil {
		return ReservationResult{}, err
	}
	if req.Waitlist && len(names) > 1 {
		return ReservationResult{}, fault.Field("waitlist", "needs a single campaign")
	}
	reserve := couponscript.Reserve{
		Names: names, PublicOnly: req.PublicOnly, User: req.User, Receipt: req.receipt(),
		ID: newCodes(1)[:reservationIDLength], TTL: req.TTL, Waitlist: req.Waitlist,
	}
	step := func(ask engine.Ask) codec.Step {
		call := reserve
		call.Phase = ask.Phase
		call.Wait = ask.Wait
		return call.Step().WithWeight(len(names))
	}
	waiter := engine.Waiter{ID: reserve.ID, Key: reserve.Receipt, MaxWait: maxWait, Step: step}
	reply, _, err := i.scope.Await(ctx, waiter)
	return ReservationResult{readReservation(reply.Part()), reply.Replayed()}, err
}

// ConfirmRequest turns a reservation into coupons.
type ConfirmRequest struct {
	ID string
	// Wait bounds the time in line while a campaign is locked. The default is 30 s; see [NoWait].
	// A reservation that was held when the request arrived does not lapse during that wait.
	Wait time.Duration
}

// Confirm issues a held reservation's coupons, even if a campaign has paused or closed since. Confirming
// again replays them, also after the deadline. One that has lapsed or been released, or whose campaign
// has expired or been deleted, gives [ErrExpired]. One that is still waiting gives store.ErrConflict.
// In a replay, a coupon whose campaign has been deleted is [Revoked] and has no code.
func (i *Issuer) Confirm(ctx context.Context, req ConfirmRequest) (grant Grant, err error) {
	ctx, span := i.trace(ctx, "coupon.Confirm")
	defer span.End(&err)
	maxWait, err := maxWaitOf(cmp.Or(req.Wait, defaultConfirmWait))
	if err := cmp.Or(err, checkReservationID(req.ID), lease.OutsideCampaigns(ctx)); err != nil {
		return Grant{}, err
	}
	reply, err := i.confirm(ctx, req.ID, maxWait, 1)
	if reply.Kind == codec.Again {
		reply, err = i.confirm(ctx, req.ID, maxWait, int(reply.Int())) // it has that many campaigns
	}
	return readGrant(reply), err
}

func (i *Issuer) confirm(ctx context.Context, id string, maxWait time.Duration, campaigns int) (codec.Reply, error) {
	codes := newCodes(campaigns)
	step := func(ask engine.Ask) codec.Step {
		confirm := couponscript.Confirm{Phase: ask.Phase, ID: id, Wait: ask.Wait, Codes: codes}
		return confirm.Step().WithWeight(campaigns)
	}
	reply, _, err := i.scope.Await(ctx, engine.Waiter{ID: codes, MaxWait: maxWait, Step: step})
	return reply, err
}

// ExtendReservation has a held reservation last until ttl from now, unless it does already.
// It can be held for 24 hours in all; a ttl past that is store.ErrInvalid.
// The ExpiresAt of a campaign caps the deadline, so read it in the result before you take a payment.
func (i *Issuer) ExtendReservation(
	ctx context.Context, id string, ttl time.Duration,
) (reservation Reservation, err error) {
	ctx, span := i.trace(ctx, "coupon.ExtendReservation")
	defer span.End(&err)
	if err := cmp.Or(check.TTL(ttl), checkReservationID(id)); err != nil {
		return Reservation{}, err
	}
	reply, err := i.scope.Do(ctx, couponscript.Extend{ID: id, TTL: ttl}.Step())
	return readReservation(reply.Part()), err
}

// ReleaseReservationRequest ends a reservation.
type ReleaseReservationRequest struct {
	ID string
	// Shopper is as in [ReservationLookup].
	Shopper string
}

// ReleaseReservation gives the units back, or leaves the waiting list. It succeeds for
// one that has lapsed or been released already. One that is confirmed gives store.ErrConflict.
func (i *Issuer) ReleaseReservation(ctx context.Context, req ReleaseReservationRequest) (err error) {
	ctx, span := i.trace(ctx, "coupon.ReleaseReservation")
	defer span.End(&err)
	author, err := authorOf(ctx)
	shopperErr := check.Optional("user", req.Shopper, check.MaxTextBytes)
	if err := cmp.Or(err, shopperErr, checkReservationID(req.ID)); err != nil {
		return err
	}
	_, err = i.scope.Do(ctx, couponscript.Release{ID: req.ID, Shopper: req.Shopper, Author: author}.Step())
	return err
}
