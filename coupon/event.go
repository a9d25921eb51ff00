package coupon

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// EventType says what changed.
type EventType string

// The types of event. Later releases may add more.
const (
	CouponIssued     EventType = "coupon.issued"
	CouponRedeemed   EventType = "coupon.redeemed"
	CouponUnredeemed EventType = "coupon.unredeemed"
	CouponRevoked    EventType = "coupon.revoked"
	CampaignCreated  EventType = "campaign.created"
	CampaignUpdated  EventType = "campaign.updated"
	CampaignStocked  EventType = "campaign.stocked"
	CampaignDeleted  EventType = "campaign.deleted"
)

// The types of a reservation's events. Without the suffix, most of the names are those of its states.
const (
	ReservationWaitlistedEvent EventType = "reservation.waitlisted"
	// ReservationHeldEvent is for a request that found a unit, and ReservationOfferedEvent for the head of a list.
	ReservationHeldEvent     EventType = "reservation.held"
	ReservationOfferedEvent  EventType = "reservation.offered"
	ReservationExtendedEvent EventType = "reservation.extended"
	// ReservationShortenedEvent is for one whose campaign's expiry has been moved to before its deadline.
	ReservationShortenedEvent EventType = "reservation.shortened"
	// ReservationConfirmedEvent follows the [CouponIssued] of each of its coupons.
	ReservationConfirmedEvent EventType = "reservation.confirmed"
	ReservationReleasedEvent  EventType = "reservation.released"
	ReservationExpiredEvent   EventType = "reservation.expired"
	// ReservationDroppedEvent is for a head of the list who could not be made an offer. Its Reason says why.
	ReservationDroppedEvent EventType = "reservation.dropped"
)

// The stored kinds: lower case for a coupon, upper case for a campaign, and digits for a reservation.
var eventTypes = map[string]EventType{
	"i": CouponIssued, "r": CouponRedeemed, "n": CouponUnredeemed, "v": CouponRevoked,
	"C": CampaignCreated, "U": CampaignUpdated, "S": CampaignStocked, "D": CampaignDeleted,
	"1": ReservationWaitlistedEvent, "2": ReservationHeldEvent, "3": ReservationOfferedEvent,
	"4": ReservationExtendedEvent, "5": ReservationConfirmedEvent, "6": ReservationReleasedEvent,
	"7": ReservationExpiredEvent, "8": ReservationDroppedEvent, "9": ReservationShortenedEvent,
}

// Event is one change, written by the same script as the change itself.
type Event struct {
	// ID counts "1", "2", "3" through the namespace's feed.
	ID   string
	Type EventType
	At   time.Time
	// Coupon, Campaign or Reservation is the thing as the change left it.
	Coupon      *Coupon
	Campaign    *Campaign
	Reservation *Reservation
	// Order, for [CouponUnredeemed], is the one whose redemption was undone.
	Order string
	// Actor and Reason are those of an administrative change; see [WithActor].
	Actor, Reason string
	// Mark tells this event from one with the same ID in another history; see [EventQuery].
	Mark string
}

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
func (i *Issuer) Events(ctx context.Context, q EventQuery) (_ []Event, err error) {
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
	deadline := time.Now().Add(q.Wait)
	var allowed context.Context
	for {
		events, err := i.eventsAfterMark(ctx, after, q.Mark, limit)
		left := time.Until(deadline)
		if err != nil || len(events) > 0 || left <= 0 {
			return events, err
		}
		if allowed == nil {
			allowed, err = engine.BeginWait(ctx)
			if err != nil {
				return nil, err
			}
		}
		news, leave := i.scope.Watch(couponscript.Events{After: after, Limit: 1}.Step(), hasEvents)
		select {
		case <-news:
		case <-time.After(left):
		case <-allowed.Done():
		case <-ctx.Done():
		}
		leave()
		if ctx.Err() != nil {
			return nil, fault.Ended(ctx)
		}
		if allowed.Err() != nil {
			return nil, nil
		}
	}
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
	events, err := i.events(ctx, couponscript.Events{After: after, Limit: int64(limit), Overlap: mark != ""})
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
func (i *Issuer) events(ctx context.Context, read couponscript.Events) ([]Event, error) {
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

func (i *Issuer) readEvents(ctx context.Context, read couponscript.Events) ([]Event, couponscript.FeedView, error) {
	reply, err := i.scope.ReadAcknowledged(ctx, read.Step())
	feed := couponscript.ReadFeedView(reply.Part())
	number := feed.After
	return codec.Items(reply, func(f codec.Fields) Event {
		number++
		return eventOf(number, couponscript.ReadTimedView(f))
	}), feed, err
}

func eventOf(number int64, timed couponscript.TimedView) Event {
	event := Event{
		ID:     codec.Int(number),
		Type:   eventTypes[timed.Event.Kind],
		At:     timed.At,
		Actor:  timed.Actor,
		Reason: timed.Reason,
		Mark:   markOf(timed),
	}
	switch kind := timed.Event.Kind; {
	case kind >= "a":
		event.readCoupon(timed)
	case kind >= "A":
		event.Campaign = new(readCampaign(timed.Event.Subject))
	default:
		event.Reservation = new(readReservation(timed.Event.Subject))
		event.Reason = cmp.Or(event.Reason, event.Reservation.Cause)
	}
	return event
}

func (e *Event) readCoupon(timed couponscript.TimedView) {
	v := couponscript.ReadCouponView(timed.Event.Subject)
	v.ExpiresAt = timed.ExpiresAt
	v.Expired = hasPassed(timed.ExpiresAt, timed.At)
	v.Wave = timed.Wave
	e.Coupon = new(couponOf(v))
	if e.Type == CouponUnredeemed {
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
func (i *Issuer) TrimEvents(ctx context.Context, req TrimRequest) (_ TrimResult, err error) {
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
