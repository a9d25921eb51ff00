package model

import "time"

// EventType says what changed. The package coupon has a constant for each. Later releases may add more.
type EventType string

// Event is one change, written by the same script as the change itself.
// One of Campaign, Coupon and Reservation is set: the thing as the change left it.
type Event struct {
	// Actor made the change, if it was an administrative one; see coupon.WithActor.
	Actor    string    `json:"actor,omitzero"`
	At       time.Time `json:"at"`
	Campaign *Campaign `json:"campaign,omitzero"`
	Coupon   *Coupon   `json:"coupon,omitzero"`
	// ID counts "1", "2", "3" through the namespace's feed.
	ID string `json:"id"`
	// Mark tells this event from one with the same ID in another history; see coupon.EventQuery.
	Mark string `json:"mark,omitzero"`
	// Order, for "coupon.unredeemed", is the one whose redemption was undone.
	Order string `json:"order,omitzero"`
	// Reason is the Actor's, or else a reservation's Cause.
	Reason      string       `json:"reason,omitzero"`
	Reservation *Reservation `json:"reservation,omitzero"`
	Type        EventType    `json:"type"`
}
