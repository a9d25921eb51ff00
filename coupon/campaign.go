package coupon

import (
	"cmp"
	"time"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/model"
)

// CampaignState says whether a campaign is issuing.
type CampaignState = model.CampaignState

// The states of a campaign, in order of precedence.
const (
	Closed    = model.CampaignClosed
	Scheduled = model.CampaignScheduled
	Paused    = model.CampaignPaused
	SoldOut   = model.CampaignSoldOut
	Open      = model.CampaignOpen
)

// CodeSource says where a campaign's codes come from.
type CodeSource = model.CodeSource

// The sources of codes.
const (
	Generated = model.CodesGenerated
	Pool      = model.CodesPool
)

// Unlimited is the per-user limit that means none.
const Unlimited = model.Unlimited

// Campaign is a campaign's settings and counts at one moment. [model.Campaign] has the fields.
type Campaign = model.Campaign

// Refusals counts a campaign's refused requests, across all processes.
type Refusals = model.Refusals

// storedCampaign adds what only this package needs to know of a campaign.
type storedCampaign struct {
	Campaign
	gen             string
	lockToken       string
	isDue           bool
	extended        bool
	widestLimit     int64
	widestWaveLimit int64
	firstEvent      int64
}

func readCampaign(f codec.Fields) Campaign { return readStoredCampaign(f).Campaign }

func readStoredCampaign(f codec.Fields) storedCampaign {
	v := couponscript.ReadCampaignView(f)
	c := storedCampaign{gen: v.Gen, lockToken: v.Token, widestLimit: v.WidestLimit, firstEvent: v.FirstEvent}
	c.Campaign = Campaign{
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
		Locked: v.HeldUntil.After(v.AsOf),
		AsOf:   v.AsOf,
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

func (c *storedCampaign) readPromotion(v couponscript.PromotionView) {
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
		OpensAt:   v.WaveOpensAt,
		ClosesAt:  v.WaveClosesAt,
		Stock:     v.WaveStock,
		Taken:     v.WaveTaken,
		Number:    int(v.WaveNumber),
		Remaining: v.WaveRemaining,
	}
	c.CarryOver = v.CarryOver
	c.PerUserWaveLimit = int(v.WaveLimit)
	c.widestWaveLimit = v.WidestWaveLimit
	c.NextOpensAt = v.NextOpensAt
}

// hasPassed is false for the zero time, which is none.
func hasPassed(t, now time.Time) bool { return !t.IsZero() && !now.Before(t) }

func (c *storedCampaign) state() CampaignState {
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
