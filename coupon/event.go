package coupon

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/model"
)

// EventType says what changed.
type EventType = model.EventType

// The types of event. Later releases may add more.
const (
	EventCouponIssued     EventType = "coupon.issued"
	EventCouponRedeemed   EventType = "coupon.redeemed"
	EventCouponUnredeemed EventType = "coupon.unredeemed"
	EventCouponRevoked    EventType = "coupon.revoked"
	EventCampaignCreated  EventType = "campaign.created"
	EventCampaignUpdated  EventType = "campaign.updated"
	EventCampaignStocked  EventType = "campaign.stocked"
	EventCampaignDeleted  EventType = "campaign.deleted"
)

// The types of a reservation's events.
const (
	EventReservationWaitlisted EventType = "reservation.waitlisted"
	// EventReservationHeld is for a request that found a unit, and EventReservationOffered for the head of a list.
	EventReservationHeld     EventType = "reservation.held"
	EventReservationOffered  EventType = "reservation.offered"
	EventReservationExtended EventType = "reservation.extended"
	// EventReservationShortened is for one whose campaign's expiry has been moved to before its deadline.
	EventReservationShortened EventType = "reservation.shortened"
	// EventReservationConfirmed follows the [EventCouponIssued] of each of its coupons.
	EventReservationConfirmed EventType = "reservation.confirmed"
	EventReservationReleased  EventType = "reservation.released"
	EventReservationExpired   EventType = "reservation.expired"
	// EventReservationDropped is for a head of the list who could not be made an offer. Its Reason says why.
	EventReservationDropped EventType = "reservation.dropped"
)

// The stored kinds: lower case for a coupon, upper case for a campaign, and digits for a reservation.
var eventTypes = map[string]EventType{
	"i": EventCouponIssued, "r": EventCouponRedeemed, "n": EventCouponUnredeemed, "v": EventCouponRevoked,
	"C": EventCampaignCreated, "U": EventCampaignUpdated, "S": EventCampaignStocked, "D": EventCampaignDeleted,
	"1": EventReservationWaitlisted, "2": EventReservationHeld, "3": EventReservationOffered,
	"4": EventReservationExtended, "5": EventReservationConfirmed, "6": EventReservationReleased,
	"7": EventReservationExpired, "8": EventReservationDropped, "9": EventReservationShortened,
}

// Event is one change, written by the same script as the change itself. [model.Event] has the fields.
type Event = model.Event

// EventQuery selects a stretch of the feed.
type EventQuery struct {
	// After is the ID of the last event handled, or "0" for none. If later
	// events have been trimmed, that is [ErrCursorExpired]. Empty starts at the
	// oldest event kept.
	After string
	// Mark, if set, is that event's. Once Redis is restored from a backup or has lost writes, new events take
	// IDs that readers have passed. If the feed's event has another mark, that is [ErrCursorExpired].
	Mark string
	// Wait is how long to wait for an event when there is none. The default is not to.
	Wait  time.Duration
	Limit int // 100 by default, 1,000 at most
}

// Events returns the next events in order, or none if Wait passes first.
func (i *Issuer) Events(ctx context.Context, q EventQuery) (events []Event, err error) {
	ctx, span := i.trace(ctx, "coupon.Events")
	defer span.End(&err)
	limit, err := check.Limit(q.Limit)
	if err := cmp.Or(err, check.Wait(q.Wait), checkEventID("after", cmp.Or(q.After, "0")), checkMark(q)); err != nil {
		return nil, err
	}
	var after *int64
	if q.After != "" {
		after = new(codec.ParseInt(q.After))
	}
	probe := engine.Reread{Step: couponscript.Events{After: after, Limit: 1}.Step(), IsNews: hasEvents}
	err = i.scope.Poll(ctx, engine.LongPoll{Wait: q.Wait, Probe: probe}, func() (seen engine.Seen, err error) {
		events, err = i.eventsAfterMark(ctx, after, q.Mark, limit)
		return engine.Seen{Done: len(events) > 0}, err
	})
	return events, err
}

func hasEvents(reply codec.Reply) bool {
	feed := couponscript.ReadFeedView(reply.Part())
	return feed.Last > feed.After
}

func checkEventID(field, id string) error {
	if _, err := strconv.ParseUint(id, 10, 46); err != nil {
		return fault.Field(field, "is not the id of an event")
	}
	return nil
}

const markBytes = 8

func checkMark(q EventQuery) error {
	if q.Mark == "" {
		return nil
	}
	if mark, err := hex.DecodeString(q.Mark); err != nil || len(mark) != markBytes {
		return fault.Field("mark", "is not the mark of an event")
	}
	if codec.ParseInt(q.After) == 0 {
		return fault.Field("mark", "needs after, the id of its event")
	}
	return nil
}

