package coupon

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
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

// readCampaign reads campaignView of lua/lib/coupon/campaign.lua.
func readCampaign(f codec.Fields) Campaign {
	c := Campaign{ID: f.Text(), AsOf: f.Time(), Waiting: f.Int(), gen: f.Text(), Codes: Generated}
	f.Skip(2) // the specification's digest and the lock's token
	owner := f.Text()
	if f.Bool() {
		c.Codes = Pool
	}
	c.Public, c.Paused = f.Bool(), f.Bool()
	if c.PerUserLimit = int(f.Int()); c.PerUserLimit == 0 {
		c.PerUserLimit = Unlimited
	}
	c.widestLimit = f.Int()
	c.OpensAt, c.ClosesAt, c.ExpiresAt, c.CreatedAt = f.Time(), f.Time(), f.Time(), f.Time()
	c.firstEvent = f.Int()
	c.Stock, c.Issued, c.Restocked, c.Redeemed, c.Revoked, c.Pending = f.Int(), f.Int(), f.Int(), f.Int(), f.Int(), f.Int()
	if c.Locked = f.Time().After(c.AsOf); c.Locked {
		c.LockOwner = owner
	}
	c.Refused = Refusals{f.Int(), f.Int(), f.Int(), f.Int(), f.Int(), f.Int()}
	c.Remaining = c.Stock - c.Issued + c.Restocked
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
