package lua_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/digest"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/script/corescript"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
	"github.com/firstcome-go/firstcome/store"
)

func reservation(id, user string, ttl time.Duration) couponscript.Reserve {
	return couponscript.Reserve{Phase: engine.Arrive, Names: []string{"a"}, User: user, ID: id, TTL: ttl,
		Waitlist: true}
}

func confirmation(id, code string) codec.Step {
	return couponscript.Confirm{Phase: engine.Arrive, ID: id, Codes: code}.Step()
}

func (s *scope) reservation(id string) couponscript.ReservationView {
	return couponscript.ReadReservationView(firstPart(s.look(couponscript.Reservation{ID: id}.Step())))
}

func (s *scope) campaign() couponscript.CampaignView {
	return couponscript.ReadCampaignView(firstPart(s.look(couponscript.Campaign{Name: "a"}.Step())))
}

func idOf(n int) string { return fmt.Sprint("R", n) }

// reserveMany has users from 0 up reserve or join, each for a minute.
func (s *scope) reserveMany(count int) {
	var calls []codec.Step
	for n := range count {
		calls = append(calls, reservation(idOf(n), fmt.Sprint(n), time.Minute).Step())
	}
	for batch := range slices.Chunk(calls, codec.BatchWeight) {
		s.succeed(batch...)
	}
}

func withStock(t *testing.T, stock int64) *scope {
	s := newScope(t, lua.Coupon)
	s.succeed(couponscript.Create{Name: "a", Stock: stock, Settings: settings{Limit: new(int64(1))}}.Step())
	return s
}

func TestAtTheDeadlineThereIsEitherACouponOrAnOffer(t *testing.T) {
	t.Parallel()
	for early, want := range map[time.Duration]string{time.Millisecond: "ok w", 0: "expired h"} {
		s := withStock(t, 1)
		s.reserveMany(2)
		s.clock.advance(time.Minute - early)
		word := wordOf(s.run(confirmation(idOf(0), "C"))[0])
		assert.Equal(t, want, word+" "+s.reservation(idOf(1)).State)
	}
}

func TestAfterAnOutageTheHeadGetsAWholePeriod(t *testing.T) {
	t.Parallel()
	s := withStock(t, 1)
	s.reserveMany(5)
	s.clock.advance(3 * time.Minute)
	s.succeed(corescript.Tick{}.Step())
	assert.True(t, s.reservation(idOf(1)).Deadline.Equal(s.clock.now.Add(time.Minute)))
	assert.EqualValues(t, 1, s.reservation(idOf(2)).Position)
}

func TestACrowdOfLapsesIsSettledInBoundedScriptsAndRefusesNobody(t *testing.T) {
	t.Parallel()
	crowd := 100_000
	if testing.Short() {
		crowd = 5000
	}
	s := withStock(t, int64(crowd))
	st := redistest.Open(t, "redis://"+s.client.Options().Addr, store.Config{})
	s.reserveMany(crowd)
	s.clock.advance(time.Minute)

	// Of these users' own reservations, none is among the first to be settled.
	var calls []codec.Step
	for n := range codec.BatchWeight {
		calls = append(calls, issueTo(fmt.Sprint(999-n), fmt.Sprint("C", n)))
	}
	s.succeed(calls...)
	for ticks, before := 0, int64(crowd); before > 0; ticks++ {
		reserved := s.campaign().Reserved
		require.LessOrEqual(t, before-reserved, int64(2*codec.BatchWeight))
		require.Less(t, reserved, before)
		before = reserved
		if ticks == 20 || reserved == 0 {
			requireAudited(t, st, "default")
		}
		s.succeed(corescript.Tick{}.Step())
	}
}

func TestANewcomerWaitsUntilTheWholeListHasItsOffers(t *testing.T) {
	t.Parallel()
	const listed = 1000
	s := withStock(t, 0)
	s.reserveMany(listed)
	s.succeed(couponscript.Topup{Name: "a", Add: listed + 1, MaxStock: 1 << 30}.Step())
	newcomer := couponscript.Issue{Phase: engine.Arrive, Names: []string{"a"}, Wait: time.Minute, User: "new",
		Codes: "C"}
	require.Equal(t, "queued", wordOf(s.run(newcomer.Step())[0]))
	for s.campaign().Waitlisted > 0 {
		require.Empty(t, s.hash("coupons"))
		s.succeed(corescript.Tick{}.Step())
	}
	newcomer.Phase = engine.Poll
	assert.Equal(t, "ok", wordOf(s.run(newcomer.Step())[0]))
	assert.EqualValues(t, listed, s.campaign().Reserved)
}