// markOf depends only on what is stored of an event. Readers keep marks, so the way that it is made may never change.
func markOf(timed couponscript.TimedView) string {
	sum := sha256.Sum256([]byte(codec.Time(timed.At) + timed.Event.Kind + timed.Event.Subject.Rest()))
	return hex.EncodeToString(sum[:markBytes])
}

// eventsAfterMark reads the marked event along with the next, so that they are of one history.
func (i *Issuer) eventsAfterMark(ctx context.Context, after *int64, mark string, limit int) ([]Event, error) {
	stored, err := i.events(ctx, couponscript.Events{After: after, Limit: int64(limit), Overlap: mark != ""})
	events := slices.Grow([]Event(nil), len(stored))
	for _, each := range stored {
		events = append(events, eventOf(each))
	}
	if mark == "" || len(events) == 0 || events[0].ID != codec.Int(*after) {
		return events, err // no mark, or its event is trimmed
	}
	if events[0].Mark != mark {
		return nil, fault.New(fault.CursorExpired,
			"event %d is not the one that this reader saw; Redis was restored from a backup, or lost writes", *after)
	}
	return events[1:], nil
}

// events fills a page, which takes several scripts if its events are large.
func (i *Issuer) events(ctx context.Context, read couponscript.Events) ([]storedEvent, error) {
	page, feed, err := i.readEvents(ctx, read)
	start := feed.After
	if read.After != nil {
		start = *read.After
	}
	end := min(start+read.Limit, feed.Last)
	for after := feed.After + int64(len(page)); err == nil && after < end; after = feed.After + int64(len(page)) {
		more, _, moreErr := i.readEvents(ctx, couponscript.Events{After: &after, Limit: end - after})
		if moreErr != nil || len(more) == 0 {
			break // the caller meets that when it asks for what follows
		}
		page = append(page, more...)
	}
	return page, err
}

func (i *Issuer) readEvents(
	ctx context.Context, read couponscript.Events,
) ([]storedEvent, couponscript.FeedView, error) {
	reply, err := i.scope.ReadAcknowledged(ctx, read.Step())
	feed := couponscript.ReadFeedView(reply.Part())
	number := feed.After
	return codec.Items(reply, func(f codec.Fields) storedEvent {
		number++
		return storedEvent{Number: number, Timed: couponscript.ReadTimedView(f)}
	}), feed, err
}

// storedEvent is an event as a script gives it, with its number.
type storedEvent = couponscript.NumberedView

func eventOf(stored storedEvent) Event {
	timed := stored.Timed
	event := Event{
		ID:     codec.Int(stored.Number),
		Type:   eventTypes[timed.Event.Kind],
		At:     timed.At,
		Actor:  timed.Actor,
		Reason: timed.Reason,
		Mark:   markOf(timed),
	}
	switch kind := timed.Event.Kind; {
	case kind >= "a":
		readEventCoupon(&event, timed)
	case kind >= "A":
		event.Campaign = new(readCampaign(timed.Event.Subject))
	default:
		event.Reservation = new(readReservation(timed.Event.Subject))
		event.Reason = cmp.Or(event.Reason, event.Reservation.Cause)
	}
	return event
}

func readEventCoupon(e *Event, timed couponscript.TimedView) {
	v := couponscript.ReadCouponView(timed.Event.Subject)
	v.ExpiresAt = timed.ExpiresAt
	v.Expired = hasPassed(timed.ExpiresAt, timed.At)
	v.Wave = timed.Wave
	e.Coupon = new(couponOf(v))
	if e.Type == EventCouponUnredeemed {
		e.Order = v.Undone
	}
}

// TrimRequest drops the start of the feed.
type TrimRequest struct {
	// Through is the ID of the last event to drop: one that every reader has handled.
	Through        string
	IdempotencyKey string
}

// TrimResult is the outcome of trimming.
type TrimResult struct {
	Trimmed  int64
	Replayed bool
}

// TrimEvents frees old events. Nothing else ever drops one.
func (i *Issuer) TrimEvents(ctx context.Context, req TrimRequest) (result TrimResult, err error) {
	ctx, span := i.trace(ctx, "coupon.TrimEvents")
	defer span.End(&err)
	if err := cmp.Or(checkEventID("through", req.Through), check.IdempotencyKey(req.IdempotencyKey)); err != nil {
		return TrimResult{}, err
	}
	const chunk = 50_000
	receipt := digest.Receipt(req.IdempotencyKey, []string{"trim"}, req.Through)
	trimmed, replayed, err := engine.Once(ctx, i.scope, receipt, func() (int64, error) {
		return i.repeat(ctx, couponscript.Trim{Through: codec.ParseInt(req.Through), Limit: chunk}.Step())
	})
	return TrimResult{trimmed, replayed}, err
}
