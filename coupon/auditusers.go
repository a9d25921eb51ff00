package coupon

import (
	"fmt"
	"math"

	"github.com/firstcome-go/firstcome/internal/script/couponscript"
)

// userTally sets the allowance that is stored for a user beside what their coupons and reservations make it.
type userTally struct {
	indexed, held, pending int32

	// The same for their latest wave. Only a coupon's record comes with that.
	hasCoupon                 bool
	wave                      uint16
	indexedInWave, heldInWave int32
	pendingInWave             int32
}

// changedSince is the tally of a user who has an event after one of their records was read. No count exceeds it.
var changedSince = userTally{indexed: math.MaxInt32}

func storedTally(examined couponscript.ExaminedView) userTally {
	return userTally{
		indexed:       int32(examined.Used),
		hasCoupon:     true,
		wave:          uint16(examined.LatestWave),
		indexedInWave: int32(examined.UsedInWave),
	}
}

// unit is a coupon or a held reservation, as it counts against its user.
type unit struct {
	rank        int
	reservation string
	user        uint64
	wave        uint16
	isPending   bool
	isRestored  bool
}

func (u unit) String() string {
	if u.reservation != "" {
		return "reservation " + u.reservation
	}
	return fmt.Sprint("rank ", u.rank)
}

func (a *auditor) units(yield func(unit) bool) {
	for n, r := range a.ranks {
		u := unit{rank: n + 1, user: r.user, wave: r.wave, isPending: r.pending, isRestored: r.restored}
		if (r.settled || r.pending) && !yield(u) {
			return
		}
	}
	for id, r := range a.reservations {
		u := unit{reservation: id, user: r.latest.user, wave: r.latest.wave}
		if r.latest.state == ReservationHeld && !yield(u) {
			return
		}
	}
}

// compareUsers follows compareRecords and compareReservations, which count what each user holds and report a stored
// count that is too low. This finds one that is too high, or wrong for its wave.
func (a *auditor) compareUsers(first, last storedCampaign) {
	// A pending coupon comes and goes with no event, but only under a hold. If there has been one during the audit,
	// a stored count may include a coupon that was never read.
	knowsPending := first.lockToken == last.lockToken && first.Pending == last.Pending && !first.Locked

	for u := range a.units {
		user, known := a.users[u.user]
		if !known || u.isRestored {
			continue
		}
		if u.isPending {
			user.pending++
		}
		if u.wave == user.wave && u.isPending {
			user.pendingInWave++
		} else if u.wave == user.wave {
			user.heldInWave++
		}
		a.users[u.user] = user
	}

	for u := range a.units {
		user, known := a.users[u.user]
		if !known || user.indexed == changedSince.indexed || u.isPending {
			continue
		}
		if flaw := user.flaw(u.wave, knowsPending); flaw != "" {
			a.found.Add("%s has a user %s", u, flaw)
			a.users[u.user] = changedSince // one finding is enough for a user
		}
	}
}

// flaw says what is wrong with the tally of a user who has a unit of some wave, or of 0 without waves.
func (t userTally) flaw(wave uint16, knowsPending bool) string {
	if most := t.held + t.pending; knowsPending && t.indexed > most {
		return fmt.Sprintf("who is counted as having %d, but has %d", t.indexed, most)
	}
	if !t.hasCoupon || wave == 0 {
		return ""
	}
	if t.wave < wave {
		return fmt.Sprintf("whose count for wave %d is lost", wave)
	}
	most := t.heldInWave + t.pendingInWave
	if t.indexedInWave < t.heldInWave || knowsPending && t.indexedInWave > most {
		return fmt.Sprintf("who is counted as having %d in wave %d, but has %d", t.indexedInWave, t.wave, most)
	}
	return ""
}