func TestPositionsAreExactWhoeverHasLeft(t *testing.T) {
	t.Parallel()
	const joined = 2500 // over three levels of the list's tree
	s, d := withStock(t, 0), newDice(1)
	s.reserveMany(joined)
	var staying []string
	var leaving []codec.Step
	for n := range joined {
		if n < 40 || n > 1000 && n < 2100 || d.oneIn(3) {
			leaving = append(leaving, couponscript.Release{ID: idOf(n)}.Step())
		} else {
			staying = append(staying, idOf(n))
		}
	}
	s.succeed(leaving...)

	var listed []string
	read := couponscript.ReservedOf{Name: "a", Section: "w", Limit: 50}
	for more := true; more; more = read.After != "" {
		page := s.look(read.Step())
		read.After = page.Text()
		for _, v := range codec.Items(page, couponscript.ReadReservationView) {
			listed = append(listed, v.ID)
			require.EqualValues(t, len(listed), v.Position)
		}
	}
	assert.Equal(t, staying, listed)
}

func TestFinishedReservationsAreFreedAfterADay(t *testing.T) {
	t.Parallel()
	s := withStock(t, 2)
	s.reserveMany(3)
	s.succeed(confirmation(idOf(0), "C"), couponscript.Release{ID: idOf(2)}.Step())
	s.succeed(couponscript.Release{ID: idOf(1)}.Step())
	s.clock.advance(24*time.Hour - time.Millisecond)
	s.succeed(corescript.Tick{}.Step())
	assert.Equal(t, "replayed", wordOf(s.run(confirmation(idOf(0), "D"))[0]))
	s.clock.advance(time.Millisecond)
	s.succeed(corescript.Tick{}.Step())
	assert.Empty(t, s.hash("reservations"))
	assert.Equal(t, []string{"ca"}, s.client.ZRange(t.Context(), s.stem+"index", 0, -1).Val())

	stored := s.stored("main")
	assert.Equal(t, "limit_reached", wordOf(s.run(reservation("NEW", "0", time.Minute).Step())[0]))
	assert.Equal(t, stored, s.stored("main"), "a refusal takes no memory")
}

func TestADamagedReservationHoldsUpNobodyAndFreesNoUnit(t *testing.T) {
	t.Parallel()
	s := withStock(t, 2)
	s.reserveMany(5)
	s.set("reservations", idOf(0), "garbage")
	s.set("reservations", idOf(2), strings.Repeat("x", 9))
	s.clock.advance(time.Minute)
	s.succeed(corescript.Tick{}.Step())
	assert.Equal(t, "h w", s.reservation(idOf(3)).State+" "+s.reservation(idOf(4)).State)
}

func TestReapingALongListDelaysNoOtherCampaignsOffer(t *testing.T) {
	t.Parallel()
	s := withStock(t, 0)
	s.reserveMany(1000)
	other := reservation("OTHER", "u", time.Minute)
	other.Names = []string{"b"}
	s.succeed(couponscript.Create{Name: "b"}.Step(), other.Step(), couponscript.Delete{Name: "a"}.Step())
	s.succeed(couponscript.Topup{Name: "b", Add: 1, MaxStock: 1}.Step())
	assert.Equal(t, "h", s.reservation("OTHER").State)
}

func TestADeletionInTheBatchThatReservedLeavesNothing(t *testing.T) {
	t.Parallel()
	s := withStock(t, 1)
	s.succeed(reservation("R", "u", time.Minute).Step(), couponscript.Delete{Name: "a"}.Step(),
		couponscript.Reap{}.Step())
	s.settle()
	assert.Len(t, s.stored("events"), 1, "only meta may be left")
}

func TestAHoldThatIsCollectedAmidLapsesIsNotSoldOut(t *testing.T) {
	t.Parallel()
	s := withStock(t, 300)
	s.reserveMany(500)
	s.clock.advance(time.Minute - time.Millisecond)
	request := couponscript.Prepare{
		Phase: engine.Arrive, Names: []string{"a"}, Wait: time.Second,
		User: "new", Receipt: "r", Codes: "C", Secret: "s", TTL: time.Second,
	}
	lock := couponscript.Lock{Phase: engine.Arrive, Name: "a", Secret: "h", TTL: time.Second}
	s.succeed(lock.Step(), request.Step(), couponscript.Unlock{Secret: "h"}.Step())
	s.clock.advance(time.Millisecond)
	request.Phase = engine.Poll
	var words []string
	for range 6 {
		words = append(words, wordOf(s.run(request.Step())[0]))
	}
	assert.Equal(t, []string{"queued", "ok"}, slices.Compact(words))
}

