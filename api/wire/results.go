package wire

import "github.com/firstcome-go/firstcome/model"

// These are the types that the libraries return too. The package [model] has their fields.
type (
	Audit        = model.Audit
	Campaign     = model.Campaign
	CodeImport   = model.CodeImport
	Counts       = model.Counts
	Coupon       = model.Coupon
	CurrentWave  = model.CurrentWave
	Event        = model.Event
	Holder       = model.Holder
	LineProblem  = model.LineProblem
	Lock         = model.Lock
	Metadata     = model.Metadata
	Queue        = model.Queue
	Refusals     = model.Refusals
	Reservation  = model.Reservation
	Sequence     = model.Sequence
	SkippedLine  = model.SkippedLine
	Ticket       = model.Ticket
	TicketImport = model.TicketImport
	Waiter       = model.Waiter
	Wave         = model.Wave
	Waves        = model.Waves
)

// The pages of lists.
type (
	CampaignPage    = model.Page[Campaign]
	CouponPage      = model.Page[Coupon]
	EventPage       = model.Page[Event]
	LockPage        = model.Page[Lock]
	ReservationPage = model.Page[Reservation]
	SequencePage    = model.Page[Sequence]
	TicketPage      = model.Page[Ticket]
)
