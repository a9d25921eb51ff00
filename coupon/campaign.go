package coupon

import (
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
	widestLimit     int64
	widestWaveLimit int64
	firstEvent      int64
}

func readCampaign(f codec.Fields) Campaign { return readStoredCampaign(f).Campaign }

func readStoredCampaign(f codec.Fields) storedCampaign {
	v := couponscript.ReadCampaignView(f)
	c := storedCampaign{
		gen:             v.Gen,
		lockToken:       v.Token,
		isDue:           v.IsDue,
		widestLimit:     v.WidestLimit,
		widestWaveLimit: v.WidestWaveLimit,
		firstEvent:      v.FirstEvent,
	}
	c.Campaign = Campaign{
		ID:        v.Name,
		Codes:     Generated,
		CreatedAt: v.CreatedAt,
		WaveCount: int(v.WaveCount),
		Wave: CurrentWave{
			Number:    int(v.WaveNumber),
			OpensAt:   v.WaveOpensAt,
			ClosesAt:  v.WaveClosesAt,
			Stock:     v.WaveStock,
			Taken:     v.WaveTaken,
			Remaining: v.WaveRemaining,
		},
		NextOpensAt: v.NextOpensAt,
		Stock:       v.Stock,
		Issued:      v.Issued,
		Remaining:   v.Stock - v.Issued + v.Restocked - v.Reserved,
		Pending:     v.Pending,
		Redeemed:    v.Redeemed,
		Revoked:     v.Revoked,
		Restocked:   v.Restocked,
		Reserved:    v.Reserved,
		Waitlisted:  v.Waitlisted,
		Waiting:     v.Waiting,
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
	readSettings(&c.Campaign, &v)
	if v.Pool {
		c.Codes = Pool
	}
	if c.Locked {
		c.LockOwner = v.Owner
	}
	c.State = c.state()
	if c.State == Scheduled && c.WaveCount == 0 {
		c.NextOpensAt = c.OpensAt
	}
	return c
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
