package model

import "time"

// CouponState is where a coupon is in its life.
type CouponState string

// The states of a coupon.
const (
	CouponPending  CouponState = "pending"
	CouponIssued   CouponState = "issued"
	CouponRedeemed CouponState = "redeemed"
	CouponRevoked  CouponState = "revoked"
)

// Coupon is one unit of a campaign's stock, given to a user.
type Coupon struct {
	Campaign string `json:"campaign"`
	Code     string `json:"code"`
	// Expired is set once ExpiresAt has passed. Expiring leaves State as it is.
	Expired bool `json:"expired,omitzero"`
	// ExpiresAt is the earlier of the coupon's own expiry and its campaign's.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	IssuedAt  time.Time `json:"issued_at"`
	// LimitRestored is set if it was revoked, and no longer counts against its user's limit.
	LimitRestored bool `json:"limit_restored,omitzero"`
	// Metadata and Name are the campaign's. Grants and events leave them out.
	Metadata Metadata `json:"metadata,omitempty,omitzero"`
	Name     string   `json:"name,omitzero"`
	// Order is the one that it was redeemed on.
	Order string `json:"order,omitzero"`
	// Rank is 1 for the campaign's first coupon, and so on.
	Rank       int64     `json:"rank"`
	RedeemedAt time.Time `json:"redeemed_at,omitzero"`
	// Restocked is set if it was revoked, and its unit went back to the stock.
	Restocked bool        `json:"restocked,omitzero"`
	RevokedAt time.Time   `json:"revoked_at,omitzero"`
	State     CouponState `json:"state"`
	User      string      `json:"user"`
	// Wave is the number of the wave that gave it, if its campaign has waves.
	Wave int `json:"wave,omitzero"`
}
