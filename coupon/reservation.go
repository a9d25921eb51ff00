package coupon

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/firstcome-go/firstcome/internal/check"
	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/model"
	"github.com/firstcome-go/firstcome/store"
)

// maxReservationPage takes Redis a few milliseconds.
const maxReservationPage = 250

// ReservationState is where a reservation is in its life.
type ReservationState = model.ReservationState

// The states of a reservation. The last three are final.
const (
	ReservationWaiting   = model.ReservationWaiting
	ReservationHeld      = model.ReservationHeld
	ReservationConfirmed = model.ReservationConfirmed
	ReservationReleased  = model.ReservationReleased
	ReservationExpired   = model.ReservationExpired
)

var reservationStates = map[string]ReservationState{
	"w": ReservationWaiting, "h": ReservationHeld,
	"c": ReservationConfirmed, "r": ReservationReleased, "e": ReservationExpired,
}

func isLive(s ReservationState) bool { return s == ReservationWaiting || s == ReservationHeld }

func checkReservationFilter(s ReservationState) error {
	for _, known := range reservationStates {
		if s == known || s == "" {
			return nil
		}
	}
	return fault.Field("state", "must be waiting, held, confirmed, released or expired")
}

// Reservation keeps a unit of each of its campaigns for a user, or waits for one. [model.Reservation] has the fields.
type Reservation = model.Reservation

func readReservation(f codec.Fields) Reservation {
	return reservationOf(couponscript.ReadReservationView(f))
}

func reservationOf(v couponscript.ReservationView) Reservation {
	return Reservation{
		ID: v.ID, State: reservationStates[v.State], User: v.User, Campaigns: v.Names,
		CreatedAt: v.CreatedAt, ExpiresAt: v.Deadline, Position: v.Position, Cause: v.Cause,
	}
}

var errNoReservation = fault.New(fault.NotFound, "there is no such reservation")

// checkReservationID also keeps an id from naming anything else that is stored beside the reservations.
func checkReservationID(id string) error {
	const longest = 64
	isForeign := func(r rune) bool { return (r < '0' || r > '9') && (r < 'A' || r > 'Z') }
	if id == "" {
		return fault.Field("id", "must not be empty")
	}
	if len(id) > longest || strings.ContainsFunc(id, isForeign) {
		return errNoReservation
	}
	return nil
}

// ReservationLookup finds one reservation.
type ReservationLookup struct {
	ID string
	// Shopper, if set, finds only that user's own, in campaigns that are public or visible to their owners.
	Shopper string
	// Wait is how long to wait for a change of its state or its deadline. A change of position is none.
	// The default is not to wait, and a reservation that has finished is returned at once.
	Wait time.Duration
	// Seen, if set, is the state that the caller knows. If it has another, that is returned at once.
	Seen ReservationState
}

// Reservation returns a reservation, once it has changed or Wait has passed.
func (i *Issuer) Reservation(ctx context.Context, q ReservationLookup) (reservation Reservation, err error) {
	ctx, span := i.trace(ctx, "coupon.Reservation")
	defer span.End(&err)
	shopperErr := check.Optional("user", q.Shopper, check.MaxTextBytes)
	err = cmp.Or(check.Wait(q.Wait), checkReservationFilter(q.Seen), shopperErr, checkReservationID(q.ID))
	if err != nil {
		return Reservation{}, err
	}
	var first Reservation
	poll := engine.LongPoll{Wait: q.Wait, Probe: engine.ChangesAfter(changesAfter), Subject: q.ID}
	err = i.scope.Poll(ctx, poll, func() (seen engine.Seen, err error) {
		reservation, seen.Through, err = i.readReservation(ctx, q)
		if first.ID == "" {
			first = reservation
		}
		known := cmp.Or(q.Seen, first.State)
		hasChanged := reservation.State != known || !reservation.ExpiresAt.Equal(first.ExpiresAt)
		seen.Done = hasChanged || !isLive(reservation.State)
		return seen, err
	})
	if err != nil {
		return Reservation{}, err
	}
	return reservation, nil
}

func changesAfter(event int64) codec.Step { return couponscript.Changes{After: event}.Step() }

// readReservation also returns the number of the last event at that moment.
func (i *Issuer) readReservation(ctx context.Context, q ReservationLookup) (Reservation, int64, error) {
	for hasTended := false; ; hasTended = true {
		// An offer is a promise, so it is not shown before the replicas have it.
		reply, err := i.scope.ReadAcknowledged(ctx, couponscript.Reservation{ID: q.ID, Shopper: q.Shopper}.Step())
		r := readReservation(reply.Part())
		lastEvent := reply.Int()
		due := reply.Text()
		if due == "" || hasTended {
			return r, lastEvent, err
		}
		i.settle(ctx, due)
	}
}

