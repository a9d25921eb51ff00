package model

import "time"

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
