package integration

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/coupon"
)

func readFeed(t *testing.T, issuer *coupon.Issuer) (feed []coupon.Event) {
	t.Helper()
	query := coupon.EventQuery{Limit: 1000}
	for {
		page, err := issuer.Events(t.Context(), query)
		require.NoError(t, err)
		if len(page) == 0 {
			return feed
		}
		feed = append(feed, page...)
		query.After = page[len(page)-1].ID
	}
}

// replayedList is a campaign's waiting list, worked out from the feed alone. Each user reserves at most once.
type replayedList struct {
	waiting []string
	// first and last have each user's first and latest event of a reservation.
	first, last map[string]coupon.Event
	counts      map[coupon.EventType]int
	found       []string
}

func replayList(feed []coupon.Event, campaign string) *replayedList {
	l := &replayedList{
		first:  map[string]coupon.Event{},
		last:   map[string]coupon.Event{},
		counts: map[coupon.EventType]int{},
	}
	for _, event := range feed {
		if event.Reservation != nil && slices.Contains(event.Reservation.Campaigns, campaign) {
			l.applyReservation(event)
		}
		if event.Type == coupon.EventCouponIssued && event.Coupon.Campaign == campaign {
			l.applyIssue(event)
		}
	}
	return l
}

func (l *replayedList) report(event coupon.Event, user, what string) {
	l.found = append(l.found, fmt.Sprintf("event %s: %s %s", event.ID, user, what))
}

func (l *replayedList) applyReservation(event coupon.Event) {
	user := event.Reservation.User
	place := slices.Index(l.waiting, user)
	if place >= 0 {
		l.waiting = slices.Delete(l.waiting, place, place+1)
	}
	if event.Type == coupon.EventReservationOffered && place != 0 {
		l.report(event, user, "was offered a unit out of turn")
	}
	if event.Type == coupon.EventReservationHeld && len(l.waiting) > 0 {
		l.report(event, user, "passed the list")
	}
	if event.Type == coupon.EventReservationWaitlisted {
		l.waiting = append(l.waiting, user)
		if event.Reservation.Position != int64(len(l.waiting)) {
			l.report(event, user, "did not join at the end")
		}
	}
	if event.Type == coupon.EventReservationHeld || event.Type == coupon.EventReservationWaitlisted {
		if l.first[user].Reservation != nil {
			l.report(event, user, "reserved twice")
		}
		l.first[user] = event
	}
	l.last[user] = event
	l.counts[event.Type]++
}

func (l *replayedList) applyIssue(event coupon.Event) {
	user := event.Coupon.User
	if l.last[user].Reservation != nil {
		if l.stateOf(user) != coupon.ReservationHeld {
			l.report(event, user, "confirmed what was not held")
		}
		return
	}
	// IssueWith takes its unit before its event, and a list can form meanwhile if its lock lapses.
	wasPending := event.Coupon.IssuedAt.Before(event.At)
	if len(l.waiting) > 0 && !wasPending {
		l.report(event, user, "passed the list")
	}
}

// stateOf is empty for a user who has no reservation.
func (l *replayedList) stateOf(user string) coupon.ReservationState {
	if latest := l.last[user].Reservation; latest != nil {
		return latest.State
	}
	return ""
}

func TestTheReplayedListCatchesEachKindOfViolation(t *testing.T) {
	change := func(kind coupon.EventType, user string, position int64) coupon.Event {
		reservation := coupon.Reservation{User: user, Campaigns: []string{"c"}, Position: position}
		return coupon.Event{ID: "3", Type: kind, Reservation: &reservation}
	}
	issue := func(user string) coupon.Event {
		return coupon.Event{ID: "3", Type: coupon.EventCouponIssued, Coupon: &coupon.Coupon{User: user, Campaign: "c"}}
	}
	for want, event := range map[string]coupon.Event{
		"b was offered a unit out of turn": change(coupon.EventReservationOffered, "b", 0),
		"x passed the list":                change(coupon.EventReservationHeld, "x", 0),
		"y passed the list":                issue("y"),
		"x did not join at the end":        change(coupon.EventReservationWaitlisted, "x", 1),
		"a reserved twice":                 change(coupon.EventReservationWaitlisted, "a", 2),
		"a confirmed what was not held":    issue("a"),
	} {
		const joined = coupon.EventReservationWaitlisted
		feed := []coupon.Event{change(joined, "a", 1), change(joined, "b", 2), event}
		assert.Equal(t, []string{"event 3: " + want}, replayList(feed, "c").found)
	}
}