func TestADamagedListStopsOnlyItsOwnOffers(t *testing.T) {
	t.Parallel()
	s := withStock(t, 1)
	s.reserveMany(2)
	s.set("reservations", "1:1:0", "junk")
	s.clock.advance(time.Minute)
	s.succeed(corescript.Tick{}.Step())
	assert.Zero(t, s.campaign().Reserved)
	assert.Equal(t, "sold_out", wordOf(s.run(issueTo("new", "C"))[0]))
}

func TestADeletedCampaignsReservationsAreKeptForTheirUsualDay(t *testing.T) {
	t.Parallel()
	const crowd = 200
	s := withStock(t, crowd/2)
	s.reserveMany(crowd)
	alias := reservation("ALIAS", fmt.Sprint(crowd-1), time.Hour)
	alias.Receipt = digest.Of("another key")
	s.succeed(alias.Step(), couponscript.Release{ID: idOf(0)}.Step())
	s.clock.advance(time.Second)
	s.succeed(couponscript.Delete{Name: "a"}.Step())
	for more := true; more; {
		more = s.succeed(couponscript.Reap{Limit: 256}.Step()).Kind == codec.Again
	}

	s.clock.advance(24*time.Hour - time.Millisecond)
	// With no server there are no ticks, so any write frees what is due.
	s.succeed(couponscript.Create{Name: "a"}.Step())
	assert.Equal(t, "not_found", wordOf(s.run(confirmation(idOf(0), "C"))[0]), "it ended a second earlier")
	assert.Equal(t, "expired", wordOf(s.run(confirmation(idOf(1), "C"))[0]))
	assert.Equal(t, "replayed", wordOf(s.run(alias.Step())[0]))
	s.succeed(couponscript.Delete{Name: "a"}.Step())
	s.settle()
	assert.Len(t, s.stored("events"), 1, "only meta may be left")
}

func TestAnExpiryThatHasPassedMovesOnlyOnceEveryReservationIsSettled(t *testing.T) {
	t.Parallel()
	const crowd = 3000
	s := withStock(t, crowd/2)
	expiry := s.clock.now.Add(time.Second)
	s.succeed(couponscript.Update{Name: "a", Settings: settings{ExpiresAt: &expiry}}.Step())
	s.reserveMany(crowd)
	s.clock.advance(time.Second)

	reopen, tries := couponscript.Update{Name: "a", Settings: settings{ExpiresAt: new(time.Time)}}.Step(), 1
	for s.succeed(reopen).Kind == codec.Again {
		tries++
		require.Less(t, tries, crowd)
	}
	assert.GreaterOrEqual(t, tries, crowd/codec.BatchWeight, "each script's work is bounded")
	assert.Zero(t, s.campaign().Reserved+s.campaign().Waitlisted)
}

func TestAnExpiryThatMovesInTheBatchThatReservedStillEndsTheReservation(t *testing.T) {
	t.Parallel()
	s := withStock(t, 1)
	expire := couponscript.Update{Name: "a", Settings: settings{ExpiresAt: new(s.clock.now)}}.Step()
	reopen := couponscript.Update{Name: "a", Settings: settings{ExpiresAt: new(time.Time)}}.Step()
	require.Equal(t, codec.Again, s.succeed(reservation("R", "u", time.Minute).Step(), expire, reopen).Kind)
	require.Equal(t, codec.OK, s.succeed(reopen).Kind)
	assert.Equal(t, "e", s.reservation("R").State)
}

func TestAStoredDeadlineThatOutlastsItsCampaignIsShownCappedAndThenShortened(t *testing.T) {
	t.Parallel()
	s := withStock(t, 1)
	s.reserveMany(1)
	// The record may have any upper bound for its latest deadline.
	const expiresAtField, lapsesByField = 11, 42
	expiry := s.clock.now.Add(time.Second)
	fields := strings.Split(s.hash("main")["ca"], codec.FieldSeparator)
	fields[expiresAtField] = codec.Time(expiry)
	fields[lapsesByField] = "9999999999999"
	s.set("main", "ca", strings.Join(fields, codec.FieldSeparator))

	assert.WithinDuration(t, expiry, s.reservation(idOf(0)).Deadline, 0)
	s.succeed(couponscript.Settle{Name: "a"}.Step())
	s.clock.advance(time.Second)
	s.succeed(corescript.Tick{}.Step())
	assert.Zero(t, s.campaign().Reserved)
}
