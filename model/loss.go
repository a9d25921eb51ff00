package model

import (
	"fmt"
	"time"
)

// LossCause is why a namespace's campaigns, or a sequence, are stopped.
type LossCause string

// The causes.
const (
	// LossRewound means that Redis has come back, or failed over, with less than it had acknowledged.
	LossRewound LossCause = "rewound"
	// LossRestored means that the data came from a backup, and lacks whatever happened after that.
	LossRestored LossCause = "restored"
	// LossSealed means that the data has been moved to another Redis.
	LossSealed LossCause = "sealed"
)

// Loss is what is known of the writes that a stopped namespace or sequence lacks. There may be more.
type Loss struct {
	Cause LossCause `json:"cause"`
	// KeptUntil is the time of the last write that Redis has from before the loss. It is zero if that is unknown.
	KeptUntil time.Time `json:"kept_until,omitzero"`
	// LostUntil is the time of the last write that is known to be lost, or zero.
	LostUntil time.Time `json:"lost_until,omitzero"`
	// Next is the highest next number that a sequence is known to have reached, or zero.
	Next int64 `json:"next,omitzero"`
	// NoticedAt is when it was stopped.
	NoticedAt time.Time `json:"noticed_at"`
}

// String says what is known, in sentences for people.
func (l Loss) String() string {
	at := func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05.000 MST") }
	text := "Redis has lost acknowledged writes."
	switch l.Cause {
	case LossRestored:
		text = "It was restored from a backup, and lacks whatever happened after that."
	case LossSealed:
		text = "It was sealed for a move to another Redis, and only one of the two may serve."
	case LossRewound:
	}
	if !l.KeptUntil.IsZero() {
		text += fmt.Sprintf(" It has the writes up to %s.", at(l.KeptUntil))
	}
	if !l.LostUntil.IsZero() {
		text += fmt.Sprintf(" The last write that is known to be lost was at %s.", at(l.LostUntil))
	}
	if l.Next > 1 {
		text += fmt.Sprintf(" Its next number had reached %d.", l.Next)
	}
	return text
}

// Stopped is a namespace whose campaigns are stopped, or a stopped sequence. It has one of the two names.
type Stopped struct {
	Namespace string `json:"namespace,omitzero"`
	Sequence  string `json:"sequence,omitzero"`
	Loss      Loss   `json:"loss"`
}

// Acceptance is the outcome of accepting a loss.
type Acceptance struct {
	// One of Namespace and Sequence is set.
	Namespace string `json:"namespace,omitzero"`
	Sequence  string `json:"sequence,omitzero"`
	// Accepted is false if it was not stopped, as on a repeat. Nothing was changed then, and the rest is zero.
	Accepted bool `json:"accepted"`
	Loss     Loss `json:"loss,omitzero"`
	// Next is the sequence's next number. If the sequence itself was lost, it is the least that a new one starts at.
	Next int64 `json:"next,omitzero"`
	// Skipped is how many numbers have become gaps.
	Skipped int64 `json:"skipped,omitzero"`
}
