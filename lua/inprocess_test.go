package lua_test

import (
	"testing"

	"github.com/firstcome-go/firstcome/internal/testkit/redistest"
	"github.com/firstcome-go/firstcome/lua"
)

// With no Redis installed, the server runs these scripts on another implementation of Lua.
func TestTheInProcessEngineAgreesWithRedis(t *testing.T) {
	redistest.SkipIfShort(t)
	t.Parallel()
	client := redistest.Start(t).Client
	both := func(program lua.Program) twins {
		b, c := newBuild(t, program), newClock()
		return twins{b.scope(t, inProcess(t), c, "both"), b.scope(t, client, c, "both")}
	}
	playLocks(t, 1, both(lua.Lock), tally{})
	playCoupons(t, 1, true, both(lua.Coupon), tally{}, func() {})
	playTickets(t, 1, both(lua.Ticket), tally{})
}
