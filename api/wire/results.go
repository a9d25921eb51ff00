package wire

import "github.com/firstcome-go/firstcome/model"

// Acceptance is [model.Acceptance].
type Acceptance = model.Acceptance

// Audit is [model.Audit].
type Audit = model.Audit

// Campaign is [model.Campaign].
type Campaign = model.Campaign

// CodeImport is [model.CodeImport].
type CodeImport = model.CodeImport

// Counts is [model.Counts].
type Counts = model.Counts

// Coupon is [model.Coupon].
type Coupon = model.Coupon

// CurrentWave is [model.CurrentWave].
type CurrentWave = model.CurrentWave

// Event is [model.Event].
type Event = model.Event

// Holder is [model.Holder].
type Holder = model.Holder

// LineProblem is [model.LineProblem].
type LineProblem = model.LineProblem

// Lock is [model.Lock].
type Lock = model.Lock

// Loss is [model.Loss].
type Loss = model.Loss

// Metadata is [model.Metadata].
type Metadata = model.Metadata

// Queue is [model.Queue].
type Queue = model.Queue

// Refusals is [model.Refusals].
type Refusals = model.Refusals

// Reservation is [model.Reservation].
type Reservation = model.Reservation

// Sequence is [model.Sequence].
type Sequence = model.Sequence

// SkippedLine is [model.SkippedLine].
type SkippedLine = model.SkippedLine

// Stopped is [model.Stopped].
type Stopped = model.Stopped

// Ticket is [model.Ticket].
type Ticket = model.Ticket

// TicketImport is [model.TicketImport].
type TicketImport = model.TicketImport

// Waiter is [model.Waiter].
type Waiter = model.Waiter

// Wave is [model.Wave].
type Wave = model.Wave

// Waves is [model.Waves].
type Waves = model.Waves

// CampaignPage is a [model.Page] of [Campaign].
type CampaignPage = model.Page[Campaign]

// CouponPage is a [model.Page] of [Coupon].
type CouponPage = model.Page[Coupon]

// EventPage is a [model.Page] of [Event].
type EventPage = model.Page[Event]

// LockPage is a [model.Page] of [Lock].
type LockPage = model.Page[Lock]

// ReservationPage is a [model.Page] of [Reservation].
type ReservationPage = model.Page[Reservation]

// SequencePage is a [model.Page] of [Sequence].
type SequencePage = model.Page[Sequence]

// TicketPage is a [model.Page] of [Ticket].
type TicketPage = model.Page[Ticket]
