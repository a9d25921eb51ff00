package link

import (
	"time"

	"github.com/firstcome-go/firstcome/internal/engine/primary"
	"github.com/firstcome-go/firstcome/internal/fault"
)

// Pause is a time in which a scope's batches are not sent: it is being migrated, its primary
// is in a grace, or too few replicas acknowledge. All who meet it wait for it unsent.
type Pause struct {
	// IsGrace says that renewals may go ahead of it: see [Trip.InGrace].
	IsGrace bool

	done <-chan struct{}
	// inProgress is what a call is told that stops waiting for it.
	inProgress *fault.Error
	// until is when that is. It is zero for a migration, for which each call has its own time.
	until time.Time
	// failure is set before done is closed, if there is an error that trying again at once would not cure.
	failure *fault.Error
}

// pauseFor returns a pause that ends with a status. If the hold is still needed then, the next attempt meets another.
func pauseFor(hold *primary.Hold, status *primary.Status) *Pause {
	return &Pause{IsGrace: hold.IsGrace, done: status.Replaced(), inProgress: hold.Refusal, until: hold.Until}
}

// Done is closed when it has ended. Unless it has failed, whoever waited should then send again.
func (p *Pause) Done() <-chan struct{} { return p.done }

// HasEnded reports whether [Pause.Done] is closed.
func (p *Pause) HasEnded() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// HasFailed reports whether it has ended with an error that the calls which wait for it should get.
func (p *Pause) HasFailed() bool { return p.HasEnded() && p.failure != nil }

// Refusal is what a call is told that it has kept from running.
func (p *Pause) Refusal() *fault.Error {
	if p.HasFailed() {
		return p.failure
	}
	return p.inProgress
}

// Deadline returns when a call that has been held since some time stops waiting, unless it waits out outages.
func (p *Pause) Deadline(heldSince time.Time) time.Time {
	if p.until.IsZero() {
		return heldSince.Add(MigrationWait)
	}
	// One pause can follow another, as when a Redis keeps restarting.
	if latest := heldSince.Add(maxPauses); latest.Before(p.until) {
		return latest
	}
	return p.until
}

// maxPauses bounds all the pauses that a call waits for, unless it waits out outages.
const maxPauses = 10 * time.Second
