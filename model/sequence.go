package model

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Sequence is a sequence's settings and counts at one moment. The settings are explained at ticket.SequenceSpec.
type Sequence struct {
	Backoff   Backoff   `json:"backoff,omitzero"`
	Counts    Counts    `json:"counts"`
	CreatedAt time.Time `json:"created_at"`
	Digits    int       `json:"digits,omitzero"`
	// Gaps counts the numbers that imports and accepted losses have left unused.
	Gaps int64  `json:"gaps"`
	ID   string `json:"id"`
	// MaxAttempts is below 1 if there is no limit: [Unlimited] from the library, and 0 over HTTP.
	// Each is what a request by the same route would say.
	MaxAttempts int `json:"max_attempts"`
	// Next is the number that the next ticket gets.
	Next   int64   `json:"next"`
	Prefix string  `json:"prefix"`
	Purged int64   `json:"purged"`
	Queues []Queue `json:"queues"`
	Start  int64   `json:"start"`
}

var sequenceJSON = jsonForm[Sequence]()

// MarshalJSONTo implements [json.MarshalerTo].
func (s *Sequence) MarshalJSONTo(encoder *jsontext.Encoder) error {
	if s.MaxAttempts == Unlimited {
		s = new(*s)
		s.MaxAttempts = 0
	}
	return json.MarshalEncode(encoder, sequenceJSON(s))
}

// MarshalJSON implements [encoding/json.Marshaler].
func (s Sequence) MarshalJSON() ([]byte, error) { return marshal(&s) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (s *Sequence) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, sequenceJSON(s)) }

// Counts is a number of tickets in each state.
type Counts struct {
	Cancelled int64 `json:"cancelled"`
	Claimed   int64 `json:"claimed"`
	Done      int64 `json:"done"`
	Failed    int64 `json:"failed"`
	Waiting   int64 `json:"waiting"`
}

// Queue is one queue's figures.
type Queue struct {
	// Blocked counts the waiting tickets that cannot be claimed before an earlier one of their group has finished.
	Blocked int64  `json:"blocked,omitzero"`
	Counts  Counts `json:"counts"`
	// Delayed counts the waiting tickets whose time has not come.
	Delayed int64  `json:"delayed,omitzero"`
	Name    string `json:"name"`
	// Workers is how many claims are waiting for a ticket.
	Workers int64 `json:"workers"`
}

// Backoff is Initial after a ticket's first attempt, and doubles with each further one up to Max.
// Up to a quarter more is then added at random. The zero value is none.
type Backoff struct {
	Initial time.Duration `json:"initial"`
	// Max is by default an hour, or Initial if that is longer. It is at most 30 days.
	Max time.Duration `json:"max,omitzero"`
}

var backoffJSON = jsonForm[Backoff]()

// MarshalJSONTo implements [json.MarshalerTo].
func (b *Backoff) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, backoffJSON(b))
}

// MarshalJSON implements [encoding/json.Marshaler].
func (b Backoff) MarshalJSON() ([]byte, error) { return marshal(&b) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (b *Backoff) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, backoffJSON(b)) }
