package lua_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firstcome-go/firstcome/internal/codec"
	"github.com/firstcome-go/firstcome/internal/engine"
	"github.com/firstcome-go/firstcome/internal/schema"
	"github.com/firstcome-go/firstcome/internal/script/couponscript"
	"github.com/firstcome-go/firstcome/internal/script/lockscript"
	"github.com/firstcome-go/firstcome/internal/script/ticketscript"
	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

// laterFields are what a later build might append to a record.
const laterFields = "\x1f7\x1f\x1flater\x1etext"

func steps(list ...codec.Step) []codec.Step { return list }

func TestUnknownFieldsSurviveARewriteAndChangeNoReply(t *testing.T) {
	t.Parallel()
	client := redistest.Start(t).Client
	lockCampaign := func(secret, phase string) codec.Step {
		return couponscript.Lock{Phase: phase, Name: "a", Secret: secret, TTL: time.Second, Wait: time.Minute}.Step()
	}
	redeem := func(undo bool) codec.Step {
		return couponscript.Redeem{Undo: undo, Keys: []string{"code of u"}, Order: "o"}.Step()
	}
	pollClaim := ticketscript.Claim{
		Phase: engine.Poll, Secret: "w", Queue: "q", TTL: time.Second, Wait: time.Minute,
	}.Step()
	var (
		issued   = steps(createCampaign("a"), issue("a", "u"), redeem(false))
		lined    = steps(createCampaign("a"), lockCampaign("h", engine.Arrive), lockCampaign("w", engine.Arrive))
		locked   = steps(acquire("holder", "k"), acquire("heir", "k"))
		release  = lockscript.Release{Secret: "holder", Keys: []string{"k"}}.Step()
		ticketed = steps(initSequence, createTicket("1"))
	)
	for n, c := range []struct {
		program    lua.Program
		before     []codec.Step
		key, field string
		rewrite    codec.Step
	}{
		{lua.Coupon, issued, "main", "meta", issue("a", "v")},
		{lua.Coupon, issued, "main", "ca", issue("a", "v")},
		{lua.Coupon, issued, "coupons", "code of u", redeem(true)},
		{lua.Coupon, lined, "temporary", "hh", couponscript.Renew{Secret: "h"}.Step()},
		{lua.Coupon, lined, "temporary", "ww", lockCampaign("w", engine.Poll)},
		{lua.Coupon, lined, "main", "l1", issue("a", "v")},
		{lua.Lock, locked, "main", "meta", acquire("other", "l")},
		{lua.Lock, locked, "main", "kk", acquire("other", "k")},
		{lua.Lock, locked, "main", "kk", release},
		{lua.Lock, locked, "main", "lheir", release},
		{lua.Lock, locked, "main", "lholder", lockscript.Renew{Secret: "holder"}.Step()},
		{lua.Ticket, ticketed, "main", "meta", createTicket("2")},
		{lua.Ticket, ticketed, "main", "qq", createTicket("2")},
		{lua.Ticket, ticketed, "states", "1", claim("c")},
		{lua.Ticket, steps(initSequence, claim("w")), "temporary", "ww", pollClaim},
	} {
		plain := newBuild(t, c.program).scope(t, client, newClock(), fmt.Sprint("plain", n))
		later := plain.sibling(fmt.Sprint("later", n))
		plain.succeed(c.before...)
		later.succeed(c.before...)
		before := plain.hash(c.key)[c.field]
		unknown := strings.Repeat(codec.FieldSeparator, 20) + laterFields // past the fields that this build knows
		later.set(c.key, c.field, before+unknown)

		plain.clock.advance(10*time.Millisecond + time.Microsecond)
		assert.Equal(t, plain.run(c.rewrite), later.run(c.rewrite), "case %d", n)
		after := plain.hash(c.key)[c.field]
		require.NotEqual(t, before, after, "case %d rewrote nothing", n)
		kept := "^" + regexp.QuoteMeta(after) + "(\x1f0?){20}" + laterFields + "$"
		assert.Regexp(t, kept, later.hash(c.key)[c.field], "case %d", n)
	}
}

func TestATicketsPayloadIsReadApartFromUnknownFields(t *testing.T) {
	t.Parallel()
	s := newScope(t, lua.Ticket)
	s.succeed(initSequence, createTicket(`{"n":1}`))
	s.set("bodies", "1", s.hash("bodies")["1"]+laterFields)
	view := ticketscript.ReadTicketView(firstPart(s.look(ticketscript.Ticket{Prefix: "T", Number: "1"}.Step())))
	assert.JSONEq(t, `{"n":1}`, view.Body.Payload)
}

// knowsFormat makes a build that knows a later format.
func knowsFormat(program lua.Program, format int) (edits []edit) {
	for _, declared := range schema.Programs {
		if declared.Kind == program.Kind {
			old, next := fmt.Sprint("FORMAT = ", declared.Format), fmt.Sprint("FORMAT = ", format)
			edits = append(edits, edit{program.Kind + "/gen/steps.lua", old, next})
		}
	}
	return edits
}

func TestAFormatRisesOnlyInTheScopeThatNeedsItAndOlderBuildsThenRefuse(t *testing.T) {
	t.Parallel()
	const later = 99
	raise := func(path, before, meta string) edit {
		return edit{path, before, fmt.Sprintf("require('core.store.scope').raiseFormat(%s, %d)%s", meta, later, before)}
	}
	for _, c := range []struct {
		program         lua.Program
		feature         edit // makes one step a feature of the later format
		before, raising codec.Step
		plain           func(n string) codec.Step
	}{
		{
			lua.Coupon, raise("coupon/steps/topup.lua", "  return reply.OK", "require('coupon.campaign.meta')()"),
			createCampaign("a"), couponscript.Topup{Name: "a", Add: 1, MaxStock: 1000}.Step(),
			func(n string) codec.Step { return issue("a", n) },
		},
		{
			lua.Lock, raise("lock/steps/renew.lua", "  return reply.OK", "require('lock.meta')"),
			acquire("first", "k"), lockscript.Renew{Secret: "first"}.Step(),
			func(n string) codec.Step { return acquire(n, n) },
		},
		{
			lua.Ticket, raise("ticket/steps/tidy.lua", "  return 'ok'", "require('ticket.sequence').find()"),
			initSequence, ticketscript.Tidy{}.Step(), createTicket,
		},
	} {
		t.Run(c.program.Kind, func(t *testing.T) {
			s := newScope(t, c.program, append(knowsFormat(c.program, later), c.feature)...)
			older, newer := newBuild(t, c.program), s.build
			format := func(s *scope) string { return strings.Split(s.hash("main")["meta"], codec.FieldSeparator)[0] }
			other := s.sibling("other")
			s.succeed(c.before, c.plain("1"))
			other.succeed(c.before)
			assert.Equal(t, "1", format(s), "an upgrade alone")

			s.succeed(c.raising)
			s.succeed(c.plain("2"))
			assert.Equal(t, "99", format(s))

			s.build, other.build = older, older
			stored := s.dump()
			_, err := s.send(encode(c.plain("3")))
			assert.ErrorContains(t, err, "FORMAT the stored data has format 99")
			assert.Equal(t, stored, s.dump())
			other.succeed(c.plain("3"))
			assert.Equal(t, "1", format(other))

			s.build = newer
			s.succeed(c.plain("4"))
		})
	}
}
