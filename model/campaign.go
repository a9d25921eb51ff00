package model

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// CampaignState says whether a campaign is issuing.
type CampaignState string

// The states of a campaign, in order of precedence.
const (
	CampaignClosed    CampaignState = "closed"
	CampaignScheduled CampaignState = "scheduled"
	CampaignPaused    CampaignState = "paused"
	CampaignSoldOut   CampaignState = "sold_out"
	CampaignOpen      CampaignState = "open"
)

// CodeSource says where a campaign's codes come from.
type CodeSource string

// The sources of codes.
const (
	CodesGenerated CodeSource = "generated"
	CodesPool      CodeSource = "pool"
)

// Campaign is a campaign's settings and counts at one moment. The settings are explained at coupon.CampaignSpec.
// Always, Stock = Issued - Restocked + Reserved + Remaining.
type Campaign struct {
	// AsOf is Redis's clock when these figures were true.
	AsOf      time.Time  `json:"as_of"`
	CarryOver bool       `json:"carry_over,omitzero"`
	ClosesAt  time.Time  `json:"closes_at,omitzero"`
	Codes     CodeSource `json:"codes"`
	CreatedAt time.Time  `json:"created_at"`
	ExpiresAt time.Time  `json:"expires_at,omitzero"`
	ID        string     `json:"id"`
	// Issued counts every coupon that has a rank, whatever its state.
	Issued    int64    `json:"issued"`
	LockOwner string   `json:"lock_owner,omitzero"`
	Locked    bool     `json:"locked"`
	Metadata  Metadata `json:"metadata,omitempty,omitzero"`
	Name      string   `json:"name,omitzero"`
	// NextOpensAt is when a scheduled campaign opens, or else when a later wave with something to give does.
	NextOpensAt  time.Time `json:"next_opens_at,omitzero"`
	OpensAt      time.Time `json:"opens_at,omitzero"`
	OwnerVisible bool      `json:"owner_visible,omitzero"`
	Paused       bool      `json:"paused"`
	Pending      int64     `json:"pending"`
	// PerUserLimit is below 1 if there is none: [Unlimited] from the library, and 0 over HTTP.
	// Each is what a request by the same route would say.
	PerUserLimit int `json:"per_user_limit"`
	// PerUserWaveLimit is 0 if there is none.
	PerUserWaveLimit int      `json:"per_user_wave_limit,omitzero"`
	Public           bool     `json:"public"`
	Redeemed         int64    `json:"redeemed"`
	Refused          Refusals `json:"refused"`
	// Remaining includes what closed waves have left; see [Campaign.OnOffer].
	Remaining      int64         `json:"remaining"`
	ReservationTTL time.Duration `json:"reservation_ttl,omitzero"`
	Reserved       int64         `json:"reserved"`
	Restocked      int64         `json:"restocked"`
	Revoked        int64         `json:"revoked"`
	State          CampaignState `json:"state"`
	Stock          int64         `json:"stock"`
	ValidFor       time.Duration `json:"valid_for,omitzero"`
	// Version changes with the settings, the waves and the stock, but not with issuing or a pool's codes. Give it as
	// a change's IfVersion. It is set by reading one campaign, and by making, updating or topping up one.
	Version string `json:"version,omitzero"`
	// Waiting counts the requests in line for the lock.
	Waiting    int64       `json:"waiting"`
	Waitlisted int64       `json:"waitlisted"`
	Wave       CurrentWave `json:"wave,omitzero"`
	WaveCount  int         `json:"wave_count,omitzero"`
	// Waves is set by reading one campaign, and by making or updating one. WaveCount always is.
	Waves *Waves `json:"waves,omitzero"`
}

// Refusals counts a campaign's refused requests, across all processes.
type Refusals struct {
	Busy         int64 `json:"busy"`
	Closed       int64 `json:"closed"`
	LimitReached int64 `json:"limit_reached"`
	NotOpen      int64 `json:"not_open"`
	Paused       int64 `json:"paused"`
	SoldOut      int64 `json:"sold_out"`
}

// OnOffer returns what callers can still get: from the open or next wave, if the campaign has waves.
func (c Campaign) OnOffer() int64 {
	if c.State == CampaignClosed || c.Waitlisted > 0 {
		return 0
	}
	if c.WaveCount > 0 {
		return c.Wave.Remaining
	}
	return c.Remaining
}

var campaignJSON = jsonForm[Campaign]()

// MarshalJSONTo implements [json.MarshalerTo].
func (c *Campaign) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if c.PerUserLimit == Unlimited {
		c = new(*c)
		c.PerUserLimit = 0
	}
	return json.MarshalEncode(encoder, campaignJSON(c))
}

// MarshalJSON implements [encoding/json.Marshaler].
func (c Campaign) MarshalJSON() ([]byte, error) { return marshal(&c) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (c *Campaign) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, campaignJSON(c)) }
