package coupon_test

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/firstcome-go/firstcome/coupon"
	"github.com/firstcome-go/firstcome/store"
)

// modelReservation is what a reservation should be in the machine of model_test.go.
type modelReservation struct {
	id, user, cause string
	state           coupon.ReservationState
	ids             []string
	campaigns       []*model
	// ended is how it was first shown in a final state.
	ended *coupon.Reservation
}

func (r *modelReservation) isLive() bool {
	return r.state == coupon.ReservationHeld || r.state == coupon.ReservationWaiting
}

func (r *modelReservation) end(state coupon.ReservationState, cause string) {
	if r.state == coupon.ReservationHeld {
		take(r.user, r.campaigns, -1)
	}
	r.state = state
	r.cause = cause
}

// settle does what follows from a step: reservations end with their campaigns, and free units go to the lists.
func (m *machine) settle() {
	for _, r := range m.reservations {
		for _, c := range r.campaigns {
			if r.isLive() && c.deleted {
				r.end(coupon.ReservationExpired, "campaign_deleted")
			} else if r.isLive() && c.hasExpired() {
				r.end(coupon.ReservationExpired, "campaign_expired")
			}
		}
	}
	for _, r := range m.reservations {
		switch c := r.campaigns[0]; {
		case r.state != coupon.ReservationWaiting || c.paused || c.remaining == 0:
		case c.used[r.user] >= 2:
			r.end(coupon.ReservationExpired, "limit_reached")
		default:
			r.state = coupon.ReservationHeld
			take(r.user, r.campaigns, 1)
		}
	}
}

func (m *machine) reserve(t *rapid.T) {
	user, ids := oneOf(t, "u", "v", "w"), oneOf(t, []string{"a"}, []string{"b"}, []string{"a", "b"})
	req := coupon.ReserveRequest{User: user, Campaigns: ids, TTL: time.Hour, Waitlist: len(ids) == 1}
	result, err := m.Reserve(t.Context(), req)
	made := &modelReservation{id: result.Reservation.ID, user: user, ids: ids, campaigns: m.named(ids)}
	listed := slices.IndexFunc(m.reservations, func(r *modelReservation) bool {
		return r.state == coupon.ReservationWaiting && r.user == user && slices.Equal(r.ids, ids)
	})
	switch want := m.refusal(user, ids); {
	case listed >= 0 && !errors.Is(want, coupon.ErrPaused):
		require.Equal(t, m.reservations[listed].id, made.id, err)
		return
	case req.Waitlist && errors.Is(want, coupon.ErrSoldOut):
		made.state = coupon.ReservationWaiting
	case want == nil:
		made.state = coupon.ReservationHeld
		take(user, made.campaigns, 1)
	default:
		require.ErrorIs(t, err, want)
		return
	}
	require.NoError(t, err)
	m.reservations = append(m.reservations, made)
}

// rush reserves often enough to leave someone on a list.
func (m *machine) rush(t *rapid.T) {
	for range 4 {
		m.reserve(t)
	}
}

func (m *machine) checkOut(t *rapid.T) {
	if len(m.reservations) == 0 {
		t.Skip()
	}
	r := oneOf(t, m.reservations...)
	isHeld, isConfirmed := r.state == coupon.ReservationHeld, r.state == coupon.ReservationConfirmed
	want := map[coupon.ReservationState]error{
		coupon.ReservationWaiting: store.ErrConflict, coupon.ReservationConfirmed: store.ErrConflict,
		coupon.ReservationReleased: coupon.ErrExpired, coupon.ReservationExpired: coupon.ErrExpired,
	}[r.state]
	switch oneOf(t, "confirm", "extend", "release") {
	case "confirm":
		grant, err := m.Confirm(t.Context(), coupon.ConfirmRequest{ID: r.id})
		if isConfirmed {
			require.True(t, grant.Replayed, err)
			require.Len(t, grant.Coupons, len(r.ids))
			return
		}
		require.ErrorIs(t, err, want)
		if isHeld {
			r.state = coupon.ReservationConfirmed
			m.grant(r.user, r.ids, grant)
		}
	case "extend":
		require.ErrorIs(t, errOf(m.ExtendReservation(t.Context(), r.id, 2*time.Hour)), want)
	default:
		if !isConfirmed {
			want = nil
		}
		require.ErrorIs(t, m.ReleaseReservation(t.Context(), coupon.ReleaseReservationRequest{ID: r.id}), want)
		if r.isLive() {
			r.end(coupon.ReservationReleased, "")
		}
	}
}

func (m *machine) compareReservations(t *rapid.T) {
	m.settle()
	shown := map[string]coupon.Reservation{}
	for _, user := range []string{"u", "v", "w"} {
		page, err := m.Reservations(t.Context(), coupon.ReservationsQuery{User: user})
		require.NoError(t, err)
		for _, r := range page.Items {
			r.Campaigns = nil // a deleted one is left out
			shown[r.ID] = r
		}
	}
	for _, r := range m.reservations {
		got := shown[r.id]
		if r.ended != nil {
			require.Equal(t, *r.ended, got, "a final state has changed")
		}
		require.Equal(t, r.state, got.State)
		require.Equal(t, r.cause, got.Cause)
		if !r.isLive() {
			r.ended = &got
			m.reached[strings.TrimSpace(string(r.state)+" "+r.cause)] = true
			continue
		}
		for _, c := range r.campaigns {
			require.False(t, !c.expiresAt.IsZero() && got.ExpiresAt.After(c.expiresAt), "it outlasts its campaign")
		}
	}
}