// settle does what a read has found due, which with no server nothing else may. If it fails, the read stands.
func (i *Issuer) settle(ctx context.Context, campaign string) {
	_, _ = i.scope.Do(ctx, couponscript.Settle{Name: campaign}.Step())
}

// shortenReservations ends or shortens those that would outlast a campaign whose expiry has been moved earlier.
// If ctx ends first, any server finishes that, as do later calls.
func (i *Issuer) shortenReservations(ctx context.Context, campaign string) {
	for more := true; more; {
		reply, _ := i.scope.Do(ctx, couponscript.Settle{Name: campaign}.Step())
		more = reply.Kind == codec.Again
	}
}

// ReservationsQuery selects a page of a user's reservations, or of a campaign's.
type ReservationsQuery struct {
	// With both, the user's are thinned out to those of the campaign.
	User, Campaign string
	// PublicOnly keeps those of a user's that a shopper may see.
	PublicOnly bool
	// State keeps only those in that state.
	State  ReservationState
	Cursor string
	Limit  int // 100 by default; a page has at most 250
}

// Reservations lists a user's reservations, the newest first. Or it lists a campaign's: those that are held by
// their deadlines, then the waiting list in order, then those that have finished. A page may be short or empty.
func (i *Issuer) Reservations(ctx context.Context, q ReservationsQuery) (page store.Page[Reservation], err error) {
	ctx, span := i.trace(ctx, "coupon.Reservations", q.Campaign)
	defer span.End(&err)
	limit, err := check.Limit(q.Limit)
	err = cmp.Or(err, checkReservationFilter(q.State), check.Optional("campaign", q.Campaign, check.MaxNameBytes))
	if err != nil {
		return page, err
	}
	limit = min(limit, maxReservationPage)
	switch {
	case q.User != "":
		page, err = i.reservedBy(ctx, q, limit)
	case q.Campaign != "" && !q.PublicOnly:
		page, err = i.reservedOf(ctx, q, limit)
	default:
		err = fault.Field("user", "or campaign is required")
	}
	page.Items = slices.DeleteFunc(page.Items, func(r Reservation) bool {
		return q.State != "" && r.State != q.State || q.Campaign != "" && !slices.Contains(r.Campaigns, q.Campaign)
	})
	return page, err
}

var (
	userCursor     = regexp.MustCompile(`^(\d{1,14}\.[0-9A-Z]{1,64})?$`)
	campaignCursor = regexp.MustCompile(`^([hx]([0-9A-Z]{15,80})?|w\d{0,11})?$`)

	errForeignCursor = fault.Field("cursor", "did not come from this list")
)

func (i *Issuer) reservedBy(ctx context.Context, q ReservationsQuery, limit int) (store.Page[Reservation], error) {
	var page store.Page[Reservation]
	if !userCursor.MatchString(q.Cursor) {
		return page, errForeignCursor
	}
	err := checkUser(q.User)
	if err == nil {
		read := couponscript.ReservedBy{User: q.User, After: q.Cursor, Limit: int64(limit), PublicOnly: q.PublicOnly}
		page.Items, page.Next, err = engine.ReadPage(ctx, i.scope, readReservation, read.Step())
	}
	return page, err
}

// The sections of lua/coupon/reads/reservedOf.lua.
const (
	heldSection     = "h"
	waitingSection  = "w"
	finishedSection = "x"
)

// sectionsOf has the sections in which a state can be. One that has lapsed unnoticed is still where it was.
var sectionsOf = map[ReservationState][]string{
	"":                   {heldSection, waitingSection, finishedSection},
	ReservationHeld:      {heldSection},
	ReservationWaiting:   {waitingSection},
	ReservationConfirmed: {finishedSection},
	ReservationReleased:  {finishedSection},
	ReservationExpired:   {heldSection, waitingSection, finishedSection},
}

// reservedOf has a cursor that is a section, and then a place in it.
func (i *Issuer) reservedOf(ctx context.Context, q ReservationsQuery, limit int) (store.Page[Reservation], error) {
	var page store.Page[Reservation]
	sections := sectionsOf[q.State]
	cursor := cmp.Or(q.Cursor, sections[0])
	start := slices.Index(sections, cursor[:1])
	if !campaignCursor.MatchString(cursor) || start < 0 {
		return page, errForeignCursor
	}
	after := cursor[1:]
	for _, section := range sections[start:] {
		missing := limit - len(page.Items)
		if missing == 0 {
			page.Next = section
			break
		}
		read := couponscript.ReservedOf{Name: q.Campaign, Section: section, After: after, Limit: int64(missing)}
		items, next, err := engine.ReadPage(ctx, i.scope, readReservation, read.Step())
		if err != nil {
			return store.Page[Reservation]{}, err
		}
		page.Items = append(page.Items, items...)
		if next != "" {
			page.Next = section + next
			break
		}
		after = ""
	}
	return page, nil
}
