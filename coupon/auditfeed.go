package coupon

import (
	"context"
	"errors"
	"math"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// feedAudit is the auditors, by campaign, that share one reading of the feed. Each is given the events of its own
// campaign in its own stretch of the feed, and so finds what it would have found alone.
type feedAudit map[string]*auditor

// stretch is the events that follow after, up to and including last.
type stretch struct{ after, last int64 }

// isNext reports whether the event that follows a number is in the stretch.
func (s stretch) isNext(after int64) bool { return s.after <= after && after < s.last }

// remaining returns the least stretch that has every event past a number which some auditor needs. It may be empty.
func (f feedAudit) remaining(after int64) stretch {
	all := stretch{after: math.MaxInt64}
	for _, a := range f {
		if !a.hasGap && after < a.events.last {
			all.after = min(all.after, max(a.events.after, after))
			all.last = max(all.last, a.events.last)
		}
	}
	return all
}

func (f feedAudit) read(ctx context.Context, i *Issuer) error {
	for todo := f.remaining(0); todo.after < todo.last; {
		read := couponscript.Events{After: &todo.after, Limit: min(check.MaxPageItems, todo.last-todo.after)}
		events, err := i.events(ctx, read)
		if errors.Is(err, ErrCursorExpired) {
			if err := f.noteGap(ctx, todo.after); err != nil {
				return err
			}
			todo = f.remaining(todo.after + 1)
			continue
		}
		if err != nil {
			return err
		}
		for _, stored := range events {
			todo.after++
			f.deliver(todo.after, stored)
		}
	}
	return nil
}

// noteGap ends the reading for those who need the event that follows a number, which is not there.
func (f feedAudit) noteGap(ctx context.Context, after int64) error {
	for id, a := range f {
		if a.hasGap || !a.events.isNext(after) {
			continue
		}
		if again, err := a.issuer.snapshot(ctx, id); err != nil || again.trimmed > after {
			return errors.Join(errAuditOvertaken, err)
		}
		a.found.Add("event %d is missing from the feed", after+1)
		a.hasGap = true
	}
	return nil
}

func (f feedAudit) deliver(number int64, stored storedEvent) {
	event := eventOf(stored)
	auditorOf := func(campaign string) *auditor {
		if a := f[campaign]; a != nil && !a.hasGap && a.events.isNext(number-1) {
			return a
		}
		return nil
	}
	switch {
	case event.Coupon != nil:
		if a := auditorOf(event.Coupon.Campaign); a != nil {
			a.applyEvent(number, event, a.last.Issued)
		}
	case event.Campaign != nil:
		if a := auditorOf(event.Campaign.ID); a != nil {
			a.eventedStock = event.Campaign.Stock
		}
	case event.Reservation != nil:
		for _, campaign := range event.Reservation.Campaigns {
			if a := auditorOf(campaign); a != nil {
				a.applyReservationEvent(number, couponscript.ReadReservationView(stored.Timed.Event.Subject), campaign)
			}
		}
	}
}
