package wire

import "github.com/firstcome-go/firstcome/model"

// These are the types that the libraries return too. The package [model] has their fields.
type (
	Audit       = model.Audit
	Campaign    = model.Campaign
	Coupon      = model.Coupon
	CurrentWave = model.CurrentWave
	Event       = model.Event
	Metadata    = model.Metadata
	Refusals    = model.Refusals
	Reservation = model.Reservation
	Wave        = model.Wave
	Waves       = model.Waves
)

// The pages of lists.
type (
	CampaignPage    = model.Page[Campaign]
	CouponPage      = model.Page[Coupon]
	EventPage       = model.Page[Event]
	ReservationPage = model.Page[Reservation]
)
