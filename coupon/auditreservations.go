package coupon

import (
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// reservationFacts is a live reservation, in little memory. The zero value is one that is not live.
type reservationFacts struct {
	state    ReservationState
	user     uint64
	deadline int64
	wave     uint16
}

// reservationTally is what is known of a reservation.
//
// Every change of one writes an event. So one with no event since the audit began has stayed in its place in its
// index, and was read exactly once. For any other, its latest event tells how it stands.
type reservationTally struct {
	record, evented reservationFacts // as it was read, and by the feed as of the audit's start
	latest          reservationFacts
	changedSince    bool
}

func (a *auditor) factsOf(v couponscript.ReservationView, campaign string) reservationFacts {
	r := reservationOf(v)
	if !isLive(r.State) {
		return reservationFacts{}
	}
	facts := reservationFacts{state: r.State, user: maphash.String(a.seed, r.User), deadline: r.ExpiresAt.UnixMilli()}
	if n := slices.Index(r.Campaigns, campaign); n >= 0 && n < len(v.Waves) {
		facts.wave = uint16(codec.ParseInt(v.Waves[n]))
	}
	return facts
}

func (a *auditor) readReservations(ctx context.Context, c storedCampaign) error {
	for _, section := range []string{heldSection, waitingSection} {
		read := couponscript.ReservedOf{Name: c.ID, Gen: c.gen, Section: section, Limit: auditChunk / 2, Inspect: true}
		for more := true; more && !a.found.Overwhelmed(); more = read.After != "" {
			items, next, err := engine.ReadPage(ctx, a.issuer.scope, couponscript.ReadInspectedView, read.Step())
			if err != nil {
				return err
			}
			for _, item := range items {
				a.observeReservation(item, c.ID)
			}
			read.After = next
		}
	}
	return nil
}

func (a *auditor) observeReservation(item couponscript.InspectedView, campaign string) {
	r := reservationOf(item.Reservation)
	if item.Flaw != "" {
		a.found.Add("reservation %s %s", r.ID, item.Flaw)
	}
	facts := a.factsOf(item.Reservation, campaign)
	a.reservations[strings.Clone(r.ID)] = reservationTally{record: facts, latest: facts}
	// A user whose coupon was read has a tally from before, and readEvents voids it if there has been a change since.
	if _, known := a.users[facts.user]; !known && r.State == ReservationHeld {
		a.users[facts.user] = userTally{indexed: int32(item.Used)}
	}
}

func (a *auditor) applyReservationEvent(number int64, r couponscript.ReservationView, campaign string) {
	tally := a.reservations[r.ID]
	if number <= a.first.lastEvent {
		tally.evented = a.factsOf(r, campaign)
	} else {
		tally.latest = a.factsOf(r, campaign)
		tally.changedSince = true
		a.users[maphash.String(a.seed, r.User)] = changedSince
	}
	if tally == (reservationTally{}) {
		delete(a.reservations, r.ID)
	} else {
		a.reservations[strings.Clone(r.ID)] = tally
	}
}

// compareReservations follows compareRecords, which has counted each user's coupons.
func (a *auditor) compareReservations(last snapshot) {
	whole := last.trimmed < last.firstEvent
	counts := map[ReservationState]int64{}
	for id, r := range a.reservations {
		counts[r.latest.state]++
		if !r.changedSince && r.record != r.evented && (whole || r.evented.state != "") {
			a.found.Add("reservation %s differs from its latest event, or is missing from its index", id)
		}
		if r.latest.state != ReservationHeld {
			continue
		}
		user := a.users[r.latest.user]
		user.held++
		a.users[r.latest.user] = user
		if last.widestLimit > 0 && int64(user.held) > last.widestLimit {
			a.found.Add("reservation %s takes its user past the limit of %d", id, last.widestLimit)
		} else if user.held > user.indexed {
			a.found.Add("reservation %s is not counted against its user", id)
		}
	}
	if held := counts[ReservationHeld]; held != last.Reserved {
		a.found.Add("the campaign counts %d reserved, but the records show %d", last.Reserved, held)
	}
	if waiting := counts[ReservationWaiting]; waiting != last.Waitlisted {
		a.found.Add("the campaign counts %d on its waiting list, but the records show %d", last.Waitlisted, waiting)
	}
}
