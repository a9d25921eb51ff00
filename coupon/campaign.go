package coupon

import (
	"cmp"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// CampaignState says whether a campaign is issuing.
type CampaignState string

// The states of a campaign, in order of precedence.
const (
	Closed    CampaignState = "closed"
	Scheduled CampaignState = "scheduled"
	Paused    CampaignState = "paused"
	SoldOut   CampaignState = "sold_out"
	Open      CampaignState = "open"
)

// CodeSource says where a campaign's codes come from.
type CodeSource string

// The sources of codes.
const (
	Generated CodeSource = "generated"
	Pool      CodeSource = "pool"
)

// Unlimited is the per-user limit that means none.
const Unlimited = -1

// Campaign is a campaign's settings and counts at one moment.
// Always, Stock = Issued - Restocked + Reserved + Remaining.
type Campaign struct {
	ID           string
	State        CampaignState
	Codes        CodeSource
	Public       bool
	Paused       bool
	PerUserLimit int
	OpensAt      time.Time
	ClosesAt     time.Time
	ExpiresAt    time.Time
	CreatedAt    time.Time

	OwnerVisible   bool
	Name           string
	Metadata       Metadata
	ValidFor       time.Duration
	ReservationTTL time.Duration

	// Waves is set by [Issuer.Campaign], and by making or updating a campaign. WaveCount always is.
	Waves            *Waves
	WaveCount        int
	Wave             CurrentWave
	CarryOver        bool
	PerUserWaveLimit int // 0 is none
	// NextOpensAt is when a [Scheduled] campaign opens, or else when a later wave with something to give does.
	NextOpensAt time.Time

	Stock      int64
	Issued     int64 // every coupon that has a rank, whatever its state
	Remaining  int64 // with what closed waves have left; see [Campaign.OnOffer]
	Pending    int64
	Redeemed   int64
	Revoked    int64
	Restocked  int64
	Reserved   int64
	Waitlisted int64
	Waiting    int64 // requests in line for the lock
	Refused    Refusals

	Locked    bool
	LockOwner string
	// Version changes with the settings, the waves and the stock, but not with issuing or a pool's codes. Give it as
	// a change's IfVersion. It is set by [Issuer.Campaign], and by making, updating or topping up a campaign.
	Version string
	// AsOf is Redis's clock when these figures were true.
	AsOf time.Time

	gen             string
	lockToken       string
	isDue           bool
	extended        bool
	widestLimit     int64
	widestWaveLimit int64
	firstEvent      int64
}

// Refusals counts a campaign's refused requests, across all processes.
type Refusals struct {
	SoldOut, LimitReached, NotOpen, Paused, Closed, Busy int64
}

func readCampaign(f codec.Fields) Campaign {
	v := couponscript.ReadCampaignView(f)
	c := Campaign{
		ID:           v.Name,
		Codes:        Generated,
		Public:       v.Public,
		Paused:       v.Paused,
		PerUserLimit: cmp.Or(int(v.Limit), Unlimited),
		OpensAt:      v.OpensAt,
		ClosesAt:     v.ClosesAt,
		ExpiresAt:    v.ExpiresAt,
		CreatedAt:    v.CreatedAt,
		Stock:        v.Stock,
		Issued:       v.Issued,
		Remaining:    v.Stock - v.Issued + v.Restocked,
		Pending:      v.Pending,
		Redeemed:     v.Redeemed,
		Revoked:      v.Revoked,
		Restocked:    v.Restocked,
		Waiting:      v.Waiting,
		Refused: Refusals{
			SoldOut:      v.RefusedSoldOut,
			LimitReached: v.RefusedLimitReached,
			NotOpen:      v.RefusedNotOpen,
			Paused:       v.RefusedPaused,
			Closed:       v.RefusedClosed,
			Busy:         v.RefusedBusy,
		},
		Locked:      v.HeldUntil.After(v.AsOf),
		AsOf:        v.AsOf,
		gen:         v.Gen,
		lockToken:   v.Token,
		widestLimit: v.WidestLimit,
		firstEvent:  v.FirstEvent,
	}
	if v.Pool {
		c.Codes = Pool
	}
	if c.Locked {
		c.LockOwner = v.Owner
	}
	c.readPromotion(v.Promotion)
	c.State = c.state()
	if c.State == Scheduled && c.WaveCount == 0 {
		c.NextOpensAt = c.OpensAt
	}
	return c
}

func (c *Campaign) readPromotion(v couponscript.PromotionView) {
	c.extended = v.Extended
	c.OwnerVisible = v.OwnerVisible
	c.Name = v.DisplayName
	c.Metadata = Metadata(v.Metadata)
	c.ValidFor = v.ValidFor
	c.ReservationTTL = v.ReserveFor
	c.Reserved = v.Reserved
	c.Remaining -= v.Reserved
	c.Waitlisted = v.Waitlisted
	c.isDue = v.IsDue
	c.WaveCount = int(v.WaveCount)
	c.Wave = CurrentWave{
		Wave:      Wave{OpensAt: v.WaveOpensAt, ClosesAt: v.WaveClosesAt, Stock: v.WaveStock, Taken: v.WaveTaken},
		Number:    int(v.WaveNumber),
		Remaining: v.WaveRemaining,
	}
	c.CarryOver = v.CarryOver
	c.PerUserWaveLimit = int(v.WaveLimit)
	c.widestWaveLimit = v.WidestWaveLimit
	c.NextOpensAt = v.NextOpensAt
}

// OnOffer returns what callers can still get: from the open or next wave, if the campaign has waves.
func (c Campaign) OnOffer() int64 {
	if c.State == Closed || c.Waitlisted > 0 {
		return 0
	}
	if c.WaveCount > 0 {
		return c.Wave.Remaining
	}
	return c.Remaining
}

// hasPassed is false for the zero time, which is none.
func hasPassed(t, now time.Time) bool { return !t.IsZero() && !now.Before(t) }

func (c *Campaign) state() CampaignState {
	switch {
	case hasPassed(c.ClosesAt, c.AsOf), hasPassed(c.ExpiresAt, c.AsOf), c.WaveCount > 0 && c.Wave.Number == 0:
		return Closed
	case c.AsOf.Before(c.OpensAt), c.AsOf.Before(c.Wave.OpensAt):
		return Scheduled
	case c.Paused:
		return Paused
	case c.OnOffer() <= 0:
		return SoldOut
	}
	return Open
}
