package primary

import (
	"slices"
	"time"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/redisenv"
)

const (
	// Grace is how long new work waits after a restart or a failover. In that time a process looks at its primary
	// several times, even if go-redis is resting for its second after failed dials.
	Grace = 2500 * time.Millisecond
	// ackPatience is how long calls wait for missing acks. It outlasts the fall of the count.
	ackPatience = fallAfter + 3*time.Second
)

var errInGrace = fault.New(fault.Unavailable,
	"Redis has just restarted or failed over, and new work waits for %s; nothing was done", Grace)

// Status is what is known of a primary. It never changes, but is replaced by another.
type Status struct {
	// Epoch changes at every restart and failover. It is empty if Redis hides it.
	Epoch string

	// earlier has the latest epochs that led to this one without a restart or a failover.
	earlier []string
	needs   redisenv.Needs
	record  record
	fitness redisenv.Fitness
	// isHidden says that it has no INFO to show, and so no record.
	isHidden bool
	// acking is how many replicas acknowledge writes, and fellAt is when that last became fewer.
	acking int
	fellAt time.Time
	// graceUntil is zero outside a grace.
	graceUntil time.Time
	replaced   chan struct{}
}

// Hold is a reason not to send a write yet.
type Hold struct {
	// Refusal is what a call is told that stops waiting.
	Refusal *fault.Error
	// Until is when a call stops waiting, unless it waits out outages.
	Until time.Time
	// IsGrace says that renewals may go ahead.
	IsGrace bool
}

// Replaced is closed once there is a later status, or this one can no longer be relied on.
func (s *Status) Replaced() <-chan struct{} { return s.replaced }

// Continues reports whether the primary has gone on without a break since an epoch, and so has lost nothing of it.
func (s *Status) Continues(epoch string) bool {
	return epoch == s.Epoch || slices.Contains(s.earlier, epoch)
}

// Acks returns how many replicas must have a write. durable is true for coupons and tickets.
func (s *Status) Acks(durable bool) int {
	if durable {
		return s.needs.AcksWith(s.record.Acks)
	}
	return s.needs.AcksWith(s.record.LockAcks)
}

// IsInGrace reports whether new work waits for the processes that saw the previous epoch.
func (s *Status) IsInGrace() bool { return !s.graceUntil.IsZero() }

// Unfit returns why the primary must not be given a write until its settings change, or nil.
func (s *Status) Unfit(durable bool) *fault.Error {
	if s.fitness.Unsafe != nil || !durable {
		return s.fitness.Unsafe
	}
	return s.fitness.NotDurable
}

// HoldForAcks returns nil unless too few replicas acknowledge.
func (s *Status) HoldForAcks(durable bool) *Hold {
	wanted := s.Acks(durable)
	if s.acking >= wanted {
		return nil
	}
	cure := s.needs.CureForAcks(s.acking)
	const format = "only %d of the %d replicas that writes wait for are acknowledging; nothing was done. %s"
	refusal := fault.New(fault.Unavailable, format, s.acking, wanted, cure)
	return &Hold{Refusal: refusal, Until: s.fellAt.Add(ackPatience)}
}

// HoldForGrace returns nil outside a grace.
func (s *Status) HoldForGrace() *Hold {
	if !s.IsInGrace() {
		return nil
	}
	return &Hold{Refusal: errInGrace, Until: s.graceUntil.Add(time.Second), IsGrace: true}
}

func (s *Status) isShort() bool { return s.acking < s.Acks(true) }

// noteAcking sets how many replicas acknowledge, as has been so since some time.
func (s *Status) noteAcking(acking int, since time.Time) {
	if acking < s.acking || !s.isShort() {
		s.fellAt = since
	}
	s.acking = acking
}
