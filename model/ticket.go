package model

import (
	"encoding/json"
	"time"
)

// TicketState is where a ticket is in its life.
type TicketState string

// The states of a ticket.
const (
	TicketWaiting   TicketState = "waiting"
	TicketClaimed   TicketState = "claimed"
	TicketDone      TicketState = "done"
	TicketFailed    TicketState = "failed"
	TicketCancelled TicketState = "cancelled"
)

// Ticket is one numbered piece of work.
type Ticket struct {
	// Attempts counts its claims, less those that were released, since it was made or retried.
	Attempts     int       `json:"attempts"`
	ClaimedUntil time.Time `json:"claimed_until,omitzero"`
	CreatedAt    time.Time `json:"created_at"`
	// Error is the text of its latest failure, until it is done.
	Error string `json:"error,omitzero"`
	// Group, if set, makes it wait for every earlier ticket of that group.
	Group  string   `json:"group,omitzero"`
	ID     string   `json:"id"`
	Labels []string `json:"labels,omitempty"`
	// NotBefore is the earliest that a waiting ticket can be claimed, if it has been delayed.
	NotBefore time.Time       `json:"not_before,omitzero"`
	Number    int64           `json:"number"`
	Parent    string          `json:"parent,omitzero"`
	Payload   json.RawMessage `json:"payload,omitzero"`
	Queue     string          `json:"queue"`
	Result    json.RawMessage `json:"result,omitzero"`
	State     TicketState     `json:"state"`
	// TraceParent is the W3C trace context of the call that created it, if that was in a trace.
	TraceParent string    `json:"traceparent,omitzero"`
	UpdatedAt   time.Time `json:"updated_at"`
	// Worker made its latest claim.
	Worker string `json:"worker,omitzero"`
}
