package wire

import "github.com/firstcome-go/firstcome/model"

// These are the types that the libraries return too. The package [model] has their fields.
type (
	Audit       = model.Audit
	Campaign    = model.Campaign
	Coupon      = model.Coupon
	CurrentWave = model.CurrentWave
	Event       = model.Event
	Holder      = model.Holder
	Lock        = model.Lock
	Metadata    = model.Metadata
	Refusals    = model.Refusals
	Reservation = model.Reservation
	Ticket      = model.Ticket
	Waiter      = model.Waiter
	Wave        = model.Wave
	Waves       = model.Waves
)

// The pages of lists.
type (
	CampaignPage    = model.Page[Campaign]
	CouponPage      = model.Page[Coupon]
	EventPage       = model.Page[Event]
	LockPage        = model.Page[Lock]
	ReservationPage = model.Page[Reservation]
	TicketPage      = model.Page[Ticket]
)
