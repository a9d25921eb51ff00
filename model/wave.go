package model

import "time"

// Wave is a stretch of time with a stock of its own. It takes requests from OpensAt until just before ClosesAt.
type Wave struct {
	ClosesAt time.Time `json:"closes_at"`
	OpensAt  time.Time `json:"opens_at"`
	Stock    int64     `json:"stock"`
	// Taken is how many units it has given, less those that were given back. It is ignored in a request.
	Taken int64 `json:"taken,omitzero"`
}

// Waves is a campaign's waves: from 1 to 1,000, in order, and not overlapping.
type Waves = []Wave

// CurrentWave is the [Wave] that is open, or else the next that will be. It is zero if there is no such wave.
type CurrentWave struct {
	ClosesAt time.Time `json:"closes_at"`
	// Number counts from 1.
	Number  int       `json:"number"`
	OpensAt time.Time `json:"opens_at"`
	// Remaining is what it can still give, with what has been carried over.
	Remaining int64 `json:"remaining"`
	Stock     int64 `json:"stock"`
	Taken     int64 `json:"taken"`
}

// IsZero reports whether there is no such wave.
func (w CurrentWave) IsZero() bool { return w.Number == 0 }
