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
// Always, Stock = Issued - Restocked + Remaining.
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

	Stock     int64
	Issued    int64 // every coupon that has a rank, whatever its state
	Remaining int64
	Pending   int64
	Redeemed  int64
	Revoked   int64
	Restocked int64
	Waiting   int64 // requests in line for the lock
	Refused   Refusals

	Locked    bool
	LockOwner string
	// AsOf is Redis's clock when these figures were true.
	AsOf time.Time

	gen         string
	widestLimit int64
	firstEvent  int64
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
		widestLimit: v.WidestLimit,
		firstEvent:  v.FirstEvent,
	}
	if v.Pool {
		c.Codes = Pool
	}
	if c.Locked {
		c.LockOwner = v.Owner
	}
	c.State = c.state()
	return c
}

func (c *Campaign) state() CampaignState {
	switch {
	case !c.ClosesAt.IsZero() && !c.AsOf.Before(c.ClosesAt):
		return Closed
	case c.AsOf.Before(c.OpensAt):
		return Scheduled
	case c.Paused:
		return Paused
	case c.Remaining <= 0:
		return SoldOut
	}
	return Open
}
