package model

import "time"

// ReservationState is where a reservation is in its life.
type ReservationState string

// The states of a reservation. The last three are final.
const (
	ReservationWaiting   ReservationState = "waiting"
	ReservationHeld      ReservationState = "held"
	ReservationConfirmed ReservationState = "confirmed"
	ReservationReleased  ReservationState = "released"
	ReservationExpired   ReservationState = "expired"
)

// Reservation keeps a unit of each of its campaigns for a user, or waits for one. It can be found for
// 24 hours after it has finished, even if its campaigns are deleted.
type Reservation struct {
	// Campaigns leaves out any that has been deleted.
	Campaigns []string `json:"campaigns"`
	// Cause is why it expired before its time: "limit_reached" at the head of the list,
	// "campaign_deleted" or "campaign_expired".
	Cause     string    `json:"cause,omitzero"`
	CreatedAt time.Time `json:"created_at"`
	// ExpiresAt is when it lapses, or would have. It is zero if it has never been held.
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	ID        string    `json:"id"`
	// Position is its exact place on the list while it waits. The first is 1.
	Position int64            `json:"position,omitzero"`
	State    ReservationState `json:"state"`
	User     string           `json:"user"`
}
