package model

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// LockMode is how a key is held or wanted.
type LockMode string

// The modes of a key.
const (
	LockExclusive LockMode = "exclusive"
	LockShared    LockMode = "shared"
	LockPermit    LockMode = "permit"
)

// Lock is a key's holders and queue at one moment. Owner, Token and TTL are those of the first holder.
type Lock struct {
	Held bool `json:"held"`
	// Holders are in the order of their grants.
	Holders []Holder `json:"holders,omitempty"`
	Key     string   `json:"key"`
	// Limit is the lowest that the permits which are held came with, or 0 if none is held.
	Limit int64  `json:"limit,omitzero"`
	Owner string `json:"owner,omitzero"`
	// Queue is the head of the queue.
	Queue []Waiter      `json:"queue"`
	Token int64         `json:"token,omitzero"`
	TTL   time.Duration `json:"ttl,omitzero"`
	// Used is the number of readers, or the weight of the permits that are held.
	Used int64 `json:"used,omitzero"`
	// Waiting is the length of the queue.
	Waiting int64 `json:"waiting"`
}

var lockJSON = jsonForm[Lock]()

// MarshalJSONTo implements [json.MarshalerTo].
func (l *Lock) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, lockJSON(l))
}

// MarshalJSON implements [encoding/json.Marshaler].
func (l Lock) MarshalJSON() ([]byte, error) { return marshal(&l) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (l *Lock) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, lockJSON(l)) }

// Holder is one grant of a key, with any leases that re-enter it.
type Holder struct {
	// Broken is set if it cannot be renewed.
	Broken bool `json:"broken,omitzero"`
	// HeldFor is how long ago the key was granted.
	HeldFor time.Duration `json:"held_for"`
	Mode    LockMode      `json:"mode"`
	Owner   string        `json:"owner"`
	// Released is set if it only waits out its MinHold.
	Released bool `json:"released,omitzero"`
	// Since is when the key was granted, by Redis's clock.
	Since time.Time `json:"since"`
	Token int64     `json:"token"`
	// TTL is the time left unless the holder renews.
	TTL time.Duration `json:"ttl"`
	// Weight is 0 if it is exclusive.
	Weight int64 `json:"weight,omitzero"`
}

var holderJSON = jsonForm[Holder]()

// MarshalJSONTo implements [json.MarshalerTo].
func (h *Holder) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, holderJSON(h))
}

// MarshalJSON implements [encoding/json.Marshaler].
func (h Holder) MarshalJSON() ([]byte, error) { return marshal(&h) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (h *Holder) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, holderJSON(h)) }

// Waiter is one place in a key's queue.
type Waiter struct {
	Mode   LockMode      `json:"mode,omitzero"`
	Owner  string        `json:"owner"`
	Waited time.Duration `json:"waited"`
	Weight int64         `json:"weight,omitzero"`
}

var waiterJSON = jsonForm[Waiter]()

// MarshalJSONTo implements [json.MarshalerTo].
func (w *Waiter) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, waiterJSON(w))
}

// MarshalJSON implements [encoding/json.Marshaler].
func (w Waiter) MarshalJSON() ([]byte, error) { return marshal(&w) }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (w *Waiter) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, waiterJSON(w)) }
