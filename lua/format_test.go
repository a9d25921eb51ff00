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
