package integration

import (
	"fmt"
	"strings"

	"github.com/firstcome-go/firstcome/coupon"
)

// feedKinds are the kinds of operation that are given no value, and so are checked against the feed.
var feedKinds = []string{"lapse", "release", "revoke", "topup", "delete"}

// checkMixed checks the mixed campaign's list, and the operations of the feedKinds.
func (h *history) checkMixed(byKind map[string][]operation) []string {
	feed := readFeed(h.t, h.library().coupons)
	list := replayList(feed, mixed)
	h.t.Logf("the reservations of %s: %v", mixed, list.counts)
	c := &checker{excuses: h.excuses, found: list.found}
	if list.counts[coupon.EventReservationOffered] == 0 {
		c.found = append(c.found, "no offer was made, which says nothing about their order")
	}
	effects := map[string]int{}
	for _, event := range feed {
		effects[effectOf(event)]++
		if event.Type == coupon.EventCouponIssued && strings.HasSuffix(event.Coupon.User, doomedSuffix) {
			c.found = append(c.found, event.Coupon.User+" confirmed a reservation of a deleted campaign")
		}
	}
	for _, kind := range feedKinds {
		for _, op := range byKind[kind] {
			c.checkEffect(op, effects[op.name], list)
		}
	}
	return c.found
}

// effectOf returns the name of the operation of the feedKinds that an event would complete, or nothing.
func effectOf(event coupon.Event) string {
	switch event.Type {
	case coupon.EventCouponRevoked:
		return event.Coupon.User
	case coupon.EventCampaignStocked:
		return event.Actor
	case coupon.EventCampaignDeleted:
		return event.Campaign.ID
	case coupon.EventReservationExpired, coupon.EventReservationReleased:
		if len(event.Reservation.Campaigns) > 0 && event.Reservation.Campaigns[0] == mixed {
			return event.Reservation.User
		}
		return ""
	default:
		return ""
	}
}

func (c *checker) checkEffect(op operation, effects int, list *replayedList) {
	c.checkOutcome(op, effects > 0)
	switch {
	case op.outcome != acknowledged:
	case op.kind == "lapse":
		// A read shows a lapse as soon as it is due, which can be before its event.
		if list.stateOf(op.name) == "" && c.mustBeStored(op) {
			c.report(op, "was acknowledged and then lost")
		}
	case effects > 1, effects == 0 && c.mustBeStored(op):
		c.report(op, fmt.Sprintf("was acknowledged and took effect %d times", effects))
	}
}
